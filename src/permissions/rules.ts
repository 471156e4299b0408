import { AmaError, EXIT } from "../system/errors.ts";
import { didYouMean } from "../system/suggest.ts";

export const RULE_ACTIONS = ["deny", "ask", "allow"] as const;
export type RuleAction = (typeof RULE_ACTIONS)[number];

/** `bash(git log*)`, written as an object. */
export interface RuleObject {
  permission: string;
  pattern?: string;
  action?: RuleAction;
}

export type RuleLists = Partial<Record<RuleAction, readonly (string | RuleObject)[]>>;

export interface Rule {
  action: RuleAction;
  /** In lower case. It may hold wildcards. */
  tool: string;
  /** Without one, the rule covers every call of the tool. */
  pattern?: string;
  /** As it was written. */
  text: string;
  /** The file or the flag that it comes from. */
  source: string;
}

export const FILE_TOOLS = ["read", "write", "edit", "grep", "glob"];

/** Whether a pattern has a shell operator outside quotes, and so speaks of more than one command's words. */
export const hasShellOperator = (pattern: string): boolean =>
  /[|&;<>]/.test(pattern.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs, ""));

function problemWith(action: RuleAction, tool: string | undefined, pattern: string | undefined): string | undefined {
  if (tool === undefined) return "Write a tool's name, alone or with a pattern in brackets, as in bash(git log*).";
  if (pattern === "") return `Its pattern is empty. For every call, write just ${tool}.`;
  if (pattern === undefined) return undefined;
  if (tool === "bash" && action === "allow" && hasShellOperator(pattern)) {
    return "Each command of a list or pipe is judged alone, and a redirect as a write. Write a rule for each.";
  }
  if (tool === "web_fetch" && /\/|^domain:|\P{ASCII}/u.test(pattern)) {
    return "Its pattern is a host in ASCII, as in web_fetch(example.com) or web_fetch(*.example.com).";
  }
  if (!FILE_TOOLS.includes(tool)) return undefined;
  if (pattern.startsWith("!")) return "A path pattern cannot be negated.";
  if (/^(["']).*\1$/.test(pattern)) return "A path pattern takes no quotes.";
  if (/^\$\{?(?:HOME|PWD)\b/.test(pattern))
    return "A path pattern takes no variables. Start it with ~, or at the workspace root.";
  if (/^[^{\\]*\*,\s/.test(pattern)) return "Write a rule for each path.";
  return undefined;
}

/** `place` names the entry in an error, which stops the start. */
export function parseRule(given: string | RuleObject, action: RuleAction, source: string, place = source): Rule {
  const text =
    typeof given === "string" ? given.trim() : `${given.permission}${given.pattern ? `(${given.pattern})` : ""}`;
  const [, name, inBrackets] = /^([\w*?-]+)\s*(?:\((.*)\))?$/s.exec(text) ?? [];
  const [tool, pattern] = [name?.toLowerCase(), inBrackets?.trim().replaceAll("\u00a0", " ")];
  const stated = typeof given === "string" ? action : (given.action ?? action);
  const problem =
    stated === action ? problemWith(action, tool, pattern) : `Its action is ${stated}, in the ${action} list.`;
  if (problem || !tool) throw new AmaError(EXIT.config, `${place}: ${JSON.stringify(text)} is not a rule. ${problem}`);
  const normal = tool === "web_fetch" ? pattern?.toLowerCase().replace(/\.$/, "") : pattern;
  return { action, tool, pattern: pattern === "*" ? undefined : normal, text, source };
}

/** The rules of a file, whose lists stand under `key`. */
export function parseRuleLists(lists: RuleLists | undefined, file: string, key: string): Rule[] {
  return RULE_ACTIONS.flatMap((action) =>
    (lists?.[action] ?? []).map((rule, i) => parseRule(rule, action, file, `${file}: ${key}.${action}[${i}]`)),
  );
}

export const describeRule = ({ action, text, source }: Rule): string => `the ${action} rule ${text} from ${source}`;

/** What other agents call the built-in tools. */
const OTHER_NAMES: readonly [RegExp, string][] = [
  [/^(?:sh|shell|terminal|exec|run_shell_command)$/i, "bash"],
  [/^(?:multi_?edit|apply_patch|edit_file)$/i, "edit"],
  [/^write_file$/i, "write"],
  [/^read_file$/i, "read"],
];

/** A sentence to append when `name` is none of the `known` tools and is close to one. MCP tools arrive later. */
export function misspeltTool(name: string, known: readonly string[]): string {
  const isKnown = known.some((each) => each.toLowerCase() === name.toLowerCase());
  if (isKnown || /[*?]|^mcp__/.test(name)) return "";
  const meant = OTHER_NAMES.find(([names]) => names.test(name))?.[1] ?? name;
  return didYouMean(
    meant,
    known.filter((each) => Math.abs(each.length - meant.length) < 3),
  );
}

/** A warning for each rule whose tool is misspelt. */
export const idleRules = (rules: readonly Rule[], known: readonly string[]): string[] =>
  rules.flatMap(({ tool, text, source }) => {
    const hint = misspeltTool(tool, known);
    return hint ? `The rule ${text} from ${source} names no tool, and has no effect.${hint}` : [];
  });
