import type { AgentCall, AgentOutcome } from "../../agent/agent-call.ts";
import { type AgentWatch, labelOf } from "../../agent/agent-call.ts";
import type { Listener } from "../../agent/events.ts";
import type { Plugin, PluginSession } from "../../agent/plugin.ts";
import { Run, type RunResult } from "../../agent/run.ts";
import { namesTool } from "../../permissions/tool-names.ts";
import { describeRetry } from "../../protocol/wording.ts";
import { modelUnder } from "../../settings/other-agents/claude/models.ts";
import { AGENT_NAME } from "../../settings/setup.ts";
import { messageOf } from "../../system/errors.ts";
import { count } from "../../system/text.ts";
import { type AgentConfig, type AgentRegistry, findAgent } from "./named-agents.ts";
import type { Worktree } from "./worktree.ts";

/** In an outage, all the agents of a workflow wait at once. */
const WAIT_NOTICE_INTERVAL_MS = 30_000;

const BRIEFING =
  "You are a subagent. The next message is your whole task, and nobody can answer questions. " +
  "Only your last reply is passed on, so put in it all that was asked for.";
const IN_A_WORKTREE =
  "You are in a git worktree of your own. What you change there is committed to its branch when you finish.";

/** What makes a child session this agent. It adds nothing to the prefix that its siblings do not have too. */
function playing({ systemPrompt, maxTurns, tools, limits }: AgentConfig, parent: PluginSession): Plugin {
  return {
    name: "subagent",
    attach(api) {
      if (systemPrompt) api.addInstructions({ section: "agent", text: systemPrompt });
      api.addGate(({ name, chosen }) => {
        const isTakenAway = limits?.withoutTools.some((each) => namesTool(each, name));
        if (isTakenAway || (chosen && tools && !tools.some((each) => namesTool(each, name))))
          return { reason: `Tool ${name} is not enabled in this session.` };
        const found = parent.tools.get(name) && parent.tools.resolve(name, true);
        return found && "refusal" in found ? { reason: found.refusal } : undefined;
      });
      if (limits?.mode === "dont-ask")
        api.hook("PermissionAsk", () => ({ decision: "deny", reason: "this agent may not ask" }));
      if (limits?.mode === "plan")
        api.hook("PreToolUse", async ({ toolName, toolInput: input, effects }) => {
          const { permissions, tools, cwd } = api.session;
          const call = { toolName, input, effects, permission: tools.get(toolName)?.permission ?? "execute" };
          return (await permissions.onlyReads(call, { cwd }))
            ? {}
            : { decision: "deny", reason: "this agent is in plan mode, and changes nothing" };
        });
      if (!maxTurns) return;
      api.hook("StepStart", ({ step }) => {
        if (step > maxTurns)
          api.session.run?.end({
            stopReason: "max-turns",
            error: `It reached its limit of ${count(maxTurns, "turn")}.`,
          });
      });
    },
  };
}

async function answeringWith(schema: AgentCall["schema"]): Promise<Plugin[]> {
  if (!schema) return [];
  const [{ structuredOutput }, { usableSchema }] = await Promise.all([
    import("../../tools/structured-output.ts"),
    import("../../tools/usable-schema.ts"),
  ]);
  try {
    return [structuredOutput(usableSchema(schema))];
  } catch (error) {
    throw new Error(`The schema cannot be used. ${messageOf(error)}`);
  }
}

/** Runs agent calls in this process, each as a child session under its parent's rules, hooks and budget. */
export class LocalAgents {
  readonly #registry: AgentRegistry;
  readonly #isTrusted: () => boolean;
  #toldOfWaitAt = 0;

  constructor(registry: AgentRegistry, isTrusted = (): boolean => false) {
    this.#registry = registry;
    this.#isTrusted = isTrusted;
  }

