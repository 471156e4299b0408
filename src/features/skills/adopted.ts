// Claude Code's commands and skills, filled in as it does that.
import { isCommandTaken, type Plugin, type PluginApi, type PluginSession } from "../../agent/plugin.ts";
import { readingOf, runningOf } from "../../permissions/needs.ts";
import type { Rule } from "../../permissions/rules.ts";
import { textOf } from "../../protocol/content.ts";
import type { AdoptedPrompt } from "../../settings/other-agents/adopted.ts";
import { statIfExists } from "../../system/files.ts";
import { resolvePath } from "../../system/paths.ts";
import { shellQuote } from "../../system/processes/shell.ts";
import { redact } from "../../system/text.ts";
import { type SkillDefinition, skillText } from "./skill.ts";
import { wordsOf } from "./template.ts";

const COMMAND = /```!\s*\n([\s\S]*?)\n?```|(?<!\S)!`([^`\n]+)`/g;
const ARGUMENT = /\\?\$(?:ARGUMENTS(?:\[(\d+)\])?|(\d+)(?!\w))/g;
const MENTION = /(?<!\S)@([^\s`]*[^\s`.,;:!?)])/g;
const MAX_MENTIONS = 20;

/** `$0` is the first word. A place with no word stays as it is written. */
function withArguments(
  text: string,
  args: string,
  escaped = (value: string, _before: string): string => value,
): string {
  const words = wordsOf(args);
  return text.replace(ARGUMENT, (whole, indexed: string | undefined, position: string | undefined, at: number) => {
    if (whole.startsWith("\\")) return whole.slice(1);
    const value = (indexed ?? position) === undefined ? args : words[Number(indexed ?? position)];
    return value === undefined ? whole : escaped(value, text.slice(0, at));
  });
}

/** An argument as words of a command, and never as its code, inside whichever quotes are open. */
function forShell(value: string, before: string): string {
  const open = /["']/.exec(before.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs, ""))?.[0];
  if (open === "'") return value.replaceAll("'", "'\\''");
  return open ? value.replace(/["$`\\]/g, "\\$&") : wordsOf(value).map(shellQuote).join(" ");
}

/** What a call prints. It must be allowed as it is: nobody is asked for a prompt's sake. */
async function outputOf(
  session: PluginSession,
  name: string,
  input: { command: string } | { path: string },
  signal: AbortSignal,
) {
  const call = "command" in input ? runningOf(input.command) : readingOf(input.path);
  const { verdict, reason } = await session.permissions.judge(call, {
    cwd: session.cwd,
    readable: session.readableDirs,
  });
  if (verdict !== "allow") return { isError: true, text: reason };
  const { content, isError } = await session.runTool({ id: `prompt-${crypto.randomUUID()}`, name, input }, { signal });
  return { isError, text: textOf(content).trimEnd() };
}

function lend({ permissions }: PluginSession, rules: readonly Rule[]): () => void {
  const lent = rules.map((rule) => ({ ...rule }));
  permissions.rules = [...permissions.rules, ...lent];
  return () => {
    permissions.rules = permissions.rules.filter((rule) => !lent.includes(rule));
  };
}

