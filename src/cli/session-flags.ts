import { normalizeMode, PERMISSION_MODES } from "../protocol/modes.ts";
import { THINKING_LEVELS } from "../protocol/vocabulary.ts";
import { loadSettings, type Overrides, type Settings } from "../settings/settings.ts";
import { CODEMODE_MODES, OTHER_AGENTS, TOOL_PRESETS } from "../settings/setup.ts";
import { messageOf } from "../system/errors.ts";
import { readTextFile, statIfExists } from "../system/files.ts";
import { resolvePath } from "../system/paths.ts";
import { type Flag, usageError } from "./arguments.ts";
import type { Invocation } from "./command.ts";

export const MODEL_FLAGS: readonly Flag[] = [
  ["--model <provider/id>", "The model to use (see: ama models)"],
  ["--thinking <level>", THINKING_LEVELS.join(", ")],
  ["--fallback-model <provider/id>", "The model that takes over a run when the first cannot be had"],
  ["--system-prompt <text|@file>", "Replace the built-in instructions"],
  ["--append-system-prompt <text|@file>", "Add to the instructions (repeatable)"],
];

export const PERMISSION_FLAGS: readonly Flag[] = [
  ["--permission-mode <mode>", PERMISSION_MODES.join(", ")],
  ["--allow <rule>", "Run matching calls without asking, as in 'bash(npm test*)' (repeatable)"],
  ["--deny <rule>", "Refuse matching calls in every mode (repeatable)"],
  ["--add-dir <dir>", "Add a folder to the workspace (repeatable)"],
  ["--use-setup <claude|codex>", "Read that agent's rules, hooks and instructions where they are (repeatable)"],
  ["--trust", "Load this folder's hooks, skills and MCP servers"],
  ["--no-trust", "Do not load them, whatever trust.json says"],
  ["--locked-down", "For strangers' input: obey nothing in the folder, and only read unless --tools says more"],
  ["--sandbox", "Confine commands: no writes outside the workspace, no network (Linux)"],
];

export const TOOL_FLAGS: readonly Flag[] = [
  ["--tools-preset <name>", TOOL_PRESETS.join(", ")],
  ["--tools <a,b>", "Offer only these tools"],
  ["--codemode <off|on|only>", "Let the model call tools from a script"],
];

export const VERIFY_FLAG: Flag = [
  "--verify <command>",
  "A run is done only when this passes; its failures go to the model",
];
export const PROFILE_FLAG: Flag = ["--profile <file>", "Lay a host's settings over your own"];
export const HOST_FLAGS: readonly Flag[] = [["--host <module>", "Load a host adapter"], PROFILE_FLAG];

export const LIMIT_FLAGS: readonly Flag[] = [
  ["--max-turns <n>", "Stop after this many model turns"],
  ["--max-cost <usd>", "Stop once this much has been spent"],
  ["--max-total-tokens <n>", "Stop once this many tokens have been used"],
  ["--max-time <seconds>", "Stop after this long"],
];

/** Those that shape a job, and so go with it from one process to the next. */
export const LASTING_FLAGS: readonly Flag[] = [
  VERIFY_FLAG,
  ...MODEL_FLAGS,
  ...PERMISSION_FLAGS,
  ...TOOL_FLAGS,
  ...LIMIT_FLAGS,
  ...HOST_FLAGS,
];

export const NAME_FLAG: Flag = ["--name <name>", "Name the session"];
export const WORKTREE_FLAGS: readonly Flag[] = [
  ["--worktree", "Work in a new git worktree, and commit to the branch ama/NAME"],
  ["--base <ref>", "With --worktree: start from this commit, not from HEAD"],
];
/** All that a job may be started with. */
export const JOB_FLAGS: readonly Flag[] = [NAME_FLAG, ...WORKTREE_FLAGS, ...LASTING_FLAGS];

/** The text of a file that a flag names. */
export function readFlagFile(flag: string, path: string, { cwd, env }: Invocation): string {
  const file = resolvePath(cwd, path, env);
  try {
    const text = readTextFile(file);
    if (text === undefined) throw new Error(`${file} does not exist.`);
    return text;
  } catch (error) {
    throw usageError(`${flag}: ${messageOf(error)}`);
  }
}

