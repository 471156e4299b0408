import {
  type ContentBlock as AcpBlock,
  type AgentContext,
  type ClientCapabilities,
  methods,
  type PromptResponse,
  RequestError,
  type SessionConfigOption,
  type SessionModeState,
  type SessionUpdate,
  type StopReason,
} from "@agentclientprotocol/sdk";
import type { Client } from "../protocol/client.ts";
import { slashCommandIn } from "../protocol/content.ts";
import type { AgentEvent } from "../protocol/events.ts";
import type { Data } from "../protocol/responses.ts";
import type { CommandResult, Content, State } from "../protocol/shapes.ts";
import { eventsOf } from "../protocol/view.ts";
import { messageOf } from "../system/errors.ts";
import { fenced } from "../system/text.ts";
import { promptContent } from "./content.ts";
import { configOptionsOf, modesOf, setOption } from "./options.ts";
import { type Asking, askApproval, askInForm, askWithButtons } from "./questions.ts";
import type { Place } from "./tool-calls.ts";
import { chunk, Updates } from "./updates.ts";

/** The editor keeps the list of sessions, and is no place to type a key. */
const NOT_IN_AN_EDITOR = ["new", "resume", "fork", "login"];

const STOP_REASONS: Record<AgentEvent<"agent_end">["stopReason"], StopReason | undefined> = {
  completed: "end_turn",
  aborted: "cancelled",
  truncated: "max_tokens",
  "max-turns": "max_turn_requests",
  budget: "max_turn_requests",
  "text-loop-recovery": "end_turn",
  error: undefined,
};

function commandOutput({ text, format, draft }: CommandResult): string {
  const shown = text?.includes("\n") && format !== "markdown" ? fenced(text, format === "diff" ? "diff" : "") : text;
  return [shown, draft && `Your prompt was:\n\n${draft}`].filter(Boolean).join("\n\n");
}

/** One of an editor's threads: its requests become a conversation's commands, and the conversation's events its updates. */
export class AcpSession {
  id = "";
  readonly place: Place;
  readonly #client: Client;
  readonly #editor: AgentContext;
  #models: Data<"get_models">["models"] = [];
  readonly #hasForms: boolean;
  readonly #updates: Updates;
  readonly #asking = new Map<string, AbortController>();
  /** What happens before the editor knows the session waits here. */
  #early: AgentEvent[] | undefined = [];
  #prompting: AbortController | undefined;
  #ending: AgentEvent<"agent_end"> | undefined;
  #madeCalls = false;
  #commandsShown = "";
  #sent: Promise<unknown> = Promise.resolve();

