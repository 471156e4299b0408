import { runStream } from "../protocol/program/run-stream.ts";
import type { ToolContext } from "../protocol/program/tools.ts";
import { untilAborted } from "../system/abort.ts";
import { messageOf } from "../system/errors.ts";
import { Agent } from "./agent/agent.ts";
import { resultEvent } from "./agent/recorder.ts";
import type { AgentOptions, AgentQueryInput } from "./agent/types.ts";
import type { ExecuteOptions } from "./arguments.ts";
import type { AgentEvent, AgentUsage, ToolCallEvent } from "./events.ts";
import type { ToolManager } from "./managers/tool-manager.ts";

type Events = Iterable<AgentEvent> | AsyncIterable<AgentEvent>;

/** One request to any provider, as its events. Leaving the loop cancels it. */
export async function* nativeStream(
  input: Pick<AgentOptions, "gatewayConfig" | "modelConfig" | "workdir" | "onWarning"> &
    Omit<AgentQueryInput, "onStreamEvent">,
): AsyncGenerator<AgentEvent> {
  const { gatewayConfig, modelConfig, workdir, onWarning, ...query } = input;
  const agent = new Agent({ gatewayConfig, modelConfig, workdir, onWarning });
  yield* runStream<AgentEvent, unknown>(input.abortSignal, (onStreamEvent, abortSignal) =>
    agent.query({ ...query, abortSignal, onStreamEvent }),
  );
}

/** Passes events on, and after each `tool-call` runs it through `tools.execute` and adds its result. */
export async function* toolExecution(
  events: Events,
  tools: ToolManager,
  context: Partial<ToolContext> = {},
  options: ExecuteOptions = {},
): AsyncGenerator<AgentEvent> {
  for await (const event of events) {
    yield event;
    if (event.type !== "tool-call") continue;
    const { toolName, input, toolCallId } = event;
    const { success, content, metadata } = await tools.execute(toolName, input, { ...context, toolCallId }, options);
    yield resultEvent(event, {
      content,
      isError: !success,
      details: metadata,
      terminate: metadata?.agentRunStop === true,
    });
  }
}

async function* chatChunks(events: Events, model: string): AsyncGenerator<object> {
  const head = {
    id: `chatcmpl-${crypto.randomUUID()}`,
    object: "chat.completion.chunk",
    created: Math.floor(Date.now() / 1000),
    model,
  };
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    ...head,
    choices: [{ index: 0, delta, finish_reason }],
  });
  // Only a call that nothing here has answered is the client's to run.
  const open = new Map<string, ToolCallEvent>();
  let [usage, truncated, stepHasOutput]: [AgentUsage | undefined, boolean, boolean] = [undefined, false, false];
  yield chunk({ role: "assistant", content: "" });
  for await (const event of events) {
    if (event.type === "text-delta" || event.type === "reasoning-delta") {
      stepHasOutput = true;
      yield chunk({ [event.type === "text-delta" ? "content" : "reasoning_content"]: event.text });
    } else if (event.type === "step-start") stepHasOutput = false;
    // The protocol cannot take back what it has sent.
    else if (event.type === "retry" && stepHasOutput) throw new Error(event.error);
    else if (event.type === "tool-call") open.set(event.toolCallId, event);
    else if (event.type === "tool-result" || event.type === "tool-error") open.delete(event.toolCallId);
    else if (event.type === "step-finish") [usage, truncated] = [event.usage, event.finishReason === "length"];
    else if (event.type === "finish") {
      if (event.stopReason === "error") throw new Error(event.error);
      usage = event.usage;
    }
  }
  for (const [index, { toolCallId: id, toolName: name, input }] of [...open.values()].entries())
    yield chunk({
      tool_calls: [{ index, id, type: "function", function: { name, arguments: JSON.stringify(input) } }],
    });
  yield chunk({}, open.size ? "tool_calls" : truncated ? "length" : "stop");
  if (!usage) return;
  const { inputTokens: prompt_tokens, outputTokens: completion_tokens, totalTokens: total_tokens } = usage;
  yield { ...head, choices: [], usage: { prompt_tokens, completion_tokens, total_tokens } };
}

/** Events as the body of a streamed Chat Completions response. */
export function toChatCompletionsStream(events: Events, { model = "ama" } = {}): ReadableStream<Uint8Array> {
  const chunks = chatChunks(events, model);
  const line = (data: string): Uint8Array => Buffer.from(`data: ${data}\n\n`);
  return new ReadableStream({
    async pull(controller) {
      try {
        const { done, value } = await chunks.next();
        controller.enqueue(line(done ? "[DONE]" : JSON.stringify(value)));
        if (done) controller.close();
      } catch (error) {
        controller.enqueue(line(JSON.stringify({ error: { type: "server_error", message: messageOf(error) } })));
        controller.close();
      }
    },
    cancel: async () => void (await chunks.return(undefined)),
  });
}

/** Events as JSON, one a line. */
export function serializeAgentEvents(events: Iterable<AgentEvent>): string {
  return [...events].map((event) => `${JSON.stringify(event)}\n`).join("");
}

/** Settles as `work` does, or rejects with the signal's reason. The work itself is not stopped. */
export async function raceWithAbort<T>(work: PromiseLike<T>, signal?: AbortSignal): Promise<T> {
  if (!signal) return work;
  const boxed = Promise.resolve(work).then((value) => ({ value }));
  const outcome = await untilAborted(boxed, signal);
  if (!outcome || signal.aborted) throw signal.reason;
  return outcome.value;
}
