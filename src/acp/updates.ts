import type { SessionConfigOption, SessionUpdate, ToolCall } from "@agentclientprotocol/sdk";
import { diagnosticsOf } from "../protocol/call-text.ts";
import type { AgentEvent } from "../protocol/events.ts";
import type { State } from "../protocol/shapes.ts";
import type { TodoItem } from "../protocol/todos.ts";
import type { NotificationLevel } from "../protocol/vocabulary.ts";
import { describeRetry } from "../protocol/wording.ts";
import { isRecord } from "../system/records.ts";
import { inert } from "../system/text.ts";
import { describeToolCall, diffContent, type Place, resultContent, verbatim } from "./tool-calls.ts";

type Chunk = "user_message_chunk" | "agent_message_chunk" | "agent_thought_chunk";

export const chunk = (sessionUpdate: Chunk, text: string): SessionUpdate => ({
  sessionUpdate,
  content: { type: "text", text },
});

/** The session as it stands. */
export interface SessionFacts {
  readonly place: Place;
  readonly state: State;
  readonly configOptions: SessionConfigOption[];
}

/** Turns a session's events into an editor's updates. */
export class Updates {
  readonly #standing: SessionFacts;
  readonly #showsNotices: boolean;
  readonly #running = new Map<string, ToolCall>();

  constructor(standing: SessionFacts, showsNotices: boolean) {
    this.#standing = standing;
    this.#showsNotices = showsNotices;
  }

  /** Whether the editor has been told of this call, and will be told of its end. */
  follows(toolCallId: string): boolean {
    return this.#running.has(toolCallId);
  }

  of(event: AgentEvent): SessionUpdate[] {
    switch (event.type) {
      case "message_update":
        if (event.kind === "toolInput") return [];
        return [chunk(event.kind === "text" ? "agent_message_chunk" : "agent_thought_chunk", event.delta)];
      case "tool_execution_start": {
        const call = describeToolCall(this.#standing.place, event);
        this.#running.set(call.toolCallId, call);
        return [{ sessionUpdate: "tool_call", ...call, status: "in_progress" }];
      }
      case "tool_execution_update":
        return [
          { sessionUpdate: "tool_call_update", toolCallId: event.toolCallId, content: [verbatim(event.partial)] },
        ];
      case "tool_execution_end":
        return this.#callEnded(event);
      case "turn_end":
      case "context_rewrite":
        return [this.usage()];
      case "mode_select":
        return [{ sessionUpdate: "current_mode_update", currentModeId: event.mode }, this.#options()];
      case "model_select":
      case "thinking_select":
        return [this.#options()];
      case "notification":
        return [this.notice(event.level, event.message)];
      case "retry":
        return [this.notice("warn", describeRetry(event))];
      case "agent_settled":
        return event.warning ? [this.notice("warn", event.warning)] : [];
      default:
        return [];
    }
  }

  notice(level: NotificationLevel, message: string): SessionUpdate {
    const title = inert(message);
    return this.#showsNotices
      ? { sessionUpdate: "notice", severity: level === "warn" ? "warning" : level, title }
      : chunk("agent_message_chunk", `\n\n${title.replace(/^/gm, "> ")}\n\n`);
  }

  usage(): SessionUpdate {
    const { contextTokens: used, contextWindow: size, costUsd } = this.#standing.state;
    const cost = costUsd === undefined ? undefined : { amount: costUsd, currency: "USD" };
    return { sessionUpdate: "usage_update", used, size, cost };
  }

  #options(): SessionUpdate {
    return { sessionUpdate: "config_option_update", configOptions: this.#standing.configOptions };
  }

  #callEnded({ toolCallId, category, result, isError }: AgentEvent<"tool_execution_end">): SessionUpdate[] {
    const path = this.#running.get(toolCallId)?.locations?.[0]?.path;
    this.#running.delete(toolCallId);
    const { diff, todos } = isRecord(result.details) ? result.details : {};
    const changes = typeof diff === "string" && !isError ? diffContent(path, diff) : [];
    const diagnostics = diagnosticsOf(result)?.lines.join("\n");
    const content = changes.length
      ? changes.concat(diagnostics ? verbatim(diagnostics) : [])
      : resultContent(result.content);
    const status = isError ? "failed" : "completed";
    const ended: SessionUpdate = { sessionUpdate: "tool_call_update", toolCallId, status, content };
    if (category !== "plan" || !Array.isArray(todos)) return [ended];
    const entries = (todos as TodoItem[]).map((todo) => ({ ...todo, priority: "medium" as const }));
    return [ended, { sessionUpdate: "plan", entries }];
  }
}
