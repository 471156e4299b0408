import type { Instructions } from "./context.ts";
import type { AgentEvent, EventType } from "./events.ts";
import type { HookHandler, HookName } from "./hooks.ts";
import type { Session } from "./session.ts";
import type { ToolDefinition } from "./tool.ts";
import type { Dispose, ToolGate } from "./tool-registry.ts";

export interface CommandResult {
  /** Shown to the user, and not to the model. */
  text?: string;
  format?: "plain" | "markdown" | "diff";
  /** Sent to the model as the user's next prompt. */
  prompt?: string;
  /** Put into the editor, for the user to change and send. */
  draft?: string;
}

/** A `/name` command. It works in every front end: to ask something, it uses `session.services.attendant`. */
export interface SlashCommand {
  name: string;
  description: string;
  /** Such as `[focus]`. */
  argumentHint?: string;
  /** Whether it may be used while the agent is working. */
  duringRun?: boolean;
  run(args: string, signal: AbortSignal): Promise<CommandResult | undefined>;
}

/** How everything joins a session: built-in tools, features, host adapters, modules. */
export interface Plugin {
  name: string;
  /** Called for each session, subagents' included. State that belongs to one session lives in this call. */
  attach(api: PluginApi): void | Promise<void>;
  /** Awaited after `session_shutdown`, while the last session is still open. */
  shutdown?(): void | Promise<void>;
  /** Called once, when the runtime ends, for what its sessions shared. */
  dispose?(): void | Promise<void>;
}

/** One plugin's hold on one session. Whatever is added through it goes when it is detached. */
export class PluginApi {
  readonly session: Session;
  readonly #name: string;
  readonly #cleanups = new Set<() => unknown>();

  constructor(session: Session, name: string) {
    this.session = session;
    this.#name = name;
  }

  addTool<I>(tool: ToolDefinition<I>): Dispose {
    return this.onDetach(this.session.tools.add(tool as ToolDefinition));
  }

  addGate(gate: ToolGate): Dispose {
    return this.onDetach(this.session.tools.addGate(gate));
  }

  addInstructions(source: Instructions): Dispose {
    return this.onDetach(this.session.context.addInstructions(source));
  }

  /** Lets tools read these folders as freely as the workspace. */
  addReadableDirs(folders: () => string[]): Dispose {
    this.session.readableSources.add(folders);
    return this.onDetach(() => this.session.readableSources.delete(folders));
  }

  /** A name that is taken stays with its first owner. */
  addCommand(command: SlashCommand): Dispose {
    const { commands } = this.session;
    if (commands.has(command.name)) return () => {};
    commands.set(command.name, command);
    return this.onDetach(() => commands.delete(command.name));
  }

  hook<N extends HookName>(name: N, handler: HookHandler<N>): Dispose {
    return this.onDetach(this.session.hooks.on(name, handler, this.#name));
  }

  on<T extends EventType>(type: T, listener: (event: AgentEvent<T>) => void): Dispose {
    return this.onDetach(
      this.session.subscribe((event) => (event.type === type ? listener(event as AgentEvent<T>) : undefined)),
    );
  }

  /** Runs `cleanup` when the plugin is detached. The function returned runs it now instead. */
  onDetach(cleanup: () => unknown): Dispose {
    this.#cleanups.add(cleanup);
    return () => {
      if (this.#cleanups.delete(cleanup)) cleanup();
    };
  }

  async detach(): Promise<void> {
    const cleanups = [...this.#cleanups].reverse();
    this.#cleanups.clear();
    for (const cleanup of cleanups) {
      try {
        await cleanup();
      } catch (error) {
        this.session.warn(`${this.#name} failed while closing: ${error}`);
      }
    }
  }
}
