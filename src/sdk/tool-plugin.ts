import type { PluginSession } from "../agent/plugin.ts";
import type * as core from "../agent/tool.ts";
import { declarationOf, TOOL_NAME } from "../agent/tool-registry.ts";
import { toBlocks } from "../model/messages.ts";
import type { ToolDeclaration } from "../model/types.ts";
import type { Effects, PermissionClass } from "../permissions/needs.ts";
import { textOf } from "../protocol/content.ts";
import { inputOf } from "../protocol/program/given-schema.ts";
import type { ChatCompletionFunctionTool, ToolContext, ToolPlugin, ToolResult } from "../protocol/program/tools.ts";
import { fromPluginResult, resultProblem } from "../protocol/program/tools.ts";
import { messageOf } from "../system/errors.ts";
import { isRecord } from "../system/records.ts";
import { effectsOfNamesake } from "../tools/effects.ts";
import { givenSchemaProblem } from "../tools/given-schema.ts";
import { isRestricted } from "./constants.ts";

/** On a context: the call that it is for. */
export const CALL = Symbol("call");
/** On a plugin that stands for one of ama's own tools. Both survive a spread, so such a plugin can be wrapped. */
export const BACKING = Symbol("backing");

export interface Backing {
  define(session: PluginSession): core.ToolDefinition;
  /** The name of the built-in that the verdict treats it as. */
  builtIn?: string;
  workdir?: string;
}

export interface RunningCall {
  session: PluginSession;
  ctx: core.ToolContext;
  /** The tool that the call was judged as. */
  plugin: ToolPlugin;
  given?: CallContext;
  /** How many tools' calls it is inside. */
  nesting: number;
}

export type CallContext = Partial<ToolContext> & { [CALL]?: RunningCall };

export const backingOf = (plugin: ToolPlugin): Backing | undefined => (plugin as { [BACKING]?: Backing })[BACKING];

function problemWith({ name, config, execute, permissionGate }: ToolPlugin, backed: boolean): string | undefined {
  if (typeof name !== "string" || !TOOL_NAME.test(name)) return `Its name must match ${TOOL_NAME.source}.`;
  if (!isRecord(config?.function)) return 'Its config must be { type: "function", function: { name, parameters } }.';
  if (config.function.name !== name) return `Its config names it ${JSON.stringify(config.function.name)}.`;
  if (typeof execute !== "function") return "It needs an execute function.";
  if (![undefined, "sdk", "host"].includes(permissionGate)) return 'Its permissionGate must be "sdk" or "host".';
  return backed ? undefined : givenSchemaProblem(config.function.parameters ?? {});
}

export function checkPlugin(plugin: ToolPlugin): void {
  const problem = isRecord(plugin) ? problemWith(plugin, BACKING in plugin) : "A tool is an object.";
  if (problem) throw new TypeError(`The tool ${JSON.stringify(plugin?.name)} cannot be registered. ${problem}`);
}

export const configFor = (tool: ToolDeclaration): ChatCompletionFunctionTool => ({
  type: "function",
  function: structuredClone(declarationOf(tool)),
});

/** A tool's `config` as JSON. */
export function jsonConfigOf({ config }: ToolPlugin): ChatCompletionFunctionTool {
  const { parameters, schema } = inputOf(config.function.parameters);
  return schema ? { ...config, function: { ...config.function, parameters } } : (config as ChatCompletionFunctionTool);
}

/** How the verdict sees a program's tool. The program registered it, so it asks only where it has said that it should. */
export function permissionOf(
  { name, permissionGate, isConcurrencySafe }: Pick<ToolPlugin, "name" | "permissionGate" | "isConcurrencySafe">,
  builtIn: boolean,
): { permission: PermissionClass; effects(input: unknown): Effects } {
  const asks = permissionGate ? permissionGate === "sdk" : builtIn || isRestricted(name);
  const onlyReads = isConcurrencySafe && permissionGate !== "sdk" && !isRestricted(name);
  return {
    permission: onlyReads ? "read" : "execute",
    effects(input) {
      const effects: Effects = { ...effectsOfNamesake(name)?.(input), consent: asks ? undefined : "given" };
      if (!effects.onlyFiles || !isRecord(input)) return effects;
      const paths = [input.path, input.filePath, input.file_path].filter((path) => typeof path === "string");
      // A write to a place that cannot be told is taken for one outside the workspace.
      if (effects.writes) return { ...effects, writes: paths.length ? paths : ["/"] };
      return paths.length ? { ...effects, [effects.searches ? "searches" : "reads"]: paths } : effects;
    },
  };
}

