import { relative, sep } from "node:path";
import { isInside } from "../system/paths.ts";
import { shellQuote } from "../system/shell.ts";
import { oneLine } from "../system/text.ts";
import type { PermissionMode } from "./modes.ts";
import { narrowRules } from "./narrow-rule.ts";
import { type FileNeed, isFileNeed, type JudgedCall, type Need, shellCommandOf } from "./needs.ts";
import { allows, type MatchesPath, restricts } from "./rule-match.ts";
import { describeRule, type Rule } from "./rules.ts";

/** Every path in it has its links resolved. */
export interface Policy {
  mode: PermissionMode;
  rules: readonly Rule[];
  matchesPath: MatchesPath;
  cwd: string;
  /** The workspace: `cwd` and each added folder. */
  roots: readonly string[];
  /** ama's own folders that may be read freely, such as where long output is spilled. */
  readable: readonly string[];
  /** ama's own folders that are no part of the workspace, even where they lie inside it. */
  own: readonly string[];
  planFile?: string;
  /** Whether the user has confined commands, which lets `auto-edit` run them. */
  sandboxed: boolean;
}

export interface Question {
  verdict: "ask";
  reason: string;
  rule?: Rule;
  cause: "mode" | "dangerous" | "hook";
  /** Each part of the call that needs consent. */
  facts: string[];
  /** The narrow rules that would allow it. */
  rules: string[];
  /** The mildest mode that does not ask. */
  freeIn: PermissionMode;
  /** The flags that would have allowed it. */
  remedy: string;
}

export type Verdict = { verdict: "allow" | "deny"; reason: string; rule?: Rule } | Question;

interface Consent {
  need: Need;
  reason: string;
  freeIn: "auto-edit" | "full-auto";
  guarded?: string;
}

const MCP_FILE = ".mcp.json";
/** What is written there runs later, with nobody asked. */
const GUARDED = [".git", ".ama", MCP_FILE];
const MAX_FACTS = 10;
const MAX_SHOWN_CHARS = 200;

function describe(need: Need): string {
  const shown = `\`${oneLine(need.shown, MAX_SHOWN_CHARS)}\``;
  if (!isFileNeed(need)) return shown;
  return `${shown} ${need.kind}s ${need.path ?? "files that cannot be told beforehand"}`;
}

/** The guarded file or folder that a path is in, "outside", or undefined for an ordinary place in the workspace. */
function placeOf(path: string | undefined, { roots, own }: Policy): string | undefined {
  const deepest = (folders: readonly string[]): string =>
    folders.reduce(
      (best, folder) => (path && isInside(folder, path) && folder.length > best.length ? folder : best),
      "",
    );
  const root = deepest(roots);
  if (!path || !root || deepest(own).length > root.length) return "outside";
  const parts = relative(root, path).toLowerCase().split(sep);
  return parts.find((part) => GUARDED.includes(part));
}

function fileConsent(need: FileNeed, policy: Policy): Consent | undefined {
  const { path, kind } = need;
  if (path !== undefined && path === policy.planFile) return undefined;
  const place = placeOf(path, policy);
  const outside = path === undefined ? describe(need) : `${describe(need)}, which is outside the workspace`;
  if (kind === "read") {
    const free = place !== "outside" || (path && policy.readable.some((folder) => isInside(folder, path)));
    return free ? undefined : { need, reason: outside, freeIn: "full-auto" };
  }
  if (!place) return { need, reason: describe(need), freeIn: "auto-edit" };
  const why = place === MCP_FILE ? "names programs to start" : `is in ${place}/`;
  const reason = place === "outside" ? outside : `${describe(need)}, which ${why}`;
  return { need, reason, freeIn: "full-auto", guarded: place };
}

/** Why a need asks in the default mode, if it does. */
function consentFor(need: Need, call: JudgedCall, policy: Policy): Consent | undefined {
  if (need.guessed) return undefined;
  if (isFileNeed(need)) return fileConsent(need, policy);
  if (need.kind === "command") {
    return need.effect ? { need, reason: `${describe(need)} ${need.effect}`, freeIn: "full-auto" } : undefined;
  }
  if (need.permission === "read" && call.declared?.consent !== "needed") return undefined;
  const effect = { read: "needs consent", write: "makes a change", execute: "may do anything" }[need.permission];
  const reason = call.declared?.reason ?? `${describe(need)} ${effect}`;
  return { need, reason, freeIn: need.permission === "write" ? "auto-edit" : "full-auto" };
}

const changesSomething = (need: Need): boolean =>
  need.kind === "tool" ? need.permission !== "read" : need.kind !== "read";

/** The first rule with this action that covers a need, or else the first that might. */
function restriction(action: "deny" | "ask", call: JudgedCall, needs: readonly Need[], policy: Policy) {
  let possible: { rule: Rule; reason: string; certain: boolean } | undefined;
  for (const rule of policy.rules) {
    if (rule.action !== action) continue;
    for (const need of needs) {
      const match = restricts(rule, need, call, policy.matchesPath);
      if (match === "no" || (match === "maybe" && possible)) continue;
      const verb = `${isFileNeed(need) ? ", which" : ""} ${match === "yes" ? "falls" : "may fall"} under`;
      const advice = isFileNeed(need) && need.searched ? ". The grep tool leaves such files out" : "";
      const found = {
        rule,
        reason: `${describe(need)}${verb} ${describeRule(rule)}${advice}`,
        certain: match === "yes",
      };
      if (found.certain) return found;
      possible = found;
    }
  }
  return possible;
}

