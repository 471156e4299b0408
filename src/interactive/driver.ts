import pLimit from "p-limit";
import type { Client } from "../protocol/client.ts";
import type { Fields } from "../protocol/commands.ts";
import { slashCommandIn } from "../protocol/content.ts";
import type { AgentEvent } from "../protocol/events.ts";
import type { CommandInfo, CommandResult, Content, Item, OpenRequest, State } from "../protocol/shapes.ts";
import { isAgentWork } from "../protocol/tasks.ts";
import { type Delivery, SHORT_ID_LENGTH, type StartReason } from "../protocol/vocabulary.ts";
import { codeOf, EXIT } from "../system/errors.ts";
import { didYouMean } from "../system/suggest.ts";
import type { Connected, Desk, Launch } from "./launch.ts";
import type { UsersAnswer } from "./wording.ts";

const ALIASES: ReadonlyMap<string, string> = new Map([
  ["exit", "quit"],
  ["clear", "new"],
]);

/** A Markdown image begins with the same character. */
export const isShellCommand = (text: string): boolean => /^!(?!\[[^ ])/.test(text);

/** Text that is sent to the model whatever it begins with. */
export const asPrompt = (text: string): string => (isShellCommand(text) || slashCommandIn(text) ? ` ${text}` : text);

/** A `/name` command that the client carries out itself, such as `/quit`. */
export interface OwnCommand extends CommandInfo {
  run(args: string, signal: AbortSignal): Promise<CommandResult | undefined>;
}

/** What the driver needs of the terminal interface, or of line mode. */
export interface Surface {
  commands: OwnCommand[];
  /** A session is open, and holds these items already. */
  onSession(reason: StartReason, state: State, items: Item[]): void;
  onEvent(event: AgentEvent): void;
  /** A `/command` or a `!command` has begun or, with nothing, has ended. */
  onCommand(typed?: string): void;
  onResult(result: CommandResult): void;
  /** Runs a `!command` with the user's keyboard and screen, and then has it reported. */
  lendTerminal?(
    command: string,
    signal: AbortSignal,
    report: (ran: Fields<"run_shell">["ran"]) => Promise<unknown>,
  ): Promise<void>;
}

/** Turns what the user enters into a conversation's commands. The terminal interface and line mode share it. */
export class Driver {
  readonly client: Client;
  readonly desk: Desk;
  readonly #surface: Surface;
  readonly #inOrder = pLimit(1);
  /** The requests that the surface is showing. */
  readonly #asked = new Set<string>();
  #attached: Content[] = [];
  #startReason: StartReason = "resume";
  #command: AbortController | undefined;
  #isEnding = false;

  constructor({ client, desk }: Connected, surface: Surface) {
    this.client = client;
    this.desk = desk;
    this.#surface = surface;
    client.listen((event) => {
      if (event.type === "session_start") this.#startReason = event.reason;
      if (event.type === "session_shutdown" || event.type === "snapshot") this.#isEnding = event.type !== "snapshot";
      // One warning has named them all.
      if (this.#isEnding && event.type === "task_update" && event.task.state === "stopped") return;
      if (event.type === "snapshot" && event.view.state)
        surface.onSession(this.#startReason, event.view.state, event.view.items);
      // A snapshot stands for events that were missed, among them those that open and close requests.
      for (const each of event.type === "snapshot" ? [...this.#requestsMissed(event.view.requests), event] : [event]) {
        if (each.type === "permission_request" || each.type === "question_request") this.#asked.add(each.requestId);
        else if (each.type === "tool_approval_resolved" || each.type === "question_resolved")
          this.#asked.delete(each.requestId);
        surface.onEvent(each);
      }
    });
    desk.onStatus = (status) =>
      surface.onEvent({
        type: "notification",
        ...(status === "lost"
          ? { level: "warn", message: "The server has gone. Waiting for it to come back." }
          : { level: "info", message: "The server is back." }),
      });
  }

  /** Undefined until the first session is open. */
  get state(): State | undefined {
    return this.client.view.state;
  }

  /** Where the session works, which may be a worktree. */
  get cwd(): string {
    return this.state?.cwd ?? this.desk.cwd;
  }

  get commands(): CommandInfo[] {
    const own = this.#surface.commands;
    return [...this.client.view.commands.filter(({ name }) => !own.some((command) => command.name === name)), ...own];
  }

  get commandRunning(): boolean {
    return this.#command !== undefined;
  }

  get running(): boolean {
    return this.state?.running ?? false;
  }

  get busy(): boolean {
    return this.commandRunning || this.running;
  }

  /** What to tell the user on leaving. */
  get resumeHint(): string | undefined {
    const { state } = this;
    if (state && this.desk.isAttached)
      return `It stays in the server. To come back: ama attach ${state.sessionId.slice(0, SHORT_ID_LENGTH)}`;
    return state?.sessionFile && state.messageCount
      ? `To go on: ama -r ${state.sessionId.slice(0, SHORT_ID_LENGTH)}`
      : undefined;
  }

  /** Opens the first session, once the front end is `ready`. What is entered meanwhile waits for it. */
  open({ session, attached }: Pick<Launch, "session" | "attached">, ready?: Promise<unknown>): Promise<void> {
    this.#attached = attached;
    this.client.tell("subscribe");
    const opening = this.#asCommand(async (signal) => {
      await ready;
      await this.client.request("open", { ...session, guided: true }, signal);
    });
    void this.#inOrder(() => opening.catch(() => new Promise(() => {})));
    return opening;
  }

  /** The prompt from the command line may be a `/command`, but never one for the shell. */
  static firstInput({ prompt }: Pick<Launch, "prompt">): string {
    return isShellCommand(prompt) ? asPrompt(prompt) : prompt;
  }

  /** Resolves once a command has finished or a prompt is on its way, and rejects when the input was refused. */
  async submit(input: string, delivery: Delivery = "steer"): Promise<void> {
    const text = input.trimEnd();
    const { name: typedName = "", args = "" } = slashCommandIn(text) ?? {};
    const name = ALIASES.get(typedName.toLowerCase()) ?? typedName;
    // Leaving waits for nothing.
    if (name === "quit") await this.#carryOut(name, args, AbortSignal.any([]));
    else if (name) await this.#inOrder(() => this.#runCommand(text, name, args, delivery));
    else if (isShellCommand(text)) await this.#inOrder(() => this.#runShell(text));
    else await this.#inOrder(() => (text ? this.#send(text, delivery) : undefined));
  }

  /** Rejects when a rule cannot be used, and the request then stays open. */
  async approve(requestId: string, { allEdits, ...answer }: UsersAnswer): Promise<void> {
    // First, or the next edit would be asked about.
    if (allEdits) await this.client.request("set_mode", { mode: "auto-edit" });
    await this.client.request("permission_response", { requestId, ...answer });
  }

  /** Whether the agent waits for a command that could go on in the background. */
  get waitsForCommand(): boolean {
    return (
      this.running &&
      this.client.view.items
        .slice(-50)
        .some((item) => item.kind === "call" && item.toolName === "bash" && !item.end && !item.parentToolCallId)
    );
  }

  /** Stops the command that is running or, if there is none, the run. */
  interrupt(): void {
    if (this.#command) this.#command.abort();
    else this.stopRun();
  }

  /** With no run, it stops the agents in the background, but only while one of them is asking. */
  stopRun(): void {
    const { requests, tasks } = this.client.view;
    if (this.running) this.client.tell("interrupt");
    else if (requests.some((request) => request.type === "permission_request" && request.context.depth)) {
      for (const task of tasks)
        if (task.state === "running" && task.owner === this.state?.sessionId && isAgentWork(task))
          this.client.tell("stop_task", { taskId: task.id });
    }
  }

  /** Takes the user's queued messages back. */
  async unqueue(): Promise<string[]> {
    const { steering = [], followUps = [] } = this.state?.queued ?? {};
    if (!steering.length && !followUps.length) return [];
    return (await this.client.request("clear_queue").catch(() => ({ unsent: [...steering, ...followUps] }))).unsent;
  }

  async dispose(exitCode?: number): Promise<void> {
    this.#command?.abort();
    if (exitCode === EXIT.sighup) await this.desk.hangUp?.();
    await this.client.close();
    await this.desk.processes.dispose();
    this.desk.scratch.dispose();
  }

  #requestsMissed(open: OpenRequest[]): AgentEvent[] {
    const over = [...this.#asked].filter((id) => !open.some(({ requestId }) => requestId === id));
    return [
      ...over.map((requestId): AgentEvent => ({ type: "question_resolved", requestId })),
      ...open.filter(({ requestId }) => !this.#asked.has(requestId)),
    ];
  }

  async #asCommand<T>(work: (signal: AbortSignal) => Promise<T>, typed?: string): Promise<T> {
    this.#command = new AbortController();
    if (typed) this.#surface.onCommand(typed);
    try {
      return await work(this.#command.signal);
    } finally {
      this.#command = undefined;
      this.#surface.onCommand();
    }
  }

  async #carryOut(name: string, args: string, signal: AbortSignal): Promise<CommandResult | undefined> {
    const own = this.#surface.commands.find((each) => each.name === name.toLowerCase());
    try {
      return await (own ? own.run(args, signal) : this.client.request("run_command", { name, args }, signal));
    } catch (error) {
      if (signal.aborted) return { text: "Interrupted." };
      if (codeOf(error) !== "unknown_command") throw error;
      const known = this.commands.map((each) => each.name);
      const hint = didYouMean(name, known) || " See /help, or begin with a space to send it as a prompt.";
      throw new Error(`There is no command /${name}.${hint}`);
    }
  }

  async #runCommand(typed: string, name: string, args: string, delivery: Delivery): Promise<void> {
    const result = (await this.#asCommand((signal) => this.#carryOut(name, args, signal), typed)) ?? {};
    this.#surface.onResult(result);
    if (result.prompt) await this.#send(result.prompt, delivery);
  }

  async #runShell(typed: string): Promise<void> {
    const command = typed.replace(/^!!?/, "").trim();
    if (!command) throw new Error("Put a command after the !, as in: !git status");
    const fields = { command, private: typed.startsWith("!!") };
    await this.#asCommand(async (signal) => {
      const report = (ran?: Fields<"run_shell">["ran"]) => this.client.request("run_shell", { ...fields, ran }, signal);
      await (this.#surface.lendTerminal?.(command, signal, report) ?? report());
    }, typed);
  }

  async #send(message: string, delivery: Delivery): Promise<void> {
    const { cwd, env } = this.desk;
    const named = /\.(?:png|jpe?g|gif|webp|bmp)/i.test(message)
      ? await (await import("./attachments.ts")).imagesNamedIn(message, cwd, env)
      : [];
    await this.client.request(delivery, { message, attachments: [...this.#attached.splice(0), ...named] });
  }
}
