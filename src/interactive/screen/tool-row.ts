import { mainArgument } from "../../protocol/call-text.ts";
import { textOf } from "../../protocol/content.ts";
import type { AgentEvent } from "../../protocol/events.ts";
import type { TodoItem } from "../../protocol/todos.ts";
import { USER_SHELL } from "../../protocol/vocabulary.ts";
import { count, tail } from "../../system/text.ts";
import { printable, truncateToWidth, visibleWidth } from "../../tui/ansi.ts";
import { Diff } from "../../tui/components/diff.ts";
import { formatElapsed } from "../../tui/components/loader.ts";
import { hang, wrapTextWithAnsi } from "../../tui/wrap.ts";
import type { ToolDrawing } from "../launch.ts";
import {
  diagnosticLines,
  diffOf,
  hasSeveralFiles,
  outcomeOf,
  outputLines,
  subjectOf,
  type ToolEnd,
  todosOf,
} from "../wording.ts";
import type { Detail } from "./details.ts";
import { keyName, type Look } from "./look.ts";

/** How many rows are shown under a call, before the rest is folded. */
const SHOWN = { output: 3, error: 6, running: 5, userShell: 40, diff: 24, diagnostics: 4, innerCalls: 5 };
const MAX_INNER_CALLS_KEPT = 200;
const MAX_LIVE_CHARS = 4000;

/** One tool call: a row, and under it the calls that it makes and the end of its output. */
export class ToolRow implements Detail {
  partial = "";
  readonly #call: AgentEvent<"tool_execution_start">;
  readonly #tool: ToolDrawing | undefined;
  readonly #look: Look;
  readonly #subject: string;
  readonly #inner: ToolRow[] = [];
  #innerCount = 0;
  #end: ToolEnd | undefined;
  #outcome: ReturnType<typeof outcomeOf> | undefined;

  constructor(call: AgentEvent<"tool_execution_start">, tool: ToolDrawing | undefined, cwd: string, look: Look) {
    this.#call = call;
    this.#tool = tool;
    this.#look = look;
    this.#subject = subjectOf(call.input, cwd);
  }

  get end(): ToolEnd | undefined {
    return this.#end;
  }

  get asksUser(): boolean {
    return this.#call.category === "question";
  }

  get title(): string {
    return `${this.#name} ${this.#subject}`;
  }

  get revision(): string {
    return `${this.#innerCount} ${this.end ? "ended" : this.partial}`;
  }

  get #name(): string {
    return printable(this.#call.label ?? this.#call.toolName).replaceAll("\n", " ");
  }

  finish(end: ToolEnd): void {
    this.#end = end;
    this.#outcome = outcomeOf(end);
  }