  constructor(client: Client, place: Place, editor: AgentContext, capabilities: ClientCapabilities) {
    this.#client = client;
    this.place = place;
    this.#editor = editor;
    this.#hasForms = Boolean(capabilities.elicitation?.form);
    this.#updates = new Updates(this, Boolean(capabilities.session?.notices));
    client.listen((event) => (this.#early ? void this.#early.push(event) : this.#handle(event)));
  }

  get state(): State {
    const { state } = this.#client.view;
    if (!state) throw new Error("No session is open.");
    return state;
  }

  get configOptions(): SessionConfigOption[] {
    return configOptionsOf(this.state, this.#models);
  }

  async open(resume: string | undefined): Promise<void> {
    this.#client.tell("subscribe");
    const { sessionId } = await this.#client.request("open", { resume });
    this.id = resume ?? sessionId;
    this.#models = (await this.#client.request("get_models")).models;
  }

  /** What the response that opens the session says. Updates start once that has gone out. */
  introduce(): { modes: SessionModeState; configOptions: SessionConfigOption[] } {
    setTimeout(() => this.#goLive());
    return { modes: modesOf(this.state), configOptions: this.configOptions };
  }

  async replay(): Promise<void> {
    for (const event of eventsOf((await this.#client.request("get_transcript")).items)) {
      if (event.type === "user_message" && !event.origin) this.#send(chunk("user_message_chunk", event.text));
      if (event.type !== "turn_end") for (const update of this.#updates.of(event)) this.#send(update);
    }
    this.#send(this.#updates.usage());
    await this.#sent;
  }

  async configure(id: string, value: string): Promise<{ configOptions: SessionConfigOption[] }> {
    await setOption(this.#client, id, value);
    return { configOptions: this.configOptions };
  }

  async prompt(blocks: AcpBlock[], withdrawn: AbortSignal): Promise<PromptResponse> {
    const content = promptContent(blocks, (message) => this.#warn(message));
    if (!content.length) throw RequestError.invalidParams(undefined, "the prompt is empty");
    if (this.#prompting) throw RequestError.invalidRequest(undefined, "a prompt is in progress; cancel it first");
    this.#goLive();
    const prompting = new AbortController();
    const cancel = (): void => this.cancel();
    this.#prompting = prompting;
    withdrawn.addEventListener("abort", cancel);
    try {
      const stopReason = await this.#carryOut(content, prompting.signal);
      return { stopReason: prompting.signal.aborted ? "cancelled" : stopReason };
    } catch (error) {
      if (prompting.signal.aborted) return { stopReason: "cancelled" };
      throw error;
    } finally {
      withdrawn.removeEventListener("abort", cancel);
      this.#prompting = undefined;
      this.#showCommands();
      await this.#sent;
    }
  }

  cancel(): void {
    this.#prompting?.abort();
    this.#client.tell("abort");
  }

  dispose(): Promise<void> {
    this.#prompting?.abort();
    return this.#client.close();
  }

  async #carryOut(content: Content[], signal: AbortSignal): Promise<StopReason> {
    const [first, ...rest] = content;
    const [message, attachments] = first?.type === "text" ? [first.text, rest] : ["", content];
    const name = slashCommandIn(message)?.name.toLowerCase() ?? "";
    // A background task's end may have started a run, which the prompt then joins.
    const { status, ...said } = NOT_IN_AN_EDITOR.includes(name)
      ? {
          status: "handled",
          text: `/${name} is not available in an editor. Use its own threads, or run ama in a terminal.`,
        }
      : await this.#client.request("prompt", { message, attachments, queue: "follow_up" }, signal);
    const output = commandOutput(said);
    if (output) this.#send(chunk("agent_message_chunk", `${output}\n\n`));
    if (status === "handled") return "end_turn";
    if (signal.aborted) this.#client.tell("abort");

    // A cancelled prompt is answered when its run has wound up, which the `abort` before this waits for.
    await this.#client.request("settle").catch(() => this.#client.request("settle"));
    const { stopReason = "completed", error, errorKind } = this.#ending ?? {};
    // A refusal tells the editor that the prompt and all after it are gone, which calls that have run are not.
    if (errorKind === "refused" && status === "started" && !this.#madeCalls) {
      await this.#client.request("drop_turn");
      return "refusal";
    }
    const mapped = errorKind === "refused" ? "end_turn" : STOP_REASONS[stopReason];
    if (!mapped) throw new Error(error ?? "The run failed.");
    if (error) this.#send(this.#updates.notice("warn", error));
    return mapped;
  }

  #goLive(): void {
    const early = this.#early ?? [];
    this.#early = undefined;
    this.#showCommands();
    for (const event of early) this.#handle(event);
  }

  #handle(event: AgentEvent): void {
    for (const update of this.#updates.of(event)) this.#send(update);
    if (event.type === "agent_start") this.#madeCalls = false;
    else if (event.type === "tool_execution_start") this.#madeCalls = true;
    else if (event.type === "agent_end") this.#ending = event;
    else if (event.type === "state_update" && event.commands) this.#showCommands();
    else if (event.type === "permission_request") void this.#approve(event);
    else if (event.type === "question_request") void this.#answer(event);
    else if (event.type === "tool_approval_resolved" || event.type === "question_resolved")
      this.#asking.get(event.requestId)?.abort();
  }

  #warn(message: string): void {
    this.#send(this.#updates.notice("warn", message));
  }

  #send(update: SessionUpdate): void {
    // When the editor has gone, the connection's end closes the session.
    this.#sent = this.#editor.notify(methods.client.session.update, { sessionId: this.id, update }).catch(() => {});
  }

  #showCommands(): void {
    const availableCommands = this.#client.view.commands
      .filter(({ name }) => !NOT_IN_AN_EDITOR.includes(name))
      .map(({ name, description, argumentHint: hint }) => ({ name, description, input: hint ? { hint } : undefined }));
    const shown = JSON.stringify(availableCommands);
    if (shown !== this.#commandsShown) this.#send({ sessionUpdate: "available_commands_update", availableCommands });
    this.#commandsShown = shown;
  }

  /** Undefined when the editor failed to ask, or the answer is no longer wanted. */
  async #ask<T>(requestId: string, ask: (asking: Asking) => Promise<T>): Promise<T | undefined> {
    const controller = new AbortController();
    this.#asking.set(requestId, controller);
    try {
      return await ask({ client: this.#editor, sessionId: this.id, signal: controller.signal });
    } catch (error) {
      if (!controller.signal.aborted) this.#warn(`The editor could not ask you: ${messageOf(error)}`);
      return undefined;
    } finally {
      this.#asking.delete(requestId);
    }
  }

  async #approve(request: AgentEvent<"permission_request">): Promise<void> {
    const { requestId, context } = request;
    const { toolCallId } = context;
    // A subagent's call is shown only for this question.
    const isFollowed = this.#updates.follows(toolCallId);
    const decision = (await this.#ask(requestId, (asking) => askApproval(asking, this.place, request))) ?? "deny";
    const status = decision === "deny" ? "failed" : isFollowed ? "in_progress" : "completed";
    this.#send({ sessionUpdate: "tool_call_update", toolCallId, status });
    this.#client.tell("permission_response", { requestId, decision });
  }

  async #answer(question: AgentEvent<"question_request">): Promise<void> {
    const { requestId, options, secret, title } = question;
    let answer: string | undefined;
    if (this.#hasForms && !secret) answer = await this.#ask(requestId, (asking) => askInForm(asking, question));
    else if (options.length) {
      answer = await this.#ask(requestId, (asking) => askWithButtons(asking, requestId, question));
      this.#send({ sessionUpdate: "tool_call_update", toolCallId: requestId, status: "completed" });
    } else this.#warn(`This editor has no way to take a typed answer to: ${title}`);
    this.#client.tell("question_response", { requestId, answer });
  }
}
