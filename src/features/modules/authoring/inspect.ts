import { TaskRegistry } from "../../../agent/tasks.ts";
import type { JsonSchema } from "../../../model/types.ts";
import { messageOf } from "../../../system/errors.ts";
import type { ProcessRunner } from "../../../system/processes/process.ts";
import { isRecord } from "../../../system/records.ts";
import { didYouMean } from "../../../system/suggest.ts";
import { cardOf } from "../card.ts";
import type { LongTaskDefinition, LongTaskRegistry, ModuleDeps, ModuleTool, MountedModule } from "../contract.ts";
import { createDeps } from "../deps.ts";
import { LongTasks } from "../live/long-tasks.ts";
import { isLocalized } from "../locale.ts";
import type { Manifest } from "../manifest.ts";
import { deniedBy, type ImportCode, inTime, MEMBERS, type Mounted, mountModule } from "../mount.ts";
import type { Breach, ProbeReport, ProbeRequest } from "./probe.ts";

const REGISTRY_METHODS = ["start", "stop", "live", "list", "get", "subscribe", "dispose"];
const TOOL_MEMBERS: (keyof ModuleTool)[] = ["name", "description", "parameters", "execute"];
const MAX_SAMPLES = 32;

function valuesFor(schema: unknown): unknown[] {
  if (!isRecord(schema)) return ["example"];
  if ("const" in schema) return [schema.const];
  if (Array.isArray(schema.enum)) return schema.enum;
  const byType: Record<string, () => unknown[]> = {
    boolean: () => [true, false],
    number: () => [schema.minimum ?? 1],
    integer: () => [schema.minimum ?? 1],
    array: () => [valuesFor(schema.items).slice(0, 1)],
    object: () => samplesFor(schema).slice(0, 1),
  };
  return byType[String([schema.type].flat()[0])]?.() ?? ["example"];
}

/** Arguments that fit a schema, with its switches and choices in their combinations. */
function samplesFor({ properties }: JsonSchema = {}): Record<string, unknown>[] {
  return Object.entries(isRecord(properties) ? properties : {}).reduce<Record<string, unknown>[]>(
    (samples, [name, schema]) =>
      valuesFor(schema)
        .flatMap((value) => samples.map((sample) => ({ ...sample, [name]: value })))
        .slice(0, MAX_SAMPLES),
    [{}],
  );
}

async function approvalBreaches(
  host: MountedModule,
  tool: ModuleTool,
  writes: boolean,
  workspace: string,
): Promise<Breach[]> {
  const { name } = tool;
  const breach = (message: string, fix: string): Breach => ({ message, fix, near: "needsApproval" });
  const lacksDetail = breach(
    `${name} can ask for approval, and there is no approvalDetail.`,
    "Return approvalDetail(call) from mount: what this call would do, a fact a line, or { blocked }.",
  );
  const claimIt =
    'Have needsApproval(call) answer { kind: "read" } for its preview and { kind: "ask", question, fallback } to execute.';
  const breaches = writes && !host.approvalDetail ? [lacksDetail] : [];
  if (!host.needsApproval)
    return writes ? [breach(`${name} writes, and there is no needsApproval.`, claimIt), ...breaches] : [];
  for (const args of samplesFor(tool.parameters)) {
    const call = { name, args, workspace, cwd: workspace, locale: "en" } as const;
    const approval = await inTime("needsApproval()", () => host.needsApproval?.(call)).catch((error: unknown) => {
      const fix = 'Have it judge any arguments that fit the schema, with { kind: "deny", reason } for bad ones.';
      breaches.push(breach(`needsApproval failed for ${name}: ${messageOf(error)}`, fix));
      return { kind: "read" } as const;
    });
    if (approval?.kind === "ask") {
      if (!host.approvalDetail) breaches.push(lacksDetail);
      for (const part of ["question", "fallback"] as const)
        if (!isLocalized(approval[part]))
          breaches.push(
            breach(`The ${part} for ${name} lacks zh or en.`, `Write it as ${part}: { zh: "…", en: "…" }.`),
          );
    } else if (approval?.kind === "deny") {
      if (!approval.reason)
        breaches.push(breach(`${name} is denied without a reason.`, "Add a reason that the model can act on."));
    } else if (approval?.kind !== "read" && (approval || writes))
      breaches.push(breach(`needsApproval does not claim ${name}, so it would be refused.`, claimIt));
  }
  return breaches;
}

