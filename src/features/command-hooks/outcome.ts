import * as z from "zod/mini";
import type { HookOutcome } from "../../agent/hook-events.ts";
import { messageOf } from "../../system/errors.ts";
import { refuseRounded } from "../../system/exact-numbers.ts";
import { check } from "../../system/formats/schema.ts";
import type { CapturedProcess } from "../../system/processes/process.ts";
import { isRecord } from "../../system/records.ts";
import { didYouMean } from "../../system/suggest.ts";
import { head, oneLine } from "../../system/text.ts";
import { claudeOutput } from "./claude-code.ts";
import type { CommandEvent, CommandHook } from "./hooks-file.ts";

const MAX_REASON_CHARS = 10_000;

const FIELDS = {
  decision: z.enum(["allow", "deny", "ask", "block"]),
  reason: z.string(),
  updatedInput: z.unknown(),
  updatedPrompt: z.string(),
  additionalContext: z.string(),
  customInstructions: z.string(),
  continue: z.boolean(),
  suppressOutput: z.boolean(),
};

/** The fields that only some events act on. */
const EVENTS_OF: Readonly<Record<string, readonly CommandEvent[]>> = {
  updatedInput: ["PreToolUse"],
  updatedPrompt: ["UserPromptSubmit"],
  additionalContext: ["SessionStart", "UserPromptSubmit", "PostToolUse"],
  customInstructions: ["PreCompact"],
};

export interface Reading {
  outcome: HookOutcome;
  /** Each continues "The hook …". */
  problems: string[];
}

/** How this event says no, if it can. */
const refusalFor = (event: CommandEvent): "deny" | "block" | undefined =>
  event === "PreToolUse" ? "deny" : event === "Notification" || event === "SessionEnd" ? undefined : "block";

function readOutput(event: CommandEvent, output: Record<string, unknown>): Reading {
  const claude = claudeOutput(output);
  const problems = claude ? [claude.problem] : [];
  const fields: Record<string, unknown> = {};
  const inLowerCase = typeof output.decision === "string" && { decision: output.decision.toLowerCase() };
  for (const [key, value] of Object.entries({ ...output, ...inLowerCase, ...claude?.refusal })) {
    if (value === null || value === undefined) continue;
    const schema = Object.hasOwn(FIELDS, key) ? FIELDS[key as keyof typeof FIELDS] : undefined;
    const checked = schema && check(z.object({ [key]: schema }), { [key]: value });
    if (!checked) {
      const hint = claude ? "" : didYouMean(key, Object.keys(FIELDS));
      if (hint) problems.push(`returned "${key}", which is ignored.${hint}`);
    } else if (!checked.ok) problems.push(`returned a field that is ignored: ${checked.problems.join(" ")}`);
    else if (EVENTS_OF[key]?.includes(event) === false) problems.push(`returned "${key}", which ${event} ignores`);
    else fields[key] = value;
  }
  const { decision: given, ...outcome } = fields as HookOutcome;
  const refuses = given === "deny" || given === "block";
  const decision = refuses ? refusalFor(event) : event === "PreToolUse" ? given : undefined;
  if (given && !decision) problems.push(`returned the decision "${given}", which ${event} ignores`);
  return { outcome: { ...outcome, decision, continue: fields.continue === false ? false : undefined }, problems };
}

/** A hook that broke. It blocks only where it has to, and then in words that nobody could take for the user's. */
function failure(hook: CommandHook, problem: string, neverJudged = false): Reading {
  const closes = hook.failClosed ? !hook.event.endsWith("Stop") : neverJudged && hook.event === "PreToolUse";
  const decision = closes ? refusalFor(hook.event) : undefined;
  const reason = `the ${hook.event} hook \`${oneLine(hook.command, 80)}\` failed: it ${problem}`;
  return { outcome: decision ? { decision, reason } : {}, problems: [problem] };
}

