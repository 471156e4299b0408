import {
  type Attributes,
  type Context,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import type { DecisionEvents, Exchange } from "../../agent/hook-events.ts";
import type { Plugin, PluginApi, PluginSession } from "../../agent/plugin.ts";
import { ModelError } from "../../model/errors.ts";
import type { ModelRequest } from "../../model/types.ts";
import { textOf } from "../../protocol/content.ts";
import type { AgentEvent } from "../../protocol/events.ts";
import { isRecord } from "../../system/records.ts";
import { redact } from "../../system/text.ts";
import { conventionalMessage, requestAttributes, responseAttributes } from "./attributes.ts";

export const SPAN_TYPE = "ama.span.type";
export type SpanType = "session" | "interaction" | "step" | "llm" | "tool";

export interface TracingOptions {
  tracer: Tracer;
  /** Where top-level sessions hang. */
  root: Context;
  /** Whether prompts, replies, arguments, results and the text of errors are recorded. */
  captureContent: boolean;
}

/** The spans of one session: session, interaction, step, llm and tool, each inside the one before. */
class SessionTrace {
  readonly #session: PluginSession;
  readonly #options: TracingOptions;
  readonly #parent: SessionTrace | undefined;
  readonly #requests = new Map<ModelRequest, Span>();
  readonly #tools = new Map<string, { span: Span; prompt: unknown }>();
  #own: Span | undefined;
  #interaction: Span | undefined;
  #step: Span | undefined;
  /** The request whose reply holds the calls that are running. */
  #lastTurn: Span | undefined;

  constructor(session: PluginSession, options: TracingOptions, parent: SessionTrace | undefined) {
    this.#session = session;
    this.#options = options;
    this.#parent = parent;
  }

  follow(api: PluginApi): void {
    api.onDetach(() => this.#close());
    api.onDetach(this.#session.subscribe((event) => this.#see(event)));
    api.hook("ModelRequest", (exchange) => this.#startRequest(exchange));
    api.hook("ModelResponse", (exchange) => this.#endRequest(exchange));
    api.hook(
      "PermissionDenied",
      ({ toolCallId }) => void this.#tools.get(toolCallId)?.span.setAttribute("ama.denied", true),
    );
  }

  #see(event: AgentEvent): void {
    const { model } = this.#session;
    switch (event.type) {
      case "session_start":
      case "before_agent_start":
        this.#sessionSpan(event.type === "before_agent_start" ? event.prompt : undefined);
        break;
      case "agent_start":
        this.#interaction = this.#start("interaction", "invoke_agent ama", this.#sessionSpan(), {
          "gen_ai.operation.name": "invoke_agent",
          "gen_ai.agent.name": "ama",
          "gen_ai.provider.name": model.provider,
          "gen_ai.request.model": model.id,
        });
        break;
      case "turn_start":
        this.#step = this.#start("step", "step", this.#innermost(), {
          "ama.step": (this.#session.run?.turnCount ?? 0) + 1,
        });
        break;
      case "retry":
        this.#lastTurn?.addEvent("retry", { "ama.attempt": event.attempt, "ama.delay_ms": event.delayMs });
        break;
      case "tool_execution_start":
        this.#startTool(event);
        break;
      case "tool_execution_end":
        this.#endTool(event);
        break;
      case "turn_end":
        this.#endStep();
        break;
      case "agent_end":
        this.#endInteraction(event);
    }
  }

  #start(type: SpanType, name: string, parent: Span | undefined, attributes: Attributes): Span {
    const { tracer, root } = this.#options;
    const options = {
      kind: type === "llm" ? SpanKind.CLIENT : SpanKind.INTERNAL,
      attributes: { [SPAN_TYPE]: type, "gen_ai.conversation.id": this.#session.id, ...attributes },
    };
    return tracer.startSpan(name, options, parent ? trace.setSpan(root, parent) : root);
  }

  /** A subagent's is started with its first prompt, which tells what call it works for. */
  #sessionSpan(prompt?: string): Span {
    const parent = this.#parent;
    this.#own ??= this.#start("session", "session", parent ? parent.#callerOf(prompt) : undefined, {
      "ama.depth": this.#session.depth,
    });
    return this.#own;
  }

  #callerOf(prompt: string | undefined): Span {
    const running = [...this.#tools.values()];
    const caller = running.find((call) => call.prompt === prompt) ?? (running.length === 1 ? running[0] : undefined);
    return caller?.span ?? this.#interaction ?? this.#sessionSpan();
  }

  #innermost(): Span {
    return this.#step ?? this.#interaction ?? this.#sessionSpan();
  }

  #content(value: () => unknown): string | undefined {
    if (!this.#options.captureContent) return undefined;
    const given = value();
    return redact(typeof given === "string" ? given : (JSON.stringify(given) ?? ""), this.#session.services.secrets);
  }

  /** An error's text may quote a prompt or a file, so it counts as content. */
  #fail(span: Span, type: string, message: string | undefined): void {
    span.setAttribute("error.type", type);
    span.setStatus({ code: SpanStatusCode.ERROR, message: this.#content(() => message) });
  }

  #startRequest({ request, purpose }: Exchange): void {
    const { messages, system, model } = request;
    // What is new since the last reply. The whole history on each span would grow with the square of its length.
    const fresh = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
    const span = this.#start("llm", `chat ${model.id}`, this.#innermost(), {
      ...requestAttributes(request),
      "ama.purpose": purpose,
      "gen_ai.input.messages": this.#content(() => fresh.map(conventionalMessage)),
      "gen_ai.system_instructions":
        fresh.length < messages.length
          ? undefined
          : this.#content(() => system.map((content) => ({ type: "text", content }))),
    });
    this.#requests.set(request, span);
    if (purpose === "turn") this.#lastTurn = span;
  }

  #endRequest({ request, message, error }: DecisionEvents["ModelResponse"]): void {
    const span = this.#requests.get(request);
    if (!span) return;
    this.#requests.delete(request);
    if (message) {
      const output = this.#content(() => [conventionalMessage(message)]);
      span.setAttributes({ ...responseAttributes(message), "gen_ai.output.messages": output });
    } else this.#fail(span, error instanceof ModelError ? error.kind : "aborted", String(error));
    span.end();
  }

  #startTool({ toolCallId, toolName, parentToolCallId = "", input }: AgentEvent<"tool_execution_start">): void {
    const parent = this.#tools.get(parentToolCallId)?.span ?? this.#lastTurn ?? this.#innermost();
    const span = this.#start("tool", `execute_tool ${toolName}`, parent, {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": toolName,
      "gen_ai.tool.call.id": toolCallId,
      "gen_ai.tool.call.arguments": this.#content(() => input),
    });
    this.#tools.set(toolCallId, { span, prompt: isRecord(input) ? input.prompt : undefined });
  }

  #endTool({ toolCallId, result, isError }: AgentEvent<"tool_execution_end">): void {
    const span = this.#tools.get(toolCallId)?.span;
    if (!span) return;
    this.#tools.delete(toolCallId);
    span.setAttributes({ "gen_ai.tool.call.result": this.#content(() => textOf(result.content)) });
    if (isError) this.#fail(span, "tool_error", undefined);
    span.end();
  }

  #endStep(): void {
    this.#step?.end();
    this.#step = this.#lastTurn = undefined;
  }

  #endInteraction({ stopReason, error }: AgentEvent<"agent_end">): void {
    this.#endStep();
    const span = this.#interaction?.setAttribute("ama.stop_reason", stopReason);
    if (span && error) this.#fail(span, stopReason, error);
    span?.end();
    this.#interaction = undefined;
  }

  #close(): void {
    for (const span of this.#requests.values()) span.end();
    for (const { span } of this.#tools.values()) span.end();
    this.#own?.end();
  }
}

export function tracing(options: TracingOptions): Plugin {
  const traces = new WeakMap<PluginSession, SessionTrace>();
  return {
    name: "telemetry",
    attach(api) {
      const { session } = api;
      const own = new SessionTrace(session, options, session.parent && traces.get(session.parent));
      traces.set(session, own);
      own.follow(api);
    },
  };
}
