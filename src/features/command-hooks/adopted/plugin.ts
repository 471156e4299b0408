// Claude Code's hooks on the one hook bus, with the input, variables and meaning that they have there.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { HookOutcome, ToolUse } from "../../../agent/hook-events.ts";
import type { Plugin, PluginApi, PluginSession } from "../../../agent/plugin.ts";
import type { PermissionMode } from "../../../protocol/modes.ts";
import type { AdoptedHook } from "../../../settings/other-agents/adopted.ts";
import { AGENT_NAME } from "../../../settings/setup.ts";
import { messageOf } from "../../../system/errors.ts";
import { statIfExists } from "../../../system/files.ts";
import { type Env, realPath, resolvePath } from "../../../system/paths.ts";
import { oneLine } from "../../../system/text.ts";
import { scriptOf, shellFor } from "../script.ts";
import { answerOf } from "./answer.ts";
import { type CallView, responseOf, updatedInputFor, viewsOf } from "./calls.ts";

const ENV_FILE_TIMEOUT_MS = 10_000;
const MODES: Readonly<Record<PermissionMode, string>> = {
  plan: "plan",
  default: "default",
  "auto-edit": "acceptEdits",
  "dont-ask": "dontAsk",
  "full-auto": "bypassPermissions",
  bypass: "bypassPermissions",
};

export interface AdoptedHooksOptions {
  /** The folder that they were found from. */
  origin: string;
  isTrusted(): boolean;
}

const filledIn = (text: string, variables: Env): string =>
  text.replace(/\$\{?(CLAUDE_(?:PROJECT_DIR|PLUGIN_ROOT))\}?/g, (whole, name: string) => variables[name] ?? whole);

/** The hooks, for one session. */
class SessionHooks {
  readonly #session: PluginSession;
  readonly #hooks: readonly AdoptedHook[];
  readonly #options: AdoptedHooksOptions;

  constructor(session: PluginSession, hooks: readonly AdoptedHook[], options: AdoptedHooksOptions) {
    this.#session = session;
    this.#hooks = hooks;
    this.#options = options;
  }

  get agent(): string | undefined {
    return this.#session.depth ? (this.#session.state.get(AGENT_NAME) ?? "general-purpose") : undefined;
  }

