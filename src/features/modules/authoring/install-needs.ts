import { chmodSync, cpSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { messageOf } from "../../../system/errors.ts";
import { statIfExists } from "../../../system/files.ts";
import { readJsonFile } from "../../../system/formats/settings-file.ts";
import { type Env, isInside, realPath } from "../../../system/paths.ts";
import { runGit } from "../../../system/processes/git.ts";
import type { ProcessRunner } from "../../../system/processes/process.ts";
import { isRecord } from "../../../system/records.ts";
import type { LibNeed } from "../contract.ts";
import { registryOf, withoutLogin } from "../kit.ts";
import { type Manifest, PACKAGE, type PluginNeed } from "../manifest.ts";
import { linkCommand } from "./link-command.ts";
import { binFolder, libFolder, pluginFolder, probeNeeds } from "./needs.ts";
import { fetchPackage } from "./npm.ts";

export interface Site {
  home: string;
  env: Env;
  processes: ProcessRunner;
  signal?: AbortSignal;
}

export interface Installation {
  name: string;
  /** What would be installed and from where, for the person who is asked. */
  fact: string;
  run(): Promise<void>;
}

/** Fills a folder beside `target` and then renames it, so that a failure leaves nothing half installed. */
async function replace(target: string, { home }: Site, fill: (folder: string) => Promise<void>): Promise<void> {
  const staging = mkdtempSync(join(home, "staging-"));
  try {
    await fill(join(staging, "package"));
    mkdirSync(dirname(target), { recursive: true });
    rmSync(target, { recursive: true, force: true });
    renameSync(join(staging, "package"), target);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** `libs` are all of the module's, which are installed side by side. */
export function libInstallation(
  need: LibNeed,
  libs: readonly LibNeed[],
  site: Site,
  registry = registryOf(need, site.env),
): Installation {
  const { name, version = "latest", purpose } = need;
  const provided = [PACKAGE, ...libs.map((lib) => lib.name)];
  return {
    name,
    fact: `${name}@${version} from ${withoutLogin(registry)}: ${purpose}`,
    run: () =>
      replace(libFolder(site.home, name), site, (folder) =>
        fetchPackage(name, version, registry, folder, { ...site, provided }),
      ),
  };
}

/** Where a plugin keeps a command, relative to its folder. */
async function programIn(folder: string, command: string): Promise<string> {
  const json = await readJsonFile(join(folder, "package.json"));
  const bin = isRecord(json) ? json.bin : undefined;
  const candidates = [isRecord(bin) ? bin[command] : bin, join("bin", command), command];
  const found = candidates.find((path): path is string => {
    const file = typeof path === "string" && realPath(resolve(folder, path));
    return Boolean(file && isInside(realPath(folder), file) && statIfExists(file)?.isFile());
  });
  if (!found) throw new Error(`it has no command "${command}", in package.json's "bin", in bin/ or at its top`);
  chmodSync(join(folder, found), 0o755);
  return found;
}

function sourceOf(
  { name, installSource: source }: PluginNeed,
  site: Site,
): [string, (folder: string) => Promise<unknown>] {
  const { env, processes, signal, home } = site;
  if (source.kind === "git") {
    const args = ["clone", "--depth=1", "--", source.url];
    const options = { cwd: home, env, signal, remote: true };
    return [withoutLogin(source.url), (folder) => runGit(processes, [...args, folder], options)];
  }
  if (source.kind === "local") {
    const given = env[source.env]?.trim();
    if (!given || !statIfExists(given)?.isDirectory())
      throw new Error(`The plugin ${name} is copied from the folder that ${source.env} names. Set it to one.`);
    const links = process.platform === "win32" ? { dereference: true } : { verbatimSymlinks: true };
    return [resolve(given), async (folder) => cpSync(realPath(given), folder, { recursive: true, ...links })];
  }
  const registry = env[source.registryEnv]?.trim() || source.registryDefault || env.npm_config_registry;
  if (!registry)
    throw new Error(`The plugin ${name} comes from the registry that ${source.registryEnv} names. Set it.`);
  const { version = "latest" } = source;
  return [
    `${withoutLogin(registry)} (${source.package}@${version})`,
    (folder) => fetchPackage(source.package, version, registry, folder, site),
  ];
}

function pluginInstallation(need: PluginNeed, site: Site): Installation {
  const { name, commands } = need;
  const [from, fetch] = sourceOf(need, site);
  const target = pluginFolder(site.home, name);
  return {
    name,
    fact: `The plugin ${name} from ${from}${commands.length ? `, for ${commands.join(", ")}` : ""}`,
    async run() {
      const programs = new Map<string, string>();
      await replace(target, site, async (folder) => {
        await fetch(folder);
        for (const command of commands) programs.set(command, await programIn(folder, command));
      });
      mkdirSync(binFolder(site.home), { recursive: true });
      for (const [command, path] of programs)
        await linkCommand(join(binFolder(site.home), command), join(target, path));
    },
  };
}

/** What it takes to install the missing libraries and plugins. It throws when the source of one is not known. */
export function planNeeds(manifest: Manifest, site: Site): Installation[] {
  const { libs = [], plugins = [] } = manifest.ama.env ?? {};
  const statuses = probeNeeds(manifest, site.home, site.env);
  const lacks = (kind: string, name: string): boolean =>
    statuses.some((status) => status.kind === kind && status.name === name && !status.ready);
  return [
    ...libs.filter(({ name }) => lacks("lib", name)).map((need) => libInstallation(need, libs, site)),
    ...plugins.filter(({ name }) => lacks("plugin", name)).map((need) => pluginInstallation(need, site)),
  ];
}

/** One that fails does not keep the others from being installed. */
export async function installAll(installations: Installation[]): Promise<{ lines: string[]; failed: boolean }> {
  const lines: string[] = [];
  let failed = false;
  for (const { name, run } of installations) {
    try {
      await run();
      lines.push(`Installed ${name}.`);
    } catch (error) {
      failed = true;
      lines.push(`${name} was not installed: ${messageOf(error)}`);
    }
  }
  return { lines, failed };
}
