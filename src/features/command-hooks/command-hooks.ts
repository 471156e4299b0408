import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { DecisionEvents, HookOutcome, ToolUse } from "../../agent/hook-events.ts";
import type { Plugin, PluginSession } from "../../agent/plugin.ts";
import { misspeltTool } from "../../permissions/rules.ts";
import { messageOf } from "../../system/errors.ts";
import { type Env, realPath, resolvePath } from "../../system/paths.ts";
import { oneLine } from "../../system/text.ts";
import { type CommandEvent, type CommandHook, describeHook, type LoadedHooks } from "./hooks-file.ts";
import { listCommand } from "./list-command.ts";
import { fileOf, matchOf } from "./matcher.ts";
import { couldNotStart, interpret, type Reading } from "./outcome.ts";
import { scriptOf, shellFor } from "./script.ts";
import { callsSeen, type Match } from "./stand-ins.ts";

const DEFAULT_TIMEOUT_MS = 60_000;
/** These are about the user's session and the user's prompts, which a subagent has neither of. */
const TOP_LEVEL_ONLY: readonly CommandEvent[] = ["SessionStart", "SessionEnd", "UserPromptSubmit"];
/** What the bus carries besides the fields that hooks are promised. */
const NOT_SENT = ["origin", "durationMs", "blockCount", "effects"];

export interface CommandHooksOptions {
  /** The folder that the hooks were found from, which a worktree is a copy of. */
  origin?: string;
  timeoutMs?: number;
  /** More lines for `/hooks`. */
  alsoListed?: string[];
  /** Asked before each use of a project's hook, since trust can be withdrawn. */
  isTrusted?(hook: CommandHook): boolean;
}

type Payload = DecisionEvents[CommandEvent];

function inputFor(session: PluginSession, event: CommandEvent, payload: Payload): string {
  const { file } = session.log;
  return JSON.stringify({
    hookEventName: event,
    sessionId: session.id,
    sessionFile: file && existsSync(file) ? file : undefined,
    cwd: session.cwd,
    model: { provider: session.model.provider, id: session.model.id },
    permissionMode: session.permissions.mode,
    depth: session.depth,
    host: session.services.hostId,
    ...Object.fromEntries(Object.entries(payload).filter(([key]) => !NOT_SENT.includes(key))),
  });
}

/** The folder that a hook's paths start from. In a worktree, that is the copy of it. */
const folderOf = ({ above }: CommandHook, cwd: string, origin: string): string =>
  above ? resolve(cwd, relative(origin, above)) : cwd;

/** Where a hook runs. A worktree lacks a script that git does not track, and the hook then runs in the original. */
function workingFolder(hook: CommandHook, { cwd, services }: PluginSession, origin: string): string {
  const folder = folderOf(hook, cwd, origin);
  const script = cwd === origin ? undefined : scriptOf(hook.command, folder, services.env);
  return script && !existsSync(script) ? folderOf(hook, origin, origin) : folder;
}

function envFor(
  { id, cwd, services }: PluginSession,
  event: CommandEvent,
  use: ToolUse | undefined,
  folder: string,
): Env {
  const file = use && /^(?:read|write|edit)$/i.test(use.toolName) ? fileOf(use) : undefined;
  return {
    ...services.commandEnv,
    PWD: folder,
    AMA_HOOK_EVENT: event,
    AMA_SESSION_ID: id,
    AMA_CWD: folder,
    AMA_TOOL_NAME: use?.toolName,
    AMA_FILE: file && resolvePath(cwd, file, services.env),
  };
}

async function execute(
  session: PluginSession,
  hook: CommandHook,
  input: string,
  { env, cwd }: { env: Env; cwd: string },
  timeoutMs: number,
): Promise<Reading> {
  const { event, command } = hook;
  const startedAt = performance.now();
  // These two also tell of a run that was interrupted.
  const signal = event === "Notification" || event === "SessionEnd" ? undefined : session.run?.signal;
  let exitCode: number | null = null;
  try {
    const argv = [...shellFor(env), command];
    const ended = await session.services.processes.capture({ argv, cwd, env, input, timeoutMs, signal });
    exitCode = ended.timedOut ? null : ended.exitCode;
    if (ended.aborted) return { outcome: {}, problems: [] };
    const script = exitCode ? scriptOf(command, cwd, env) : undefined;
    if (script && !existsSync(script)) return couldNotStart(hook, `${script} does not exist`);
    return interpret(hook, ended, timeoutMs);
  } catch (error) {
    return couldNotStart(hook, messageOf(error));
  } finally {
    const durationMs = Math.round(performance.now() - startedAt);
    session.root.emit({ type: "hook_executed", event, command, exitCode, durationMs });
  }
}

