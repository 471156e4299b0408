// What the terminal interface and line mode both say, before either lays it out.

import { diagnosticsOf, mainArgument } from "../protocol/call-text.ts";
import { textOf } from "../protocol/content.ts";
import type { AgentEvent } from "../protocol/events.ts";
import type { ApprovalAnswer, ApprovalRequest } from "../protocol/shapes.ts";
import type { TodoItem } from "../protocol/todos.ts";
import { approvalWords } from "../protocol/wording.ts";
import { displayPath } from "../system/paths.ts";
import { isRecord } from "../system/records.ts";
import { count, oneLine } from "../system/text.ts";
import { printable } from "../tui/ansi.ts";

const MAX_SUBJECT_CHARS = 400;

const FILE_HEADERS = /^--- (.*)\n\+\+\+ \1$/gm;

export const hasSeveralFiles = (diff: string): boolean => (diff.match(FILE_HEADERS)?.length ?? 0) > 1;

export type ToolEnd = AgentEvent<"tool_execution_end">;

/** What a call is about, in one line. */
export function subjectOf(input: unknown, cwd: string): string {
  const fields = isRecord(input) ? input : {};
  const main = mainArgument(input);
  const path = typeof fields.path === "string" ? displayPath(cwd, fields.path) : undefined;
  const json = Object.keys(fields).length && !fields.todos ? JSON.stringify(input) : "";
  const subject = main === undefined ? json : main === fields.path ? path : path ? `${main} in ${path}` : main;
  return printable(oneLine(subject ?? "", MAX_SUBJECT_CHARS));
}

/** Output as a terminal would leave it: of a line that was written over, as by a progress bar, only the last state. */
export function outputLines(text: string): string[] {
  const lines = text.trimEnd().split(/\r*\n/);
  return text.trim() ? lines.map((line) => printable(line.slice(line.lastIndexOf("\r") + 1))) : [];
}

const detailsOf = ({ result }: ToolEnd): Record<string, unknown> => (isRecord(result.details) ? result.details : {});

export function diffOf(end: ToolEnd): string | undefined {
  const { diff } = detailsOf(end);
  return typeof diff === "string" && !end.isError ? diff : undefined;
}

/** What a language server has said of an edit, in at most `limit` lines and a count of the rest. */
export function diagnosticLines({ result }: ToolEnd, limit = Number.POSITIVE_INFINITY): string[] {
  const lines = diagnosticsOf(result)?.lines.map((line) => printable(line)) ?? [];
  return lines.length > limit + 1 ? [...lines.slice(0, limit), `… ${count(lines.length - limit, "more line")}`] : lines;
}

export function todosOf(end: ToolEnd): TodoItem[] | undefined {
  const { todos } = detailsOf(end);
  return end.category === "plan" && Array.isArray(todos) ? todos : undefined;
}

