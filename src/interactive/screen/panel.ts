import { truncateToWidth } from "../../tui/ansi.ts";
import type { Style } from "../../tui/theme.ts";
import { flow, type Look } from "./look.ts";

/** Something that takes the keyboard for a while, in the live frame: a dialog, a picker, a viewer. */
export interface Panel {
  /** `active` is false while keys still go to the editor. */
  render(width: number, height: number, active: boolean): string[];
  handleInput(data: string): void;
  /** Whether it takes typed text. From one that does not, text goes on to the editor. */
  readonly takesText: boolean;
  /** Answers it with a word that was typed into the editor, such as "y". False when that is no answer. */
  answerWith?(word: string): boolean;
}

/** The cells that `framed` adds to each row. */
export const FRAME_WIDTH = 2;

/** A bar down the left and none on the right, so that a row is no wider than its text when the terminal reflows it. */
export function framed(rows: readonly string[], width: number, colour: Style): string[] {
  return rows.map((row) => truncateToWidth(row ? `${colour("┃")} ${row}` : colour("┃"), width));
}

export const hintRows = (hints: readonly string[], width: number, look: Look): string[] =>
  flow(hints.map(look.theme.muted), width, look).slice(0, 2);
