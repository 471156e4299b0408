import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../system/errors.ts";
import { displayPath, type Env } from "../../system/paths.ts";
import { shellQuote } from "../../system/processes/shell.ts";
import { describeNeed, probeNeeds } from "./authoring/needs.ts";
import { buildStateOf, ENTRY } from "./authoring/source-tree.ts";
import { browserErrorOf } from "./browser-error.ts";
import type { NeedStatus } from "./contract.ts";
import { readBuilt } from "./lifecycle.ts";
import { describeSource } from "./packages.ts";
import { describeClash, isReservedTool } from "./reserved-tools.ts";
import { buildIdOf, type Installed, type ModuleStore, type PackageSource } from "./store.ts";

export interface Place {
  store: ModuleStore;
  workspace: string;
  env: Env;
}

export interface Listed {
  name: string;
  version?: string;
  description?: string;
  path: string;
  source?: PackageSource;
  shown: boolean;
  tools: { name: string; writes: boolean }[];
  needs: NeedStatus[];
  /** Why it is disabled. */
  problem?: string;
  /** Why its latest build is not the live one. */
  failedBuild?: string;
}

export async function describeInstalled(
  { store, workspace, env }: Place,
  name: string,
  entry: Installed,
): Promise<Listed> {
  const shown = (await store.panel(workspace)).includes(name);
  const known = { name, path: entry.path, source: entry.source, shown, failedBuild: entry.failed?.reason };
  try {
    const manifest = await store.manifest(name, entry.build);
    const tools = manifest.ama.tools.map((tool) => ({ name: tool.name, writes: tool.writes ?? false }));
    const { version, description } = manifest;
    return { ...known, version, description, tools, needs: probeNeeds(manifest, store.home(name), env) };
  } catch (error) {
    return { ...known, tools: [], needs: [], problem: messageOf(error) };
  }
}

/** It runs no module's code. */
export async function listModules(place: Place): Promise<Listed[]> {
  const listed = await Promise.all(
    [...(await place.store.all())].map(([name, entry]) => describeInstalled(place, name, entry)),
  );
  const owners = new Map<string, string>();
  for (const module of listed.filter(({ shown, problem }) => shown && !problem)) {
    const taken = module.tools.find(({ name }) => owners.has(name) || isReservedTool(name))?.name;
    if (taken) module.problem = describeClash(taken, owners.get(taken));
    else for (const { name } of module.tools) owners.set(name, module.name);
  }
  return listed;
}

export function listingText(modules: Listed[]): string {
  const lines = ({ name, version, description, path, source, shown, tools, needs, problem, failedBuild }: Listed) => [
    `${[name, version].filter(Boolean).join(" ")}: ${shown ? "shown" : "hidden"} in this workspace, from ${source ? describeSource(source) : path}`,
    ...[
      description,
      tools.length && `tools: ${tools.map((tool) => tool.name + (tool.writes ? " (writes)" : "")).join(", ")}`,
      ...needs.map(describeNeed),
      problem && `disabled: ${problem}`,
      failedBuild && `its latest build does not load: ${failedBuild}`,
    ].flatMap((line) => (line ? `  ${line}` : [])),
  ];
  return modules.flatMap(lines).join("\n") || "No module is installed. Make one with: ama module new NAME";
}

export interface Status {
  name: string;
  path: string;
  installed: boolean;
  /** Whether ama can load and mount the installed build. */
  loads: boolean;
  shown: boolean;
  built: boolean;
  sourceNewer: boolean;
  /** What the panel has for it here: the live build's client, its data card, or nothing. */
  card: "client" | "data" | "none";
  /** How the live build's client last failed in a browser. */
  browserError?: string;
  problem?: string;
  next: string;
}

export interface StatusOptions {
  /** Why the installed build cannot be used, if so. */
  loadProblem(entry: Installed): Promise<string | undefined>;
  /** How whoever asks installs it, and shows it. */
  install: string;
  show: string;
}

export async function statusOf(place: Place, name: string, folder: string, options: StatusOptions): Promise<Status> {
  const entry = (await place.store.all()).get(name);
  const own = entry?.path === folder ? entry : undefined;
  const listed = own && (await listModules(place)).find((each) => each.name === name);
  const problem = own && (listed?.problem ?? (await options.loadProblem(own)));
  const state = buildStateOf(folder);
  const built = await readBuilt(folder).catch(() => undefined);
  const path = shellQuote(displayPath(place.workspace, folder));
  const hasSource = existsSync(join(folder, ENTRY));
  const failed = problem ?? own?.failed?.reason;
  const browserError = own && browserErrorOf(place.store, name, own.build);
  const hasClient = own && existsSync(place.store.codeFile(name, own.build, "client"));
  const update = own?.source && `ama module update ${name}`;
  const mend = (what: string): string =>
    update
      ? `Tell its author, and when it is mended run: ${update}`
      : `Mend ${what}, and run: ama module build ${path}`;
  const steps: [unknown, string][] = [
    [state !== "current" && hasSource, `Run: ama module check ${path} && ama module build ${path}`],
    [
      entry && !own,
      `Another module named ${name} is installed, from ${entry?.path}. Rename this one, or uninstall that.`,
    ],
    [!own, options.install],
    [
      !existsSync(folder),
      `Its source folder is gone. If it has moved, run: ama module install NEW_PATH. To remove it: ama module uninstall ${name}`,
    ],
    [failed, mend("it")],
    [
      built && buildIdOf(built.manifest, built.code) !== own?.build,
      `The installed build is another. ${options.install}`,
    ],
    [!listed?.shown, options.show],
    [browserError, mend("its client")],
    ...(listed?.needs ?? []).map(({ ready, fix = "" }): [unknown, string] => [!ready, fix]),
  ];
  return {
    name,
    path: folder,
    installed: own !== undefined,
    loads: own !== undefined && !problem,
    shown: listed?.shown ?? false,
    built: state !== "missing",
    sourceNewer: state === "stale",
    card: !listed?.shown || problem ? "none" : hasClient ? "client" : "data",
    browserError,
    problem: failed,
    next:
      steps.find(([applies]) => applies)?.[1] ??
      (update
        ? `Nothing. For a newer version, run: ${update}`
        : `Nothing. After a change, run: ama module build ${path}`),
  };
}

export function statusText(status: Status): string {
  const { name, path, installed, loads, shown, built, sourceNewer, card, browserError, problem, next } = status;
  const facts = {
    Installed: installed,
    Loads: loads,
    "Shown in this workspace": shown,
    Built: built,
    "Source newer than the build": sourceNewer,
  };
  return [
    `${name}, in ${path}`,
    ...Object.entries(facts).map(([label, holds]) => `${label}: ${holds ? "yes" : "no"}`),
    `Card on the panel: ${{ client: "yes, drawn by its client", data: "yes, a data card", none: "no" }[card]}`,
    ...(browserError ? [`Last error in a browser: ${browserError}`] : []),
    ...(problem ? [`Problem: ${problem}`] : []),
    `Next: ${next}`,
  ].join("\n");
}
