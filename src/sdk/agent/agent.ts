import { callModel, prepareRequest } from "../../agent/loop/model-call.ts";
import { finalContent } from "../../agent/loop/turn.ts";
import type { Plugin } from "../../agent/plugin.ts";
import type { RunResult } from "../../agent/run.ts";
import type { Session } from "../../agent/session.ts";
import { promptCache } from "../../features/cache/plugin.ts";
import { compaction } from "../../features/compaction/plugin.ts";
import { skills } from "../../features/skills/plugin.ts";
import { subagents } from "../../features/subagents/subagents.ts";
import { tasks } from "../../features/tasks/tasks.ts";
import type { WorkflowResult } from "../../features/workflow/engine.ts";
import { withSendableImages } from "../../model/messages.ts";
import { textOf } from "../../protocol/content.ts";
import { checkArguments } from "../../protocol/program/arguments.ts";
import type { AgentQueryMessage } from "../../protocol/program/chat-message.ts";
import type { Sampling } from "../../protocol/program/hook-types.ts";
import type { RunStream } from "../../protocol/program/run-stream.ts";
import { runStream } from "../../protocol/program/run-stream.ts";
import { modeNamed } from "../../protocol/program/session.ts";
import type { ChatCompletionFunctionTool, ToolPlugin } from "../../protocol/program/tools.ts";
import type { Limits } from "../../protocol/shapes.ts";
import { unlessAbandoned } from "../../runtime/program/abandon.ts";
import { blocksOf, checkMessages, isSystem } from "../../runtime/program/chat-messages.ts";
import { samplingSchema } from "../../runtime/program/hook-translation.ts";
import { isReachable, lentMemory } from "../../runtime/program/lending.ts";
import type { Prefix } from "../../session/entries.ts";
import { messageOf } from "../../system/errors.ts";
import { checked } from "../../system/formats/schema.ts";
import { isRecord, mergeRecords } from "../../system/records.ts";
import { restoreSeenFiles } from "../../tools/file-access.ts";
import { type Ingredients, withSession } from "../assembly.ts";
import type { AgentEvent } from "../events.ts";
import { Gateway } from "../gateway.ts";
import { AS_PLUGIN } from "../internal.ts";
import { managerFor } from "../managers/hook-manager.ts";
import { DEFERS, programTools, workdirOf } from "../managers/tool-manager.ts";
import type { ProgramTool } from "../program-tools.ts";
import { toolsInEitherShape } from "../program-tools.ts";
import { neverBegun, runPrompt } from "../prompting.ts";
import { checkPlugin } from "../tool-plugin.ts";
import { AGENT_OPTIONS, QUERY_INPUT, RUN_INPUT, WORKFLOW_INPUT } from "./arguments.ts";
import { historyOf, seed } from "./history.ts";
import { readingOn } from "./read-on.ts";
import { ResultRecorder } from "./recorder.ts";
import { endingWith, instructions, keptToolChoice, toolCallbacks, toolChoiceOf, turnsPerAgent } from "./run-plugins.ts";
import { inAnyCase, withNamesInAnyCase } from "./tool-names.ts";
import type {
  AgentOptions,
  AgentQueryInput,
  AgentQueryResult,
  AgentRunInput,
  AgentRunResult,
  AgentTool,
  WorkflowInput,
  WorkInput,
} from "./types.ts";

const isDefinition = (tool: AgentTool): tool is Exclude<ProgramTool, ToolPlugin> =>
  isRecord(tool) && !("config" in tool) && !("function" in tool) && ("parameters" in tool || "name" in tool);

/** Of each limit, the last one given counts. */
const limitsOf = (...givers: { limits?: Limits; maxTurns?: number }[]): Limits =>
  givers.reduce<Limits>((all, { limits = {}, maxTurns }) => mergeRecords(mergeRecords(all, limits), { maxTurns }), {});

function asPlugin(tool: ChatCompletionFunctionTool | ToolPlugin): ToolPlugin {
  const error = "This tool is only declared, and nothing here can run it.";
  const plugin =
    "execute" in tool
      ? tool
      : { name: tool.function?.name, config: tool, execute: () => ({ success: false, content: error }) };
  checkPlugin(plugin);
  return plugin;
}

