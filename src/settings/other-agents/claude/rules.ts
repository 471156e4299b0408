// Claude Code's permission rules, with the meaning that they have there. scripts/claude-code/ checks that against it.
import { type CommandNeed, isFileNeed, type JudgedCall, UNKNOWN } from "../../../permissions/needs.ts";
import { pathMatcher } from "../../../permissions/path-match.ts";
import {
  type ForeignMeaning,
  hasShellOperator,
  parseRule,
  type Rule,
  type RuleAction,
} from "../../../permissions/rules.ts";
import { escapeWildcard, matchesWildcard } from "../../../system/wildcard.ts";
import { claudePaths, type PathBase } from "./paths.ts";
import { claudeInput, mcpName, toolCalled, toolMeantBy, toolRestrictedBy } from "./tools.ts";

export interface RuleOrigin extends PathBase {
  file: string;
  /** The project's folder that the file is of, where that is above the workspace. */
  above?: string;
}

/** `problem` says why there is no rule, or why it is stricter than what is written. */
export interface Translation {
  rules: Rule[];
  problem?: string;
  remark?: string;
}

type Part = Pick<Rule, "tool" | "pattern"> & ForeignMeaning;

const MAX_RULE_CHARS = 8192;
const INPUT_FIELD =
  /^(run_in_background|timeout|dangerouslyDisableSandbox|description|subagent_type|model|isolation):(.*)$/s;
/** Claude Code matches nothing with a list, a way upwards, or one slash before a path of the disk. */
const IDLE_PATH = /\{.*,.*\}|^\.\.\/|^\/(?:home|Users|etc|var|tmp|opt|root)\//;
const READING_TOOLS = ["read", "grep", "glob"];

/** As ama's wildcards, in which `?` and the backslash are not plain. The ending `:*` is an older spelling of ` *`. */
function commandPattern(written: string): string {
  if (written.endsWith(":*")) return `${escapeWildcard(written.slice(0, -2))} *`;
  return written.replace(/\\\*|[?\\]/g, (found) => (found.length > 1 ? found : `\\${found}`));
}

/** A line without what Claude Code looks past when it holds a whole line against a rule. */
const undressed = (line: string): string =>
  line.trim().replace(/^(?:time|nice|timeout \d+|NODE_ENV=\w+) +| +(?:2>&1|2?> ?\/dev\/null)$/g, "");

/** Whether a line has these commands in it as they are written, however they are quoted or spaced. */
function holdsLine(line: string, commands: string): boolean {
  const bare = (text: string): string =>
    ` ${text
      .replace(/["']/g, "")
      .trim()
      .replace(/[ \t]+/g, " ")}`;
  return new RegExp(`(?:\\s|[;&|])${RegExp.escape(bare(commands).slice(1))} ?(?:$|\\d?[<>]|[|&;#\\n])`).test(
    bare(line),
  );
}

