// Agents, commands and skills: Markdown files with front matter.
import { basename, dirname, join, relative, sep } from "node:path";
import type { RuleAction } from "../../../permissions/rules.ts";
import { THINKING_LEVELS } from "../../../protocol/vocabulary.ts";
import { messageOf } from "../../../system/errors.ts";
import { namesIn, readTextFile } from "../../../system/files.ts";
import { flagField, listField, textField } from "../../../system/formats/front-matter.ts";
import { mayBeNamed, parseRestrictions } from "../../../system/formats/restrictions.ts";
import { isRecord } from "../../../system/records.ts";
import { oneLine } from "../../../system/text.ts";
import type { Adopted, AdoptedAgent } from "../adopted.ts";
import { adoptHooks, type HookOrigin } from "./hooks.ts";
import { translateRule } from "./rules.ts";
import { mcpName, toolMeantBy } from "./tools.ts";

const MAX_DEPTH = 6;
const MAX_ENTRIES = 5000;
const MAX_CHARS = 200_000;
/** In the form in which `parseRestrictions` gives keys. */
const AGENT_FIELDS =
  "name description tools disallowedtools model permissionmode hooks maxturns isolation effort color version".split(
    " ",
  );
const UNKEPT_OF_PROMPTS = ["model", "context", "agent", "effort"];

/** Whose files they are. */
export interface Owner extends Omit<HookOrigin, "file" | "agent"> {
  /** A plugin's name and a colon. */
  prefix: string;
}

/** Each `*.md` at or below a path, in order. */
export function markdownFiles(top: string): string[] {
  const files: string[] = [];
  const queue = [{ path: top, depth: 0 }];
  for (const [index, { path, depth }] of queue.entries()) {
    if (index > MAX_ENTRIES) break;
    if (/\.md$/i.test(path)) files.push(path);
    else if (depth < MAX_DEPTH)
      for (const name of namesIn(path).sort())
        if (!name.startsWith(".") && name !== "node_modules") queue.push({ path: join(path, name), depth: depth + 1 });
  }
  return files.sort();
}

/** A description often runs on, unindented, into a made-up dialogue whose lines look like fields. */
const withDialogueIndented = (text: string): string =>
  text.replace(/^\s*---[\s\S]*?\n---/, (front) =>
    front.replace(/^(?=(?:user|assistant|context|examples?|commentary):)/gim, "  "),
  );

