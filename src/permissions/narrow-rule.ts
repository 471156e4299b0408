import { basename } from "node:path";
import { displayPath } from "../system/paths.ts";
import { shellQuote } from "../system/processes/shell.ts";
import { escapeWildcard } from "../system/wildcard.ts";
import { type CommandNeed, type Need, UNKNOWN } from "./needs.ts";

const MAX_RULE_CHARS = 300;

/** Their arguments say what to work on, and not what to do. */
const CHECKERS =
  /^(?:pytest|jest|vitest|mocha|tsc|eslint|prettier|mypy|pyright|flake8|rspec|phpunit|ctest|shellcheck)$/;
/** Their first word is a task or a script, and what follows it is that task's. */
const TASK_RUNNERS =
  /^(?:npm|pnpm|yarn|bun|bunx|npx|deno|node|tsx|python[\d.]*|uv|uvx|poetry|ruby|bundle|rake|php|composer|go|cargo|make|just|mvnw?|gradlew?|dotnet|mix|swift|zig|ruff|biome|git|gh|docker|sh|bash)$/;
/** After one of these, the task is the next word. */
const INDIRECT = /^(?:run|run-script|exec|x|dlx|task|tool|compose|-m|pr|issue|repo|stash|remote|worktree|submodule)$/;
/** Whoever may run these with any arguments may run anything, or send anything anywhere. */
const OPEN_ENDED =
  /^(?:python[\d.]*|node|bun|deno|ruby|perl|php|sh|bash|env|eval|config|api|push|rebase|bisect|foreach)$/;

/** How many words make up the task, when any arguments may follow. */
function taskLength(words: string[]): number | undefined {
  const program = basename(words[0] ?? "");
  if (CHECKERS.test(program)) return 1;
  if (!TASK_RUNNERS.test(program)) return undefined;
  const length = INDIRECT.test(words[1] ?? "") ? 3 : 2;
  const task = words[length - 1];
  if (task === undefined || task.startsWith("-") || OPEN_ENDED.test(task)) return undefined;
  return program === "docker" && /^(?:run|exec)$/.test(words[length - 2] ?? task) ? undefined : length;
}

function commandRule({ words, settings }: CommandNeed): string | undefined {
  const length = taskLength(words);
  const fixed = [...settings, ...words.slice(0, length)];
  if (!words.length || /\s/.test(words[0] ?? "") || fixed.some((word) => word.includes(UNKNOWN))) return undefined;
  return `bash(${escapeWildcard(fixed.map(shellQuote).join(" "))}${length ? " *" : ""})`;
}

function ruleFor(need: Need, cwd: string): string | undefined {
  if (need.kind === "command") return commandRule(need);
  if (need.kind === "tool") return need.subject ? `${need.shown}(${escapeWildcard(need.subject)})` : need.shown;
  if (need.path === undefined) return undefined;
  const path = displayPath(cwd, need.path).replace(/^[!~"'$]/, "./$&");
  return `${need.kind}(${path.replace(/[*?[\]{}()\\!]/g, "\\$&")})`;
}

/** The narrowest rules that would allow all of these needs, or none when one of them cannot be put in a rule. */
export function narrowRules(needs: readonly Need[], cwd: string): string[] {
  const rules = new Set<string>();
  for (const need of needs) {
    const rule = ruleFor(need, cwd);
    if (!rule || rule.length > MAX_RULE_CHARS) return [];
    rules.add(rule);
  }
  return [...rules];
}
