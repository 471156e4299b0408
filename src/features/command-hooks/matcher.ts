import type { ToolUse } from "../../agent/hook-events.ts";
import { builtInCalled, hasShellOperator } from "../../permissions/rules.ts";
import { messageOf } from "../../system/errors.ts";
import { displayPath, type Env, realPath, resolvePath } from "../../system/paths.ts";
import { matchesWildcard } from "../../system/wildcard.ts";

/** Any one of its choices may fit. */
export type Matcher = RegExp | { tool: string; pattern?: string }[];

/** Splits at each `|` that is outside brackets. */
function choicesOf(text: string): string[] {
  const choices = [""];
  let depth = 0;
  for (const character of text) {
    depth += character === "(" ? 1 : character === ")" ? -1 : 0;
    if (character === "|" && depth === 0) choices.push("");
    else choices[choices.length - 1] += character;
  }
  if (depth) throw new Error("Its brackets do not pair up.");
  return choices;
}

/** Throws an error that says what is wrong with it. */
export function parseMatcher(given = ""): Matcher {
  const text = given.trim().replaceAll("\u00a0", " ") || "*";
  const [, source, flags] = /^\/(.+)\/(\w*)$/s.exec(text) ?? [];
  try {
    if (source) return new RegExp(source, flags?.replace(/[gy]/g, ""));
  } catch (error) {
    throw new Error(`${messageOf(error)}.`);
  }
  return choicesOf(text).map((choice) => {
    const [, tool, pattern] = /^([\w*?-]+)(?:\((.+)\))?$/s.exec(choice.trim()) ?? [];
    if (tool) return { tool, pattern };
    throw new Error(
      /[.^$+[\\]/.test(choice)
        ? `A regular expression goes between slashes, as in /${text}/. Claude Code leaves them out.`
        : "Write it like bash, write|edit, canvas_*, bash(git push*) or /regex/.",
    );
  });
}

export function fileOf({ effects: { onlyFiles, writes, reads, searches } }: ToolUse): string | undefined {
  return onlyFiles ? (writes ?? reads ?? searches)?.[0] : undefined;
}

/** The patterns that are written as a path rule would be, with what a plain wildcard lacks. */
async function pathRules(patterns: string[], cwd: string, env: Env): Promise<((path: string) => boolean)[]> {
  const globs = patterns.filter((pattern) => /^[.~]\/|\*\*\/|\{.*,.*\}|\/$/.test(pattern) && !pattern.startsWith("!"));
  if (!globs.length) return [];
  const { pathMatcher } = await import("../../permissions/path-match.ts");
  // A leading star crosses folders in a matcher.
  return globs.map((glob) => pathMatcher({ pattern: glob.replace(/^\*(?!\*)/, "**/*"), action: "allow" }, [cwd], env));
}

/**
 * "part" is for a command line of which only one command fits, as in `cd a && git push`, or of which one may fit once
 * it runs. A pattern's paths start from `folder`.
 */
export async function matchOf(
  matcher: Matcher,
  use: ToolUse,
  cwd: string,
  env: Env,
  folder = cwd,
): Promise<"whole" | "part" | undefined> {
  const { toolName, toolInput } = use;
  if (matcher instanceof RegExp) return matcher.test(toolName) ? "whole" : undefined;
  const name = toolName.toLowerCase();
  const named = matcher.filter(({ tool }) => matchesWildcard(tool.toLowerCase(), name));
  const elsewhere = matcher.flatMap((choice) => (builtInCalled(choice.tool) === name ? { ...choice, tool: name } : []));
  if (!named.length && elsewhere.length) return (await matchOf(elsewhere, use, cwd, env, folder)) && "part";
  const patterns = named.flatMap(({ pattern }) => pattern ?? []);
  if (patterns.length < named.length) return "whole";
  if (!patterns.length) return undefined;
  const fits = (text: string): boolean => patterns.some((pattern) => matchesWildcard(pattern, text));

  const file = fileOf(use);
  if (file !== undefined) {
    const absolute = resolvePath(cwd, file, env);
    const real = realPath(absolute);
    if (fits(real) || fits(displayPath(folder, real))) return "whole";
    const asRules = await pathRules(patterns, folder, env);
    if (asRules.some((matches) => matches(real))) return "whole";
    const byLink =
      [...(folder === cwd ? [file] : []), absolute, displayPath(folder, absolute)].some(fits) ||
      asRules.some((matches) => matches(absolute));
    return byLink ? "part" : undefined;
  }
  const command = use.effects.command;
  if (typeof command !== "string") return fits(JSON.stringify(toolInput) ?? "") ? "whole" : undefined;
  const fitting = patterns.filter((pattern) => matchesWildcard(pattern, command));
  const isOneCommand = !/[|&;<>()`\n]/.test(command);
  if (fitting.some((pattern) => isOneCommand || hasShellOperator(pattern) || pattern.startsWith("*"))) return "whole";
  const [{ shellNeeds }, { restrictsCommand }] = await Promise.all([
    import("../../permissions/shell/analyze.ts"),
    import("../../permissions/command-match.ts"),
  ]);
  const needs = shellNeeds(command, { cwd, env, roots: [cwd], tracksReads: false });
  const commands = needs.filter((need) => need.kind === "command");
  const matched = commands.filter((need) => patterns.some((pattern) => restrictsCommand(pattern, need) === "yes"));
  const mayFit = commands.some((need) => patterns.some((pattern) => restrictsCommand(pattern, need) !== "no"));
  if (!fitting.length) return mayFit ? "part" : undefined;
  // The star of `npm test*` also takes in whatever is chained to it.
  return commands.every((need) => matched.includes(need)) ? "whole" : "part";
}
