import { AmaError, EXIT } from "../system/errors.ts";
import { didYouMean } from "../system/suggest.ts";
import type { JudgedCall, Need } from "./needs.ts";
import { namesTool } from "./tool-names.ts";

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
  /** Another agent's name for the tool, in a deny or ask rule. A tool of that very name is covered too. */
  writtenAs?: string;
  /** Without one, the rule covers every call of the tool. */
  pattern?: string;
  /** As it was written. */
  text: string;
  /** The file or the flag that it comes from. */
  source: string;
  /** Where its paths start, for a rule of a project's folder above the workspace. */
  folder?: string;
  /** Set on another agent's rule. What it leaves out is judged as for ama's own. */
  foreign?: ForeignMeaning;
}

export interface ForeignMeaning {
  /** In place of all matching by tool and pattern. */
  covers?(need: Need, call: JudgedCall): boolean;
  /** In place of the pattern, for a path. `anchors` are the folders that ama's own rule would start from. */
  paths?(anchors: readonly string[]): (path: string) => boolean;
}

export const FILE_TOOLS = ["read", "write", "edit", "grep", "glob"];
const MAX_PATH_RULE_CHARS = 8192;

/** Whether a pattern has a shell operator outside quotes, and so speaks of more than one command's words. */
export const hasShellOperator = (pattern: string): boolean =>
  /[|&;<>]/.test(pattern.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs, ""));

/** What other agents call the built-in tools. */
const OTHER_NAMES: readonly [RegExp, string][] = [
  [/^(?:sh|shell|exec|run_shell_command|run_terminal_cmd|execute_command)$/i, "bash"],
  [/^(?:multi_?edit|notebook_?edit|apply_patch|edit_file)$/i, "edit"],
  [/^write_?file$/i, "write"],
  [/^(?:read_?file|notebook_?read)$/i, "read"],
  [/^(?:web-?fetch|fetch)$/i, "web_fetch"],
  [/^web-?search$/i, "web_search"],
  [/^ls$/i, "glob"],
  [/^(?:sub)?agent$/i, "task"],
  [/^todo_?write$/i, "todo"],
  [/^askuserquestion$/i, "ask_user"],
];

/** The built-in tool that goes by this name elsewhere. */
export const builtInCalled = (name: string): string | undefined => OTHER_NAMES.find(([names]) => names.test(name))?.[1];