/** A saved session goes on with today's prompt and tools, at the price of its cache where they have changed. */
async function renewPrefix(session: Session): Promise<void> {
  const baseOf = (prefix: Prefix | undefined): unknown => prefix?.sections.find(({ name }) => name === "base");
  const isSame = Bun.deepEquals(baseOf(session.log.state.prefix), baseOf(await session.context.currentPrefix()));
  if (!isSame || !session.tools.callable().every((tool) => isReachable(session, tool)))
    session.context.refreeze("flags");
}

function summary(
  recorder: ResultRecorder,
  ran: RunResult,
  messages: AgentQueryMessage[],
  file: string | undefined,
): AgentRunResult {
  const { turns, steps, events, toolCalls, toolResults, toolErrors, structured = ran.structured } = recorder;
  const { sessionId: id, stopReason, error, errorKind, warnings, durationMs, usage, costUsd, deniedTools } = ran;
  return {
    text: turns.map(({ text }) => text).join(""),
    reasoning: turns.map(({ reasoning }) => reasoning).join(""),
    turnCount: turns.length,
    toolCallCount: toolCalls.length,
    toolNames: inAnyCase(toolCalls.map(({ toolName }) => toolName)),
    session: { id, file, status: stopReason, steps },
    stopReason,
    error,
    errorKind,
    warnings,
    durationMs,
    turns,
    events,
    usage,
    costUsd,
    toolCalls,
    toolResults,
    toolErrors,
    deniedTools,
    structured,
    agents: ran.agents,
    messages,
  };
}

/** A model, with tools and a policy. It keeps nothing between calls, and any number of them may run at once. */
export class Agent {
  readonly #options: AgentOptions;
  readonly #gateway: Gateway;

  constructor(options: AgentOptions) {
    this.#gateway = new Gateway(options);
    checkArguments("Agent", AGENT_OPTIONS, options, options);
    if (options.permissionMode) modeNamed(options.permissionMode);
    if (options.hooks) managerFor(options.hooks);
    this.#options = { ...options };
  }

