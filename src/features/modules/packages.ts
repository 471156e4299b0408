// Modules that come as a package: from a registry, or as a tarball.
import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { AmaError, EXIT, messageOf } from "../../system/errors.ts";
import { writeFileSafely } from "../../system/files.ts";
import { ScratchDir } from "../../system/scratch.ts";
import { Registry } from "./authoring/npm-registry.ts";
import type { Workbench } from "./authoring/probe.ts";
import { BUILT_FILES, CLIENT_FILES, OUTPUT } from "./authoring/source-tree.ts";
import { withoutLogin } from "./kit.ts";
import { activate, entryToReplace, installFacts, readBuilt, refuseFaults } from "./lifecycle.ts";
import { type Manifest, nameOf, PACKAGE_NAME, usableManifest, versionProblem } from "./manifest.ts";
import type { ModuleStore, PackageSource } from "./store.ts";

const MAX_UNPACKED_BYTES = 256 * 1024 * 1024;
const KEPT = ["package.json", ...BUILT_FILES];

/** A package that has been read and verified. None of its code has run. */
export interface Offer {
  name: string;
  /** Whether it is what is installed already. */
  isInstalled: boolean;
  question: string;
  facts: string[];
  install(workspace?: string): Promise<void>;
}

async function filesIn(bytes: Uint8Array, what: string): Promise<Map<string, string>> {
  const files = await Promise.try(() =>
    new Bun.Archive(gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES })).files(),
  ).catch((error: unknown) => {
    throw new Error(`${what} is damaged, is no .tgz, or holds more than 256 MiB: ${messageOf(error)}`);
  });
  const kept = new Map<string, string>();
  for (const [path, file] of files) {
    if (/^(?:[/\\]|[a-z]:)/i.test(path) || path.split(/[/\\]/).includes(".."))
      throw new Error(`${what} has a path that leaves its folder: ${path}`);
    const inner = path.replace(/^(?:\.\/)?[^/]+\//, "");
    if (KEPT.includes(inner)) kept.set(inner, await file.text());
  }
  const lacking = ["package.json", OUTPUT].find((path) => !kept.get(path));
  if (lacking) throw new Error(`${what} is not a built module: it has no ${lacking}.`);
  return kept;
}

const registryIn = (env: Workbench["env"]): string | undefined => env.npm_config_registry || env.NPM_CONFIG_REGISTRY;

/** The one that is given, or that the user's npm would ask. ama knows none by itself. */
async function registryOf({ env, processes, signal }: Workbench, given?: string): Promise<string | undefined> {
  const named = given || registryIn(env);
  const npm = !named && Bun.which("npm", { PATH: env.PATH ?? "" });
  if (!npm) return named;
  // Outside the project, whose .npmrc could name any registry.
  const argv = [npm, "config", "get", "registry", "--location=user"];
  const { exitCode, stdout } = await processes.capture({ argv, cwd: "/", env, signal, timeoutMs: 20_000 });
  return exitCode === 0 ? stdout.trim() : undefined;
}

/** `NAME` or `NAME@RANGE`. Undefined for anything else. */
export function packageIn(word: string): { package: string; range: string } | undefined {
  const [, name = "", range = "latest"] = /^(@?[^@]+)(?:@(.+))?$/.exec(word) ?? [];
  return PACKAGE_NAME.test(name) && !/\.(?:tgz|tar\.gz)$/i.test(name) ? { package: name, range } : undefined;
}

type Wanted = { tarball: string } | { package: string; range: string; registry?: string };

async function download(wanted: Wanted, bench: Workbench): Promise<{ source: PackageSource; bytes: Uint8Array }> {
  if ("tarball" in wanted) {
    if (statSync(wanted.tarball).size > MAX_UNPACKED_BYTES)
      throw new Error(`${wanted.tarball} is larger than 256 MiB.`);
    return { source: wanted, bytes: readFileSync(wanted.tarball) };
  }
  const address = await registryOf(bench, wanted.registry);
  if (!address)
    throw new AmaError(
      EXIT.usage,
      `There is no folder ${wanted.package}. If it is a package, name its registry with --registry or npm_config_registry.`,
    );
  const registry = new Registry(address, bench);
  const release = await registry.release(wanted.package, wanted.range);
  const tooNew = versionProblem(release);
  if (tooNew) throw new Error(`${wanted.package} ${release.version} cannot be used. ${tooNew}`);
  return {
    source: { ...wanted, registry: withoutLogin(address) },
    bytes: await registry.tarball(wanted.package, release),
  };
}

export const describeSource = (source: PackageSource): string =>
  "tarball" in source ? source.tarball : `${source.package}@${source.range} at ${source.registry}`;

function manifestIn(files: Map<string, string>, what: string): Manifest {
  try {
    return usableManifest(JSON.parse(files.get("package.json") ?? ""));
  } catch (error) {
    throw new Error(`${what} cannot be used. ${messageOf(error)}`);
  }
}

export async function offerOf(store: ModuleStore, bench: Workbench, wanted: Wanted): Promise<Offer> {
  const { source, bytes } = await download(wanted, bench);
  const from = describeSource(source);
  const files = await filesIn(bytes, from);
  const manifest = manifestIn(files, from);
  if ("package" in source && manifest.name !== source.package)
    throw new Error(`${from} calls itself ${manifest.name}.`);
  const name = nameOf(manifest);
  const folder = join(store.home(name), "package");
  const before = await entryToReplace(store, { name, folder });
  const old = before && (await store.manifest(name, before.build).catch(() => undefined));
  if (before?.source && old && old.name !== manifest.name)
    throw new Error(
      `Another module named ${name} is installed, from ${describeSource(before.source)}. Uninstall that first.`,
    );
  const unpack = (target: string): void => {
    rmSync(join(target, "dist"), { recursive: true, force: true });
    for (const [path, text] of files) writeFileSafely(join(target, path), text);
  };
  const version = manifest.version ?? "with no version";
  const holds = (path: string): Promise<boolean> =>
    Bun.file(join(folder, path))
      .text()
      .then(
        (text) => text === files.get(path),
        () => !files.has(path),
      );
  return {
    name,
    isInstalled: Bun.deepEquals(before?.source, source) && (await Promise.all(KEPT.map(holds))).every(Boolean),
    question: old
      ? `Update the module ${name} from ${old.version ?? "no version"} to ${version}?`
      : `Install the module ${name} ${version} on this machine?`,
    facts: installFacts(from, manifest, files.has(`dist/${CLIENT_FILES.client}`), before !== undefined),
    async install(workspace) {
      const scratch = new ScratchDir();
      try {
        unpack(scratch.path);
        await refuseFaults(scratch.path, name, bench);
        await activate(store, bench, { ...(await readBuilt(scratch.path)), folder, source }, workspace);
        unpack(folder);
      } finally {
        scratch.dispose();
      }
    },
  };
}

/** What an installed module's source has now. */
export async function updateOf(store: ModuleStore, bench: Workbench, name: string, registry?: string): Promise<Offer> {
  const { source, path } = await store.find(name);
  if (!source)
    throw new AmaError(EXIT.usage, `${name} is built from ${path}. To update it, run there: ama module build`);
  // A login is not stored, and so comes from the environment again.
  const current = registryIn(bench.env) ?? "";
  const wanted =
    "tarball" in source
      ? source
      : { ...source, registry: registry ?? (withoutLogin(current) === source.registry ? current : source.registry) };
  const offer = await offerOf(store, bench, wanted);
  if (offer.name !== name)
    throw new Error(`${describeSource(source)} now holds the module ${offer.name}, and not ${name}.`);
  return offer;
}
