import { unwrapped } from "../../agent/calls/near-miss.ts";
import type { Session } from "../../agent/session.ts";
import type { ToolResult } from "../../agent/tool.ts";
import { toolCallsOf } from "../../model/messages.ts";
import type { AssistantMessage, Delta } from "../../model/types.ts";
import { totalTokens } from "../../model/usage.ts";
import { textOf } from "../../protocol/content.ts";
import { reasoningOf, toChat } from "../../runtime/program/chat-messages.ts";
import { argsOf } from "../../runtime/program/hook-translation.ts";
import { untilAborted } from "../../system/abort.ts";
import { messageOf } from "../../system/errors.ts";
import { isRecord } from "../../system/records.ts";
import { Serial } from "../../system/serial.ts";
import type { AgentEvent, ToolCallEvent, ToolErrorEvent, ToolResultEvent } from "../events.ts";
import type { AgentQueryResult, AgentStep, OnStreamEvent } from "./types.ts";

/** What a call that ends the run has to give: its result where that is JSON, and otherwise its arguments. */
function dataOf(text: string, input: unknown): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : input;
  } catch {
    return input;
  }
}

export function resultEvent(call: Omit<ToolCallEvent, "type">, result: ToolResult): ToolResultEvent | ToolErrorEvent {
  const { toolCallId, toolName, input } = call;
  const text = textOf(result.content);
  if (result.isError) return { type: "tool-error", toolCallId, toolName, error: text };
  const output = result.terminate ? dataOf(text, input) : text;
  return {
    type: "tool-result",
    toolCallId,
    toolName,
    output,
    ...(isRecord(result.details) && { metadata: result.details }),
  };
}

/** Turns one session's work into the SDK's events and turns. Given a listener, it keeps no events. */
export class ResultRecorder {
  readonly events: AgentEvent[] = [];
  readonly turns: AgentQueryResult[] = [];
  readonly steps: AgentStep[] = [];
  readonly toolCalls: ToolCallEvent[] = [];
  readonly toolResults: ToolResultEvent[] = [];
  readonly toolErrors: ToolErrorEvent[] = [];
  structured: unknown;
  readonly #session: Session;
  readonly #listener: OnStreamEvent | undefined;
  readonly #queue: Serial;
  #step = { number: 0, startedAt: 0, firstEvent: 0 };

  constructor(session: Session, listener: OnStreamEvent | undefined) {
    this.#session = session;
    this.#listener = listener;
    this.#queue = new Serial((error) => session.warnOnce(`onStreamEvent failed: ${messageOf(error)}`));
    session.subscribe((event) => {
      if (event.type !== "retry") return;
      const { attempt, delayMs, error } = event;
      this.add({ type: "retry", attempt, delayMs, error });
    });
  }

  followRun(): void {
    const session = this.#session;
    session.subscribe((event) => {
      const last = session.messages.at(-1);
      if (event.type === "turn_start") this.startStep();
      else if (event.type === "message_update") this.addDelta({ ...event, toolName: event.toolName ?? "" });
      else if (event.type === "message_end" && last?.role === "assistant") this.addReply(last);
      else if (event.type === "turn_end") this.finishStep();
      else if (event.type === "subagent_event") this.add(event);
      else if (event.type === "tool_execution_update" && this.#listener && !event.parentToolCallId)
        this.add({
          type: "tool-progress",
          toolCallId: event.toolCallId,
          toolName: event.toolName,
          text: event.partial,
        });
    });
    const owner = "the SDK";
    session.hooks.on(
      "ToolSettled",
      ({ toolCallId, toolName, toolInput, parentToolCallId, result }) => {
        if (parentToolCallId) return;
        const event = resultEvent({ toolCallId, toolName, input: argsOf(toolInput) }, result);
        if (event.type === "tool-error") this.toolErrors.push(event);
        else this.toolResults.push(event);
        if (event.type === "tool-result" && result.terminate) this.structured = event.output;
        this.add(event);
      },
      owner,
    );
    // A slow listener slows the run down, so that no more than a step's events wait for it.
    session.hooks.on("StepFinish", () => this.delivered(session.run?.signal), owner);
  }

  add(event: AgentEvent): void {
    const listener = this.#listener;
    if (listener) this.#queue.add(() => listener(event));
    else this.events.push(event);
  }

  startStep(): void {
    this.#step = { number: this.turns.length + 1, startedAt: Date.now(), firstEvent: this.events.length };
    this.add({ type: "step-start", step: this.#step.number });
  }

  addDelta(delta: Delta): void {
    if (delta.kind === "toolInput")
      this.add({ type: "tool-input-delta", toolName: delta.toolName, toolCallId: delta.toolCallId, text: delta.delta });
    else this.add({ type: delta.kind === "text" ? "text-delta" : "reasoning-delta", text: delta.delta });
  }

  addReply(message: AssistantMessage): AgentQueryResult {
    const { finishReason, usage, costUsd } = message;
    const toolCalls = toolCallsOf(message).map((block): ToolCallEvent => {
      const { id, name, input } = unwrapped(this.#session, block);
      return { type: "tool-call", toolCallId: id, toolName: name, input: argsOf(input) };
    });
    const turn: AgentQueryResult = {
      text: textOf(message.content),
      reasoning: reasoningOf(message),
      toolCalls,
      finishReason,
      usage: { ...usage, totalTokens: totalTokens(usage) },
      costUsd,
      message: toChat(message),
      events: [],
    };
    this.turns.push(turn);
    this.toolCalls.push(...toolCalls);
    for (const call of toolCalls) this.add(call);
    return turn;
  }

  finishStep(): void {
    const { number: step, startedAt, firstEvent } = this.#step;
    const turn = this.turns[step - 1];
    if (!turn) return;
    const { finishReason, usage, toolCalls } = turn;
    const toolNames = toolCalls.map(({ toolName }) => toolName);
    this.steps.push({ step, finishReason, toolNames, usage, startedAt, durationMs: Date.now() - startedAt });
    this.add({ type: "step-finish", step, finishReason, usage });
    turn.events = this.events.slice(firstEvent);
  }

  /** Resolves when the listener has had every event, or `signal` is aborted. */
  async delivered(signal: AbortSignal | undefined): Promise<void> {
    await (signal ? untilAborted(this.#queue.drained(), signal) : this.#queue.drained());
  }
}
