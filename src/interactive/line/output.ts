import type { AgentEvent } from "../../protocol/events.ts";
import { formatTodos } from "../../protocol/todos.ts";
import type { NotificationLevel } from "../../protocol/vocabulary.ts";
import { USER_SHELL } from "../../protocol/vocabulary.ts";
import { isShown, noticeFor } from "../../protocol/wording.ts";
import { type OutputStream, writeStderr } from "../../system/stdio.ts";
import { count, inert, oneLine, tail } from "../../system/text.ts";
import { diagnosticLines, diffOf, outcomeOf, subjectOf, type ToolEnd, todosOf } from "../wording.ts";

const MAX_LINE_CHARS = 300;
const MAX_HELD_CHARS = 1000;
const SHOWN_LINES = { output: 3, error: 10, diff: 40, diagnostics: 6 };
const LABELS: Record<NotificationLevel, string> = { info: "", warn: "Warning: ", error: "Error: " };

/** Events as plain text that only ever grows: no colour, no symbols to spell out, and nothing written over. */
export class LineOutput {
  readonly #stream: OutputStream;
  readonly #cwd: () => string;
  /** Whether warnings and errors go to standard error, as a program that reads the output expects. */
  readonly #piped: boolean;
  /** The start of an escape sequence, which has to be whole before it can be dropped. */
  #held = "";
  #midLine = false;
  #streamed = false;
  #thinking = false;

  constructor(stream: OutputStream, cwd: () => string, piped: boolean) {
    this.#stream = stream;
    this.#cwd = cwd;
    this.#piped = piped;
  }

  /** Text that the user's input, or more text, will follow on the same line. */
  write(text: string): void {
    const safe = inert(text);
    if (safe) this.#midLine = !safe.endsWith("\n");
    this.#stream.write(safe);
  }

  line(text: string): void {
    this.endLine();
    this.write(`${text}\n`);
  }

  endLine(): void {
    this.write(this.#held);
    this.#held = "";
    if (this.#midLine) this.write("\n");
  }

  /** The terminal has echoed the user's Enter. */
  noteEcho(): void {
    this.#midLine = false;
  }

  notice(level: NotificationLevel, message: string): void {
    if (this.#piped && level !== "info") writeStderr(`ama: ${inert(message)}\n`);
    else this.line(LABELS[level] + message);
  }

  /** With `replaying`, the user's own prompts are shown too. */
  handle(event: AgentEvent, replaying = false): void {
    if (event.type === "message_start") [this.#streamed, this.#thinking] = [false, false];
    else if (event.type === "message_update" && event.kind === "text") this.#addText(event.delta);
    else if (event.type === "message_update" && event.kind === "thinking" && !this.#thinking && !replaying) {
      this.#thinking = true;
      if (!this.#piped) this.line("Thinking.");
    } else if (event.type === "message_end") {
      if (!this.#streamed) this.#addText(event.text);
      this.endLine();
    } else if (event.type === "turn_end" && replaying) this.endLine();
    else if (event.type === "user_message" && isShown(event) && (event.origin || replaying))
      this.line(`${event.origin ? `From ${event.origin}` : "You"}: ${oneLine(event.text, 1000)}`);
    else if (event.type === "tool_execution_start" && event.toolName !== USER_SHELL) {
      const subject = oneLine(subjectOf(event.input, this.#cwd()), MAX_LINE_CHARS);
      this.line(`${event.parentToolCallId ? "  " : ""}Tool ${event.toolName}${subject && `: ${subject}`}`);
    } else if (
      event.type === "tool_execution_end" &&
      (event.isError || !event.parentToolCallId || diagnosticLines(event).length)
    )
      this.#showEnd(event);
    else if (event.type === "status" && event.text) this.line(`Status: ${event.text}`);
    const notice = noticeFor(event);
    if (notice) this.notice(notice.level, notice.message);
  }

  #addText(delta: string): void {
    if (!this.#streamed) this.endLine();
    this.#streamed = true;
    const text = this.#held + delta;
    // biome-ignore lint/suspicious/noControlCharactersInRegex: it finds an escape sequence that has been cut off
    this.#held = /\x1b(?:\[[0-?]*|\][^\x07\x1b\n]*)?$/.exec(tail(text, MAX_HELD_CHARS))?.[0] ?? "";
    this.write(text.slice(0, text.length - this.#held.length));
  }

  #showEnd(end: ToolEnd): void {
    const { summary, lines } = outcomeOf(end);
    if (end.toolName === USER_SHELL) {
      if (lines.length || summary) this.line([...lines, ...(summary ? [`(${summary})`] : [])].join("\n"));
      return;
    }
    const [diff, todos] = [diffOf(end)?.split("\n").slice(2), todosOf(end)];
    const all = diff ?? (todos ? formatTodos(todos).split("\n") : lines);
    const limit = diff || todos ? SHOWN_LINES.diff : end.isError ? SHOWN_LINES.error : SHOWN_LINES.output;
    const shown = end.category === "command" ? all.slice(-limit) : all.slice(0, limit);
    const hidden = all.length > shown.length && `${count(all.length - shown.length, "line")} not shown`;
    const facts = [`${end.toolName} ${end.isError ? "failed" : "done"}`, summary, hidden].filter(Boolean).join(", ");
    const cut = (line: string): string => (line.length > MAX_LINE_CHARS ? oneLine(line, MAX_LINE_CHARS) : line);
    const diagnostics = diff ? diagnosticLines(end, SHOWN_LINES.diagnostics) : [];
    this.line(
      [...shown, ...diagnostics]
        .map(cut)
        .concat(`(${facts})`)
        .map((line) => `  ${line}`)
        .join("\n"),
    );
  }
}
