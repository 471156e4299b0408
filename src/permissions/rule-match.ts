import { basename } from "node:path";
import { isRecord } from "../system/records.ts";
import { matchesWildcard } from "../system/wildcard.ts";
import { allowsCommand, type Match, restrictsCommand } from "./command-match.ts";
import { type FileNeed, isFileNeed, type JudgedCall, type Need } from "./needs.ts";
import { hasShellOperator, type Rule } from "./rules.ts";
import { namesTool } from "./tool-names.ts";

export type MatchesPath = (rule: Rule, path: string) => boolean;

const namesCall = ({ tool }: Rule, { toolName, effects }: JudgedCall): boolean =>
  namesTool(tool, toolName) || tool === effects?.actsAs;

/** Whether a rule speaks of this kind of access, whichever tool makes it. */
function coversAccess(rule: Rule, { kind }: FileNeed, call: JudgedCall): boolean {
  if (rule.tool === kind || (rule.tool === "edit" && kind === "write" && rule.pattern !== undefined)) return true;
  return call.effects?.command === undefined && namesCall(rule, call);
}

const fitsSubject = (pattern: string, subject: string | undefined, { input, effects }: JudgedCall): boolean =>
  matchesWildcard(pattern, subject ?? JSON.stringify(input) ?? "") ||
  (effects?.host !== undefined && matchesWildcard(pattern, effects.host.replace(/:\d+$/, "")));

/** A `bash` rule speaks of commands, whichever tool runs them. */
const speaksOf = (rule: Rule, need: Need, call: JudgedCall): boolean =>
  namesTool(rule.tool, call.toolName) || (need.kind === "command" && rule.tool === "bash");

/** `task(explore)` and `task(agent:explore)` speak of one field of the input. */
const fitsField = (pattern: string, { input }: JudgedCall): boolean =>
  Object.entries(isRecord(input) ? input : {}).some(
    ([key, value]) =>
      typeof value !== "object" &&
      [`${value}`, `${key}:${value}`].some((text) => matchesWildcard(pattern.toLowerCase(), text.toLowerCase())),
  );

/** Whether a deny or ask rule covers a need. */
export function restricts(rule: Rule, need: Need, call: JudgedCall, matchesPath: MatchesPath): Match {
  const { pattern, foreign } = rule;
  if (foreign?.covers) return foreign.covers(need, call) ? "yes" : "no";
  if (rule.writtenAs === call.toolName.toLowerCase() && rule.writtenAs !== rule.tool)
    return restricts({ ...rule, tool: rule.writtenAs }, need, call, matchesPath);
  if (need.kind === "command" || need.kind === "tool") {
    if (!speaksOf(rule, need, call)) return "no";
    if (pattern === undefined) return "yes";
    if (need.kind === "tool")
      return fitsSubject(pattern, need.subject, call) || fitsField(pattern, call) ? "yes" : "no";
    // Such as `curl * | sh`, which no single command fits.
    if (hasShellOperator(pattern) && matchesWildcard(`*${pattern}*`, call.effects?.command ?? "")) return "yes";
    return restrictsCommand(pattern, need);
  }
  if (pattern === undefined && namesCall(rule, call)) return "yes";
  if (!coversAccess(rule, need, call)) return "no";
  if (pattern === undefined) return "yes";
  if (need.path === undefined) return "maybe";
  if (![need.path, need.given].some((path) => path && matchesPath(rule, path))) return "no";
  return need.view || need.mentioned ? "maybe" : "yes";
}

/**
 * Whether an allow rule covers a need. `guarded` is a name that the rule has to hold, such as `.git` or `.env`, or
 * "outside" for a write that is not in the workspace.
 */
export function allows(
  rule: Rule,
  need: Need,
  call: JudgedCall,
  matchesPath: MatchesPath,
  guarded: string | undefined,
): boolean {
  const { pattern, foreign } = rule;
  // Other agents' rules open no guarded place for writing, and let no command write outside the workspace.
  if (foreign && guarded && need.kind !== "read" && (guarded !== "outside" || call.effects?.command !== undefined))
    return false;
  if (guarded && guarded !== "outside") {
    const written = pattern?.toLowerCase().replace(/\\(?=\W)/g, "") ?? "";
    const file = isFileNeed(need) && need.path ? basename(need.path).toLowerCase() : guarded;
    if (!written.includes(guarded) && !written.endsWith(file)) return false;
  }
  if (foreign?.covers)
    return foreign.covers(need, call) || (isFileNeed(need) && !!need.operandOf && foreign.covers(need.operandOf, call));
  if (need.kind === "command" || need.kind === "tool") {
    if (!speaksOf(rule, need, call)) return false;
    if (pattern === undefined) return true;
    return need.kind === "tool" ? fitsSubject(pattern, need.subject, call) : allowsCommand(pattern, need);
  }
  if (need.operandOf && allows(rule, need.operandOf, call, matchesPath, undefined)) return true;
  if (pattern === undefined) return !guarded && (coversAccess(rule, need, call) || namesCall(rule, call));
  if (need.path === undefined || !coversAccess(rule, need, call)) return false;
  return matchesPath(rule, need.path);
}