/** A finished call, as a few words for its row and the lines of output that are worth showing under it. */
export function outcomeOf(end: ToolEnd): { summary: string; lines: string[] } {
  const { files, matches, answer, taskId } = detailsOf(end);
  const lines = outputLines(textOf(end.result.content));
  const only = (summary: string) => ({ summary, lines: [] });
  const [, reason] = /^Denied: (.*)/.exec(lines[0] ?? "") ?? [];
  if (end.isError && reason)
    return { summary: "denied", lines: [reason.replace(/^the user refused it(?:: )?/, "")].filter(Boolean) };
  if (end.isError) {
    const [, code] = /^\[Exit code (\d+)\.\]$/.exec(lines.at(-1) ?? "") ?? [];
    if (code) return { summary: `exit ${code}`, lines: lines.slice(0, -1) };
    const interrupted = /^\[?(?:Interrupted|Not run: the run was interrupted)/.test(lines.at(-1) ?? "");
    return interrupted ? { summary: "interrupted", lines: lines.slice(0, -1) } : { summary: "", lines };
  }
  const diff = diffOf(end)?.replace(FILE_HEADERS, "").split("\n");
  const changed = (sign: string): number => diff?.filter((line) => line.startsWith(sign)).length ?? 0;
  const todos = todosOf(end);
  const errors = diagnosticsOf(end.result)?.errors;
  if (diff) return only(`+${changed("+")} −${changed("-")}${errors ? `, ${count(errors, "new error")}` : ""}`);
  if (todos) return only(`${todos.filter(({ status }) => status === "completed").length} of ${todos.length} done`);
  if (typeof files === "number") return only(count(files, "file"));
  if (typeof matches === "number") return only(matches === 1 ? "1 match" : `${matches} matches`);
  if (typeof taskId === "string") return only(`in the background as ${printable(taskId)}`);
  if (typeof answer === "string") return { summary: "", lines: outputLines(answer) };
  if (end.result.content.some(({ type }) => type === "image")) return only("an image");
  if (end.category === "read") return only(count(lines.length, "line"));
  return end.category === "lookup" || lines[0] === "(no output)" ? only("") : { summary: "", lines };
}

export interface ApprovalChoice {
  answer: UsersAnswer;
  label: string;
  /** Asks first for a note to the model, or has the user change the rules. */
  asks?: "note" | "rules";
}

export interface UsersAnswer extends ApprovalAnswer {
  /** Switches to `auto-edit` too. */
  allEdits?: boolean;
}

/** Nobody edits one file only, so a rule that is to last takes in its folder. */
const forItsFolder = (rule: string): string => rule.replace(/^(write\([^/~.].*\/)[^/]+\)$/, "$1**)");

/** What is not always offered comes last, because each of the others must keep its number. */
export function approvalChoices({ rules = [], reason, isPlainEdit }: ApprovalRequest): ApprovalChoice[] {
  const lasting = isPlainEdit ? [...new Set(rules.map(forItsFolder))] : rules;
  const scope =
    rules.join(", ") || (reason === "dangerous" ? "only this once, since it is dangerous" : "this very call");
  const always: ApprovalChoice[] = [
    { answer: { decision: "always", rules: lasting }, label: `Always allow here: ${lasting.join(", ")}` },
    {
      answer: { decision: "always", rules: lasting },
      label: "Always allow here, by a rule that I edit",
      asks: "rules",
    },
  ];
  const allEdits: ApprovalChoice = {
    answer: { decision: "allow", allEdits: true },
    label: "Allow all edits in the workspace (auto-edit mode)",
  };
  return [
    { answer: { decision: "allow" }, label: "Allow once" },
    { answer: { decision: "allow_session" }, label: `Allow for this session: ${scope}` },
    { answer: { decision: "deny" }, label: "Deny" },
    { answer: { decision: "deny" }, label: "Deny, with a note to the model", asks: "note" },
    ...(rules.length ? always : []),
    ...(isPlainEdit ? [allEdits] : []),
  ];
}

/** Rules as they were typed: one to a line, or with commas between them. */
export const rulesIn = (typed: string): string[] =>
  typed.split(/\n|(?<=\)),\s*(?=[\w*-]+\()/).flatMap((rule) => rule.trim() || []);

export function approvalTitle(request: ApprovalRequest): string {
  const { toolName, reason, context } = request;
  const who = context.depth ? " from a subagent" : context.parentToolCallId ? " inside another call" : "";
  const { question } = approvalWords(request);
  if (question) return `${question} (${toolName}${who})`;
  return reason === "dangerous" ? `Allow this dangerous ${toolName} call${who}?` : `Allow ${toolName}${who}?`;
}

/** The whole of what would run, and its language. */
export function approvalSubject({ input, category }: ApprovalRequest): { text: string; language: string } {
  if (isRecord(input) && typeof input.script === "string") {
    const { script, ...others } = input;
    return { text: Object.keys(others).length ? `// ${JSON.stringify(others)}\n${script}` : script, language: "js" };
  }
  if (category === "command" && isRecord(input) && typeof input.name === "string") {
    // Spelled out, since a key that shows as nothing may do the most.
    const typed = typeof input.input === "string" && input.input ? `# types ${JSON.stringify(input.input)}` : [];
    return {
      text: [`# in the terminal ${JSON.stringify(input.name)}`, input.command || [], typed].flat().join("\n"),
      language: "sh",
    };
  }
  const { command, background, timeoutMs: _, ...rest } = isRecord(input) ? input : { input };
  if (typeof command !== "string" || Object.keys(rest).length)
    return { text: JSON.stringify(input, null, 2) ?? "", language: "json" };
  return { text: background ? `# in the background\n${command}` : command, language: "sh" };
}
