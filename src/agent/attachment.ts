import type { AgentEvent, EventType } from "../protocol/events.ts";
import type { AgentRunner } from "./agent-call.ts";
import type { Instructions } from "./context.ts";
import type { CoreSession } from "./core-session.ts";
import type { HookHandler, HookName } from "./hooks.ts";
import type { PluginApi, PluginSession, SlashCommand } from "./plugin.ts";
import type { ToolDefinition } from "./tool.ts";
import type { Dispose, ToolGate } from "./tool-registry.ts";

/** A session, with the lists that only its plugins add to. */
interface Attachable extends CoreSession {
  readonly commands: Map<string, SlashCommand>;
  readonly readableSources: Set<() => string[]>;
  readonly agentRunners: Set<AgentRunner>;
}

/** Keeps track of what one plugin has added to one session. */
export class Attachment implements PluginApi {
  readonly #session: Attachable;
  readonly #name: string;
  readonly #cleanups = new Set<() => unknown>();

  constructor(session: Attachable, name: string) {
    this.#session = session;
    this.#name = name;
  }

  get session(): PluginSession {
    return this.#session;
  }

  addTool<I>(tool: ToolDefinition<I>): Dispose {
    return this.onDetach(this.#session.tools.add(tool as ToolDefinition));
  }

  addGate(gate: ToolGate): Dispose {
    return this.onDetach(this.#session.tools.addGate(gate));
  }

  addInstructions(source: Instructions): Dispose {
    return this.onDetach(this.#session.context.addInstructions(source));
  }

  addReadableDirs(folders: () => string[]): Dispose {
    return this.#addTo(this.#session.readableSources, folders);
  }

  addAgentRunner(runner: AgentRunner): Dispose {
    return this.#addTo(this.#session.agentRunners, runner);
  }

  addCommand(command: SlashCommand): Dispose {
    const { commands } = this.#session;
    if (commands.has(command.name) && (command.yields || !commands.get(command.name)?.yields)) return () => {};
    commands.set(command.name, command);
    return this.onDetach(() => commands.get(command.name) === command && commands.delete(command.name));
  }

  hook<N extends HookName>(name: N, handler: HookHandler<N>): Dispose {
    return this.onDetach(this.#session.hooks.on(name, handler, this.#name));
  }

  on<T extends EventType>(type: T, listener: (event: AgentEvent<T>) => void): Dispose {
    return this.onDetach(
      this.#session.subscribe((event) => (event.type === type ? listener(event as AgentEvent<T>) : undefined)),
    );
  }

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
        this.#session.warn(`${this.#name} failed while closing: ${error}`);
      }
    }
  }

  #addTo<T>(set: Set<T>, item: T): Dispose {
    set.add(item);
    return this.onDetach(() => set.delete(item));
  }
}
