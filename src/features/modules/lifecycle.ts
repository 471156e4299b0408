import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../system/errors.ts";
import { readTextFile } from "../../system/files.ts";
import { shellQuote } from "../../system/processes/shell.ts";
import { describeFailure, probe, type Workbench } from "./authoring/probe.ts";
import { buildStateOf, CLIENT_FILES, OUTPUT } from "./authoring/source-tree.ts";
import { checkModule } from "./checks/check.ts";
import { describeFault } from "./checks/fault.ts";
import { type Manifest, nameOf, readManifest } from "./manifest.ts";
import type { Code, Installed, ModuleStore, PackageSource } from "./store.ts";

const MAX_FAULTS_TOLD = 20;

/** A module's build, as it was when it was read. */
export interface Built {
  name: string;
  folder: string;
  manifest: Manifest;
  code: Code;
  source?: PackageSource;
}

export async function readBuilt(folder: string): Promise<Built> {
  const manifest = await readManifest(folder);
  const state = buildStateOf(folder);
  const name = nameOf(manifest);
  if (state === "current") {
    const [client, styles] = Object.values(CLIENT_FILES).map((file) => readTextFile(join(folder, "dist", file)));
    return { name, folder, manifest, code: { host: readTextFile(join(folder, OUTPUT)) ?? "", client, styles } };
  }
  const why = state === "missing" ? "has not been built" : "has changed since it was built";
  throw new Error(`The module ${name} ${why}. Run: ama module build ${shellQuote(folder)}`);
}

export const toolList = (tools: { name: string; writes?: boolean }[]): string =>
  tools.map(({ name, writes }) => name + (writes ? " (writes)" : "")).join(", ") || "none";

/** For whoever is asked about an installation. */
export const installFacts = (from: string, manifest: Manifest, hasClient: boolean, replaces: boolean): string[] => [
  `From ${from}`,
  `Its code runs inside ama${hasClient ? " and in its page" : ""}, with all your rights`,
  `Its tools: ${toolList(manifest.ama.tools)}`,
  ...(replaces ? ["It replaces the installed build, wherever that is shown"] : []),
];

/** The checks run the module's code, and so come after any approval. */
export async function refuseFaults(folder: string, name: string, bench: Workbench): Promise<void> {
  const faults = await checkModule(folder, bench);
  if (!faults.length) return;
  const told = faults.slice(0, MAX_FAULTS_TOLD).map((fault) => `${fault.check}: ${describeFault(fault)}`);
  const more = faults.length > told.length ? [`and ${faults.length - told.length} more. See: ama module check`] : [];
  throw new Error([`The module ${name} fails its checks, so nothing was installed.`, ...told, ...more].join("\n"));
}

/** The entry that an installation would update. It throws when the name is another module's. */
export async function entryToReplace(
  store: ModuleStore,
  { name, folder }: Pick<Built, "name" | "folder">,
): Promise<Installed | undefined> {
  const entry = (await store.all()).get(name);
  if (!entry || entry.path === folder || !existsSync(join(entry.path, "package.json"))) return entry;
  throw new Error(`Another module named ${name} is installed, from ${entry.path}. Rename this one, or uninstall that.`);
}

/**
 * Makes a build the live one, if it loads, and shows it in `workspace`. If it does not load, the one before it stays,
 * the record tells running sessions why, and this throws.
 */
export async function activate(store: ModuleStore, bench: Workbench, built: Built, workspace?: string): Promise<void> {
  const { name, folder, manifest, code, source } = built;
  const before = await entryToReplace(store, built);
  const build = store.keep(manifest, code);
  const { failure } = await probe(bench, { file: store.codeFile(name, build), manifest, folder, inspect: false }).catch(
    (error: unknown) => ({ failure: { message: messageOf(error) } }),
  );
  if (failure) {
    const reason = describeFailure(failure);
    if (before) await recordFailure(store, name, build, reason);
    store.dropBuildsBut(name, [before?.build]);
    throw new Error(
      `The module ${name} does not load, so ${before ? "its last build stays in use" : "it was not installed"}. ${reason}`,
    );
  }
  await store.update(name, () => ({ path: folder, build, source }), workspace);
  // A session may be loading the one before at this moment.
  store.dropBuildsBut(name, [build, before?.build]);
}

export function recordFailure(store: ModuleStore, name: string, build: string, reason: string): Promise<void> {
  return store.update(name, (entry) => entry && { ...entry, failed: { build, reason } });
}