  addInner(row: ToolRow): void {
    this.#innerCount++;
    if (this.#inner.push(row) > MAX_INNER_CALLS_KEPT) this.#inner.shift();
  }

  render(width: number): string[] {
    const { theme } = this.#look;
    const room = Math.max(1, width - 2);
    const inner = this.#inner.slice(-SHOWN.innerCalls).map((row) => row.#heading(room));
    const earlier = this.#innerCount - inner.length;
    const body = [
      ...(earlier ? [theme.muted(`… ${count(earlier, "earlier call")}`)] : []),
      ...inner,
      ...this.#body(room),
    ];
    return [this.#heading(width), ...body.map((row) => `  ${truncateToWidth(row, room)}`)];
  }

  /** All of it, for the viewer. */
  expanded(width: number): string[] {
    const { theme } = this.#look;
    const { input } = this.#call;
    const wrapped = (lines: string[]): string[] => wrapTextWithAnsi(lines.join("\n"), width, { words: false });
    const diff = this.end && diffOf(this.end);
    if (diff)
      return [
        ...new Diff(diff, { theme, fileNames: hasSeveralFiles(diff) }).render(width),
        ...this.#diagnostics(width),
      ];
    const given = mainArgument(input) ?? JSON.stringify(input, null, 2) ?? "";
    const fitsTitle = !given.includes("\n") && visibleWidth(given) < width - 20;
    const output = this.end ? textOf(this.end.result.content) : this.partial;
    return [
      ...(fitsTitle ? [] : [...wrapped(outputLines(given).map(theme.code)), ""]),
      ...this.#inner.map((row) => row.#heading(width)),
      ...(this.#ownResult(width, true) ?? wrapped(outputLines(output))),
    ];
  }

  #heading(width: number): string {
    const { theme } = this.#look;
    const { end } = this;
    const mark = !end ? theme.accent("○") : end.isError ? theme.error("✗") : theme.success("✓");
    const waitedForUser = this.asksUser || this.#outcome?.summary === "denied";
    const time = end && end.durationMs >= 2000 && !waitedForUser ? formatElapsed(end.durationMs) : "";
    const facts = [this.#outcome?.summary, time].filter(Boolean).join(" · ");
    const aside = facts && width >= 40 ? ` · ${facts}` : "";
    const room = width - 2 - visibleWidth(aside);
    const [own] = attempt(() => this.#tool?.renderCall?.(this.#call.input, room)) ?? [];
    const text = truncateToWidth(own ?? `${theme.bold(this.#name)} ${this.#subject}`.trimEnd(), room);
    return truncateToWidth(`${mark} ${text}${theme.muted(aside)}`, width);
  }

  #body(width: number): string[] {
    const { theme } = this.#look;
    const { end } = this;
    const more = (hidden: number): string[] =>
      hidden > 0 ? [theme.muted(`… ${count(hidden, "more line")} (${keyName(this.#look, "app.expand")})`)] : [];
    const head = (rows: string[], limit: number): string[] =>
      rows.length > limit + 1 ? [...rows.slice(0, limit), ...more(rows.length - limit)] : rows;
    const callRows = attempt(() => this.#tool?.renderCall?.(this.#call.input, width))?.slice(1, SHOWN.error) ?? [];
    if (!end)
      return [...callRows, ...outputLines(tail(this.partial, MAX_LIVE_CHARS)).slice(-SHOWN.running).map(theme.muted)];

    const own = this.#ownResult(width, false);
    if (own) return [...callRows, ...head(own, SHOWN.diff)];
    const [diff, todos] = [diffOf(end), todosOf(end)];
    if (diff)
      return [
        ...head(new Diff(diff, { theme, fileNames: hasSeveralFiles(diff) }).render(width), SHOWN.diff),
        ...this.#diagnostics(width, SHOWN.diagnostics),
      ];
    if (todos) return todos.flatMap((item) => this.#todoRows(item, width));
    const { lines = [] } = this.#outcome ?? {};
    const isUsers = end.toolName === USER_SHELL;
    // A command's news is at the end of its output. Anything else begins with it.
    if (isUsers || (end.category === "command" && end.result.details)) {
      const limit = isUsers ? SHOWN.userShell : end.isError ? SHOWN.error : SHOWN.output;
      const shown = lines.length > limit + 1 ? lines.slice(-limit) : lines;
      return [...more(lines.length - shown.length), ...(isUsers ? shown : shown.map(theme.muted))];
    }
    if (!end.isError) return [...callRows, ...head(lines.map(theme.muted), SHOWN.output)];
    return head(
      lines.flatMap((line) => wrapTextWithAnsi(theme.muted(line), width)),
      SHOWN.error,
    );
  }

  #diagnostics(width: number, limit?: number): string[] {
    const lines = this.end ? diagnosticLines(this.end, limit) : [];
    return lines.flatMap((line) => wrapTextWithAnsi(this.#look.theme.warning(line), width));
  }

  #todoRows({ content, status }: TodoItem, width: number): string[] {
    const { theme } = this.#look;
    const [mark, style] = {
      completed: [theme.success("✓"), theme.muted] as const,
      in_progress: [theme.accent("▸"), theme.bold] as const,
      pending: [theme.muted("○"), (text: string) => text] as const,
    }[status];
    return hang(wrapTextWithAnsi(style(printable(content)), width - 2), `${mark} `);
  }

  #ownResult(width: number, expanded: boolean): string[] | undefined {
    const { end } = this;
    return end && attempt(() => this.#tool?.renderResult?.({ ...end.result, isError: end.isError }, width, expanded));
  }
}

/** A tool's own drawing is someone else's code. When it fails, the usual one is used. */
function attempt(draw: () => string[] | undefined): string[] | undefined {
  try {
    return draw()?.map(String);
  } catch {
    return undefined;
  }
}
