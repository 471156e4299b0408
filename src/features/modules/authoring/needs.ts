import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Env } from "../../../system/paths.ts";
import type { NeedStatus } from "../contract.ts";
import { libInstallCommand } from "../kit.ts";
import { type Manifest, nameOf } from "../manifest.ts";

export const libFolder = (home: string, name: string): string => join(home, "node_modules", name);
export const pluginFolder = (home: string, name: string): string => join(home, "plugins", name);
export const binFolder = (home: string): string => join(home, "bin");

export const withPlugins = (env: Env, home: string): Env => ({
  ...env,
  PATH: [binFolder(home), env.PATH].filter(Boolean).join(delimiter),
});

function hasLib(home: string, name: string, range: string | undefined): boolean {
  const file = join(libFolder(home, name), "package.json");
  if (!existsSync(file)) return false;
  // A tag, such as "next", says nothing about what is installed.
  if (!range || /^[a-z]{2}/i.test(range)) return true;
  return Bun.semver.satisfies(JSON.parse(readFileSync(file, "utf8")).version, range);
}

/** Looks for each outside need. It runs nothing. */
export function probeNeeds(manifest: Manifest, home: string, env: Env): NeedStatus[] {
  const { command, libs = [], plugins = [] } = manifest.ama.env ?? {};
  const status = (kind: NeedStatus["kind"], name: string, ready: boolean, fix: string): NeedStatus => ({
    kind,
    name,
    ready,
    ...(!ready && { fix }),
  });
  const isOn = (PATH: string | undefined, name: string): boolean => Bun.which(name, { PATH: PATH ?? "" }) !== null;
  return [
    ...(command ? [command] : []).map((name) =>
      status("command", name, isOn(withPlugins(env, home).PATH, name), `Install ${name}, and put it on the PATH`),
    ),
    ...libs.map((need) =>
      status("lib", need.name, hasLib(home, need.name, need.version), libInstallCommand({ need, env })),
    ),
    ...plugins.map(({ name, commands }) => {
      const ready = existsSync(pluginFolder(home, name)) && commands.every((each) => isOn(binFolder(home), each));
      return status("plugin", name, ready, `ama module install ${nameOf(manifest)} --needs`);
    }),
  ];
}

export const describeNeed = ({ kind, name, ready, fix }: NeedStatus): string =>
  `${kind} ${name}: ${ready ? "ready" : `missing. ${fix}`}`;