function pathProblem(pattern: string, restricts: boolean): string | undefined {
  if (pattern.startsWith("!")) return "A path pattern cannot be negated.";
  if (/^(["'`]).*\1$/.test(pattern)) return "A path pattern takes no quotes.";
  if (/^\$\{?(?:HOME|PWD)\b/.test(pattern) || (restricts && /^\$\{?[A-Z_]+\}?(?:\/|$)|^%\w+%/.test(pattern)))
    return "A path pattern takes no variables. Start it with ~, or at the workspace root.";
  if (/^[^{\\]*\*,\s/.test(pattern)) return "Write a rule for each path.";
  if (!restricts) return undefined;
  const outsideGroups = pattern.replace(/\\.|\[[^\]]*\]|\{.*\}|\(.*\)/g, "_");
  if (/[,;|]|\s[.*~]|\*\s/.test(outsideGroups))
    return "Write a rule for each path, or list them as {a,b}. In a name, put a backslash before such a character.";
  if (/^\^|[\w)*]\$$|^(?:file_?)?path[:=]|:\*$/.test(pattern)) return "Its pattern is a glob, as in read(**/*.pem).";
  return undefined;
}

function problemWith(action: RuleAction, tool: string | undefined, pattern: string | undefined): string | undefined {
  if (tool === undefined) return "Write a tool's name, alone or with a pattern in brackets, as in bash(git log*).";
  if (pattern === "") return `Its pattern is empty. For every call, write just ${tool}.`;
  if (pattern === undefined) return undefined;
  const restricts = action !== "allow";
  if (restricts && /^[^(]*\)[\s,;|]*[\w-]+\(/.test(pattern)) return "It is several. Give each as a rule of its own.";
  if (tool === "bash" && !restricts && hasShellOperator(pattern)) {
    return "Each command of a list or pipe is judged alone, and a redirect as a write. Write a rule for each.";
  }
  if (
    tool === "bash" &&
    restricts &&
    /^(["'`])[^"'`]*\1$|^\^|^(?:command|run_in_background):|^[^"'{]*\*,\s/.test(pattern)
  )
    return "Its pattern is the words of one command, with * for any text, as in bash(git push*).";
  if (tool === "web_fetch" && /[/\s,;|"']|^domain:|\P{ASCII}/u.test(pattern)) {
    return "Its pattern is a host in ASCII, as in web_fetch(example.com) or web_fetch(*.example.com).";
  }
  return FILE_TOOLS.includes(tool) ? pathProblem(pattern, restricts) : undefined;
}

/** A deny or ask rule's pattern as it was meant, where as written it could match nothing. */
function asMeant(tool: string, pattern: string): string {
  if (tool === "web_fetch") return pattern.replace(/^domain:\s*|:(?:80|443)$/gi, "");
  if (tool === "bash") return /["']/.test(pattern) ? pattern : pattern.replace(/\s+/g, " ");
  if (!FILE_TOOLS.includes(tool) || /^\^|\$$/.test(pattern)) return pattern;
  return pattern.replace(/\\+(?=[\w*.\P{ASCII}]|$)/gu, "/").replace(/\{.*\}/, (list) => list.replace(/\s*,\s*/g, ","));
}

/** `place` names the entry in an error, which stops the start. */
export function parseRule(given: string | RuleObject, action: RuleAction, source: string, place = source): Rule {
  const text =
    typeof given === "string" ? given.trim() : `${given.permission}${given.pattern ? `(${given.pattern})` : ""}`;
  const [, name, inBrackets] = /^([\w*?-]+)\s*(?:\((.*)\))?$/s.exec(text) ?? [];
  const builtIn = name && action !== "allow" ? builtInCalled(name) : undefined;
  const tool = builtIn ?? name?.toLowerCase();
  const written = inBrackets?.trim().replaceAll("\u00a0", " ");
  if (tool && FILE_TOOLS.includes(tool) && text.length > MAX_PATH_RULE_CHARS)
    throw new AmaError(
      EXIT.config,
      `${place}: a ${tool} rule is longer than ${MAX_PATH_RULE_CHARS} characters. Split it.`,
    );
  const pattern = tool && written && action !== "allow" ? asMeant(tool, written) : written;
  const stated = typeof given === "string" ? action : (given.action ?? action);
  const problem =
    stated === action ? problemWith(action, tool, pattern) : `Its action is ${stated}, in the ${action} list.`;
  if (problem || !tool) throw new AmaError(EXIT.config, `${place}: ${JSON.stringify(text)} is not a rule. ${problem}`);
  const normal = tool === "web_fetch" ? pattern?.toLowerCase().replace(/\.$/, "") : pattern;
  const alias = builtIn && { writtenAs: name?.toLowerCase() };
  return { action, tool, ...alias, pattern: pattern === "*" ? undefined : normal, text, source };
}

/** The rules of a file, whose lists stand under `key`. */
export function parseRuleLists(lists: RuleLists | undefined, file: string, key: string): Rule[] {
  return RULE_ACTIONS.flatMap((action) =>
    (lists?.[action] ?? []).map((rule, i) => parseRule(rule, action, file, `${file}: ${key}.${action}[${i}]`)),
  );
}

export const describeRule = ({ action, text, source }: Rule): string => `the ${action} rule ${text} from ${source}`;

/** A sentence to append when `name` is none of the `known` tools and is close to one. MCP tools arrive later. */
export function misspeltTool(name: string, known: readonly string[]): string {
  const isKnown = known.some((each) => each.toLowerCase() === name.toLowerCase());
  if (isKnown || /[*?]|^mcp__/.test(name)) return "";
  const meant = builtInCalled(name) ?? name;
  return didYouMean(
    meant,
    known.filter((each) => Math.abs(each.length - meant.length) < 3),
  );
}

/** Every built-in tool, whether or not a session has it. */
export const BUILT_IN_TOOLS = [
  ...["bash", ...FILE_TOOLS, "task", "tool_search", "tool_call", "todo", "skill", "ask_user", "memory", "codemode"],
  ...["apply_patch", "terminal", "lsp", "web_fetch", "web_search", "workflow", "history_search", "structuredoutput"],
  ...["long_tasks_list", "long_tasks_output", "long_tasks_stop", "panels_show", "panels_hide"],
  ...["modules_list", "modules_install", "modules_install_needs", "modules_uninstall"],
  ...["diy_install", "diy_show", "diy_status"],
];

/** A warning for each rule whose tool is misspelt, and for each deny or ask rule whose tool is not there. */
export function idleRules(rules: readonly Rule[], loaded: readonly string[]): string[] {
  const known = [...loaded, ...BUILT_IN_TOOLS];
  return rules.flatMap(({ action, tool, text, source, foreign }) => {
    if (foreign) return [];
    const hint = misspeltTool(tool, known);
    if (hint) return `The rule ${text} from ${source} names no tool, and has no effect.${hint}`;
    if (action === "allow" || /^mcp__|^[*?]/.test(tool) || known.some((name) => namesTool(tool, name))) return [];
    return `The rule ${text} from ${source} has no effect unless a module or a host adds a tool of that name.`;
  });
}

/** Why a rule stops the start: it denies or asks, its tool is misspelt, and the one that was meant would run unchecked. */
export function whyRefused(
  { action, tool, text, source, foreign }: Rule,
  loaded: readonly string[],
): string | undefined {
  if (foreign) return undefined;
  const known = [...loaded, ...BUILT_IN_TOOLS];
  const asMcp = /^mcp(?:-|_(?!_))/.test(tool) && !known.some((name) => namesTool(tool, name));
  const hint = asMcp ? " An MCP tool is named mcp__SERVER__TOOL." : misspeltTool(tool, known);
  return hint && action !== "allow" ? `${source}: the ${action} rule ${text} names no tool.${hint}` : undefined;
}

export function refuseMisspeltRules(rules: readonly Rule[], loaded: readonly string[]): void {
  const why = rules.map((rule) => whyRefused(rule, loaded)).find(Boolean);
  if (why) throw new AmaError(EXIT.config, why);
}