function question(
  policy: Policy,
  cause: Question["cause"],
  reasons: string[],
  more: Partial<Pick<Question, "rule" | "rules" | "freeIn">> = {},
): Verdict {
  const { rule, rules = [], freeIn = "bypass" } = more;
  const distinct = [...new Set(reasons)];
  const facts = distinct.slice(0, MAX_FACTS);
  if (distinct.length > MAX_FACTS) facts.push(`and ${distinct.length - MAX_FACTS} more`);
  const reason = facts.join("; ");
  if (policy.mode === "dont-ask") {
    return { verdict: "deny", reason: `${reason}, and dont-ask mode refuses what would need approval`, rule };
  }
  const offered = rules.length > MAX_FACTS ? [] : rules;
  const byRule = offered.map((text) => `--allow ${shellQuote(text)}`).join(" ");
  const remedy = [byRule, `--permission-mode ${freeIn}`].filter(Boolean).join(" or ");
  return { verdict: "ask", reason, rule, cause, facts, rules: offered, freeIn, remedy };
}

/** The last two steps: what the mode would ask about, less what a rule or a hook allows. */
function byModeAndAllowRules(call: JudgedCall, consents: Consent[], policy: Policy): Verdict {
  const { mode } = policy;
  if (!consents.length) return { verdict: "allow", reason: "it changes nothing that needs consent" };
  // The sandbox cannot guard a folder inside the workspace.
  const confined = ({ guarded = "outside" }: Consent): boolean =>
    policy.sandboxed && shellCommandOf(call) !== undefined && guarded === "outside";
  const asked = consents.filter((consent) => mode !== "auto-edit" || (consent.freeIn !== mode && !confined(consent)));
  if (!asked.length)
    return { verdict: "allow", reason: `${mode} mode${consents.some(confined) ? ", in the sandbox" : ""}` };
  let rule: Rule | undefined;
  const open = asked.filter(({ need, guarded }) => {
    const found = policy.rules.find(
      (each) => each.action === "allow" && allows(each, need, call, policy.matchesPath, guarded),
    );
    rule ??= found;
    return !found;
  });
  if (rule && !open.length) return { verdict: "allow", reason: describeRule(rule), rule };
  if (call.hook?.decision === "allow") return { verdict: "allow", reason: "a hook allows it" };
  if (call.declared?.consent === "given") return { verdict: "allow", reason: "the tool needs no approval" };
  const reasons = open.map(({ reason }) => reason);
  const freeIn = open.every((consent) => consent.freeIn === "auto-edit" || confined(consent))
    ? "auto-edit"
    : "full-auto";
  const needs = open.map(({ need }) => need);
  // A rule for a command covers its operands.
  const uncovered = needs.filter((need) => !(isFileNeed(need) && need.operandOf?.effect));
  return question(policy, "mode", reasons, { freeIn, rules: narrowRules(uncovered, policy.cwd) });
}

/** The one verdict, and a pure one. In order: deny rule, plan, danger, ask rule or hook, mode, allow rule or hook. */
export function judge(call: JudgedCall, needs: readonly Need[], policy: Policy): Verdict {
  const { mode } = policy;
  if (call.declared?.blocked !== undefined) return { verdict: "deny", reason: call.declared.blocked };
  const denied = restriction("deny", call, needs, policy);
  // Where a deny rule might apply, a person decides. In bypass mode nobody does, and the rule holds.
  if (denied && (denied.certain || mode === "bypass"))
    return { verdict: "deny", reason: denied.reason, rule: denied.rule };
  if (mode === "bypass") return { verdict: "allow", reason: "bypass mode" };

  const consents = mode === "full-auto" ? [] : needs.flatMap((need) => consentFor(need, call, policy) ?? []);
  const change = mode === "plan" && consents.find(({ need }) => changesSomething(need));
  if (change) {
    const exception = policy.planFile ? ` but its plan file, ${policy.planFile}` : "";
    return { verdict: "deny", reason: `${change.reason}, and plan mode changes nothing${exception}` };
  }

  const others = consents.flatMap(({ need, reason }) => (need.danger ? [] : reason));
  const dangers = needs.flatMap((need) => (need.danger ? `${describe(need)} ${need.danger}` : []));
  if (denied) dangers.push(denied.reason);
  if (dangers.length) return question(policy, "dangerous", [...dangers, ...others], { rule: denied?.rule });
  const asking = restriction("ask", call, needs, policy);
  if (call.hook?.decision === "ask") {
    return question(policy, "hook", [call.hook.reason ?? "a hook asks for approval", ...others]);
  }
  if (asking) return question(policy, "mode", [asking.reason, ...others], { rule: asking.rule });
  if (mode === "full-auto") return { verdict: "allow", reason: "full-auto mode" };
  return byModeAndAllowRules(call, consents, policy);
}
