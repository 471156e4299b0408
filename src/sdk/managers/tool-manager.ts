import type { Plugin } from "../../agent/plugin.ts";
import type { ToolDefinition } from "../../agent/tool.ts";
import type { Dispose } from "../../agent/tool-registry.ts";
import { CodedError } from "../../protocol/errors.ts";
import { checkArguments } from "../../protocol/program/arguments.ts";
import type { ChatCompletionFunctionTool, ToolContext, ToolPlugin, ToolResult } from "../../protocol/program/tools.ts";
import { isSeenFile } from "../../tools/file-access.ts";
import { toolCallTool, toolSearchTool } from "../../tools/tool-search.ts";
import { EXECUTE_OPTIONS, type ExecuteOptions } from "../arguments.ts";
import { withSession } from "../assembly.ts";
import { decideDeferredTools } from "../deferred-tools.ts";
import { AS_PLUGIN } from "../internal.ts";
import {
  backingOf,
  CALL,
  type CallContext,
  callFrom,
  checkPlugin,
  definitionOf,
  jsonConfigOf,
  toPluginResult,
} from "../tool-plugin.ts";
import { managerFor } from "./hook-manager.ts";

const MAX_SEEN_FILES = 10_000;

/** The folder that these tools were made for, if they name one. */
export const workdirOf = (tools: readonly ToolPlugin[]): string | undefined =>
  tools.map((tool) => backingOf(tool)?.workdir).find(Boolean);

/** Gives each session the tools that `list` has, as they come and go. */
export function programTools(
  list: () => readonly ToolPlugin[],
  context: CallContext | undefined,
  defers = true,
): Plugin {
  return {
    name: "ToolManager",
    attach(api) {
      const { session } = api;
      const added = new Map<string, { plugin: ToolPlugin; remove: Dispose }>();
      const update = (): void => {
        const wanted = new Map(list().map((plugin) => [plugin.name, plugin]));
        for (const [name, { plugin, remove }] of added) {
          if (wanted.get(name) === plugin) continue;
          remove();
          added.delete(name);
        }
        for (const [name, plugin] of wanted) {
          if (added.has(name)) continue;
          const tool = Object.assign(definitionOf(plugin, session, context), { deferred: defers && plugin.deferred });
          added.set(name, { plugin, remove: api.addTool(tool) });
        }
      };
      update();
      api.hook("StepStart", update);
      api.on("tool_execution_start", update);

      const search = [toolSearchTool(session), toolCallTool].filter(({ name }) => !added.has(name));
      for (const tool of search) api.addTool(tool as ToolDefinition);
      const isSearchNeeded = (): boolean => session.tools.all().some((tool) => tool.deferred);
      api.addGate((tool) =>
        search.some((each) => each.name === tool.name) && !isSearchNeeded()
          ? { reason: "There are no more tools." }
          : undefined,
      );
    },
  };
}

export const DEFERS = Symbol("defers");

/** A program's tools. Many agents may share one, and a change holds for runs in progress too. */
export class ToolManager {
  readonly #tools = new Map<string, ToolPlugin>();
  readonly #deferThreshold: number | undefined;
  /** So that `write` knows what an earlier `execute` of `read` has seen. */
  readonly #seenFiles = new Map<string, string>();

  /** With `deferThreshold`, tools marked `deferred` are still declared while there are no more tools than that. */
  constructor(options: { deferThreshold?: number } = {}) {
    this.#deferThreshold = options.deferThreshold;
  }

  /** Throws when the name is taken. */
  register(plugin: ToolPlugin): void {
    checkPlugin(plugin);
    if (this.#tools.has(plugin.name))
      throw new CodedError("tool_exists", `There is already a tool named "${plugin.name}".`);
    this.#tools.set(plugin.name, plugin);
  }

  unregister(name: string): boolean {
    return this.#tools.delete(name);
  }

  list(): ToolPlugin[] {
    return [...this.#tools.values()];
  }

  getToolsConfig(): ChatCompletionFunctionTool[] {
    return this.list().map(jsonConfigOf);
  }

  /** What a request declares, and what is left for `tool_search`. */
  getToolsConfigWithDeferred(): { tools: ChatCompletionFunctionTool[]; deferred: ChatCompletionFunctionTool[] } {
    const { active, deferred } = decideDeferredTools(this.list(), { threshold: this.#deferThreshold });
    return { tools: active.map(jsonConfigOf), deferred: deferred.map(jsonConfigOf) };
  }

  /** One call through the pipeline. Given the context of a running tool, it is under that run's hooks and rules. */
  async execute(
    name: string,
    args: Record<string, unknown> = {},
    context: Partial<ToolContext> = {},
    options: ExecuteOptions = {},
  ): Promise<ToolResult> {
    const running = (context as CallContext)[CALL];
    const own = this.#tools.get(name);
    const isWithheld = running?.session.tools.get(name) && "refusal" in running.session.tools.resolve(name, true);
    if (running && own && !isWithheld) return callFrom(running, own, args);
    if (running) return toPluginResult(await running.ctx.tools.executeTool(name, args));
    checkArguments("execute", EXECUTE_OPTIONS, options, options);
    const plugins = [
      programTools(() => this.list(), context),
      options.hooks && managerFor(options.hooks)[AS_PLUGIN]({ toolsOnly: true, signal: context.abortSignal }),
    ];
    const {
      workdir,
      sessionId,
      toolCallId = crypto.randomUUID(),
      abortSignal = new AbortController().signal,
    } = context;
    const assembly = { ...options, workdir, fallbackWorkdir: workdirOf(this.list()), sessionId, plugins };
    return withSession(assembly, async (session) => {
      for (const [path, hash] of this.#seenFiles) session.readFiles.set(path, hash);
      const result = await session.runTool({ id: toolCallId, name, input: args }, { signal: abortSignal });
      if (this.#seenFiles.size >= MAX_SEEN_FILES) this.#seenFiles.clear();
      if (isSeenFile(result.details)) this.#seenFiles.set(result.details.path, result.details.hash);
      return toPluginResult(result);
    });
  }

  /** @internal Whether there are enough tools for the deferred ones to be left out of a request. */
  get [DEFERS](): boolean {
    return this.#tools.size > (this.#deferThreshold ?? 0);
  }
}

/** Registers all of the tools or none, and gives the function that takes those same ones away. */
export function registerAll(manager: ToolManager, tools: readonly ToolPlugin[]): Dispose {
  const registered = new Set<ToolPlugin>();
  const remove = (): void => {
    for (const tool of manager.list()) if (registered.delete(tool)) manager.unregister(tool.name);
  };
  try {
    for (const tool of tools) {
      manager.register(tool);
      registered.add(tool);
    }
  } catch (error) {
    remove();
    throw error;
  }
  return remove;
}
