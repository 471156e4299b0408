import { isatty } from "node:tty";
import { describePhase, type Phase } from "../../features/workflow/phases.ts";
import { writeStderr } from "../../system/stdio.ts";
import { inert, oneLine } from "../../system/text.ts";
import { truncateToWidth } from "../../tui/ansi.ts";

const FRAME_MS = 100;
const MAX_LIVE_ROWS = 8;
const MIN_TITLE_COLUMNS = 10;
const STATUS_LINE_MS = 10_000;

/** A long title gives way to the counts. */
function liveRow(phase: Phase): string {
  const room = (process.stderr.columns || Number.POSITIVE_INFINITY) - describePhase({ ...phase, title: "" }).length;
  return describePhase({
    ...phase,
    title: truncateToWidth(oneLine(phase.title, phase.title.length), Math.max(MIN_TITLE_COLUMNS, room)),
  });
}

/** A workflow's progress on standard error: a line when a phase starts or ends, and on a terminal live counts below. */
export class WorkflowProgressView {
  readonly #live: boolean;
  readonly #running = new Map<string, Phase>();
  #status = { text: "", printed: "", at: 0 };
  #rowsDrawn = 0;
  #frame: Timer | undefined;

  constructor(term: string | undefined) {
    this.#live = isatty(2) && term !== "dumb";
  }

  phase(phase: Phase): void {
    const isNew = !this.#running.has(phase.title);
    if (phase.status === "running") this.#running.set(phase.title, phase);
    else this.#running.delete(phase.title);
    if (phase.status !== "running" || (isNew && !this.#live)) this.line(describePhase(phase));
    else if (this.#live) this.#frame ??= setTimeout(() => this.#draw(""), FRAME_MS).unref();
  }

  /** A row below the phases or, where nothing can be redrawn, a line now and then. Empty text removes it. */
  status(text: string): void {
    const status = this.#status;
    const hasChanged = text !== status.text;
    status.text = text;
    if (this.#live && hasChanged) this.#draw("");
    if (this.#live || !text || text === status.printed || Date.now() - status.at < STATUS_LINE_MS) return;
    this.#status = { text, printed: text, at: Date.now() };
    this.line(text);
  }

  line(text: string): void {
    this.#draw(`${inert(text)}\n`);
  }

  #draw(finished: string): void {
    clearTimeout(this.#frame);
    this.#frame = undefined;
    const erase = this.#rowsDrawn ? `\x1b[${this.#rowsDrawn}F\x1b[J` : "";
    const rows = this.#live
      ? [...[...this.#running.values()].slice(-MAX_LIVE_ROWS).map(liveRow), this.#status.text].filter(Boolean)
      : [];
    this.#rowsDrawn = rows.length;
    // With wrapping off, each row takes one line whatever the width.
    const live = rows.map((row) => `\x1b[?7l${inert(row)}\x1b[?7h\n`);
    writeStderr(erase + finished + live.join(""));
  }
}
