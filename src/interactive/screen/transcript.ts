import { mainArgument } from "../../protocol/call-text.ts";
import type { AgentEvent } from "../../protocol/events.ts";
import type { CommandResult } from "../../protocol/shapes.ts";
import { type NotificationLevel, USER_SHELL } from "../../protocol/vocabulary.ts";
import { isShown, noticeFor } from "../../protocol/wording.ts";
import { count, head, oneLine, tail } from "../../system/text.ts";
import { printable, truncateToWidth, visibleWidth } from "../../tui/ansi.ts";
import type { Component } from "../../tui/component.ts";
import { Diff } from "../../tui/components/diff.ts";
import { formatElapsed } from "../../tui/components/loader.ts";
import { Markdown } from "../../tui/components/markdown.ts";
import { MarkdownStream } from "../../tui/components/markdown-stream.ts";
import type { TUI } from "../../tui/tui.ts";
import { hang, wrapTextWithAnsi } from "../../tui/wrap.ts";
import type { Desk } from "../launch.ts";
import { type Detail, textDetail } from "./details.ts";
import { keyName, type Look } from "./look.ts";
import { ToolRow } from "./tool-row.ts";

const MAX_DETAILS_KEPT = 200;
const MAX_PROMPT_ROWS = 12;
const MAX_RESULT_ROWS = 2000;

/** Entries of one row each stand close together. A reply to a command stands right under the command. */
type Spacing = "apart" | "compact" | "attached";

/**
 * The conversation. What is finished is printed once; `render` draws only what is still going on, so that the cost of
 * a frame does not grow with the history.
 */
export class Transcript implements Component {
  /** What was folded, oldest first, for the viewer. */
  readonly details: Detail[] = [];
  /** A `!command` that has drawn itself on this screen, and needs no row when it is reported. */
  ownCommand: string | undefined;
  readonly #desk: Desk;
  readonly #cwd: () => string;
  readonly #tui: TUI;
  readonly #look: Look;
  readonly #calls = new Map<string, ToolRow>();
  /** The calls that are not printed yet, in the order in which they began. */
  #waiting: ToolRow[] = [];
  #reply: { stream: MarkdownStream; printed: boolean } | undefined;
  #thinking: { text: string; since: number } | undefined;
  #streamed = false;
  #requestedAt = 0;
  #last: Spacing | "command" = "apart";

  constructor(tui: TUI, look: Look, desk: Desk, cwd: () => string) {
    this.#cwd = cwd;
    this.#desk = desk;
    this.#tui = tui;
    this.#look = look;
  }

