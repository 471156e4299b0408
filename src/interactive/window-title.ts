import { basename } from "node:path";
import type { State } from "../protocol/shapes.ts";
import { oneLine } from "../system/text.ts";
import { printable } from "../tui/ansi.ts";
import type { Terminal } from "../tui/terminal.ts";

const [SAVE, RESTORE] = ["\x1b[22;2t", "\x1b[23;2t"];
const MARKS = { idle: "", working: "● ", waiting: "? " };

/** Names the window for its session, and shows from another tab whether it works or waits. */
export class WindowTitle {
  readonly #terminal: Terminal;
  #shown: string | undefined;
  #isOver = false;

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  show({ name, cwd }: State, activity: keyof typeof MARKS): void {
    const title = `${MARKS[activity]}ama · ${printable(oneLine(name ?? basename(cwd), 60))}`;
    if (title === this.#shown || this.#isOver) return;
    this.#terminal.write(`${this.#shown === undefined ? SAVE : ""}\x1b]2;${title}\x1b\\`);
    this.#shown = title;
  }

  /** A terminal that keeps no earlier title is left with none. */
  restore(): void {
    if (this.#shown !== undefined && !this.#isOver) this.#terminal.write(`\x1b]2;\x1b\\${RESTORE}`);
    this.#isOver = true;
  }
}
