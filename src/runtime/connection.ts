import type { Dispose } from "../agent/tool-registry.ts";
import { COMMANDS, type CommandSpec, isServerCommand } from "../protocol/commands.ts";
import { CodedError, type ErrorCode } from "../protocol/errors.ts";
import { failureOf } from "../protocol/failure.ts";
import type { Command, CommandId, Link, ProtocolMessage, Response } from "../protocol/messages.ts";
import { readCommand, Unreadable } from "../protocol/reading.ts";
import { within } from "../system/abort.ts";
import { Serial } from "../system/serial.ts";
import type { Conversation } from "./conversation.ts";
import { callbackHandlers } from "./handlers/callbacks.ts";
import type { HandlerContext, Handlers } from "./handlers/handler.ts";
import { promptHandlers } from "./handlers/prompts.ts";
import { sessionHandlers } from "./handlers/sessions.ts";
import { stateHandlers } from "./handlers/state.ts";
import { taskHandlers } from "./handlers/tasks.ts";

const MAX_WAITING = 1000;
const MAKE_ROOM_MS = 1000;
/** How long the commands of a client that leaves have to wind up and be answered. */
const WIND_UP_MS = 2000;

const HANDLERS: Handlers = {
  ...promptHandlers,
  ...stateHandlers,
  ...sessionHandlers,
  ...taskHandlers,
  ...callbackHandlers,
};

/** These run code that may say in its own words that it was cut short. */
const OPEN_ENDED: readonly (string | null)[] = [
  "open",
  "prompt",
  "run_command",
  "run_shell",
  "compact",
  "press_button",
  "call_tool",
];

interface Pending {
  id: CommandId | null;
  type: string | null;
  controller: AbortController;
  answered?: Promise<void>;
}

/** The one dispatcher: it carries out a client's commands in their order, and answers each of them once. */
export class Connection implements Link {
  readonly #conversation: Conversation;
  readonly #endsConversation: boolean;
  readonly #turns = new Serial(() => {});
  readonly #pending = new Set<Pending>();
  #deliver: (message: ProtocolMessage) => void = () => {};
  #stopListening: Dispose | undefined;
  #closing: Promise<void> | undefined;

  /** With `endsConversation`, the conversation is this client's own, and ends when it leaves. */
  constructor(conversation: Conversation, { endsConversation = false } = {}) {
    this.#conversation = conversation;
    this.#endsConversation = endsConversation;
  }

  /** Whether every command has been answered. */
  get isIdle(): boolean {
    return this.#pending.size === 0;
  }

  listen(onMessage: (message: ProtocolMessage) => void): void {
    this.#deliver = onMessage;
    this.#stopListening = this.#conversation.feed.subscribe(onMessage);
  }

  send(value: unknown): void | Promise<void> {
    return this.accept(readCommand(value));
  }

  /** The same for a command that has been read already. */
  accept(command: Command | Unreadable): void | Promise<void> {
    const spec: CommandSpec | undefined = command instanceof Unreadable ? undefined : COMMANDS[command.type];
    if (!spec?.immediate && this.#turns.length >= MAX_WAITING)
      return this.#refuse(command, "busy", `${MAX_WAITING} commands are waiting already.`);
    if (spec && command.type === "abort") this.#interrupt(({ type }) => !type?.startsWith("get_"));
    const pending: Pending = { id: command.id ?? null, type: command.type, controller: new AbortController() };
    this.#pending.add(pending);
    if (spec?.immediate) return this.#carryOut(command, pending);
    this.#turns.add(() => this.#carryOut(command, pending));
    if (this.#turns.length === MAX_WAITING - 1) return within(MAKE_ROOM_MS, this.#turns.drained());
  }

  /** Closes it once the commands that have come so far have had their turn. */
  async leave(): Promise<void> {
    await this.#turns.drained();
    await this.close();
  }

  close(): Promise<void> {
    this.#closing ??= Promise.resolve().then(async () => {
      if (this.#endsConversation) this.#interrupt();
      else this.#abortPending();
      const answered = this.#turns.drained().then(() => Promise.all([...this.#pending].map((each) => each.answered)));
      if (this.#pending.size) await within(WIND_UP_MS, answered);
      if (this.#endsConversation) await this.#conversation.dispose();
      this.#stopListening?.();
    });
    return this.#closing;
  }

  #abortPending(which: (pending: Pending) => boolean = () => true): void {
    for (const pending of this.#pending) if (which(pending)) pending.controller.abort();
  }

  /** Ends the run now, and tells each command that has come so far to give up. */
  #interrupt(which?: (pending: Pending) => boolean): void {
    this.#abortPending(which);
    this.#conversation.interrupt();
  }

  /** Resolves when the next command may start. */
  #carryOut(command: Command | Unreadable, pending: Pending): Promise<void> | undefined {
    if (command instanceof Unreadable || this.#closing) {
      this.#pending.delete(pending);
      const { code, error } =
        command instanceof Unreadable ? command : { code: "aborted" as const, error: "ama is ending." };
      return void this.#refuse(command, code, error);
    }
    const { signal } = pending.controller;
    const canBeCutShort = !signal.aborted && OPEN_ENDED.includes(command.type);
    const wasAborted = (error: unknown): boolean => signal.aborted && (canBeCutShort || error === signal.reason);
    const { promise, resolve: release } = Promise.withResolvers<void>();
    pending.answered = Promise.try(() => this.#execute(command, { conversation: this.#conversation, signal, release }))
      .finally(() => this.#conversation.feed.refresh())
      .then((data) =>
        this.#deliver({ id: pending.id, type: "response", command: command.type, success: true, data } as Response),
      )
      .catch((error: unknown) =>
        this.#deliver(failureOf(command, error, this.#conversation.services.secrets, wasAborted(error))),
      )
      .finally(() => {
        this.#pending.delete(pending);
        release();
      });
    return promise;
  }

  #execute(command: Command, context: HandlerContext): unknown {
    if (command.type === "subscribe") this.#deliver(this.#conversation.feed.snapshot());
    else if (command.type === "cancel") this.#abortPending(({ id }) => id === command.commandId);
    else {
      const { id: _id, key, type, ...fields } = command;
      if (isServerCommand(type))
        throw new CodedError("invalid", `${type} is a command of the server. See: ama serve --help`);
      const meant = type === "resume" ? undefined : command.sessionId;
      if (meant && meant !== this.#conversation.openSession?.id)
        throw new CodedError("invalid", `The session ${meant} is not open here.`);
      return HANDLERS[type](fields as never, { ...context, key });
    }
    return {};
  }

  #refuse(command: Command | Unreadable, code: ErrorCode, why: string): void {
    this.#deliver(failureOf(command, new CodedError(code, why), this.#conversation.services.secrets));
  }
}
