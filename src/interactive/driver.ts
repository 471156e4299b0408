import type { AgentEvent } from "../agent/events.ts";
import type { CommandResult, SlashCommand } from "../agent/plugin.ts";
import type { RunResult } from "../agent/run.ts";
import type { Session } from "../agent/session.ts";
import { isAgentWork } from "../agent/tasks.ts";
import type { ContentBlock } from "../model/types.ts";
import type { Runtime, SessionChoice } from "../runtime/runtime.ts";
import { SHORT_ID_LENGTH } from "../session/store.ts";
import { AmaError, EXIT, messageOf } from "../system/errors.ts";
import { didYouMean } from "../system/suggest.ts";
import type { Launch } from "./launch.ts";

/** The name under which the user's own `!command` is shown, as if it were a tool. */
export const USER_SHELL = "!";

const COMMAND = /^\/([\p{L}\p{N}_:-]+)(?:\s+(.*))?$/su;
const ALIASES: ReadonlyMap<string, string> = new Map([
  ["exit", "quit"],
  ["clear", "new"],
]);

/** A Markdown image begins with the same character. */
export const isShellCommand = (text: string): boolean => /^!(?!\[[^ ])/.test(text);

/** Text that is sent to the model whatever it begins with. */
export const asPrompt = (text: string): string => (isShellCommand(text) || COMMAND.test(text) ? ` ${text}` : text);

/** What the driver needs of the terminal interface, or of line mode. */
export interface Surface {
  /** The front end's own commands, such as `/quit`. */
  commands: SlashCommand[];
  onEvent(event: AgentEvent): void;
  /** A `/command` or a `!command` has begun or, with nothing, has ended. */
  onCommand(typed?: string): void;
  onResult(result: CommandResult): void;
}

/** Turns what the user enters into a runtime's commands. The terminal interface and line mode share it. */
export class Driver {
  readonly runtime: Runtime;
  /** Called with the result of each run that the user started. */
  onRunEnd: ((result: RunResult) => void) | undefined;
  readonly #surface: Surface;
  /** The approvals that subagents are waiting for. */
  readonly #subagentRequests = new Set<string>();
  #attached: ContentBlock[] = [];
  #isOpen = false;
  #command: AbortController | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(runtime: Runtime, surface: Surface) {
    this.runtime = runtime;
    this.#surface = surface;
    runtime.subscribe((event) => {
      this.#isOpen ||= event.type === "session_start";
      if (event.type === "permission_request" && event.context.depth) this.#subagentRequests.add(event.requestId);
      if (event.type === "tool_approval_resolved") this.#subagentRequests.delete(event.requestId);
      surface.onEvent(event);
    });
  }

  /** Undefined until the first one is open. */
  get session(): Session | undefined {
    return this.#isOpen ? this.runtime.session : undefined;
  }

  get commands(): SlashCommand[] {
    const own = this.#surface.commands;
    const shared = [...(this.session?.commands.values() ?? [])];
    return [...shared.filter(({ name }) => !own.some((command) => command.name === name)), ...own];
  }

  get commandRunning(): boolean {
    return this.#command !== undefined;
  }

  get busy(): boolean {
    return this.commandRunning || this.session?.run !== undefined;
  }

  /** What to tell the user on leaving. */
  get resumeHint(): string | undefined {
    const { session } = this;
    return session?.log.file && session.messages.length
      ? `To go on: ama -r ${session.id.slice(0, SHORT_ID_LENGTH)}`
      : undefined;
  }

  /** Opens the first session, once the front end is `ready`. What is entered meanwhile waits for it. */
  open({ choice, attached }: Launch, ready?: Promise<unknown>): Promise<void> {
    this.#attached = attached;
    const opening = this.#asCommand(async (signal) => {
      await ready;
      const resume = choice
        ? undefined
        : await (await import("../runtime/commands/sessions.ts")).pickSession(this.runtime, signal);
      await this.#openWithModel(choice ?? (resume ? { resume } : "new"), signal);
    });
    this.#queue = opening.catch(() => new Promise(() => {}));
    return opening;
  }

  /** The prompt from the command line may be a `/command`, but never one for the shell. */
  static firstInput({ prompt }: Launch): string {
    return isShellCommand(prompt) ? asPrompt(prompt) : prompt;
  }

  /** Resolves once a command has finished or a prompt is on its way, and rejects when the input was refused. */
  submit(input: string, delivery: "steer" | "followUp" = "steer"): Promise<void> {
    const text = input.trimEnd();
    const [, typedName = "", args = ""] = COMMAND.exec(text) ?? [];
    const name = ALIASES.get(typedName.toLowerCase()) ?? typedName;
    const handle = async (): Promise<void> => {
      if (name) await this.#runCommand(text, name, args, delivery);
      else if (isShellCommand(text)) await this.#runShell(text);
      else if (text) await this.#send(text, delivery);
    };
    // Leaving waits for nothing.
    if (name === "quit")
      return this.#find(name)
        .run(args, AbortSignal.any([]))
        .then(() => {});
    const handled = this.#queue.then(handle);
    this.#queue = handled.catch(() => {});
    return handled;
  }

  /** Stops the command that is running or, if there is none, the run. */
  interrupt(): void {
    if (this.#command) this.#command.abort();
    else this.stopRun();
  }

  /** With no run, it stops the agents in the background, but only while one of them is asking. */
  stopRun(): void {
    const { session } = this;
    if (session?.run) void session.abort();
    else if (session && this.#subagentRequests.size) {
      for (const task of session.services.tasks.live())
        if (task.view.owner === session.id && isAgentWork(task.view)) task.stop("user");
    }
  }

  /** Takes the user's queued messages back. */
  unqueue(): string[] {
    return this.session?.inbox.takeBack() ?? [];
  }

  dispose(): Promise<void> {
    this.#command?.abort();
    this.runtime.services.attendant.leave();
    return this.runtime.dispose();
  }

  /** With no model or key, the user is led through setting one up. */
  async #openWithModel(choice: SessionChoice, signal: AbortSignal): Promise<void> {
    const { runtime } = this;
    try {
      await runtime.open(choice);
    } catch (error) {
      const lacksModel = error instanceof AmaError && error.exitCode === EXIT.noModel;
      if (!lacksModel || !runtime.services.attendant.present || this.#isOpen) throw error;
      const { overrides, config } = runtime.settings;
      const wanted = overrides.model ?? config.defaultModel;
      const notice =
        wanted || choice !== "new"
          ? ({ level: "warn", message: error.message } as const)
          : ({
              level: "info",
              message: 'No model is set up yet. To see ama work without one, run "ama demo".',
            } as const);
      this.#surface.onEvent({ type: "notification", ...notice });
      const model = await (await import("../runtime/commands/login.ts")).setUpProvider(runtime, signal);
      if (!model) throw error;
      overrides.model = model;
      await runtime.open(choice);
    }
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

  #find(name: string): SlashCommand {
    const { commands } = this;
    const found =
      commands.find((each) => each.name === name) ?? commands.find((each) => each.name === name.toLowerCase());
    if (found) return found;
    const hint =
      didYouMean(
        name,
        commands.map((each) => each.name),
      ) || " See /help, or begin with a space to send it as a prompt.";
    throw new Error(`There is no command /${name}.${hint}`);
  }

  async #runCommand(typed: string, name: string, args: string, delivery: "steer" | "followUp"): Promise<void> {
    const command = this.#find(name);
    const run = async (signal: AbortSignal): Promise<CommandResult | undefined> => {
      try {
        const isOwn = this.#surface.commands.includes(command);
        return await (isOwn ? command.run(args, signal) : this.runtime.runCommand(command.name, args, signal));
      } catch (error) {
        if (signal.aborted) return { text: "Interrupted." };
        throw error;
      }
    };
    const result = (await this.#asCommand(run, typed)) ?? {};
    this.#surface.onResult(result);
    if (result.prompt) await this.#send(result.prompt, delivery);
  }

  async #runShell(typed: string): Promise<void> {
    const command = typed.replace(/^!!?/, "").trim();
    if (!command) throw new Error("Put a command after the !, as in: !git status");
    const { runUserCommand, refuseIfDenied } = await import("../runtime/user-shell.ts");
    // With nobody there, nobody has typed it.
    if (!this.runtime.services.attendant.present) await refuseIfDenied(this.runtime.session, command);
    const call = { toolCallId: crypto.randomUUID(), toolName: USER_SHELL };
    const startedAt = Date.now();
    const show = (event: AgentEvent): void => this.#surface.onEvent(event);
    const onOutput = (partial: string): void => show({ type: "tool_execution_update", ...call, partial });
    await this.#asCommand(async (signal) => {
      show({ type: "tool_execution_start", ...call, input: { command } });
      const options = { signal, onOutput, share: !typed.startsWith("!!") };
      const { text, failed } = await runUserCommand(this.runtime.session, command, options).catch((error: unknown) => ({
        text: messageOf(error),
        failed: true,
      }));
      const result = { content: [{ type: "text", text } as const] };
      show({ type: "tool_execution_end", ...call, result, isError: failed, durationMs: Date.now() - startedAt });
    }, typed);
  }

  async #send(text: string, delivery: "steer" | "followUp"): Promise<void> {
    const { cwd, env } = this.runtime.settings;
    const named = /\.(?:png|jpe?g|gif|webp|bmp)/i.test(text)
      ? await (await import("./attachments.ts")).imagesNamedIn(text, cwd, env)
      : [];
    const content = [{ type: "text", text } as const, ...this.#attached.splice(0), ...named];
    const { session } = this.runtime;
    if (session.run) session[delivery](content);
    else void session.prompt(content).then(this.onRunEnd, () => {});
  }
}
