import type { Plugin, PluginSession } from "../../agent/plugin.ts";
import type { ToolDefinition, ToolResult } from "../../agent/tool.ts";
import type { Fields } from "../../protocol/commands.ts";
import { CodedError } from "../../protocol/errors.ts";
import type { AgentEvent, EventPayloads } from "../../protocol/events.ts";
import type { Callbacks } from "../../protocol/program/answers.ts";
import type { MemoryStore } from "../../protocol/program/memory.ts";
import { resultProblem } from "../../protocol/program/tools.ts";
import { untilAborted } from "../../system/abort.ts";
import { messageOf } from "../../system/errors.ts";
import { givenSchemaProblem } from "../../tools/given-schema.ts";
import { connectHook, hookNamed, PROGRAM } from "./hooks.ts";
import { lentAnswers, lentMemory, lentTools } from "./lending.ts";

const GONE = "The program that carries this out has gone.";

type Given = Fields<"set_callbacks">;
type Request = EventPayloads["callback_request"];
type Answer = Omit<Fields<"callback_response">, "requestId">;

interface Call {
  signal?: AbortSignal;
  toolCallId?: string;
  onProgress?(partial: string): void;
}

/** The tools, hooks and answers that a conversation's client carries out. Each call is an event, answered by a command. */
export class ClientCallbacks {
  readonly #emit: (event: AgentEvent) => void;
  readonly #gone: AbortSignal;
  readonly #open = new Map<string, { answer(answer: Answer): void; onProgress: Call["onProgress"] }>();

  constructor(emit: (event: AgentEvent) => void, gone: AbortSignal) {
    this.#emit = emit;
    this.#gone = gone;
  }

  pluginsFor({ tools = [], hooks = [], memory, approvals, questions }: Given): Plugin[] {
    for (const { name, parameters = {} } of tools) {
      const problem = givenSchemaProblem(parameters);
      if (problem) throw new CodedError("invalid", `The tool "${name}" cannot be registered. ${problem}`);
    }
    const events = hooks.map(hookNamed);
    const forEach = (pluginFor: (session: PluginSession) => Plugin): Plugin => ({
      name: PROGRAM,
      attach: (api) => pluginFor(api.session).attach(api),
    });
    return [
      lentTools((session) => tools.map((tool) => this.#tool(session, tool))),
      {
        name: PROGRAM,
        attach: (api) => {
          for (const name of events) connectHook(api, name, (event) => this.#hook(api.session, name, event));
        },
      },
      forEach((session) => lentAnswers(this.#answers(session, approvals, questions))),
      ...(memory ? [forEach((session) => lentMemory({ ...memory, store: this.#store(session) }))] : []),
    ];
  }

  /** These two are false when no such request is waiting. */
  answer(requestId: string, answer: Answer): boolean {
    this.#open.get(requestId)?.answer(answer);
    return this.#open.delete(requestId);
  }

  progress(requestId: string, partial: string): boolean {
    this.#open.get(requestId)?.onProgress?.(partial);
    return this.#open.has(requestId);
  }

  async #call(
    { id: sessionId, cwd, depth, run }: PluginSession,
    what: Pick<Request, "kind" | "name" | "input">,
    { signal = run?.signal, toolCallId, onProgress }: Call = {},
  ): Promise<unknown> {
    if (this.#gone.aborted) throw new Error(GONE);
    const requestId = crypto.randomUUID();
    const { promise, resolve } = Promise.withResolvers<Answer>();
    this.#open.set(requestId, { answer: resolve, onProgress });
    this.#emit({ type: "callback_request", requestId, ...what, context: { sessionId, cwd, depth, toolCallId } });
    // The hooks at the end of an aborted run are still answered.
    const stop = signal && !signal.aborted ? AbortSignal.any([signal, this.#gone]) : this.#gone;
    const answer = await untilAborted(promise, stop);
    if (answer?.error !== undefined) throw new Error(answer.error);
    if (answer) return answer.result;
    this.#open.delete(requestId);
    this.#emit({ type: "callback_cancelled", requestId });
    if (this.#gone.aborted) throw new Error(`${GONE} It may or may not have done it.`);
    if (what.kind === "tool") signal?.throwIfAborted();
    return undefined;
  }

  #tool(session: PluginSession, given: NonNullable<Given["tools"]>[number]): ToolDefinition {
    const { name, description = "", parameters, permission = "execute", asks, strict, deferred, guidelines } = given;
    return {
      name,
      description,
      parameters: { type: "object", ...parameters },
      permission,
      strict,
      deferred,
      promptGuidelines: guidelines,
      effects: () => (asks ? undefined : { consent: "given" }),
      execute: async (input, { signal, toolCallId, onUpdate: onProgress }) => {
        const returned = await this.#call(session, { kind: "tool", name, input }, { signal, toolCallId, onProgress });
        const problem = resultProblem(name, returned);
        if (problem) session.warnOnce(problem);
        return returned as ToolResult;
      },
    };
  }

  /** A hook may be a guard, so nothing goes on without it. */
  async #hook(session: PluginSession, name: string, input: object): Promise<unknown> {
    try {
      return await this.#call(session, { kind: "hook", name, input });
    } catch (error) {
      if (!this.#gone.aborted) throw error;
      for (const { run } of [session, session.root]) run?.end({ stopReason: "aborted", warning: messageOf(error) });
      return name === "PostToolUse" ? { updatedOutput: `Withheld. ${GONE}` } : undefined;
    }
  }

  #answers(session: PluginSession, approvals: boolean | undefined, questions: boolean | undefined): Callbacks {
    const asking =
      <T>(kind: "approval" | "question") =>
      (input: object, signal: AbortSignal): Promise<T> =>
        this.#call(session, { kind, name: kind, input }, { signal }) as Promise<T>;
    return {
      onApproval: approvals ? asking("approval") : undefined,
      onQuestion: questions ? asking("question") : undefined,
    };
  }

  #store(session: PluginSession): MemoryStore {
    const method =
      <T>(name: keyof MemoryStore) =>
      (input: unknown): Promise<T> =>
        this.#call(session, { kind: "memory", name, input }) as Promise<T>;
    return { search: method("search"), recall: method("recall"), save: method("save"), delete: method("delete") };
  }
}
