import { basename, join } from "node:path";
import { bundle } from "../../features/modules/authoring/bundle.ts";
import { DECLARED_TOOLS_FILE, isSynced, syncDeclaredTools } from "../../features/modules/authoring/declared-tools.ts";
import { writeEditorTypes } from "../../features/modules/authoring/editor-types.ts";
import { describeFailure, probe } from "../../features/modules/authoring/probe.ts";
import { restartReason } from "../../features/modules/authoring/restart.ts";
import { scaffold } from "../../features/modules/authoring/scaffold.ts";
import { OUTPUT } from "../../features/modules/authoring/source-tree.ts";
import { checkModule } from "../../features/modules/checks/check.ts";
import { CHECKS, type CheckName, describeFault, type Fault } from "../../features/modules/checks/fault.ts";
import { MEMBERS } from "../../features/modules/checks/kit.ts";
import { activate, type Built, readBuilt } from "../../features/modules/lifecycle.ts";
import { readManifest } from "../../features/modules/manifest.ts";
import { EXIT } from "../../system/errors.ts";
import { displayPath } from "../../system/paths.ts";
import { shellQuote } from "../../system/processes/shell.ts";
import { didYouMean } from "../../system/suggest.ts";
import { count } from "../../system/text.ts";
import { usageError } from "../arguments.ts";
import type { ModuleInvocation } from "./context.ts";

const MAX_FAULTS_PRINTED = 100;

export const typed = ({ bench }: ModuleInvocation, folder: string): string =>
  shellQuote(displayPath(bench.workspace, folder));

export function create(context: ModuleInvocation): undefined {
  if (!context.word) throw usageError("Name the module, as in: ama module new deploys");
  const folder = context.folder();
  scaffold(folder, basename(folder));
  const path = typed(context, folder);
  context.console.print(
    `Made ${path}. Its tools are in src/host.ts, and its card in src/client.tsx. Next:\n${["check", "build", "install"].map((step) => `  ama module ${step} ${path}`).join("\n")}`,
  );
}

export async function sync({ console, folder }: ModuleInvocation): Promise<undefined> {
  const changed = syncDeclaredTools(folder(), await readManifest(folder()));
  writeEditorTypes(folder());
  console.print(changed ? `Wrote ${DECLARED_TOOLS_FILE}.` : `${DECLARED_TOOLS_FILE} is up to date.`);
}

export function checksText(checks: readonly CheckName[], faults: Fault[]): string {
  const section = (check: CheckName): string[] => {
    const own = faults.filter((fault) => fault.check === check);
    const more = own.length - MAX_FAULTS_PRINTED;
    return [
      `${check}: ${own.length ? count(own.length, "fault") : "ok"}`,
      ...own.slice(0, MAX_FAULTS_PRINTED).map((fault) => describeFault(fault).replace(/^/gm, "  ")),
      ...(more > 0 ? [`  and ${more} more, which --json lists`] : []),
    ];
  };
  return checks.flatMap(section).join("\n");
}

export async function check({ args, console, bench, folder }: ModuleInvocation): Promise<number> {
  const wanted = args.list("only").flatMap((each) =>
    each
      .toLowerCase()
      .split(",")
      .map((name) => name.trim()),
  );
  const unknown = wanted.find((name) => !CHECKS.some((each) => each === name));
  if (unknown !== undefined)
    throw usageError(`--only takes ${CHECKS.join(", ")}, not "${unknown}".${didYouMean(unknown, CHECKS)}`);
  const checks = CHECKS.filter((name) => !wanted.length || wanted.includes(name));
  const faults = await checkModule(folder(), bench, checks);
  const kit = wanted.includes("kit") ? MEMBERS : undefined;
  const members = Object.entries(kit ?? {}).map(
    ([kind, since]) => `This ama's ${kind}: ${Object.keys(since).join(", ")}`,
  );
  if (args.has("json")) console.json({ ok: !faults.length, checks, faults, kit }, 2);
  else console.print([checksText(checks, faults), ...members].join("\n"));
  return faults.length ? EXIT.failed : EXIT.ok;
}

/** Writes dist/, and runs none of it. */
export async function compile(context: ModuleInvocation, folder: string): Promise<Built> {
  const manifest = await readManifest(folder);
  if (!isSynced(folder, manifest))
    throw new Error(
      `${DECLARED_TOOLS_FILE} does not match package.json. Run: ama module sync ${typed(context, folder)}`,
    );
  const faults = await bundle(folder, manifest, join(folder, "dist"));
  if (faults.length) throw new Error(`It cannot be built.\n${faults.map(describeFault).join("\n")}`);
  return readBuilt(folder);
}

export async function build(context: ModuleInvocation): Promise<undefined> {
  const { console, bench } = context;
  const built = await compile(context, context.folder());
  const { name, folder, manifest } = built;
  const store = context.hasStore ? context.place().store : undefined;
  const all = [...((await store?.all()) ?? [])].filter(([, { path }]) => path === folder);
  const [installedAs, entry] = all.find(([each]) => each === name) ?? all[0] ?? [];
  if (store && entry && installedAs === name) {
    const before = await store.manifest(name, entry.build).catch(() => manifest);
    await activate(store, bench, built);
    const restart = restartReason(before, manifest);
    return void console.print(`Built ${name}. Running sessions now use it.${restart ? `\n${restart}` : ""}`);
  }
  const { failure } = await probe(bench, { file: join(folder, OUTPUT), manifest, folder, inspect: false });
  if (failure) throw new Error(`The module ${name} was built, and does not load. ${describeFailure(failure)}`);
  const install = `ama module install ${typed(context, folder)}`;
  console.print(
    installedAs
      ? `Built ${name}, but it is not live: it is installed as ${installedAs}, and a module is known by its name. Run: ama module uninstall ${installedAs} && ${install}`
      : `Built ${name}. It is not installed yet: ${install}`,
  );
}
