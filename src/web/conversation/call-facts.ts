import { type Diagnostics, diagnosticsOf, mainArgument } from "../../protocol/call-text.ts";
import { textOf } from "../../protocol/content.ts";
import type { Item } from "../../protocol/shapes.ts";
import type { TodoItem } from "../../protocol/todos.ts";
import type { ToolCategory } from "../../protocol/vocabulary.ts";
import { isRecord } from "../../system/records.ts";
import { oneLine } from "../../system/text.ts";
import { type IconName, plural, t, visible } from "../kit/index.ts";

const SUBJECT_CHARS = 300;

export type Call = Extract<Item, { kind: "call" }>;

const ICONS: Record<ToolCategory, IconName> = {
  read: "file",
  edit: "edit",
  search: "search",
  lookup: "search",
  command: "terminal",
  script: "code",
  fetch: "globe",
  agent: "agent",
  plan: "list",
  question: "question",
};

export const iconOf = (category: ToolCategory | undefined): IconName => (category ? ICONS[category] : "tool");

export const pathIn = (input: unknown): string | undefined =>
  isRecord(input) && typeof input.path === "string" ? input.path : undefined;

/** What a call is about, in one line. */
export function subjectOf({ input }: Call, cwd: string): string {
  const main =
    mainArgument(input) ?? (isRecord(input) && Object.keys(input).length && !input.todos ? JSON.stringify(input) : "");
  return visible(oneLine(cwd && main.startsWith(`${cwd}/`) ? main.slice(cwd.length + 1) : main, SUBJECT_CHARS));
}

/** The whole of what runs, and its language. */
export function sourceOf(input: unknown, toolName: string): { text: string; language: string } {
  const { command, timeoutMs: _, background, ...others } = isRecord(input) ? input : { input };
  if (typeof command === "string" && !Object.keys(others).length)
    return { text: background ? `# ${t("in the background", "在后台运行")}\n${command}` : command, language: "sh" };
  const { name, waitFor: _waitFor, input: keys, ...rest } = others;
  const typed = [command, keys].filter((part) => part !== undefined);
  if (toolName === "terminal" && typeof name === "string" && typed.length && !Object.keys(rest).length)
    return { text: typed.join("\n"), language: "sh" };
  const [only, another] = isRecord(input) ? Object.entries(input) : [];
  if (!another && typeof only?.[1] === "string" && /^(?:code|script)$/.test(only[0]))
    return { text: only[1], language: "js" };
  return { text: JSON.stringify(input, null, 2) ?? "", language: "json" };
}

export interface Outcome {
  /** A few words for its row. */
  summary?: string;
  text: string;
  diff?: string;
  diagnostics?: Diagnostics;
  todos?: TodoItem[];
}

export function outcomeOf({ end, partial = "", category }: Call): Outcome {
  if (!end) return { text: partial };
  const text = textOf(end.result.content);
  const { diff, todos, files, matches, taskId, answer, toolCallCount } = isRecord(end.result.details)
    ? end.result.details
    : ({} as Record<string, unknown>);
  if (end.isError) {
    const exit = /\n?\[Exit code (\d+)\.\]\s*$/.exec(text.slice(-40));
    if (exit) return { summary: t(`exit ${exit[1]}`, `退出码 ${exit[1]}`), text: text.slice(0, -exit[0].length) };
    return { summary: text.startsWith("Denied:") ? t("denied", "已拒绝") : t("failed", "失败"), text };
  }
  if (typeof diff === "string") {
    const diagnostics = diagnosticsOf(end.result);
    const summary = diagnostics?.errors ? plural(diagnostics.errors, "new error", "个新错误") : undefined;
    return { summary, text, diff, diagnostics };
  }
  if (category === "plan" && Array.isArray(todos))
    return { summary: `${todos.filter(({ status }) => status === "completed").length}/${todos.length}`, text, todos };
  if (typeof matches === "number") return { summary: plural(matches, "result", "处匹配"), text };
  if (typeof files === "number") return { summary: plural(files, "file", "个文件"), text };
  if (typeof toolCallCount === "number") return { summary: plural(toolCallCount, "call", "次调用"), text };
  if (typeof taskId === "string") return { summary: t("in the background", "后台运行"), text };
  if (typeof answer === "string") return { summary: visible(oneLine(answer, 30)), text };
  return {
    summary:
      category === "read" && text ? plural(text.replace(/\n+$/, "").split("\n").length, "line", "行") : undefined,
    text,
  };
}
