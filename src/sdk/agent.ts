import { callModel, prepareRequest } from "../agent/loop/model-call.ts";
import { finalContent } from "../agent/loop/turn.ts";
import type { Plugin } from "../agent/plugin.ts";
import { Run, type RunResult } from "../agent/run.ts";
import type { Session } from "../agent/session.ts";
import { promptCache } from "../features/cache/plugin.ts";
import { compaction } from "../features/compaction/plugin.ts";
import { skills } from "../features/skills/plugin.ts";
import { subagents } from "../features/subagents/subagents.ts";
import { tasks } from "../features/tasks/tasks.ts";
import type { WorkflowResult } from "../features/workflow/engine.ts";
import { withSendableImages } from "../model/messages.ts";
import type { Message } from "../model/types.ts";
import { textOf } from "../protocol/content.ts";
import { messageOf } from "../system/errors.ts";
import { checked } from "../system/formats/schema.ts";
import { mergeRecords } from "../system/records.ts";
import { AGENT_OPTIONS, QUERY_INPUT, RUN_INPUT, WORKFLOW_INPUT } from "./agent-arguments.ts";
import type {
  AgentOptions,
  AgentQueryInput,
  AgentQueryResult,
  AgentRunInput,
  AgentRunResult,
  WorkflowInput,
  WorkInput,
} from "./agent-types.ts";
import { checkArguments } from "./arguments.ts";
import { type Ingredients, withSession } from "./assembly.ts";
import { Gateway, type Sampling } from "./gateway.ts";
import { AS_PLUGIN, unlessAbandoned } from "./internal.ts";
import { samplingSchema } from "./managers/hook-translation.ts";
import { modeNamed } from "./managers/permission-manager.ts";
import { DEFERS, programTools, workdirOf } from "./managers/tool-manager.ts";
import { type AgentQueryMessage, blocksOf, checkMessages, fromChat, isSystem, toChat } from "./messages.ts";
import { readingOn } from "./read-on.ts";
import { ResultRecorder } from "./recorder.ts";
import {
  endingWith,
  instructions,
  keptToolChoice,
  recall,
  toolCallbacks,
  toolChoiceOf,
  turnsPerAgent,
} from "./run-plugins.ts";
import { type ChatCompletionFunctionTool, checkPlugin, type ToolPlugin } from "./tool-plugin.ts";

function asPlugin(tool: ChatCompletionFunctionTool | ToolPlugin): ToolPlugin {
  const error = "This tool is only declared, and nothing here can run it.";
  const plugin =
    "execute" in tool
      ? tool
      : { name: tool.function?.name, config: tool, execute: () => ({ success: false, content: error }) };
  checkPlugin(plugin);
  return plugin;
}

/** Puts a program's history into a session, as it is: no hook is asked about what has been said already. */
async function seed(session: Session, messages: readonly AgentQueryMessage[]): Promise<void> {
  const names = new Map(
    messages.flatMap(({ tool_calls }) => tool_calls ?? []).map((call) => [call.id, call.function.name]),
  );
  for (const given of messages) {
    const message: Message = fromChat(given, session.model);
    if (message.role !== "assistant") message.content = await withSendableImages(message.content);
    if (message.role === "tool") message.toolName = names.get(message.toolCallId) ?? "";
    session.append(message);
  }
}