  async run(parent: PluginSession, call: AgentCall, { signal, onEvent, onSpend }: AgentWatch): Promise<AgentOutcome> {
    const label = labelOf(call);
    const toolNames: string[] = [];
    let worktree: Worktree | undefined;
    let ran: RunResult;
    try {
      signal.throwIfAborted();
      const config = call.definition ?? (call.agent === undefined ? {} : findAgent(this.#registry, call.agent));
      if (call.worktree ?? config.worktree) {
        if (parent.permissions.mode === "plan") throw new Error("Plan mode allows no worktree.");
        worktree = await (await import("./worktree.ts")).openWorktree(parent.services, {
          cwd: parent.cwd,
          name: call.agent ?? "agent",
          runsFilters: this.#isTrusted,
        });
      }
      const follow: Listener = (event) => {
        if (event.type === "tool_execution_start" && !event.parentToolCallId) toolNames.push(event.toolName);
        if (event.type === "retry" && Date.now() - this.#toldOfWaitAt > WAIT_NOTICE_INTERVAL_MS) {
          this.#toldOfWaitAt = Date.now();
          parent.notify("info", `A subagent is waiting. ${describeRetry(event)}`);
        }
        onEvent?.(event);
      };
      ran = await this.#converse(parent, call, config, worktree, { signal, onEvent: follow, onSpend });
    } catch (error) {
      ran = new Run().result(
        signal.aborted ? { stopReason: "aborted" } : { stopReason: "error", error: messageOf(error) },
        "",
        parent.model,
      );
    }
    const saved = await worktree?.close(label).catch((error: unknown) => {
      ran = { ...ran, stopReason: "error", error: messageOf(error) };
      return undefined;
    });
    if (saved?.kept) {
      parent.warn(saved.kept);
      ran = { ...ran, text: `${ran.text}\n[${saved.kept}]`.trimStart() };
    }

    const {
      sessionId,
      stopReason,
      error,
      usage,
      costUsd,
      text,
      structured,
      turnCount,
      toolCallCount,
      deniedTools,
      unanswered,
    } = ran;
    const facts = { sessionId, stopReason, error, usage, costUsd, branch: saved?.branch };
    return {
      result: call.schema ? (structured ?? null) : text,
      diagnostics: { ...facts, errorKind: ran.errorKind, turnCount, toolCallCount, toolNames, deniedTools, unanswered },
    };
  }

  async #converse(
    parent: PluginSession,
    call: AgentCall,
    config: AgentConfig,
    worktree: Worktree | undefined,
    { signal, onEvent, onSpend }: Required<AgentWatch>,
  ): Promise<RunResult> {
    const { services } = parent;
    const claudeModel = config.limits?.claudeModel;
    const reference =
      call.model ?? config.model ?? (claudeModel && modelUnder(claudeModel, services.env)(parent.model));
    const child = await parent.openChild({
      onSpend,
      cwd: worktree?.cwd,
      model: reference === undefined ? undefined : await services.resolveModel(reference),
      thinking: config.thinking,
      params: {
        temperature: config.temperature ?? parent.params.temperature,
        topP: parent.params.topP,
        maxTokens: parent.params.maxTokens,
      },
      tools: config.tools,
      background: call.background,
      taskCallId: call.taskCallId,
      plugins: [playing(config, parent), ...(await answeringWith(call.schema))],
    });
    const abort = (): void => void child.abort();
    signal.addEventListener("abort", abort);
    try {
      signal.throwIfAborted();
      const missing = config.tools?.filter(
        (name) =>
          !/^mcp__|\*$/.test(name) && !child.tools.all().some((tool) => tool.name.toLowerCase() === name.toLowerCase()),
      );
      if (missing?.length)
        child.warnOnce(`The agent ${call.agent} names tools that do not exist: ${missing.join(", ")}.`);
      if (call.agent) child.state.set(AGENT_NAME, this.#registry.get(call.agent)?.name ?? call.agent);
      child.subscribe(onEvent);
      child.notice(worktree ? `${BRIEFING} ${IN_A_WORKTREE}` : BRIEFING);
      return await child.prompt(call.prompt);
    } finally {
      signal.removeEventListener("abort", abort);
      await child.dispose();
    }
  }
}