export function toPluginResult({ content, isError, details }: core.ToolResult): ToolResult {
  const text = textOf(content);
  const images = toBlocks(content).flatMap((block) =>
    block.type === "image" ? { mimeType: block.mimeType, data: block.data } : [],
  );
  return {
    success: !isError,
    content: text,
    ...(isError && { error: text }),
    ...(images.length && { images }),
    ...(isRecord(details) && { metadata: details }),
  };
}

function contextFor(running: RunningCall): ToolContext & CallContext {
  const { ctx, given } = running;
  const { cwd: workdir, sessionId, toolCallId, signal: abortSignal, depth: recursionDepth } = ctx;
  return {
    ...given,
    workdir,
    sessionId,
    toolCallId,
    abortSignal,
    recursionDepth,
    onUpdate: ctx.onUpdate,
    [CALL]: running,
  };
}

function guidanceOf(plugin: ToolPlugin, session: PluginSession, given: CallContext | undefined): string | undefined {
  try {
    return plugin.prompt?.({ ...given, workdir: session.cwd, isSubagent: session.depth > 0 });
  } catch (error) {
    session.warnOnce(`The prompt() of the tool ${plugin.name} failed: ${messageOf(error)}`);
    return undefined;
  }
}

/** A call that a running tool makes, under its run's hooks and rules. The run need not have the tool. */
export async function callFrom(running: RunningCall, plugin: ToolPlugin, input: unknown): Promise<ToolResult> {
  const { session, ctx, given } = running;
  const nesting = running.nesting + 1;
  const call = { id: `${ctx.toolCallId}-${crypto.randomUUID().slice(0, 8)}`, name: plugin.name, input };
  const parent = { toolCallId: ctx.toolCallId, viaCodemode: false, nesting };
  const tool = definitionOf(plugin, session, given, nesting);
  return toPluginResult(await session.runTool(call, { signal: ctx.signal, parent, tool }));
}

/** A program's tool as the one tool type, for one session. */
export function definitionOf(
  plugin: ToolPlugin,
  session: PluginSession,
  given?: CallContext,
  nesting = 0,
): core.ToolDefinition {
  const { name, config, isConcurrencySafe } = plugin;
  const formatCompactParams = plugin.formatCompactParams?.bind(plugin);
  const backing = backingOf(plugin);
  // Its paths would be judged in one folder and used in another.
  if (backing?.workdir && backing.workdir !== session.root.cwd) {
    const fix = "Make it without a workdir, and it follows the run.";
    throw new Error(`The tool ${name} was made for ${backing.workdir}, and this run is in ${session.root.cwd}. ${fix}`);
  }
  const own = backing?.define(session);
  const guidance = guidanceOf(plugin, session, given);
  const { parameters, schema } = inputOf(config.function.parameters);
  const contextOf = (ctx: core.ToolContext): ToolContext => contextFor({ session, ctx, plugin, given, nesting });
  const argsOf = (input: unknown): Record<string, unknown> => (isRecord(input) ? input : {});
  return {
    name,
    description: config.function.description ?? "",
    parameters,
    strict: config.function.strict,
    get schema() {
      return own?.schema ?? schema;
    },
    ...permissionOf(plugin, backing?.builtIn === name.toLowerCase()),
    executionMode: isConcurrencySafe ? "parallel" : (own?.executionMode ?? "sequential"),
    category: own?.category,
    promptSnippet: own?.promptSnippet,
    promptGuidelines: [...(own?.promptGuidelines ?? []), ...(guidance ? [guidance] : [])],
    preview: formatCompactParams
      ? async (input, ctx) => ({ facts: [formatCompactParams(argsOf(input), contextOf(ctx))] })
      : own?.preview,
    async execute(input, ctx) {
      const returned = await plugin.execute(argsOf(input), contextOf(ctx));
      const problem = resultProblem(name, returned);
      if (problem) session.warnOnce(problem);
      return fromPluginResult(returned);
    },
  };
}
