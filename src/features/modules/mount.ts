import { dirname } from "node:path";
import { runInNewContext } from "node:vm";
import { within } from "../../system/abort.ts";
import { codeOf, messageOf } from "../../system/errors.ts";
import { isRecord } from "../../system/records.ts";
import { schemaProblem } from "../../tools/schema-problem.ts";
import type { ModuleDeps, ModuleTool, MountedModule } from "./contract.ts";
import type { Manifest } from "./manifest.ts";

const LOAD_TIMEOUT_MS = 5000;
/** For an answer that may have to be looked up: a card, or the details of an approval. */
export const LOOKUP_TIMEOUT_MS = 30_000;

export const MEMBERS = [
  "registerTools",
  "needsApproval",
  "approvalDetail",
  "card",
  "longTasks",
  "gate",
  "dispose",
] as const;

export type ImportCode = (path: string) => Promise<Record<string, unknown>>;

export interface Mounted {
  host: MountedModule;
  tools: ModuleTool[];
  /** What `mount` itself gave. */
  own: object;
}

/** What a module's code gives. It throws when the code waits for too long, and also when it spins before it first waits. */
export async function inTime<T>(what: string, work: () => T, waitMs = LOAD_TIMEOUT_MS): Promise<Awaited<T>> {
  const late = (ms: number): Error => new Error(`${what} did not finish in ${ms / 1000} s.`);
  const attempt = async (): Promise<{ value: Awaited<T> }> => ({
    value: await runInNewContext("work()", { work }, { timeout: LOAD_TIMEOUT_MS }),
  });
  const done = await within(waitMs, attempt()).catch((error: unknown) => {
    throw codeOf(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? late(LOAD_TIMEOUT_MS) : error;
  });
  if (!done) throw late(waitMs);
  return done.value;
}

/** Where in a module's source an error was thrown. A build's source map is relative to the folder above it. */
export function placeOf(error: unknown, file: string, folder?: string): { file: string; line: number } | undefined {
  const frames = String((error as Error | undefined)?.stack)
    .replaceAll("\\", "/")
    .split("\n");
  const roots = [dirname(dirname(file)), ...(folder ? [folder] : [])].map((root) => `${root.replaceAll("\\", "/")}/`);
  for (const frame of frames) {
    for (const root of roots) {
      const [, source, line] = /^(src\/[^:]+):(\d+)/.exec(frame.split(root)[1] ?? "") ?? [];
      if (source) return { file: source, line: Number(line) };
    }
  }
  return undefined;
}

export function describeError(error: unknown, file: string): string {
  const place = placeOf(error, file);
  return `${messageOf(error)}${place ? ` (${place.file}:${place.line})` : ""}`;
}

/** What a module's code returned. Work that was done has not failed because its result is no JSON. */
export function describeValue(value: unknown): { content: string; structured?: unknown } {
  if (typeof value === "string") return { content: value };
  try {
    return { content: JSON.stringify(value) ?? "", structured: value };
  } catch {
    return { content: Bun.inspect(value) };
  }
}

/** The tools that a module's gate takes out. It throws when the gate does, or gives something else. */
export function deniedBy(
  { gate }: MountedModule,
  context: { workspace: string | null; preset: string | null },
): string[] {
  const denied: unknown = gate?.deniedTools ? gate.deniedTools(context) : [];
  if (Array.isArray(denied)) return denied;
  throw new Error(
    `deniedTools() returned ${denied instanceof Promise ? "a promise, and must not be async" : "no list"}`,
  );
}

function toolProblem(tool: ModuleTool, others: ModuleTool[], manifest: Manifest): string | undefined {
  if (!manifest.ama.tools.some(({ name }) => name === tool.name)) return 'It is not in "ama.tools" in package.json.';
  if (others.some(({ name }) => name === tool.name)) return "It is registered twice.";
  if (typeof tool.description !== "string" || !tool.description.trim()) return "It needs a description.";
  if (typeof tool.execute !== "function") return "It needs an execute function.";
  const { parameters = {} } = tool;
  if (!isRecord(parameters) || (parameters.type ?? "object") !== "object")
    return 'Its parameters must be a JSON Schema of type "object".';
  return schemaProblem(parameters);
}

async function toolsOf(host: MountedModule, manifest: Manifest): Promise<ModuleTool[]> {
  if (typeof host.registerTools !== "function") throw new Error("mount() must return an object with registerTools().");
  const tools = await inTime("registerTools()", () => host.registerTools());
  if (!Array.isArray(tools) || !tools.every(isRecord)) throw new Error("registerTools() must return a list of tools.");
  for (const [index, tool] of tools.entries()) {
    const problem = toolProblem(tool, tools.slice(0, index), manifest);
    if (problem) throw new Error(`The tool ${JSON.stringify(tool.name)} cannot be registered. ${problem}`);
  }
  return tools;
}

export async function mountModule(
  file: string,
  manifest: Manifest,
  deps: ModuleDeps,
  importCode: ImportCode,
): Promise<Mounted> {
  const exported = await inTime("Loading it", () => importCode(file));
  const { mount } = exported;
  if (typeof mount !== "function") throw new Error("src/host.ts must export a function mount(deps).");
  const returned: unknown = await inTime("mount()", () => mount(deps));
  const own = isRecord(returned) ? returned : {};
  const member = (name: keyof MountedModule): [string, unknown] => {
    const value = own[name] ?? exported[name];
    return [name, typeof value === "function" ? value.bind(own) : value];
  };
  const host = Object.fromEntries(MEMBERS.map(member)) as unknown as MountedModule;
  try {
    return { host, own, tools: await toolsOf(host, manifest) };
  } catch (error) {
    await inTime("dispose()", () => host.dispose?.()).catch(() => {});
    throw error;
  }
}
