import { SGR_RESET, safeRow, truncateToWidth, visibleWidth } from "./ansi.ts";
import { CURSOR_MARKER } from "./component.ts";
import { HIDE_CURSOR, SHOW_CURSOR, type Terminal } from "./terminal.ts";
import { wrapTextWithAnsi } from "./wrap.ts";

const WRAP_OFF = "\x1b[?7l";
const WRAP_ON = "\x1b[?7h";
const CLEAR_ROW = "\x1b[2K";
/** From the second column, because tmux copies a screen that is cleared from its corner into the scrollback. */
const CLEAR_DOWN = `${CLEAR_ROW}\x1b[C\x1b[J\r`;

interface Position {
  row: number;
  column: number;
}

const up = (rows: number): string => (rows > 0 ? `\x1b[${rows}A` : "");
const closed = (row: string): string => (row.includes("\x1b[") ? row + SGR_RESET : row);

/**
 * Works out what to write so that the bottom of the screen shows a frame. It moves the cursor only relative to where
 * it left it, and never above the frame, so what has been printed stays as it is.
 */
export class Painter {
  readonly #terminal: Terminal;
  /** As the components gave them, and as they were drawn. */
  #given: string[] = [];
  #drawn: string[] = [];
  /** Without a caret the cursor waits at the frame's first cell, from which most terminals' reflow cannot move it. */
  #caret: Position | undefined;
  #size = "";
  #height = 0;
  /** The frame's first row on the screen, supposing that the program began at the top. */
  #top = 0;

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  /** Has the next frame drawn whole. */
  forget(): void {
    this.#size = "";
  }

  /** `printed` goes above the frame for good. Gives nothing when the screen is right as it is. */
  paint(printed: readonly string[], frame: readonly string[]): string {
    const { columns, rows: height } = this.#terminal;
    const rows = visiblePart(frame.length ? frame : [""], height);
    const size = `${columns}x${height}`;
    const whole = size !== this.#size || printed.length > 0;
    if (!whole && Bun.deepEquals(rows, this.#given)) return "";

    let output = HIDE_CURSOR;
    let at = this.#caret?.row ?? 0;
    const moveTo = (row: number): void => {
      output += `\r${row > at ? "\n".repeat(row - at) : up(at - row)}`;
      at = row;
    };
    if (whole) {
      const above = this.#rowsAboveCursor(columns, height);
      output += `\r${up(above)}${CLEAR_DOWN}`;
      this.#top = Math.max(0, Math.min(this.#top + at, height - 1) - above) + printed.length;
      for (const row of printed) output += `${closed(safeRow(row).replaceAll(CURSOR_MARKER, ""))}\r\n`;
      [at, this.#given, this.#drawn] = [0, [], []];
    }

    // A row that the terminal finds wider than was counted must not wrap, or every later move would be off.
    output += WRAP_OFF;
    const drawn = rows.map((row, i) => {
      if (row === this.#given[i]) return this.#drawn[i] ?? "";
      const text = truncateToWidth(safeRow(row).replaceAll(CURSOR_MARKER, ""), columns, "");
      if (text !== this.#drawn[i]) {
        moveTo(i);
        output += CLEAR_ROW + closed(text);
      }
      return text;
    });
    if (this.#drawn.length > rows.length) {
      moveTo(rows.length);
      output += CLEAR_DOWN;
    }
    this.#caret = caretIn(rows, columns);
    moveTo(this.#caret?.row ?? 0);
    if (this.#caret) output += `\x1b[${this.#caret.column + 1}G${SHOW_CURSOR}`;
    [this.#given, this.#drawn, this.#size, this.#height] = [rows, drawn, size, height];
    this.#top = Math.min(this.#top, height - rows.length);
    return output + WRAP_ON;
  }

  /** Leaves the frame on the screen, with the cursor on a new row after it, and starts afresh from there. */
  release(): string {
    const below = this.#drawn.join("") ? this.#drawn.length - (this.#caret?.row ?? 0) : 0;
    [this.#given, this.#drawn, this.#caret, this.#size] = [[], [], undefined, ""];
    return `\r${"\n".repeat(below)}`;
  }

  /** How far up the frame begins, now that a narrower terminal may have wrapped its rows. */
  #rowsAboveCursor(columns: number, height: number): number {
    const { row = 0, column = 0 } = this.#caret ?? {};
    const { reflow } = this.#terminal;
    const added = (rows: string[]): number =>
      rows.reduce((sum, text) => sum + wrapTextWithAnsi(text, columns, { words: false }).length - 1, 0);
    if (reflow === "none") return row;
    const above = row + added(this.#drawn.slice(0, row));
    if (reflow === "follows-text") return above + Math.floor(column / columns);
    // The cursor's own row is cut instead of wrapped, and a lower screen first drops the rows below it.
    const kept = Math.max(0, Math.min(height, this.#height) - this.#top);
    return above + added(this.#drawn.slice(row + 1, kept));
  }
}

/** A frame that is taller than the screen shows its end, or as much of that as keeps the caret in sight. */
function visiblePart(frame: readonly string[], height: number): string[] {
  const caretRow = frame.findIndex((row) => row.includes(CURSOR_MARKER));
  const start = Math.max(0, Math.min(frame.length - height, caretRow < 0 ? frame.length : caretRow));
  return frame.slice(start, start + height);
}

function caretIn(rows: readonly string[], columns: number): Position | undefined {
  const row = rows.findLastIndex((text) => text.includes(CURSOR_MARKER));
  const [before] = rows[row]?.split(CURSOR_MARKER) ?? [];
  return before === undefined ? undefined : { row, column: Math.min(visibleWidth(safeRow(before)), columns - 1) };
}