  /** One request. Its tool calls are given back and not run, and its failure is thrown. */
  async query(input: AgentQueryInput): Promise<AgentQueryResult> {
    checkArguments("query", QUERY_INPUT, input, this.#options);
    checkMessages(input.messages);
    // Without a run, nothing checks that signed thinking still holds.
    const history = input.messages.filter((message) => !isSystem(message)).map(({ ama: _ama, ...message }) => message);
    if (!history.length) throw new TypeError("messages: a query needs one that is not a system message.");
    const { abortSignal: signal = new AbortController().signal } = input;
    signal.throwIfAborted();
    return this.#inSession(input, {}, async (session) => {
      const recorder = new ResultRecorder(session, input.onStreamEvent);
      const prompt = history.at(-1)?.role === "user" ? history.pop() : undefined;
      await seed(session, history);
      if (prompt) {
        const content = await withSendableImages(blocksOf(prompt.content));
        session.append((await session.hooks.transform("ChatMessage", { message: { role: "user", content } })).message);
      }
      session.params = { ...session.params, toolChoice: toolChoiceOf(input, session) };
      const prepared = await prepareRequest(session, await session.context.prepare(), session.messages);
      recorder.startStep();
      const reply = await callModel(session, prepared, {
        purpose: "turn",
        signal,
        onDelta: (delta) => recorder.addDelta(delta),
      });
      // An aborted request gives what had come, which would pass for a whole answer.
      signal.throwIfAborted();
      const turn = recorder.addReply({ ...reply, content: await finalContent(session, reply) });
      recorder.finishStep();
      await recorder.delivered(signal);
      return turn;
    });
  }

  /** The loop, until the model has answered. Only bad arguments are thrown: how it ended is in the result. */
  run<T = unknown>(input: AgentRunInput<T>): Promise<AgentRunResult<T>> {
    return this.#run(input, false) as Promise<AgentRunResult<T>>;
  }

  /** The same, as its events, with those of its subagents. */
  stream<T = unknown>(input: Omit<AgentRunInput<T>, "onStreamEvent">): RunStream<AgentEvent, AgentRunResult<T>> {
    return runStream(
      input.abortSignal,
      (onStreamEvent, abortSignal) =>
        this.#run({ ...input, onStreamEvent, abortSignal }, true) as Promise<AgentRunResult<T>>,
    );
  }

  async #run(input: AgentRunInput, watchesSubagents: boolean): Promise<AgentRunResult> {
    checkArguments("run", RUN_INPUT, input, this.#options);
    checkMessages(input.messages);
    const { abortSignal: signal, structuredOutputTool: finalTool, resume } = input;
    const { sessionDir } = this.#options;
    if (resume && !sessionDir) throw new TypeError("resume needs the agent's sessionDir.");
    if (finalTool && input.schema) throw new TypeError("Give either schema or structuredOutputTool, not both.");
    if (finalTool) checkPlugin(finalTool);
    const [limits, plugins] = [limitsOf(this.#options, input), [keptToolChoice, ...(await this.#workPlugins(input))]];
    const more = { limits, plugins, sessionDir, resume, watchesSubagents, ...this.#reach };
    return this.#inSession(input, more, async (session) => {
      const history = input.messages.filter((message) => !isSystem(message));
      const isEmpty = !history.length && !resume;
      const prompt = history.at(-1)?.role === "user" ? history.pop() : undefined;
      const recorder = new ResultRecorder(session, input.onStreamEvent);
      if (resume) restoreSeenFiles(session);
      await seed(session, history);
      recorder.followRun();
      session.recovery = { ...input.textLoopRecovery, continuationPrompt: input.continuationPrompt };
      if (finalTool) await session.use(endingWith(finalTool, session, input.toolContext));
      if (resume) await renewPrefix(session);
      session.params = { ...session.params, toolChoice: toolChoiceOf(input, session) };

      const ran = isEmpty ? neverBegun(session) : await runPrompt(session, prompt && blocksOf(prompt.content), input);
      if (input.schema) recorder.structured = undefined;
      recorder.add({ type: "finish", stopReason: ran.stopReason, usage: ran.usage, error: ran.error });
      await recorder.delivered(signal);
      const wasSent = session.messages.length > history.length;
      const messages =
        wasSent || session.context.revision
          ? [...input.messages.filter(isSystem), ...historyOf(session)]
          : [...input.messages];
      return summary(recorder, ran, messages, session.log.file);
    });
  }

  /** What only work has, and a single request has not. */
  get #reach(): Pick<Ingredients, "mcpServers" | "modules" | "onQuestion"> {
    const { mcpServers, modules, onQuestion } = this.#options;
    return { mcpServers, modules, onQuestion };
  }

  /** Runs a script that fans work out to subagents, each with this agent's tools and policy. */
  async runWorkflow(input: WorkflowInput): Promise<WorkflowResult> {
    checkArguments("runWorkflow", WORKFLOW_INPUT, input, this.#options);
    const { script, args, maxConcurrency, resumeFrom, budget } = input;
    const { maxTurns, ...limits } = limitsOf(this.#options, input, { limits: { maxTotalTokens: budget } });
    const { runWorkflow } = await import("../../features/workflow/engine.ts");
    const plugins = [...(await this.#workPlugins(input, true)), maxTurns !== undefined && turnsPerAgent(maxTurns)];
    return this.#inSession(input, { limits, plugins, ...this.#reach }, async (session) => {
      const guarded =
        <T>(name: string, callback: ((value: T) => unknown) | undefined) =>
        async (value: T): Promise<void> => {
          try {
            await unlessAbandoned(callback?.(value), input.abortSignal);
          } catch (error) {
            session.warn(`${name} failed: ${messageOf(error)}`);
          }
        };
      const outcome = await runWorkflow({
        script,
        args,
        maxConcurrency,
        resumeFrom,
        onCheckpoint: guarded("onCheckpoint", input.onCheckpoint),
        onProgress: guarded("onProgress", input.onProgress),
        onLog: guarded("onLog", input.onLog),
        runAgent: (call, signal) => session.runAgent(call, signal),
        budget: session.services.budget,
        processes: session.services.processes,
        signal: input.abortSignal ?? new AbortController().signal,
      });
      return withNamesInAnyCase(outcome);
    });
  }

  async #workPlugins(input: WorkInput, isWorkflow = false): Promise<Ingredients["plugins"]> {
    const { compact, agentRegistry } = this.#options;
    const { memory = this.#options.memory } = input;
    const configured = Object.fromEntries(agentRegistry?.list().map((agent) => [agent.name, agent]) ?? []);
    return [
      toolCallbacks(input),
      readingOn,
      promptCache(),
      compact && compaction(compact === true ? {} : compact),
      memory && lentMemory(memory, input.abortSignal),
      agentRegistry && tasks({ endsWithRun: true }),
      (isWorkflow || agentRegistry) &&
        (await subagents({ configured, folders: [], tool: agentRegistry !== undefined })),
    ];
  }

  #inSession<T>(
    input: WorkInput & Partial<AgentRunInput>,
    more: Partial<Ingredients>,
    work: (session: Session) => Promise<T>,
  ): Promise<T> {
    const { modelConfig, toolManager, hooks, telemetry, skillRegistry, agentRegistry, ...options } = this.#options;
    const { thinking, ...params }: Sampling = mergeRecords(
      checked(samplingSchema, modelConfig),
      checked(samplingSchema, input),
    );
    const { toolContext, structuredOutputTool } = input;
    const given = [...(options.tools ?? []), ...(input.tools ?? [])];
    const defined = given.filter(isDefinition);
    const extra = given
      .flatMap((tool) => (isDefinition(tool) ? [] : tool))
      .map((tool) => ({ runs: "execute" in tool, plugin: asPlugin(tool) }));
    // Of two with one name the later counts, so a bare declaration never hides a tool that can be run.
    const tools = (): ToolPlugin[] =>
      [
        ...extra.flatMap(({ runs, plugin }) => (runs ? [] : plugin)),
        ...(toolManager?.list() ?? []),
        ...extra.flatMap(({ runs, plugin }) => (runs ? plugin : [])),
      ].filter(({ name }) => name !== structuredOutputTool?.name);

    const fromMessages = (input.messages ?? []).filter(isSystem).map(({ content }) => textOf(blocksOf(content)));
    const said = [input.systemPrompt ?? options.systemPrompt ?? [], fromMessages].flat();
    const hasTools = Boolean(tools().length || defined.length || agentRegistry || more.mcpServers || more.modules);
    const plugins: (Plugin | undefined | false)[] = [
      telemetry?.[AS_PLUGIN](),
      toolsInEitherShape([...new Map(defined.map((tool) => [tool.name, tool])).values()]),
      programTools(tools, toolContext, !toolManager?.list().length || toolManager[DEFERS]),
      instructions(said.length ? said.join("\n\n") : undefined, hasTools),
      skillRegistry && skills({ registry: skillRegistry }),
      hooks && managerFor(hooks)[AS_PLUGIN]({ signal: input.abortSignal }),
      ...(more.plugins ?? []),
    ];
    const assembly: Ingredients = {
      ...more,
      onApproval: options.onApproval,
      onWarning: options.onWarning,
      maxToolResultChars: options.maxToolResultChars,
      permissionManager: options.permissionManager,
      model: { gateway: this.#gateway, id: input.model ?? modelConfig.model },
      workdir: toolContext?.workdir ?? options.workdir,
      fallbackWorkdir: workdirOf(tools()),
      sessionId: input.sessionId ?? toolContext?.sessionId,
      depth: input.recursionDepth,
      permissionMode: input.permissionMode ?? options.permissionMode,
      allowedRules: input.allowedRules,
      plugins,
    };
    return withSession(assembly, (session) => {
      session.params = params;
      if (thinking) session.setThinking(thinking);
      return work(session);
    });
  }
}