  get #width(): number {
    return this.#tui.terminal.columns;
  }

  handle(event: AgentEvent): void {
    if (event.type === "message_update") {
      if (event.kind === "text") this.#addText(event.delta);
      else if (event.kind === "thinking") this.#addThinking(event.delta);
      else this.#endMessage();
    } else if (event.type === "message_start") [this.#streamed, this.#requestedAt] = [false, Date.now()];
    else if (event.type === "message_end") {
      if (!this.#streamed && event.text) this.#addText(event.text);
      this.#endMessage();
    } else if (event.type === "retry" || event.type === "turn_end" || event.type === "agent_end") this.#endMessage();
    else if (event.type === "user_message" && isShown(event)) this.#printPrompt(event);
    else if (event.type === "tool_execution_start") this.#startCall(event);
    else if (event.type === "tool_execution_update") {
      const row = this.#calls.get(event.toolCallId);
      if (row) row.partial = event.partial;
    } else if (event.type === "tool_execution_end") this.#endCall(event);
    const notice = noticeFor(event);
    if (notice) this.notice(notice.level, notice.message);
  }

  render(width: number): string[] {
    const { theme } = this.#look;
    const rows: string[] = [];
    let last = this.#last;
    const add = (more: string[], spacing: Spacing): void => {
      if (more.length) rows.push(...gap(last, spacing), ...more);
      last = spacing;
    };
    if (this.#thinking) {
      const latest = wrapTextWithAnsi(printable(tail(this.#thinking.text, 600)).replace(/\s+/g, " ").trim(), width - 2);
      add(hang(latest.slice(-2), "∴ ").map(theme.muted), "compact");
    }
    if (this.#reply?.printed) rows.push(...this.#reply.stream.render(width));
    else if (this.#reply) add(this.#reply.stream.render(width), "apart");
    for (const call of this.#waiting) add(call.render(width), "compact");
    return rows;
  }

  /** Whether a call is running that asks the user something. */
  get isAsking(): boolean {
    return [...this.#calls.values()].some((row) => row.asksUser);
  }

  print(rows: readonly string[], spacing: Spacing = "apart"): void {
    if (!rows.length) return;
    this.#tui.print([...gap(this.#last, spacing), ...rows]);
    this.#last = spacing === "compact" && rows.length > 1 ? "apart" : spacing;
  }

  notice(level: NotificationLevel, message: string): void {
    const { theme } = this.#look;
    const [mark, style] = (
      { info: ["·", theme.muted], warn: ["!", theme.warning], error: ["✗", theme.error] } as const
    )[level];
    const rows = hang(wrapTextWithAnsi(printable(message), this.#width - 2), `${mark} `).map(style);
    this.print(rows.slice(0, MAX_RESULT_ROWS), this.#last === "command" ? "attached" : "apart");
  }

  /** A command, as it was typed. */
  echo(typed: string): void {
    this.#printPrompt({ text: typed, images: 0 });
    this.#last = "command";
  }

  showResult({ text, format = "plain" }: CommandResult): void {
    if (!text) return;
    const { theme } = this.#look;
    const draw = (width: number): string[] => {
      if (format === "plain")
        return printable(text)
          .split("\n")
          .flatMap((line) => wrapColumns(line, width));
      return (format === "diff" ? new Diff(text, { theme }) : new Markdown(text, { theme })).render(width);
    };
    const rows = this.#folded(draw(this.#width - 2), MAX_RESULT_ROWS, { title: "Output", expanded: draw });
    this.print(hang(rows, "  "), "attached");
  }

  /** Drops what was going on, before it is told again from the start. */
  forgetUnfinished(): void {
    this.#calls.clear();
    this.#waiting = [];
    this.#reply = this.#thinking = undefined;
  }

  /** A rule across the screen, where one conversation ends and another begins. */
  divide(label: string): void {
    const text = truncateToWidth(`── ${printable(label)} ${"─".repeat(40)}`, Math.min(this.#width, 60), "");
    this.print([this.#look.theme.muted(text)]);
  }

  #keep(detail: Detail): void {
    if (this.details.push(detail) > MAX_DETAILS_KEPT) this.details.shift();
  }

  #folded(rows: string[], limit: number, detail: Detail): string[] {
    if (rows.length <= limit + 1) return rows;
    this.#keep(detail);
    return [
      ...rows.slice(0, limit),
      this.#look.theme.muted(`… the rest is folded (${keyName(this.#look, "app.expand")})`),
    ];
  }

  #printPrompt({ text, images, origin }: { text: string; images: number; origin?: string }): void {
    const { theme } = this.#look;
    const room = this.#width - 2;
    const start = printable(head(text, room * MAX_PROMPT_ROWS * 4));
    const rows = wrapTextWithAnsi(origin ? `${theme.muted(printable(origin))} ${start}` : theme.bold(start), room);
    const shown = this.#folded(
      rows,
      MAX_PROMPT_ROWS,
      textDetail("Prompt", () => text),
    );
    const attached = images ? [theme.muted(`[${count(images, "image")}]`)] : [];
    this.print(
      hang([...shown, ...attached], theme.accent(origin ? "↳ " : "❯ ")).map((row) => truncateToWidth(row, this.#width)),
    );
  }

  #addThinking(delta: string): void {
    if (!this.#thinking) {
      this.#endMessage();
      const thinking = { text: "", since: this.#requestedAt };
      this.#thinking = thinking;
      this.#keep(textDetail("Thinking", () => thinking.text));
    }
    this.#thinking.text += delta;
  }

  #addText(delta: string): void {
    this.#endThinking();
    this.#streamed = true;
    this.#reply ??= { stream: new MarkdownStream(this.#look), printed: false };
    this.#printReply(this.#reply.stream.append(delta, this.#width));
  }

  #printReply(rows: string[]): void {
    if (!rows.length || !this.#reply) return;
    if (this.#reply.printed) this.#tui.print(rows);
    else this.print(rows);
    this.#reply.printed = true;
  }

  #endThinking(): void {
    const { text = "", since = 0 } = this.#thinking ?? {};
    this.#thinking = undefined;
    if (!text.trim()) return;
    const elapsed = Date.now() - since;
    const row = `∴ Thought${elapsed >= 1000 ? ` for ${formatElapsed(elapsed)}` : ""} · ${printable(oneLine(text, 300))}`;
    this.print([this.#look.theme.muted(truncateToWidth(row, Math.min(this.#width, 120)))], "compact");
  }

  #endMessage(): void {
    this.#endThinking();
    this.#printReply(this.#reply?.stream.end(this.#width) ?? []);
    this.#reply = undefined;
  }

  #startCall(event: AgentEvent<"tool_execution_start">): void {
    if (event.toolName === USER_SHELL && mainArgument(event.input) === this.ownCommand) {
      this.ownCommand = undefined;
      return;
    }
    const row = new ToolRow(event, this.#desk.drawingOf(event.toolName), this.#cwd(), this.#look);
    this.#calls.set(event.toolCallId, row);
    if (event.parentToolCallId) this.#calls.get(event.parentToolCallId)?.addInner(row);
    else {
      this.#waiting.push(row);
      this.#keep(row);
    }
  }

  #endCall(event: AgentEvent<"tool_execution_end">): void {
    this.#calls.get(event.toolCallId)?.finish(event);
    this.#calls.delete(event.toolCallId);
    for (let [first] = this.#waiting; first?.end; [first] = this.#waiting) {
      this.print(first.render(this.#width), "compact");
      this.#waiting.shift();
    }
  }
}

function gap(last: Spacing | "command", next: Spacing): string[] {
  return (next === "attached" && (last === "command" || last === "attached")) || (last === "compact" && next === last)
    ? []
    : [""];
}

/** A line whose columns are set off by spaces goes on under its second column. */
function wrapColumns(line: string, width: number): string[] {
  const [label = ""] = /^.{1,30}? {2,}/.exec(line) ?? [];
  const room = width - visibleWidth(label);
  if (room < 24) return wrapTextWithAnsi(visibleWidth(line) > width ? line.replace(/ {2,}/g, "  ") : line, width);
  return hang(wrapTextWithAnsi(line.slice(label.length), room), label);
}
