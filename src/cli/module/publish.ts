import { existsSync } from "node:fs";
import { join } from "node:path";
import { BUILT_FILES, buildStateOf, entriesIn, OUTPUT } from "../../features/modules/authoring/source-tree.ts";
import { checkModule } from "../../features/modules/checks/check.ts";
import { CHECKS } from "../../features/modules/checks/fault.ts";
import { checkManifest, type Manifest, readPackage } from "../../features/modules/manifest.ts";
import { EXIT } from "../../system/errors.ts";
import { isRecord } from "../../system/records.ts";
import { table } from "../console.ts";
import { checksText, typed } from "./authoring.ts";
import type { ModuleInvocation } from "./context.ts";

/** What npm would pack, going by `files`. */
function packed(folder: string, files: unknown): string[] {
  const patterns = (Array.isArray(files) ? files : []).map((each) => String(each).replace(/^(!?)\.?\/|\/$/g, "$1"));
  const covers = (pattern: string, path: string): boolean =>
    [pattern, `${pattern}/**`].some((each) => new Bun.Glob(each).match(path));
  const isPacked = (path: string): boolean =>
    /^(?:package\.json|(?:readme|licen[cs]e)[^/]*)$/i.test(path) ||
    patterns.findLast((pattern) => covers(pattern.replace(/^!/, ""), path))?.startsWith("!") === false;
  return entriesIn(folder, "").flatMap(({ path, isFile }) => (isFile && isPacked(path) ? path : []));
}

function needsOf({ ama: { env = {} } }: Manifest): string[][] {
  return [
    ...(env.command ? [["command", env.command, ""]] : []),
    ...(env.libs ?? []).map(({ name, purpose }) => ["lib", name, purpose]),
    ...(env.plugins ?? []).map(({ name, installSource }) => ["plugin", name, `from ${installSource.kind}`]),
  ];
}

function packingProblems(context: ModuleInvocation, json: Record<string, unknown>, files: string[]): string[] {
  const { access, registry } = isRecord(json.publishConfig) ? json.publishConfig : {};
  const isInternal = isRecord(json.ama) && json.ama.internal === true;
  const state = buildStateOf(context.folder());
  return [
    state !== "current" &&
      `${OUTPUT} is ${state === "missing" ? "missing" : "older than the source"}. Run: ama module build ${typed(context, context.folder())}`,
    ...BUILT_FILES.filter((file) => existsSync(join(context.folder(), file)) && !files.includes(file)).map(
      (file) => `"files" in package.json leaves out ${file}. Add "dist" to it.`,
    ),
    !json.version && 'package.json has no "version".',
    json.private !== true &&
      !access &&
      !registry &&
      'It is not private, and names no target. Set "publishConfig.access" or "publishConfig.registry".',
    json.private !== true &&
      isInternal &&
      !registry &&
      'It is internal, and would go to a public registry. Set "publishConfig.registry".',
  ].flatMap((problem) => problem || []);
}

/** Says what would be published, and what is in the way. It sends nothing. */
export async function publish(context: ModuleInvocation): Promise<number> {
  const { args, console, bench, folder } = context;
  const json = await readPackage(folder());
  const checked = checkManifest(json);
  const faults = await checkModule(folder(), bench);
  const files = packed(folder(), json.files);
  const problems = packingProblems(context, json, files);
  const tools = checked.ok ? checked.value.ama.tools : [];
  const needs = checked.ok ? needsOf(checked.value) : [];
  const ok = !faults.length && !problems.length;
  const section = (title: string, rows: string[][]): string =>
    `${title}\n${table(rows.length ? rows : [["none"]], "  ")}`;
  const toPublish =
    json.private === true ? 'take out "private", set "publishConfig.access" or "publishConfig.registry", and ' : "";
  const verdict = ok ? `To publish it, ${toPublish}use your package manager.` : "It is not fit to be published.";
  const parts = [
    checksText(CHECKS, faults),
    section(
      "Tools",
      tools.map(({ name, writes }) => [name, writes ? "writes" : "reads"]),
    ),
    section("Outside needs", needs),
    section(
      "Files",
      files.map((file) => [file]),
    ),
    [...problems, `This was a dry run, and nothing was sent. ${verdict}`].join("\n"),
  ];
  if (args.has("json"))
    console.json(
      { ok, dryRun: true, faults, problems, tools, needs: needs.map(([kind, name]) => ({ kind, name })), files },
      2,
    );
  else console.print(parts.join("\n\n"));
  return ok ? EXIT.ok : EXIT.failed;
}