function overridesFrom(invocation: Invocation): Overrides {
  const { args, cwd, env } = invocation;
  const textOrFile = (flag: string, given = args.text(flag)): string | undefined =>
    given?.startsWith("@") ? readFlagFile(`--${flag}`, given.slice(1), invocation) : given;
  const appended = args.list("append-system-prompt").map((given) => textOrFile("append-system-prompt", given));
  const filled = (flag: string, what: string): string | undefined => {
    if (args.text(flag)?.trim() === "") throw usageError(`--${flag} needs ${what}.`);
    return args.text(flag);
  };
  const host = filled("host", "a file");
  if (args.list("verify").length > 1) throw usageError("Give --verify once. Join several commands with &&.");
  const maxTime = args.positive("max-time", "number");
  if (args.has("trust") && args.has("no-trust")) throw usageError("Give either --trust or --no-trust, not both.");
  if (args.has("trust") && args.has("locked-down")) throw usageError("Give either --trust or --locked-down, not both.");
  if (args.has("base") && !args.has("worktree") && invocation.argv[0] !== "review")
    throw usageError("--base needs --worktree.");
  return {
    model: args.text("model"),
    thinking: args.choice("thinking", THINKING_LEVELS),
    fallbackModel: filled("fallback-model", "a model"),
    systemPrompt: textOrFile("system-prompt"),
    appendedPrompt: appended.length ? appended.join("\n\n") : undefined,
    name: filled("name", "a name"),
    verify: filled("verify", "a command"),
    worktree: args.has("worktree") ? { base: filled("base", "a branch or a commit") } : undefined,

    permissionMode: args.choice("permission-mode", PERMISSION_MODES, normalizeMode),
    rules: { allow: args.list("allow"), deny: args.list("deny") },
    useSetup: args
      .list("use-setup")
      .flatMap((list) => list.split(","))
      .map((given) => {
        const agent = OTHER_AGENTS.find(
          (each) =>
            each ===
            given
              .trim()
              .toLowerCase()
              .replace(/[- ]?code$/, ""),
        );
        if (!agent) throw usageError(`--use-setup takes ${OTHER_AGENTS.join(" or ")}, not "${given}".`);
        return agent;
      }),
    sandbox: args.has("sandbox") || undefined,
    trust: args.has("trust") || (args.has("no-trust") ? false : undefined),
    lockedDown: args.has("locked-down") || undefined,
    addedDirs: args.list("add-dir").map((given) => {
      const folder = resolvePath(cwd, given, env);
      if (!statIfExists(folder)?.isDirectory()) throw usageError(`--add-dir: ${folder} is not a folder.`);
      return folder;
    }),

    preset: args.choice("tools-preset", TOOL_PRESETS),
    tools: args.has("tools") ? args.list("tools").flatMap((list) => list.split(/[\s,]+/).filter(Boolean)) : undefined,
    codemode: args.choice("codemode", CODEMODE_MODES),

    profile: invocation.profile,
    host: host && resolvePath(cwd, host, env),
    importUserCode: async (path) => (await import("./user-code.ts")).importUserCode(path),

    limits: {
      maxTurns: args.positive("max-turns", "whole number"),
      maxCostUsd: args.positive("max-cost", "number"),
      maxTotalTokens: args.positive("max-total-tokens", "whole number"),
      maxTimeMs: maxTime && maxTime * 1000,
    },
    saveSessions: !args.has("no-session"),
    flags: args.spelled(LASTING_FLAGS),
  };
}

/** The user's files, under whichever of the flags above the command takes. */
export async function settingsFor(
  invocation: Invocation,
  more: Overrides = {},
  workspace = invocation.cwd,
): Promise<Settings> {
  const flags = overridesFrom(invocation);
  const addedDirs = [...(flags.addedDirs ?? []), ...(more.addedDirs ?? [])];
  const resumed = invocation.args.text("resume");
  const origin = resumed && (await import("./saved-sessions.ts")).worktreeOrigin(invocation, resumed);
  return loadSettings(origin || workspace, invocation.env, { ...flags, ...more, addedDirs });
}