/** Commands and files are looked for in the body alone, so that an argument can neither run nor attach anything. */
async function expand(
  session: PluginSession,
  { name, body }: AdoptedPrompt,
  args: string,
  signal: AbortSignal,
): Promise<string> {
  const pieces: string[] = [];
  let from = 0;
  for (const { 0: whole, 1: block, 2: inline, index } of body.matchAll(COMMAND)) {
    const command = withArguments(block ?? inline ?? "", args, forShell).trim();
    const { isError, text } = await outputOf(session, "bash", { command }, signal);
    if (isError) throw new Error(`/${name} needs the output of \`${command}\`, and cannot have it: ${text}`);
    pieces.push(withArguments(body.slice(from, index), args), text);
    from = index + whole.length;
  }
  pieces.push(withArguments(body.slice(from), args));
  if (args && !body.match(ARGUMENT)) pieces.push(`\n\nARGUMENTS: ${args}`);
  const mentioned = [...body.replace(COMMAND, "").matchAll(MENTION)].map(([, path = ""]) => withArguments(path, args));
  for (const path of [...new Set(mentioned)].slice(0, MAX_MENTIONS)) {
    if (!statIfExists(resolvePath(session.cwd, path, session.services.env))?.isFile()) continue;
    const { isError, text } = await outputOf(session, "read", { path }, signal);
    if (isError) session.warn(`/${name}: ${path} is not attached: ${text}`);
    else pieces.push(`\n\n<file path="${path}">\n${text}\n</file>`);
  }
  return pieces.join("");
}

/** The skills that the model may load. Loading one brings its restrictions, and not its grants. */
export function adoptedSkills(prompts: readonly AdoptedPrompt[]): SkillDefinition[] {
  return prompts.flatMap((prompt) => {
    const { name, description, body, directory, forModel } = prompt;
    return directory
      ? { name, description, body, directory, disableModelInvocation: !forModel, userInvocable: false }
      : [];
  });
}

function addCommand(api: PluginApi, prompt: AdoptedPrompt, name: string, onPrompt: (text: string) => void): void {
  const { session } = api;
  const { description, argumentHint, rules } = prompt;
  api.addCommand({
    name,
    description,
    argumentHint,
    // Its rules are for a run of its own.
    duringRun: !rules.length,
    async run(typed, signal) {
      const takeBack = lend(session, rules);
      const text = await expand(session, prompt, typed.trim(), signal).finally(takeBack);
      const whole = prompt.directory ? `Follow the ${prompt.name} skill.\n\n${skillText(prompt, text)}` : text;
      onPrompt(whole);
      return { prompt: whole };
    },
  });
}

export function adoptedPrompts(prompts: readonly AdoptedPrompt[], isOwn: (name: string) => boolean): Plugin {
  return {
    name: "Claude Code's commands",
    attach(api) {
      const { session } = api;
      const loans: (() => void)[] = [];
      const takeBack = (): void => {
        for (const end of loans.splice(0)) end();
      };
      api.on("agent_settled", takeBack);
      api.onDetach(takeBack);
      api.hook("PostToolUse", async ({ toolName, toolResult }) => {
        const prompt =
          toolName === "skill" &&
          prompts.find(
            (each) =>
              each.directory && toolResult.content.startsWith(skillText(each, "").slice(0, -"\n</skill>".length)),
          );
        if (!prompt) return undefined;
        loans.push(
          lend(
            session,
            prompt.rules.filter(({ action }) => action !== "allow"),
          ),
        );
        return prompt.body.match(COMMAND)
          ? { additionalContext: "Its !`…` commands have not been run. Run those that you need." }
          : undefined;
      });
      if (session.depth) return;
      let waiting: { text: string; rules: Rule[] } | undefined;
      api.on("before_agent_start", ({ prompt }) => {
        if (waiting && prompt.includes(waiting.text.trim())) loans.push(lend(session, waiting.rules));
        waiting = undefined;
      });
      api.on("session_start", () => {
        const named = new Set<string>();
        for (const prompt of prompts.filter(({ forUser }) => forUser)) {
          const name = prompt.name.toLowerCase().replace(/[^\p{L}\p{N}_:.-]+/gu, "-");
          if (named.has(name) || isOwn(name)) continue;
          named.add(name);
          // One that ama has a command for stays within reach.
          const free = isCommandTaken(session, name) ? `claude:${name}` : name;
          if (free !== name) session.warnOnce(`/${name} is taken, so Claude Code's is /${free}.`);
          addCommand(api, prompt, free, (text) => {
            waiting = { text: redact(text, session.services.secrets), rules: prompt.rules };
          });
        }
      });
    },
  };
}
