import { isatty } from "node:tty";
import { describePhase, type Phase } from "../features/workflow/phases.ts";
import { writeStderr } from "../system/stdio.ts";
import { inert } from "../system/text.ts";

const FRAME_MS = 100;
const MAX_LIVE_ROWS = 8;

/** A workflow's progress on standard error: a line when a phase starts or ends, and on a terminal live counts below. */
export class WorkflowProgressView {
  readonly #live: boolean;
  readonly #running = new Map<string, Phase>();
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

  line(text: string): void {
    this.#draw(`${inert(text)}\n`);
  }

  #draw(finished: string): void {
    clearTimeout(this.#frame);
    this.#frame = undefined;
    const erase = this.#rowsDrawn ? `\x1b[${this.#rowsDrawn}F\x1b[J` : "";
    const rows = this.#live ? [...this.#running.values()].slice(-MAX_LIVE_ROWS) : [];
    this.#rowsDrawn = rows.length;
    // With wrapping off, each row takes one line whatever the width.
    const live = rows.map((phase) => `\x1b[?7l${inert(describePhase(phase))}\x1b[?7h\n`);
    writeStderr(erase + finished + live.join(""));
  }
}
