import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "../../../system/files.ts";
import { PACKAGE_NAME } from "../manifest.ts";
import { type Caller, Registry, type Release } from "./npm-registry.ts";

const MAX_PACKAGES = 500;

interface Placed {
  /** The registry's name for it. An alias gives its folder another. */
  name: string;
  /** Undefined for one that came inside another's download. */
  release?: Release;
  folder: string;
  parent?: Placed;
  children: Map<string, Placed>;
  uses: { placed: Placed; isOptional: boolean }[];
  failure?: unknown;
}

function runsHere({ os, cpu }: Release): boolean {
  const admits = (given: Release["os"], value: string): boolean => {
    const list = [given ?? []].flat();
    return !list.includes(`!${value}`) && (list.includes(value) || list.every((each) => each.startsWith("!")));
  };
  return admits(os, process.platform) && admits(cpu, process.arch);
}

function visibleFrom(from: Placed, name: string): Placed | undefined {
  return from.children.get(name) ?? (from.parent && visibleFrom(from.parent, name));
}

/** `npm:name@range` installs another package under a dependency's name. */
function unaliased(dependency: string, wanted: string): { name: string; range: string } {
  if (!PACKAGE_NAME.test(dependency)) throw new Error(`${dependency} is not a registry's package`);
  const [, name, range = ""] = /^npm:(@?[^@]+)(?:@(.*))?$/.exec(wanted) ?? [];
  return name ? { name, range } : { name: dependency, range: wanted };
}

function wantedBy(release: Release, provided: readonly string[]): [string, string][] {
  const { dependencies, optionalDependencies, peerDependencies = {}, peerDependenciesMeta } = release;
  const peers = Object.entries(peerDependencies).filter(
    ([name]) => !peerDependenciesMeta?.[name]?.optional && !provided.includes(name),
  );
  return Object.entries({ ...Object.fromEntries(peers), ...dependencies, ...optionalDependencies });
}

function place(parent: Placed, as: string, name: string, release?: Release): Placed {
  const folder = join(parent.folder, "node_modules", as);
  const child: Placed = { name, release, parent, folder, children: new Map(), uses: [] };
  parent.children.set(as, child);
  return child;
}

function bundledIn({ folder }: Placed): string[] {
  const modules = join(folder, "node_modules");
  return namesIn(modules)
    .flatMap((name) => (name.startsWith("@") ? namesIn(join(modules, name)).map((inner) => `${name}/${inner}`) : name))
    .filter((name) => existsSync(join(modules, name, "package.json")));
}

/** A failure is that of each package which cannot do without the failed one. */
function fail(placed: Placed, failure: unknown, all: readonly Placed[]): void {
  if (placed.failure) return;
  placed.failure = failure;
  for (const user of all)
    if (user.uses.some((use) => use.placed === placed && !use.isOptional)) fail(user, failure, all);
}

/** Removes the optional packages that failed, and what only they needed. */
function prune(root: Placed, all: readonly Placed[]): void {
  const kept = new Set([root]);
  for (const { uses } of kept) for (const { placed } of uses) if (!placed.failure) kept.add(placed);
  for (const placed of all) if (!kept.has(placed)) rmSync(placed.folder, { recursive: true, force: true });
}

/**
 * Puts a package in `folder`, with its dependencies beneath it. No script of theirs is run. The peers in `provided` are
 * found above that folder, and a second copy of them would not share their state.
 */
export async function fetchPackage(
  dependency: string,
  wanted: string,
  address: string,
  folder: string,
  { provided = [], ...caller }: Caller & { provided?: readonly string[] },
): Promise<void> {
  const registry = new Registry(address, caller);
  const { name, range } = unaliased(dependency, wanted);
  const root: Placed = { name, folder, release: await registry.release(name, range), children: new Map(), uses: [] };
  const queue = [root];

  async function resolve(user: Placed, as: string, wanted: string, isOptional: boolean): Promise<Placed | undefined> {
    const { name, range } = unaliased(as, wanted);
    const isPeer = Object.hasOwn(user.release?.peerDependencies ?? {}, as);
    const visible = visibleFrom(user, as);
    if (visible?.name === name && visible.release && Bun.semver.satisfies(visible.release.version, range || "*"))
      return visible;
    if (visible && !visible.release && isPeer) return undefined;
    const release = await registry.release(name, range);
    if (isOptional && !runsHere(release)) return undefined;
    const placed = place(visible ? user : root, as, name, release);
    queue.push(placed);
    return placed;
  }

  async function install(user: Placed, release: Release): Promise<void> {
    await registry.unpack(user.name, release, user.folder);
    for (const bundled of bundledIn(user)) place(user, bundled, bundled);
    for (const [as, wanted] of wantedBy(release, provided)) {
      if (user.children.has(as)) continue;
      const isOptional = Object.hasOwn(release.optionalDependencies ?? {}, as);
      const placed = await resolve(user, as, wanted, isOptional).catch((error: unknown) => {
        if (!isOptional) throw error;
      });
      if (placed?.failure && !isOptional) throw placed.failure;
      if (placed) user.uses.push({ placed, isOptional });
    }
  }

  for (const placed of queue) {
    if (placed.release) await install(placed, placed.release).catch((error: unknown) => fail(placed, error, queue));
    caller.signal?.throwIfAborted();
    if (root.failure) throw root.failure;
    if (queue.length > MAX_PACKAGES) throw new Error(`it needs more than ${MAX_PACKAGES} packages`);
  }
  prune(root, queue);
}
