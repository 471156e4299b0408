import type { PermissionMode } from "../protocol/modes.ts";
import { shellQuote } from "../system/processes/shell.ts";
import { type Consent, consentFor, describe, type Places } from "./consents.ts";
import { narrowRules } from "./narrow-rule.ts";
import { isFileNeed, type JudgedCall, type Need } from "./needs.ts";
import { allows, type MatchesPath, restricts } from "./rule-match.ts";
import { describeRule, type Rule } from "./rules.ts";

export interface Policy extends Places {
  mode: PermissionMode;
  rules: readonly Rule[];
  matchesPath: MatchesPath;
  cwd: string;
  /** Whether the user has confined commands, which lets `auto-edit` run them. */
  sandboxed: boolean;
}

export interface AskVerdict {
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
}

export type Verdict = { verdict: "allow" | "deny"; reason: string; rule?: Rule } | AskVerdict;

const MAX_FACTS = 10;

function adviceFor(need: Need): string {
  if (!isFileNeed(need)) return "";
  if (need.view) return ". Name the paths to show after --, or add --stat";
  return need.searched ? ". The grep tool leaves such files out" : "";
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
      const found = {
        rule,
        reason: `${describe(need)}${verb} ${describeRule(rule)}${adviceFor(need)}`,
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
  cause: AskVerdict["cause"],
  reasons: string[],
  more: Partial<Pick<AskVerdict, "rule" | "rules" | "freeIn">> = {},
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
  return { verdict: "ask", reason, rule, cause, facts, rules: offered, freeIn };
}

/** What would have allowed a call: as flags or, for a program that embeds ama, as options. */
export function remedyOf({ rule, rules, freeIn }: AskVerdict, isEmbedded = false): string {
  // In bypass mode, what may fall under a deny rule is denied.
  if (rule?.action === "deny") return "taking out that deny rule";
  const byRule = isEmbedded
    ? rules.map((text) => `the allow rule ${JSON.stringify(text)}`).join(" and ")
    : rules.map((text) => `--allow ${shellQuote(text)}`).join(" ");
  const byMode = isEmbedded ? `permissionMode "${freeIn}"` : `--permission-mode ${freeIn}`;
  return [byRule, byMode].filter(Boolean).join(" or ");
}

/** The last two steps: what the mode would ask about, less what a rule or a hook allows. */
function byModeAndAllowRules(call: JudgedCall, consents: Consent[], policy: Policy): Verdict {
  const { mode } = policy;
  if (!consents.length) return { verdict: "allow", reason: "it changes nothing that needs consent" };
  const confined = ({ confinable = false }: Consent): boolean =>
    confinable && policy.sandboxed && call.effects?.command !== undefined;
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
  if (!open.some(({ widensRights }) => widensRights)) {
    if (call.hook?.decision === "allow") return { verdict: "allow", reason: "a hook allows it" };
    if (call.effects?.consent === "given") return { verdict: "allow", reason: "the tool needs no approval" };
  }
  const reasons = open.map(({ reason }) => reason);
  const modes = open.map((consent) => (confined(consent) ? "auto-edit" : consent.freeIn));
  const freeIn = (["bypass", "full-auto"] as const).find((each) => modes.includes(each)) ?? "auto-edit";
  // A rule for a command covers its operands, but for those that a rule has to name.
  const uncovered = open.flatMap(({ need, guarded }) =>
    isFileNeed(need) && need.operandOf?.effect && !guarded ? [] : need,
  );
  return question(policy, "mode", reasons, { freeIn, rules: narrowRules(uncovered, policy.cwd) });
}

/** The one verdict, and a pure one. In order: deny rule, plan, danger, ask rule or hook, mode, allow rule or hook. */
export function judge(call: JudgedCall, needs: readonly Need[], policy: Policy): Verdict {
  const { mode } = policy;
  if (call.effects?.blocked !== undefined) return { verdict: "deny", reason: call.effects.blocked };
  const denied = restriction("deny", call, needs, policy);
  // Where a deny rule might apply, a person decides. In bypass mode nobody does, and the rule holds.
  if (denied && (denied.certain || mode === "bypass"))
    return { verdict: "deny", reason: denied.reason, rule: denied.rule };
  if (mode === "bypass") return { verdict: "allow", reason: "bypass mode" };

  const consents = needs
    .flatMap((need) => consentFor(need, call, policy) ?? [])
    .filter(({ freeIn }) => mode !== "full-auto" || freeIn === "bypass");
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
  if (mode === "full-auto" && !consents.length) return { verdict: "allow", reason: "full-auto mode" };
  return byModeAndAllowRules(call, consents, policy);
}