function allowsCommand(written: string, need: CommandNeed, line: string): boolean {
  const pattern = commandPattern(written);
  const stars = pattern.replace(/\\./g, "").split("*").length - 1;
  if (!stars && [line.trim(), undressed(line)].some((text) => matchesWildcard(pattern, text))) return true;
  if (need.doubted || !need.words.length) return false;
  const text = [...need.settings, need.shown.replace(/^(["'])([\w.-]+)\1(?= |$)/, "$2")].join(" ");
  if (!stars)
    return matchesWildcard(pattern, text) && line.includes(need.shown) && !need.words.join().includes(UNKNOWN);
  const alone = stars === 1 && pattern.endsWith(" *") && matchesWildcard(pattern.slice(0, -2), text);
  return alone || matchesWildcard(pattern, text);
}

function allowsHost(pattern: string, { toolName, effects }: JudgedCall): boolean {
  const host = effects?.host?.replace(/:\d+$/, "");
  if (toolName !== "web_fetch" || !host) return false;
  if (pattern === "*") return true;
  const [labels, given] = [pattern.replace(/^\*\./, "").split("."), host.split(".")];
  const fitsInLength = pattern.startsWith("*.") ? given.length > labels.length : given.length === labels.length;
  const fits = (label: string, index: number): boolean =>
    matchesWildcard(label.replaceAll("?", "\\?"), given.at(index - labels.length) ?? "");
  return fitsInLength && labels.every(fits);
}

function granting(name: string, written: string | undefined, origin: RuleOrigin): Part | string {
  if (name.startsWith("mcp__")) {
    if (written !== undefined) return "an MCP rule takes no pattern";
    return /^mcp__[^*]+?(?:__|$)/.test(name) ? { tool: mcpName(name) } : "an allow rule has to name its server";
  }
  const tool = toolCalled(name);
  if (!tool) return toolMeantBy(name) || name.includes("*") ? "Claude Code passes it over too" : "ama has no such tool";
  if (written === undefined) {
    const tools = tool === "read" ? READING_TOOLS : [tool];
    if (tool !== "bash") return { tool, covers: (_need, { toolName }) => tools.includes(toolName) };
    return { tool, covers: (_need, { effects }) => effects?.command !== undefined };
  }
  if (tool === "bash")
    return {
      tool,
      pattern: written,
      covers: (need, { effects }) => need.kind === "command" && allowsCommand(written, need, effects?.command ?? ""),
    };
  if (tool === "web_fetch") {
    const host = /^domain:(.+?)\.?$/.exec(written)?.[1]?.toLowerCase();
    return host
      ? { tool, pattern: host, covers: (_need, call) => allowsHost(host, call) }
      : "it needs domain: before the host";
  }
  if (/^(?:read|edit)$/.test(tool) && written.split("/").includes(".."))
    return "Claude Code matches nothing with .. in a path";
  if (tool === "read" || tool === "edit")
    return { tool, pattern: written, paths: (anchors) => claudePaths(written, false, origin, anchors) };
  return ["write", ...READING_TOOLS].includes(tool)
    ? "Claude Code takes paths only for Read and Edit"
    : { tool, pattern: written };
}

function restrictingPaths(written: string, origin: RuleOrigin): Pick<Part, "pattern" | "paths"> {
  const meant = IDLE_PATH.test(written);
  const env = { HOME: origin.home };
  return {
    pattern: written,
    paths(anchors) {
      const asWritten = claudePaths(written, true, origin, anchors);
      const asMeant = meant ? pathMatcher({ pattern: written, action: "deny" }, anchors, env) : undefined;
      return (path) => asWritten(path) || (asMeant?.(path) ?? false);
    },
  };
}

function restricting(
  name: string,
  written: string | undefined,
  action: RuleAction,
  origin: RuleOrigin,
): Part[] | string {
  if (/^mcp__/i.test(name)) return [{ tool: mcpName(name) }];
  if (name.includes("*")) return [{ tool: name.toLowerCase().replace(/^web(?!_)/, "web_") }];
  const tool = toolRestrictedBy(name);
  if (!tool) return /^[A-Z]/.test(name) ? "ama has no such tool" : "it names no tool. A command is written as Bash(…)";
  const [, field, value = ""] = INPUT_FIELD.exec(written ?? "") ?? [];
  if (field) {
    const fits = ({ toolName, input }: JudgedCall): boolean => {
      const given = toolName === tool ? claudeInput(tool, input)[field] : undefined;
      return given !== undefined && matchesWildcard(value.trim().toLowerCase(), String(given).toLowerCase());
    };
    return [{ tool, pattern: written, covers: (_need, call) => fits(call) }];
  }
  const stopsWriting = tool === "read" && action === "deny";
  if (written === undefined) {
    if (tool !== "edit" && tool !== "write" && !stopsWriting) return [{ tool }];
    const other = { edit: "write", write: "edit", read: "" }[tool];
    const covers: Part["covers"] = (need, { toolName, effects }) =>
      isFileNeed(need) && need.kind === "write" && effects?.command === undefined && toolName !== other;
    return [...(stopsWriting ? [{ tool }] : []), { tool: "edit", covers }];
  }
  if (tool === "bash") {
    const pattern = commandPattern(written.replace(/^command:(?!\*$)/, ""));
    if (hasShellOperator(pattern)) {
      const isLine = ({ effects }: JudgedCall): boolean => holdsLine(effects?.command ?? "", written);
      return [{ tool, pattern, covers: written.includes("*") ? undefined : (_need, call) => isLine(call) }];
    }
    const spellings = [pattern, pattern.replace(/["']/g, "")].map((each) => each.replace(/ {2,}/g, " "));
    return [...new Set(spellings)].map((each) => ({ tool, pattern: each }));
  }
  if (tool === "web_fetch") {
    const host = written.replace(/^domain:\s*/i, "").replace(/^\w+:\/\/|[/:].*$|\.$/g, "");
    return [
      { tool, pattern: (host.includes("*") ? host : (URL.parse(`http://${host}`)?.hostname ?? host)).toLowerCase() },
    ];
  }
  if (tool === "task" || tool === "skill") {
    const pattern = written.replace(/^\/|[ :]\*$/g, "").toLowerCase();
    const named = ({ input }: JudgedCall): unknown =>
      claudeInput(tool, input)[tool === "task" ? "subagent_type" : "skill"];
    const fits = (given: string): boolean =>
      matchesWildcard(pattern, given) || (written.endsWith(":*") && given.startsWith(`${pattern}:`));
    const folded = (call: JudgedCall): string =>
      String(named(call) || "general-purpose")
        .toLowerCase()
        .replace(/[^\p{L}\p{N}_:.]+/gu, "-")
        .replace(/^-|-$/g, "");
    return [{ tool, pattern, covers: (_need, call) => call.toolName === tool && fits(folded(call)) }];
  }
  if (!["edit", "write", ...READING_TOOLS].includes(tool)) return [{ tool, pattern: written }];
  const paths = restrictingPaths(written, origin);
  return [{ tool, ...paths }, ...(stopsWriting ? [{ tool: "edit", ...paths }] : [])];
}

/** One entry of `allow`, `ask` or `deny`. */
export function translateRule(given: string, action: RuleAction, origin: RuleOrigin): Translation {
  const text = (action === "allow" ? given : given.replaceAll("\u00a0", " ")).trim();
  const asRule = ({ tool, pattern, ...foreign }: Part): Rule => ({
    ...{ action, tool, pattern, text, foreign },
    source: origin.file,
    folder: origin.above,
  });
  const exact = /^([\w*.-]+)(?:\((.*)\))?$/s.exec(text);
  // Such as `Bash(rm -rf *` or `Bash: rm`.
  const [, name, inBrackets] =
    exact ?? (action === "allow" ? [] : /^([\w*.-]+)[\s:([]+(.*?)[)\]]?,?$/s.exec(text)) ?? [];
  if (!name) return { rules: [], problem: "it is not a rule" };
  if (inBrackets === "") return { rules: [], problem: "its pattern is empty" };
  if (text.length > MAX_RULE_CHARS) {
    const tool = action === "allow" ? undefined : toolMeantBy(name);
    return tool
      ? {
          rules: [{ ...parseRule(tool, "ask", origin.file), foreign: {} }],
          problem: "it is too long, so each use of its tool asks",
        }
      : { rules: [], problem: "it is too long" };
  }
  const written = inBrackets?.trim() === "*" ? undefined : inBrackets?.trim().replace(/\\([()])/g, "$1");
  if (written?.startsWith("!") && /^(?:Read|Edit)$/.test(name)) {
    const exception = action === "allow" ? translateRule(`${name}(${written.slice(1)})`, "ask", origin).rules : [];
    return {
      rules: exception,
      problem: `ama makes no exceptions to a rule${exception.length ? ", so that path asks" : ""}`,
    };
  }
  const parts = action === "allow" ? granting(name, written, origin) : restricting(name, written, action, origin);
  if (typeof parts === "string") return { rules: [], problem: parts };
  const rules = [parts].flat().map(asRule);
  if (!exact) return { rules, problem: `it does not parse, and is read as ${name}(${inBrackets})` };
  const isIdleThere =
    (!toolCalled(name) && toolRestrictedBy(name)) ||
    (name === "Write" && written) ||
    (/^(?:Read|Edit)$/.test(name) && IDLE_PATH.test(written ?? ""));
  return { rules, remark: action !== "allow" && isIdleThere ? "which Claude Code passes over" : undefined };
}
