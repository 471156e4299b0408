// The program's side of `set_callbacks`: its tools, hooks, memory and answers, carried out for ama.
import type { Client } from "../protocol/client.ts";
import type { Fields } from "../protocol/commands.ts";
import type { EventPayloads } from "../protocol/events.ts";
import { type GivenSchema, inputOf } from "../protocol/program/given-schema.ts";
import type { AgentHookEventName, HookHandlers } from "../protocol/program/hook-types.ts";
import type { MemoryStore } from "../protocol/program/memory.ts";
import type { SessionOptions } from "../protocol/program/session.ts";
import {
  type CallResult,
  fromPluginResult,
  isPlugin,
  resultProblem,
  type ToolPlugin,
  withFilePath,
} from "../protocol/program/tools.ts";
import type { ApprovalRequest, Question } from "../protocol/shapes.ts";
import { messageOf } from "../system/errors.ts";
import { check } from "../system/formats/schema.ts";
import { isRecord } from "../system/records.ts";

export interface CallContext {
  toolCallId: string;
  cwd: string;
  sessionId: string;
  signal: AbortSignal;
  depth: number;
  /** Shows the call's latest output, while it runs. */
  onUpdate(partial: string): void;
}

export interface ToolDefinition<I = Record<string, unknown>> {
  name: string;
  description: string;
  parameters: GivenSchema<I>;
  /** It is judged as a built-in tool of this class is. */
  permission: "read" | "write" | "execute";
  strict?: boolean;
  deferred?: boolean;
  promptGuidelines?: string[];
  execute(input: I, ctx: CallContext): CallResult | Promise<CallResult>;
}

/** A tool in either shape. */
export type ProgramTool = (ToolDefinition & { config?: undefined }) | ToolPlugin;

/** Gives the tool as it is, with `execute`'s input typed by its `parameters`. */
export const defineTool = <I extends Record<string, unknown>>(tool: ToolDefinition<I>): ToolDefinition<I> => tool;

export interface Lent extends Pick<SessionOptions, "onApproval" | "onQuestion"> {
  /** Besides the built-in ones. They run in this process. */
  tools?: ProgramTool[];
  hooks?: HookHandlers;
  memory?: { store: MemoryStore; tool?: boolean };
}

type Declaration = NonNullable<Fields<"set_callbacks">["tools"]>[number];
type Request = EventPayloads["callback_request"];

const schemaOf = (tool: ProgramTool) => inputOf(isPlugin(tool) ? tool.config.function.parameters : tool.parameters);

function declarationOf(tool: ProgramTool, workdir: string): Declaration {
  try {
    if (typeof tool.execute !== "function") throw new Error("It needs an execute function.");
    const common = { name: tool.name, deferred: tool.deferred, parameters: schemaOf(tool).parameters };
    if (!isPlugin(tool)) {
      const { description, permission, strict, promptGuidelines: guidelines } = tool;
      if (!permission) throw new Error('Its permission must be "read", "write" or "execute".');
      return { ...common, description, permission, strict, guidelines, asks: true };
    }
    const { description, strict } = tool.config.function;
    const asks = tool.permissionGate === "sdk";
    const guidance = tool.prompt?.({ workdir, isSubagent: false });
    const permission = tool.isConcurrencySafe && !asks ? "read" : "execute";
    return { ...common, description, strict, permission, asks, guidelines: guidance ? [guidance] : undefined };
  } catch (error) {
    throw new TypeError(`The tool ${JSON.stringify(tool?.name)} cannot be registered. ${messageOf(error)}`);
  }
}

/** The session is open before they are lent and gone afterwards, so whoever starts it calls these two. */
const AT_THE_ENDS = ["SessionStart", "SessionEnd"];

export function declare(
  { tools = [], hooks = {}, memory, onApproval, onQuestion }: Lent,
  cwd: string,
): Fields<"set_callbacks"> {
  const handlers = Object.entries(hooks).filter(([, handler]) => handler !== undefined);
  for (const [name, handler] of handlers)
    if (typeof handler !== "function") throw new TypeError(`hooks: the handler for ${name} is not a function.`);
  return {
    tools: tools.map((tool) => declarationOf(tool, cwd)),
    hooks: handlers.flatMap(([name]) => (AT_THE_ENDS.includes(name) ? [] : name)),
    memory: memory && { tool: memory.tool },
    approvals: onApproval !== undefined,
    questions: onQuestion !== undefined,
  };
}

function isJson(value: unknown): boolean {
  try {
    JSON.stringify(value);
    return true;
  } catch {
    return false;
  }
}

async function runTool(
  tool: ProgramTool,
  given: unknown,
  ctx: CallContext,
  warn: (message: string) => void,
): Promise<unknown> {
  const { schema } = schemaOf(tool);
  // ama has checked what JSON Schema can say. Refinements, defaults and transforms are only here.
  const input = schema ? check(schema, given) : ({ ok: true, value: given } as const);
  if (!input.ok) throw new Error(`Invalid input for ${tool.name}:\n${input.problems.join("\n")}`);
  const args = isRecord(input.value) ? input.value : {};
  const { cwd: workdir, signal: abortSignal, depth: recursionDepth, ...same } = ctx;
  const returned = await (isPlugin(tool)
    ? tool.execute(args, { ...same, workdir, abortSignal, recursionDepth })
    : tool.execute(args, ctx));
  // ama names the other shape's faults, once the result has reached it.
  const problem = (isPlugin(tool) || !isJson(returned)) && resultProblem(tool.name, returned);
  if (problem) warn(problem);
  const result = isPlugin(tool) ? fromPluginResult(returned) : (returned as CallResult);
  // As in ama's own process, the call has not failed for details that cannot be stored.
  return isRecord(result) && !isJson(result.details) ? { ...result, details: undefined } : result;
}

/** Answers every callback_request from now on. */
export function carryOut(client: Client, lent: Lent, warn: (message: string) => void): () => void {
  const running = new Map<string, AbortController>();

  async function resultOf({ requestId, kind, name, input, context }: Request, signal: AbortSignal): Promise<unknown> {
    if (kind === "approval") return lent.onApproval?.(input as ApprovalRequest, signal);
    if (kind === "question") return lent.onQuestion?.(input as Question, signal);
    if (kind === "memory") return lent.memory?.store[name as keyof MemoryStore](input as never);
    if (kind === "hook") {
      const event = isRecord(input) && "args" in input ? { ...input, args: withFilePath(input.args) } : input;
      return lent.hooks?.[name as AgentHookEventName]?.(event as never);
    }
    const tool = lent.tools?.find((each) => each.name === name);
    if (!tool) throw new Error(`The program has no tool ${name}.`);
    const onUpdate = (partial: string): void =>
      client.tell("callback_progress", { requestId, partial: String(partial) });
    return runTool(tool, input, { ...context, toolCallId: context.toolCallId ?? "", signal, onUpdate }, warn);
  }

  async function answer(request: Request): Promise<void> {
    const { requestId } = request;
    const controller = new AbortController();
    running.set(requestId, controller);
    try {
      await client.request("callback_response", { requestId, result: await resultOf(request, controller.signal) });
    } catch (error) {
      // Also a result that is no JSON or too large, for which ama would wait for ever.
      client.tell("callback_response", { requestId, error: messageOf(error) });
    } finally {
      running.delete(requestId);
    }
  }

  client.listen((event) => {
    if (event.type === "callback_request") void answer(event);
    else if (event.type === "callback_cancelled") running.get(event.requestId)?.abort();
  });
  return () => {
    for (const controller of running.values()) controller.abort();
  };
}