/** Starts every hook that matches, side by side, and gives their outcomes in the order in which they are configured. */
async function runHooks(
  session: PluginSession,
  event: CommandEvent,
  hooks: CommandHook[],
  payload: Payload,
  { timeoutMs = DEFAULT_TIMEOUT_MS, isTrusted, origin = session.root.cwd }: CommandHooksOptions,
): Promise<HookOutcome[]> {
  const { cwd, services } = session;
  const run = async (hook: CommandHook, use: ToolUse | undefined, match: Match): Promise<HookOutcome> => {
    const name = `${event} hook \`${oneLine(hook.command, 80)}\``;
    if (hook.source === "project" && isTrusted?.(hook) === false) {
      // Otherwise a command could switch a guard off, just by touching .ama/.
      return event === "PreToolUse"
        ? { decision: "ask", reason: `the ${name} cannot run, as the folder is no longer trusted` }
        : {};
    }
    const input = inputFor(session, event, { ...payload, ...use });
    const folder = workingFolder(hook, session, origin);
    const site = { cwd: folder, env: envFor(session, event, use, folder) };
    const { outcome, problems } = await execute(session, hook, input, site, hook.timeoutMs ?? timeoutMs);
    for (const problem of problems) session.warn(`The ${name} (${hook.file}) ${problem}`);
    // A hook for one command does not vouch for what is chained to it.
    return match === "part" && outcome.decision === "allow" ? { ...outcome, decision: undefined } : outcome;
  };
  const runEach = async (hook: CommandHook): Promise<HookOutcome[]> => {
    const { matcher } = hook;
    const given = "toolName" in payload ? payload : undefined;
    if (!given || !matcher) return [await run(hook, given, "whole")];
    const seen = await callsSeen(given, (use) => matchOf(matcher, use, cwd, services.env, folderOf(hook, cwd, origin)));
    const outcomes: HookOutcome[] = [];
    for (const { use, match } of seen) outcomes.push(await run(hook, use, match));
    return outcomes;
  };
  return (await Promise.all(hooks.map(runEach))).flat();
}

/** Puts the commands of hooks.json on the hook bus. */
export function commandHooks({ hooks, warnings }: LoadedHooks, options: CommandHooksOptions = {}): Plugin {
  return {
    name: "hooks.json",
    attach(api) {
      const { session } = api;
      const { permissions, services } = session;
      const { origin = session.root.cwd } = options;
      const scripts = hooks.flatMap((hook) =>
        [...new Set([session.cwd, origin])].flatMap((cwd) => {
          const script =
            hook.event === "PreToolUse" && scriptOf(hook.command, folderOf(hook, cwd, origin), services.env);
          return script ? realPath(script) : [];
        }),
      );
      permissions.guardScripts = [...new Set([...permissions.guardScripts, ...scripts])];
      for (const [event, ofEvent] of Map.groupBy(hooks, (hook) => hook.event)) {
        if (session.depth && TOP_LEVEL_ONLY.includes(event)) continue;
        api.hook(event, (payload: Payload) => runHooks(session, event, ofEvent, payload, options));
      }
      api.on("session_start", () => {
        const known = session.tools.all().map(({ name }) => name);
        for (const warning of warnings) session.warnOnce(warning);
        for (const { matcher, file } of hooks) {
          for (const { tool } of Array.isArray(matcher) ? matcher : []) {
            const hint = misspeltTool(tool, known);
            if (hint) session.warnOnce(`${file}: a matcher names "${tool}", which is no tool.${hint}`);
          }
        }
      });
      api.addCommand(listCommand([...hooks.map(describeHook), ...(options.alsoListed ?? [])]));
    },
  };
}
