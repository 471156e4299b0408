import { approverFor } from "../../agent/calls/broker.ts";
import type { Plugin, PluginApi, PluginSession } from "../../agent/plugin.ts";
import type { LogLevel } from "../../agent/tool.ts";
import { misspeltTool } from "../../permissions/rules.ts";
import { CodedError } from "../../protocol/errors.ts";
import type { AgentEvent } from "../../protocol/events.ts";
import { instructionText } from "../../settings/instruction-text.ts";
import { within } from "../../system/abort.ts";
import { messageOf } from "../../system/errors.ts";
import { writeStderr } from "../../system/stdio.ts";
import { inert, redact } from "../../system/text.ts";
import { AMA_VERSION } from "../../system/version.ts";
import type { ConversationContext } from "../feature.ts";
import { HostListeners } from "./events.ts";
import { createAdapter, HOST_TIMEOUT_MS, type ImportCode, inTime, loadHostModule } from "./load.ts";
import { checkTool, sessionTool } from "./tool.ts";
import {
  FORWARDED_EVENTS,
  HOST_API_VERSION,
  type HostAdapter,
  type HostApi,
  type HostMode,
  type ToolDefinition,
  type WarmingHandler,
} from "./types.ts";

export interface HostOptions {
  path: string;
  mode: HostMode;
  events: ConversationContext["events"];
  importCode: ImportCode;
}

/** What one adapter has asked for, applied to each session: those that are open, and those to come. */
class Host {
  readonly #options: HostOptions;
  readonly #listeners = new HostListeners((message) => this.#warn(message));
  readonly #attached = new Set<PluginApi>();
  readonly #tools: ToolDefinition[] = [];
  readonly #disabled = new Set<string>();
  readonly #instructions: string[] = [];
  readonly #warmingHandlers = new Set<{ handler: WarmingHandler }>();
  #session: PluginSession;
  #adapter: HostAdapter | undefined;
  #state: "starting" | "running" | "ending" | "over" = "starting";

  constructor(options: HostOptions, first: PluginSession) {
    this.#options = options;
    this.#session = first;
  }