/** A guard that never ran has checked nothing, so it denies. */
export const couldNotStart = (hook: CommandHook, why: string): Reading =>
  failure(
    hook,
    `could not be started: ${why}. A script must exist, be executable and have LF line endings. Mend it, or take it out of ${hook.file}`,
    true,
  );

/** The shell that was given the hook's command, or `env` in a script's first line, found nothing to run. */
const NOT_STARTED =
  /^(?:\S*\/)?(?:(?:ba|da|z)?sh: (?:line )?\d+|env): .*(?:not found|No such file or directory|bad interpreter)/m;
/** A script names itself and the line, when one of its own commands is missing. */
const IN_A_SCRIPT = /^(?!(?:\S*\/)?(?:ba|da|z)?sh: )\S[^:\n]*: (?:line )?\d+: [^\r\n]*$/m;

function neverStarted({ exitCode, stdout, stderr }: CapturedProcess): boolean {
  if (exitCode === 126 || exitCode === 127) return stderr.includes("\r") || !IN_A_SCRIPT.test(stderr);
  // As in `jq … | grep -q x && exit 2`, with no jq.
  return !stdout.trim() && NOT_STARTED.test(stderr);
}

/** The refusal in a JSON answer that follows other text. Nothing else of such an answer is taken. */
function buriedRefusal(event: CommandEvent, json: string): HookOutcome | undefined {
  for (const text of [json, json.split("\n", 1)[0] ?? ""]) {
    try {
      const { decision, reason } = readOutput(event, JSON.parse(text)).outcome;
      return decision && decision !== "allow" ? { decision, reason } : undefined;
    } catch {
      // More text may follow its line.
    }
  }
  return undefined;
}

/** What a hook's exit code and output mean. */
export function interpret(hook: CommandHook, ended: CapturedProcess, timeoutMs: number): Reading {
  const { exitCode, signal, timedOut, stdout, stderr, truncated } = ended;
  if (timedOut) return failure(hook, `timed out after ${timeoutMs} ms`, true);
  if (exitCode === 2) {
    const reason = head(stderr.trim(), MAX_REASON_CHARS) || `the hook \`${oneLine(hook.command, 80)}\` blocked it`;
    const decision = refusalFor(hook.event);
    return { outcome: decision ? { decision, reason } : {}, problems: [] };
  }
  const last = stderr
    .trim()
    .split("\n")
    .slice(-3)
    .map((line) => oneLine(line, 300))
    .join("\n");
  const ending = `${exitCode === null ? `was killed by ${signal}` : `exited with ${exitCode}`}${last && `: ${last}`}`;
  if (neverStarted(ended)) return couldNotStart(hook, `it ${ending}`);
  if (exitCode !== 0) return failure(hook, ending);
  const text = stdout.trim();
  if (!text.startsWith("{")) {
    const at = text.search(/^\{(?=[^{}]{0,2000}"(?:decision|hookSpecificOutput)")/m);
    if (at < 0) return { outcome: {}, problems: [] };
    const broken = failure(
      hook,
      "printed other text before its JSON, so only a refusal in it counts. Send that text to standard error",
    );
    return { ...broken, outcome: { ...buriedRefusal(hook.event, text.slice(at)), ...broken.outcome } };
  }
  let output: unknown;
  try {
    output = JSON.parse(text);
  } catch {
    return failure(hook, truncated ? "printed more than 1 MiB" : "printed something that starts like JSON and is not");
  }
  const reading = readOutput(hook.event, isRecord(output) ? output : {});
  try {
    if (reading.outcome.decision !== "deny") refuseRounded(reading.outcome.updatedInput);
  } catch (error) {
    return failure(hook, `returned an input that cannot be used. ${messageOf(error)}`, true);
  }
  const [problem] = reading.problems;
  return problem && hook.failClosed
    ? { ...reading, outcome: { ...reading.outcome, ...failure(hook, problem).outcome } }
    : reading;
}