function readMarkdown(file: string, restricting: string[], { variables }: Owner) {
  const text = readTextFile(file);
  if (!text?.trim()) throw new Error("It is empty.");
  if (text.length > MAX_CHARS) throw new Error(`It is longer than ${MAX_CHARS} characters.`);
  const known: Record<string, string> = { ...variables, CLAUDE_SKILL_DIR: dirname(file) };
  const filled = withDialogueIndented(text).replace(
    /\$\{(CLAUDE_\w+)\}/g,
    (whole, name: string) => known[name] ?? whole,
  );
  // A blank field is a field that is left out, and templates are full of them.
  return parseRestrictions(
    filled.replace(/^(?:tools|[\w-]*allowed-?tools|hooks):[ \t]*\n(?=[\w"']|---)/gim, ""),
    restricting,
  );
}

const because = (error: unknown): string => messageOf(error).replace(/^It /, "it ").replace(/\.$/, "");

function agentFrom(adopted: Adopted, file: string, owner: Owner): AdoptedAgent | undefined {
  const { fields, body } = readMarkdown(file, ["tools", "disallowedTools", "permissionMode", "maxTurns"], owner);
  const [written, description] = [textField(fields.name), textField(fields.description)];
  if (!written || !description) {
    if (Object.keys(fields).length)
      adopted.skipped(file, `agent ${basename(file)}`, "it needs a name and a description");
    return undefined;
  }
  const name = owner.prefix + written;
  const toolsIn = (value: unknown, isGrant: boolean): string[] | undefined =>
    listField(value)?.flatMap((entry) => {
      const theirs = entry.replace(/\(.*/s, "");
      const tool = theirs === "*" || theirs.startsWith("mcp__") ? mcpName(theirs) : toolMeantBy(theirs);
      // Without the list of the agents that it may start, it would start any.
      const narrows = isGrant && tool === "task" && theirs !== entry;
      if (!tool || narrows)
        adopted.skipped(
          file,
          `tool ${entry}`,
          narrows ? "ama cannot narrow it, so it is left out" : "ama has no such tool",
        );
      return tool && !narrows ? tool : [];
    });
  for (const key of Object.keys(fields).filter((each) => !AGENT_FIELDS.includes(each))) {
    if (/tool|perm|deny|allow/.test(key)) throw new Error(`"${key}" is no field, and may be meant to restrict it`);
    adopted.skipped(file, `${key} of agent ${name}`, "ama has nothing like it");
  }
  const mode = textField(fields.permissionmode)?.toLowerCase() ?? "default";
  if (!/^(?:plan|dontask|default|manual)$/.test(mode)) {
    if (!/^(?:acceptedits|bypasspermissions|auto)$/.test(mode)) throw new Error(`there is no permissionMode "${mode}"`);
    adopted.skipped(file, `permissionMode of agent ${name}`, "a subagent has no more rights than its session");
  }
  if (fields.hooks && !isRecord(fields.hooks)) throw new Error("its hooks cannot be read");
  adoptHooks(adopted, fields.hooks, { ...owner, file, agent: name });
  const [model = "inherit", maxTurns] = [textField(fields.model), Number(fields.maxturns)];
  const limitedMode = mode === "plan" ? mode : mode === "dontask" ? "dont-ask" : undefined;
  const withoutTools = toolsIn(fields.disallowedtools, false) ?? [];
  // An agent that it started would be under neither.
  if (limitedMode || fields.hooks) withoutTools.push("task", "workflow");
  if (withoutTools.includes("edit") || withoutTools.includes("write")) withoutTools.push("apply_patch");
  if (withoutTools.includes("bash")) withoutTools.push("terminal");
  if (withoutTools.includes("bash")) withoutTools.push("terminal");
  return {
    name,
    description,
    systemPrompt: body || undefined,
    thinking: THINKING_LEVELS.find((level) => level === textField(fields.effort)),
    tools: toolsIn(fields.tools, true),
    maxTurns: maxTurns >= 1 ? Math.floor(maxTurns) : undefined,
    worktree: textField(fields.isolation) === "worktree" || undefined,
    limits: {
      withoutTools,
      mode: limitedMode,
      claudeModel: /^inherit$/i.test(model) ? undefined : model,
    },
  };
}

export function adoptAgents(adopted: Adopted, path: string, owner: Owner): void {
  for (const file of markdownFiles(path)) {
    try {
      const agent = agentFrom(adopted, file, owner);
      if (!agent) continue;
      adopted.agents.push(agent);
      adopted.inForce(file, `agent ${agent.name}`);
    } catch (error) {
      const name = owner.prefix + basename(file).slice(0, -3);
      // It may have been the stricter, so no other of its name stands in.
      const isNamed = mayBeNamed(file, name);
      adopted.agents.push({ name, isNamed, refusal: `${file} is skipped: ${because(error)}.` });
      adopted.skipped(file, `agent ${name}`, because(error));
    }
  }
}

function adoptPrompt(adopted: Adopted, file: string, defaultName: string, isSkill: boolean, owner: Owner): void {
  const kind = isSkill ? "skill " : "command /";
  try {
    const { fields, body } = readMarkdown(
      file,
      ["disable-model-invocation", "allowed-tools", "disallowed-tools"],
      owner,
    );
    const name = owner.prefix + ((isSkill && textField(fields.name)) || defaultName);
    if (!body) throw new Error("It has no text.");
    if (fields.hooks) throw new Error("It has hooks of its own, which ama does not run");
    for (const key of UNKEPT_OF_PROMPTS.filter((each) => fields[each] && fields[each] !== "inherit"))
      adopted.skipped(file, `${key} of ${kind}${name}`, "it runs in the session, with the session's model");
    const rulesOf = (value: unknown, action: RuleAction) =>
      (listField(value) ?? []).flatMap((text) => {
        const { rules, problem } = translateRule(text, action, { ...owner, file });
        if (problem) adopted.skipped(file, `${action} ${text}`, problem);
        return rules;
      });
    const description = [
      textField(fields.description) ?? body.replace(/^#+ /, "").split("\n", 1)[0],
      textField(fields.whentouse),
    ];
    const hidden = fields.disablemodelinvocation;
    adopted.prompts.push({
      name,
      description: oneLine(description.filter(Boolean).join(" "), isSkill ? 1024 : 200),
      argumentHint: textField(fields.argumenthint),
      body,
      directory: isSkill ? dirname(file) : undefined,
      forModel: isSkill && (hidden === undefined || flagField(hidden) === false),
      forUser: flagField(fields.userinvocable) !== false,
      rules: [...rulesOf(fields.allowedtools, "allow"), ...rulesOf(fields.disallowedtools, "deny")],
      ofProject: owner.ofProject,
    });
    adopted.inForce(file, kind + name);
  } catch (error) {
    adopted.skipped(file, kind + owner.prefix + defaultName, because(error));
  }
}

/** `git/ship.md` is `/git:ship`. */
export function adoptCommands(adopted: Adopted, path: string, owner: Owner): void {
  for (const file of markdownFiles(path))
    adoptPrompt(
      adopted,
      file,
      (relative(path, file) || basename(file)).slice(0, -3).replaceAll(sep, ":"),
      false,
      owner,
    );
}

export function adoptSkills(adopted: Adopted, folder: string, owner: Owner, depth = 0): void {
  const names = namesIn(folder).sort();
  const file = names.find((name) => name.toLowerCase() === "skill.md");
  if (file) adoptPrompt(adopted, join(folder, file), basename(folder), true, owner);
  if ((file && depth) || depth === 3) return;
  for (const name of names.filter((each) => !each.startsWith(".") && each !== "node_modules"))
    adoptSkills(adopted, join(folder, name), owner, depth + 1);
}
