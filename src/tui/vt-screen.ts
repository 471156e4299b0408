import type { Terminal as Emulator, IUnicodeVersionProvider } from "@xterm/headless";
import { codePointWidth } from "./ansi.ts";

const ZERO_WIDTH_JOINER = 0x200d;

/** The emulator's own table is older than emoji. A property is packed as state, two bits of width, and "joins". */
const CURRENT_WIDTHS: IUnicodeVersionProvider = {
  version: "current",
  wcwidth: (codePoint) => codePointWidth(codePoint) as 0 | 1 | 2,
  charProperties(codePoint, preceding) {
    const [before, own] = [(preceding >> 1) & 3, codePointWidth(codePoint)];
    const isSkinTone = codePoint >= 0x1f3fb && codePoint <= 0x1f3ff;
    const joins = before > 0 && (own === 0 || isSkinTone || preceding >> 3 === 1);
    const width = joins ? (codePoint === 0xfe0f ? 2 : before) : own;
    return (Number(codePoint === ZERO_WIDTH_JOINER) << 3) | (width << 1) | Number(joins);
  },
};

/** A terminal emulator with no display: write to it, and read what a person would see. */
export class VirtualScreen {
  /** The `@xterm/headless` terminal inside, for colours, modes and replies. */
  readonly emulator: Emulator;

  constructor(columns = 80, rows = 24, scrollback = 100_000) {
    // Only now, since the component library exports this class to those who never use it.
    const { Terminal } = require("@xterm/headless") as typeof import("@xterm/headless");
    this.emulator = new Terminal({ cols: columns, rows, scrollback, allowProposedApi: true, logLevel: "off" });
    this.emulator.unicode.register(CURRENT_WIDTHS);
    this.emulator.unicode.activeVersion = CURRENT_WIDTHS.version;
  }

  /** Counted from 0, within the visible rows. */
  get cursor(): { row: number; column: number } {
    const { cursorY, cursorX } = this.emulator.buffer.active;
    return { row: cursorY, column: cursorX };
  }

  /** Takes effect at once. */
  write(data: string | Uint8Array): void {
    (this.emulator as unknown as { _core: { writeSync(data: string | Uint8Array): void } })._core.writeSync(data);
  }

  resize(columns: number, rows: number): void {
    this.emulator.resize(columns, rows);
  }

  /** The visible rows, without spaces at their ends. */
  lines(): string[] {
    const { active } = this.emulator.buffer;
    return Array.from({ length: this.emulator.rows }, (_, row) =>
      (active.getLine(active.baseY + row)?.translateToString(true) ?? "").trimEnd(),
    );
  }

  /** The scrollback and the screen, with the rows that the terminal wrapped joined again. */
  text(fromRow = 0): string {
    const { active } = this.emulator.buffer;
    let text = "";
    for (let row = fromRow; row < active.length; row++) {
      const line = active.getLine(row);
      text += (row > fromRow && !line?.isWrapped ? "\n" : "") + (line?.translateToString(true) ?? "");
    }
    return text.replace(/ +$/gm, "").trimEnd();
  }
}