  /** `subject` is what matchers are held against. An event without one takes every hook. */
  fire(event: string, subject: string | undefined, fields: object, env: Env = {}): Promise<HookOutcome[]> {
    const hooks = this.#matching(event, subject === undefined ? undefined : [subject]);
    return Promise.all(hooks.map((hook) => this.#run(hook, fields, env)));
  }

  async fireFor(event: string, use: ToolUse, more: (view: CallView) => object = () => ({})): Promise<HookOutcome[]> {
    const { cwd, services } = this.#session;
    const outcomes: HookOutcome[] = [];
    const views = viewsOf(use, (path) => resolvePath(cwd, path, services.env));
    for (const view of views) {
      const fields = { tool_name: view.name, tool_input: view.input, tool_use_id: use.toolCallId, ...more(view) };
      const run = async (hook: AdoptedHook): Promise<HookOutcome> => {
        if (hook.condition && !(await this.#meetsCondition(hook, use))) return {};
        const outcome = await this.#run(hook, fields);
        // One part of a call cannot vouch for the others, nor a hook for one command for what is chained to it.
        const isPart =
          views.length > 1 || (hook.condition !== undefined && /[|&;<>()`\n]/.test(use.effects.command ?? ""));
        if (isPart && outcome.decision === "allow") outcome.decision = undefined;
        if (outcome.updatedInput === undefined) return outcome;
        const updatedInput = updatedInputFor(use, view, outcome.updatedInput);
        if (updatedInput) return { ...outcome, updatedInput, insists: true };
        return {
          decision: "deny",
          reason: "a hook would change this call, which it can only do to a plain bash, write or single edit",
        };
      };
      outcomes.push(
        ...(await Promise.all(this.#matching(event, view.name === "Agent" ? ["Agent", "Task"] : [view.name]).map(run))),
      );
    }
    return outcomes;
  }

  #matching(event: string, subjects: string[] | undefined): AdoptedHook[] {
    const fitting = this.#hooks.filter(
      (hook) =>
        hook.event === event &&
        (!hook.agent || hook.agent.toLowerCase() === this.agent?.toLowerCase()) &&
        (subjects?.some(hook.matches) ?? true),
    );
    const keyOf = ({ command, args, variables, condition }: AdoptedHook): string =>
      JSON.stringify([command, args, variables, condition?.[0]?.text]);
    return [...new Map(fitting.map((hook) => [keyOf(hook), hook])).values()];
  }

  #meetsCondition({ condition = [] }: AdoptedHook, { toolName, toolInput: input, effects }: ToolUse): Promise<boolean> {
    const { permissions, cwd, tools } = this.#session;
    return permissions.mayFallUnder(
      condition,
      { toolName, input, effects, permission: tools.get(toolName)?.permission ?? "execute" },
      cwd,
    );
  }

  async #run(hook: AdoptedHook, fields: object, more: Env = {}): Promise<HookOutcome> {
    const session = this.#session;
    const { event, command, file } = hook;
    const name = `${event} hook \`${oneLine(command ?? "", 80)}\``;
    if (command === undefined)
      return { decision: "ask", reason: `a hook of ${file} would check it, and cannot run here` };
    if (hook.ofProject && !this.#options.isTrusted())
      return event === "PreToolUse"
        ? { decision: "ask", reason: `the ${name} cannot run, as the folder is no longer trusted` }
        : {};
    const { id, cwd, services, permissions, root, depth } = session;
    const variables = { CLAUDE_PROJECT_DIR: this.#options.origin, ...hook.variables };
    const env = { ...services.commandEnv, PWD: cwd, ...variables, ...more };
    const input = JSON.stringify({
      session_id: root.id,
      transcript_path: root.log.path ?? "",
      cwd,
      permission_mode: MODES[permissions.mode],
      hook_event_name: event,
      ...(depth && { agent_id: id, agent_type: this.agent }),
      ...fields,
    });
    const argv = hook.args
      ? [command, ...hook.args].map((word) => filledIn(word, variables))
      : [...shellFor(env), command];
    const signal = hook.isAsync || event === "Notification" || event === "SessionEnd" ? undefined : session.run?.signal;
    const execute = async (): Promise<HookOutcome> => {
      const startedAt = performance.now();
      const ended = await services.processes
        .capture({ argv, cwd, env, input, timeoutMs: hook.timeoutMs, signal })
        .catch(messageOf);
      const exitCode = typeof ended === "string" || ended.timedOut ? null : ended.exitCode;
      root.emit({
        type: "hook_executed",
        event,
        command,
        exitCode,
        durationMs: Math.round(performance.now() - startedAt),
      });
      if (typeof ended !== "string" && ended.aborted) return {};
      const { outcome, problem, message } =
        typeof ended === "string"
          ? { outcome: {}, problem: `could not be started: ${ended}`, message: undefined }
          : answerOf(event, ended);
      if (problem) session.warn(`The ${name} (${file}) ${problem}`);
      if (message) session.notify("info", message);
      return outcome;
    };
    if (!hook.isAsync) return execute();
    void execute().then(
      ({ additionalContext }) => additionalContext && session.notice(additionalContext),
      () => {},
    );
    return {};
  }
}

/** What the `export` lines that SessionStart hooks have written come to. */
async function exportedBy(file: string, { services, cwd }: PluginSession): Promise<Env> {
  if (!statIfExists(file)?.size) return {};
  const env = services.commandEnv;
  const argv = [...shellFor(env), '. "$0" >&2; env -0', file];
  const { stdout } = await services.processes.capture({ argv, cwd, env, timeoutMs: ENV_FILE_TIMEOUT_MS });
  const pairs = stdout.split("\0").map((pair) => pair.split(/=(.*)/s, 2));
  return Object.fromEntries(
    pairs.filter(
      ([name = "", value]) => value !== undefined && value !== env[name] && !/^(?:_|SHLVL|PWD|OLDPWD)$/.test(name),
    ),
  );
}

function attachToCalls(api: PluginApi, hooks: SessionHooks, has: (event: string) => boolean): void {
  const { session } = api;
  if (has("PreToolUse"))
    api.hook("PreToolUse", async (use) => {
      const outcomes = await hooks.fireFor("PreToolUse", use);
      for (const { additionalContext } of outcomes) if (additionalContext) session.notice(additionalContext);
      return outcomes;
    });
  if (has("PermissionRequest"))
    api.hook("PermissionAsk", async ({ toolName, input, context }) => {
      const use = {
        toolName,
        toolInput: input,
        toolCallId: context.toolCallId ?? "",
        effects: session.tools.effectsOf(toolName, input) ?? {},
      };
      return hooks.fireFor("PermissionRequest", use);
    });
  if (has("PostToolUse") || has("PostToolUseFailure"))
    api.hook("PostToolUse", ({ toolResult: { content, isError }, durationMs, ...use }) =>
      hooks.fireFor(isError ? "PostToolUseFailure" : "PostToolUse", use, (view) => ({
        ...(isError ? { error: content, is_interrupt: false } : { tool_response: responseOf(view, content) }),
        duration_ms: durationMs,
      })),
    );
}

export function adoptedHooks(all: readonly AdoptedHook[], options: AdoptedHooksOptions): Plugin {
  const has = (event: string): boolean => all.some((hook) => hook.event === event);
  let exported: Env = {};
  return {
    name: "Claude Code's hooks",
    attach(api) {
      const { session } = api;
      const { permissions, services } = session;
      const hooks = new SessionHooks(session, all, options);
      const scripts = all.flatMap(({ event, command, args = [], variables }) => {
        if (!command || !/^P(?:reToolUse|ermissionRequest)$/.test(event)) return [];
        const line = filledIn([command, ...args].join(" "), { CLAUDE_PROJECT_DIR: options.origin, ...variables });
        return [session.cwd, options.origin].flatMap((folder) => scriptOf(line, folder, services.env) ?? []);
      });
      permissions.guardScripts = [
        ...new Set([...permissions.guardScripts, ...scripts.map((script) => realPath(script))]),
      ];
      attachToCalls(api, hooks, has);
      if (has("SessionStart")) api.hook("ShellEnv", ({ env, cwd }) => ({ env: { ...env, ...exported }, cwd }));
      const stopping = ({
        stopHookActive,
        lastAssistantText,
      }: {
        stopHookActive: boolean;
        lastAssistantText: string;
      }): object => ({
        stop_hook_active: stopHookActive,
        last_assistant_message: lastAssistantText,
      });
      if (session.depth) {
        api.hook("UserPromptSubmit", () => hooks.fire("SubagentStart", hooks.agent, {}));
        api.hook("SubagentStop", (stop) =>
          hooks.fire("SubagentStop", hooks.agent, { ...stopping(stop), agent_transcript_path: session.log.path }),
        );
        return;
      }
      const start = async (source: string): Promise<HookOutcome[]> => {
        if (!has("SessionStart")) return [];
        const file = join(services.scratch.path, `env-${crypto.randomUUID()}.sh`);
        writeFileSync(file, "", { mode: 0o600 });
        const outcomes = await hooks.fire(
          "SessionStart",
          source,
          { source, model: session.model.id },
          { CLAUDE_ENV_FILE: file },
        );
        exported = { ...exported, ...(await exportedBy(file, session).finally(() => rmSync(file, { force: true }))) };
        return outcomes;
      };
      api.hook("SessionStart", ({ source }) =>
        start(source === "startup" ? source : source === "new" ? "clear" : "resume"),
      );
      api.hook("UserPromptSubmit", ({ prompt }) => hooks.fire("UserPromptSubmit", undefined, { prompt }));
      api.hook("Stop", (stop) => hooks.fire("Stop", undefined, stopping(stop)));
      api.hook("PreCompact", ({ trigger }) => hooks.fire("PreCompact", trigger, { trigger, custom_instructions: "" }));
      api.hook("PostCompact", async ({ trigger }) => {
        await hooks.fire("PostCompact", trigger, { trigger });
        for (const { additionalContext } of await start("compact"))
          if (additionalContext) session.notice(additionalContext);
      });
      if (has("Notification"))
        api.hook("Notification", ({ notification: { kind, message } }) => {
          const type = kind === "approval" ? "permission_prompt" : kind === "settled" ? "idle_prompt" : undefined;
          return type ? hooks.fire("Notification", type, { message, notification_type: type }) : undefined;
        });
      api.hook("SessionEnd", ({ reason: why }) => {
        const reason = why === "new" ? "clear" : why === "switch" ? "resume" : "other";
        return hooks.fire("SessionEnd", reason, { reason });
      });
    },
  };
}