function summary(recorder: ResultRecorder, ran: RunResult, messages: AgentQueryMessage[]): AgentRunResult {
  const { turns, steps, events, toolCalls, toolResults, toolErrors, structured } = recorder;
  const { sessionId: id, stopReason, error, errorKind, warnings, durationMs, usage, costUsd, deniedTools } = ran;
  return {
    text: turns.map(({ text }) => text).join(""),
    reasoning: turns.map(({ reasoning }) => reasoning).join(""),
    turnCount: turns.length,
    toolCallCount: toolCalls.length,
    toolNames: toolCalls.map(({ toolName }) => toolName),
    session: { id, status: stopReason, steps },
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
    this.#options = { ...options };
  }

  /** One request. Its tool calls are given back and not run, and its failure is thrown. */
  async query(input: AgentQueryInput): Promise<AgentQueryResult> {
    checkArguments("query", QUERY_INPUT, input, this.#options);
    checkMessages(input.messages);
    const history = input.messages.filter((message) => !isSystem(message));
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
  async run(input: AgentRunInput): Promise<AgentRunResult> {
    checkArguments("run", RUN_INPUT, input, this.#options);
    checkMessages(input.messages);
    const { abortSignal: signal, maxTurns = this.#options.maxTurns, structuredOutputTool: finalTool } = input;
    if (finalTool) checkPlugin(finalTool);
    const more = { limits: { maxTurns }, plugins: [keptToolChoice, ...(await this.#workPlugins(input))] };
    return this.#inSession(input, more, async (session) => {
      const history = input.messages.filter((message) => !isSystem(message));
      const isEmpty = !history.length;
      const prompt = history.at(-1)?.role === "user" ? history.pop() : undefined;
      const recorder = new ResultRecorder(session, input.onStreamEvent);
      await seed(session, history);
      recorder.followRun();
      session.recovery = { ...input.textLoopRecovery, continuationPrompt: input.continuationPrompt };
      if (finalTool) await session.use(endingWith(finalTool, session, input.toolContext));
      session.params = { ...session.params, toolChoice: toolChoiceOf(input, session) };

      const abort = (): void => void session.abort();
      signal?.addEventListener("abort", abort);
      const ran =
        isEmpty || signal?.aborted
          ? new Run().result({ stopReason: "aborted" }, session.id, session.model)
          : await session.prompt(prompt && blocksOf(prompt.content));
      signal?.removeEventListener("abort", abort);
      recorder.add({ type: "finish", stopReason: ran.stopReason, usage: ran.usage, error: ran.error });
      await recorder.delivered(signal);
      const wasSent = session.messages.length > history.length;
      const messages =
        wasSent || session.context.revision
          ? [...input.messages.filter(isSystem), ...session.messages.map(toChat)]
          : [...input.messages];
      return summary(recorder, ran, messages);
    });
  }

  /** Runs a script that fans work out to subagents, each with this agent's tools and policy. */
  async runWorkflow(input: WorkflowInput): Promise<WorkflowResult> {
    checkArguments("runWorkflow", WORKFLOW_INPUT, input, this.#options);
    const { script, args, maxConcurrency, resumeFrom, maxTurns = this.#options.maxTurns } = input;
    const { runWorkflow } = await import("../features/workflow/engine.ts");
    const plugins = [...(await this.#workPlugins(input, true)), maxTurns !== undefined && turnsPerAgent(maxTurns)];
    return this.#inSession(input, { limits: { maxTotalTokens: input.budget }, plugins }, (session) => {
      const guarded =
        <T>(name: string, callback: ((value: T) => unknown) | undefined) =>
        async (value: T): Promise<void> => {
          try {
            await unlessAbandoned(callback?.(value), input.abortSignal);
          } catch (error) {
            session.warn(`${name} failed: ${messageOf(error)}`);
          }
        };
      return runWorkflow({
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
    });
  }

  async #workPlugins(input: WorkInput, isWorkflow = false): Promise<Ingredients["plugins"]> {
    const { compact, agentRegistry } = this.#options;
    const configured = Object.fromEntries(agentRegistry?.list().map((agent) => [agent.name, agent]) ?? []);
    return [
      toolCallbacks(input),
      readingOn,
      promptCache(),
      compact && compaction(compact === true ? {} : compact),
      input.memory && recall(input.memory, input.abortSignal),
      agentRegistry && tasks(true),
      (isWorkflow || agentRegistry) &&
        (await subagents({ configured, folders: [], tool: agentRegistry !== undefined })),
    ];
  }

  #inSession<T>(
    input: WorkInput & Partial<AgentRunInput>,
    more: Partial<Pick<Ingredients, "limits" | "plugins">>,
    work: (session: Session) => Promise<T>,
  ): Promise<T> {
    const { modelConfig, toolManager, hooks, telemetry, skillRegistry, agentRegistry, ...options } = this.#options;
    const { thinking, ...params }: Sampling = mergeRecords(
      checked(samplingSchema, modelConfig),
      checked(samplingSchema, input),
    );
    const { toolContext, structuredOutputTool } = input;
    const extra = (input.tools ?? []).map((tool) => ({ runs: "execute" in tool, plugin: asPlugin(tool) }));
    // Of two with one name the later counts, so a bare declaration never hides a tool that can be run.
    const tools = (): ToolPlugin[] =>
      [
        ...extra.flatMap(({ runs, plugin }) => (runs ? [] : plugin)),
        ...(toolManager?.list() ?? []),
        ...extra.flatMap(({ runs, plugin }) => (runs ? plugin : [])),
      ].filter(({ name }) => name !== structuredOutputTool?.name);

    const fromMessages = (input.messages ?? []).filter(isSystem).map(({ content }) => textOf(blocksOf(content)));
    const said = [input.systemPrompt ?? options.systemPrompt ?? [], fromMessages].flat();
    const plugins: (Plugin | undefined | false)[] = [
      telemetry?.[AS_PLUGIN](),
      programTools(tools, toolContext, !toolManager?.list().length || toolManager[DEFERS]),
      instructions(said.length ? said.join("\n\n") : undefined, tools().length > 0 || agentRegistry !== undefined),
      skillRegistry && skills({ registry: skillRegistry }),
      hooks?.[AS_PLUGIN]({ signal: input.abortSignal }),
      ...(more.plugins ?? []),
    ];
    const assembly: Ingredients = {
      ...options,
      model: { gateway: this.#gateway, id: input.model ?? modelConfig.model },
      workdir: toolContext?.workdir ?? options.workdir,
      fallbackWorkdir: workdirOf(tools()),
      sessionId: input.sessionId ?? toolContext?.sessionId,
      depth: input.recursionDepth,
      limits: more.limits,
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