  async activate(): Promise<void> {
    const { path, importCode, events } = this.#options;
    const { services } = this.#session;
    try {
      this.#adapter = await createAdapter(path, await loadHostModule(path, importCode), this.#api());
    } finally {
      if (!this.#adapter) await this.dispose();
    }
    services.hostId = this.#adapter?.id;
    if (this.#adapter) events.subscribe((event) => this.#forward(event));
  }

  attach(api: PluginApi): void {
    if (!this.#adapter) return;
    const { session } = api;
    this.#attached.add(api);
    api.onDetach(() => this.#attached.delete(api));
    for (const tool of this.#tools) api.addTool(sessionTool(tool, session));
    api.addGate(({ name }) =>
      this.#disabled.has(name.toLowerCase()) ? { reason: `Tool ${name} is not enabled in this session.` } : undefined,
    );
    api.addInstructions({ section: "host", text: () => this.#instructions.join("\n\n") });
    if (session.parent) return;

    api.hook("BeforeToolExecute", ({ toolCallId, toolName, toolInput }) =>
      this.#listeners.emit("tool_call", { toolCallId, toolName, input: toolInput }),
    );
    api.hook("ToolSettled", ({ toolCallId, toolName, result, executed }) => {
      if (executed) this.#listeners.emit("tool_result", { toolCallId, toolName, isError: Boolean(result.isError) });
    });
    api.hook("WarmDecision", async (decision) => {
      const last = [...this.#warmingHandlers].at(-1);
      const action = last && (await inTime(() => last.handler({ ...decision })));
      return action === "warm" || action === "stop" ? { ...decision, action } : undefined;
    });
    // After the SessionEnd hooks, and while the session is still whole.
    api.onDetach(() => this.#state === "ending" && this.dispose());
  }

  async finishEvents(): Promise<void> {
    await within(HOST_TIMEOUT_MS, this.#listeners.drained());
  }

  async dispose(): Promise<void> {
    if (this.#state === "over") return;
    this.#state = "over";
    this.#session.services.approvals.host = undefined;
    await this.finishEvents();
    this.#listeners.clear();
    await inTime(() => this.#adapter?.dispose?.()).catch((error: unknown) =>
      this.#warn(`dispose() failed: ${messageOf(error)}`),
    );
  }

  #forward(event: AgentEvent): void {
    if (event.type === "session_shutdown") this.#state = "ending";
    if (event.type === "session_start") {
      if (this.#state === "starting") for (const name of this.#disabled) this.#checkSpelling(name);
      this.#state = "running";
      this.#session = [...this.#attached].findLast(({ session }) => !session.parent)?.session ?? this.#session;
    }
    const name = FORWARDED_EVENTS.find((each) => each === event.type);
    if (!name) return;
    const { type: _type, ...payload } = event;
    this.#listeners.emit(name, payload);
  }

  #warn(message: string): void {
    this.#session.warn(`Host adapter${this.#adapter ? ` ${this.#adapter.id}` : ""}: ${message}`);
  }

  #log(level: LogLevel, message: string, detail: unknown): void {
    const { env, secrets } = this.#session.services;
    const isProblem = level === "warn" || level === "error";
    if (!isProblem && !env.AMA_DEBUG) return;
    const text = `${message}${detail === undefined ? "" : ` ${Bun.inspect(detail, { compact: true })}`}`;
    // Standard error is the screen there, and a write would tear the frame.
    if (this.#options.mode === "interactive") this.#session.notify(isProblem ? level : "info", text);
    else writeStderr(`${this.#adapter?.id ?? "host"}: ${level}: ${inert(redact(text, secrets))}\n`);
  }

  #register(tool: ToolDefinition): void {
    checkTool(tool);
    if (this.#session.tools.isTaken(tool.name) || this.#tools.some(({ name }) => name === tool.name))
      throw new CodedError("tool_exists", `tool_exists: there is already a tool named "${tool.name}".`);
    this.#tools.push(tool);
    for (const api of this.#attached) api.addTool(sessionTool(tool, api.session));
  }

  #disable(name: string): void {
    this.#disabled.add(name.toLowerCase());
    // During `create`, not every tool is there yet.
    if (this.#state === "running") this.#checkSpelling(name);
  }

  #checkSpelling(disabled: string): void {
    const hint = misspeltTool(
      disabled,
      this.#session.tools.all().map(({ name }) => name),
    );
    if (hint) this.#warn(`There is no tool "${disabled}" to disable.${hint}`);
  }

  #toolNames(): string[] {
    const names = [...this.#session.tools.callable(true), ...this.#tools].map(({ name }) => name);
    return [...new Set(names)].filter((name) => !this.#disabled.has(name.toLowerCase()));
  }

  async #sendUser(text: string, origin: string): Promise<"started" | "queued"> {
    if (this.#state === "starting")
      throw new CodedError("busy", "busy: there is no session yet. Wait for session_start.");
    if (this.#state !== "running") throw new Error("The session is closed.");
    if (typeof text !== "string" || !text.trim()) throw new TypeError("A message needs some text.");
    return this.#session.send(text, "steer", String(origin));
  }

  #api(): HostApi {
    const { services } = this.#session;
    return {
      version: HOST_API_VERSION,
      agent: { name: "ama", version: AMA_VERSION },
      env: Object.freeze({ ...services.env }),
      mode: this.#options.mode,
      session: {
        id: () => this.#session.id,
        file: () => this.#session.log.file,
        cwd: () => this.#session.cwd,
        model: () => ({ provider: this.#session.model.provider, id: this.#session.model.id }),
      },
      tools: {
        register: (tool) => this.#register(tool as ToolDefinition),
        disable: (name) => this.#disable(name),
        list: () => this.#toolNames(),
      },
      instructions: {
        add: (source) => void this.#instructions.push(instructionText(source, this.#session.cwd, services.env)),
      },
      events: { on: (name, handler) => this.#listeners.on(name, handler) },
      approvals: {
        setBroker: (broker) => {
          if (broker && typeof broker.ask !== "function") throw new TypeError("A broker is { ask(request, signal) }.");
          if (this.#state !== "over")
            services.approvals.host = broker && approverFor((request, signal) => broker.ask(request, signal));
        },
      },
      messages: {
        sendUser: (text, origin = "host") => {
          const sent = this.#sendUser(text, origin);
          // A rejection that the host does not await must not end the process.
          sent.catch((error: unknown) => this.#warn(`sendUser failed: ${messageOf(error)}`));
          return sent;
        },
      },
      ui: {
        notify: (message, level) =>
          this.#session.notify(level === "warn" || level === "error" ? level : "info", String(message)),
        setStatus: (key, text) =>
          this.#options.events.emit({ type: "status", key: String(key), text: text ? String(text) : undefined }),
      },
      cache: {
        onWarmingDecision: (handler) => {
          const entry = { handler };
          this.#warmingHandlers.add(entry);
          return () => void this.#warmingHandlers.delete(entry);
        },
      },
      log: (level, message, detail) => this.#log(level, message, detail),
    };
  }
}

/** Loads a host adapter when the first session is assembled, and keeps it for all that follow. */
export function hostAdapter(options: HostOptions): Plugin {
  let host: Host | undefined;
  return {
    name: "the host adapter",
    async attach(api) {
      if (!host) {
        host = new Host(options, api.session);
        await host.activate();
      }
      host.attach(api);
    },
    shutdown: () => host?.finishEvents(),
    dispose: () => host?.dispose(),
  };
}