function longTaskBreaches(host: MountedModule, created: number): Breach[] {
  const given: unknown[] = [host.longTasks ?? []].flat();
  const breach = (message: string, fix: string): Breach => ({ message, fix, near: "longTasks" });
  const lacking = REGISTRY_METHODS.filter((name) =>
    given.some((each) => typeof Reflect.get(Object(each), name) !== "function"),
  );
  const giveIt = "Return what longTasks.create gave from mount, as longTasks.";
  return [
    ...(given.length < created ? [breach("A registry of long tasks is made and not returned.", giveIt)] : []),
    ...(lacking.length ? [breach(`The registry of long tasks lacks ${lacking.join(", ")}.`, giveIt)] : []),
    ...(created && !host.card
      ? [breach("It has long tasks and no card to show them.", "Return card() from mount. ama adds the task rows.")]
      : []),
  ];
}

async function gateBreaches(host: MountedModule, manifest: Manifest, workspace: string): Promise<Breach[]> {
  const fix = "Have deniedTools({ workspace, preset }) return a list of this module's tool names. Either may be null.";
  try {
    for (const context of [
      { workspace, preset: "default" },
      { workspace, preset: "diy" },
      { workspace: null, preset: null },
    ]) {
      const foreign = deniedBy(host, context).find((name) => !manifest.ama.tools.some((tool) => tool.name === name));
      if (foreign !== undefined) throw new Error(`${foreign} is not one of the module's tools`);
    }
    return [];
  } catch (error) {
    return [{ message: `The gate does not work: ${messageOf(error)}.`, fix, near: "deniedTools" }];
  }
}

async function cardBreaches(host: MountedModule, manifest: Manifest): Promise<Breach[]> {
  if (!host.card) return [];
  // What it cannot look up here is no fault of its shape.
  const content = await inTime("card()", () => host.card?.()).catch(() => ({}));
  try {
    cardOf(content, manifest, "en");
    return [];
  } catch (error) {
    const fix = "Return { title, text, facts, table, buttons }, or { error, fix }.";
    return [{ message: messageOf(error), fix, near: "card" }];
  }
}

function unreadMembers(owner: string, given: object, known: readonly string[]): Breach[] {
  return Object.keys(given)
    .filter((key) => !known.includes(key) && !key.startsWith("_"))
    .map((key) => ({
      message: `${owner} has "${key}", which ama does not read.${didYouMean(key, [...known])}`,
      fix: `It reads ${known.join(", ")}. Begin a member of your own with "_".`,
      near: key,
    }));
}

async function breachesOf(
  { host, own, tools }: Mounted,
  { manifest, workspace }: ProbeRequest,
  created: number,
): Promise<Breach[]> {
  const breaches: Breach[] = [];
  for (const { name, writes = false } of manifest.ama.tools) {
    const tool = tools.find((each) => each.name === name);
    const fix = "Return it from registerTools(), or take it out of package.json.";
    if (tool) breaches.push(...(await approvalBreaches(host, tool, writes, workspace)));
    else breaches.push({ message: `${name} is declared and not registered.`, fix, near: "registerTools" });
  }
  breaches.push(
    ...unreadMembers("What mount() returns", own, MEMBERS),
    ...tools.flatMap((tool) => unreadMembers(`The tool ${tool.name}`, tool, TOOL_MEMBERS)),
    ...longTaskBreaches(host, created),
    ...(await gateBreaches(host, manifest, workspace)),
    ...(await cardBreaches(host, manifest)),
  );
  return [...new Map(breaches.map((breach) => [breach.message, breach])).values()];
}

/** The probe's work. It calls no tool, and gives the module a folder that is thrown away. It throws when the module does not load. */
export async function inspect(
  request: ProbeRequest,
  processes: ProcessRunner,
  importCode: ImportCode,
): Promise<ProbeReport> {
  const { file, manifest, workspace, scratch } = request;
  const ignore = (): void => {};
  const longTasks = new LongTasks({
    tasks: new TaskRegistry(),
    workspace,
    locale: "en",
    onChange: ignore,
    onError: ignore,
  });
  let created = 0;
  const create = (definition: LongTaskDefinition): LongTaskRegistry => {
    created++;
    return longTasks.create(definition, ignore);
  };
  const surroundings = { manifest, workspace, processes, home: scratch, env: process.env, refresh: ignore };
  const deps = createDeps({ ...surroundings, longTasks: { create } as ModuleDeps["longTasks"] });
  const mounted = await mountModule(file, manifest, deps, importCode);
  const breaches = request.inspect ? await breachesOf(mounted, request, created) : [];
  await inTime("dispose()", () => mounted.host.dispose?.());
  return { breaches, hasLongTasks: created > 0 };
}
