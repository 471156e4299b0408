import { graphemes } from "../ansi.ts";

const MAX_UNDO_STEPS = 200;
/** More than any grapheme needs, so that a step costs the same in a text of any length. */
const GRAPHEME_WINDOW = 256;

export type Motion = "left" | "right" | "wordLeft" | "wordRight" | "spaceLeft" | "lineStart" | "lineEnd";

interface State {
  text: string;
  cursor: number;
}

const isWordCharacter = (character: string): boolean => /[\p{L}\p{N}\p{M}_]/u.test(character);

/** Text with a cursor, undo and a kill buffer. The cursor is an offset, and moves by graphemes. */
export class EditorBuffer {
  /** The ranges of a text that are moved over and deleted whole. */
  atomsIn: (text: string) => [start: number, end: number][] = () => [];
  #state: State;
  #undo: State[] = [];
  #redo: State[] = [];
  #killed = "";
  /** Changes of one kind in a row are one step to undo, and kills in a row are yanked together. */
  #lastChange: "type" | "delete" | "kill" | undefined;

  constructor(text = "") {
    this.#state = { text, cursor: text.length };
  }

  get text(): string {
    return this.#state.text;
  }

  get cursor(): number {
    return this.#state.cursor;
  }

  /** Replaces everything, as one step that can be undone. */
  setText(text: string): void {
    this.replace(0, this.text.length, text);
  }

  replace(start: number, end: number, text: string): void {
    this.#change(start, end, text, undefined);
  }

  insert(text: string): void {
    if (/^\s/.test(text)) this.#lastChange = undefined;
    this.#change(this.cursor, this.cursor, text, text.length <= 2 ? "type" : undefined);
  }

  moveTo(offset: number): void {
    const cursor = Math.max(0, Math.min(offset, this.text.length));
    this.#state = { text: this.text, cursor: this.#outsideAtoms(cursor) };
    this.#lastChange = undefined;
  }

  move(motion: Motion): void {
    this.moveTo(this.#target(motion));
  }

  /** Deletes as far as the motion would go. */
  delete(motion: Motion): void {
    this.#change(...this.#range(this.#target(motion)), "", "delete");
  }

  /** The same, keeping the text for `yank`. At a line's edge, it takes the line break. */
  kill(motion: Motion): void {
    const atEdge = this.#target(motion) === this.cursor;
    const [start, end] = this.#range(this.#target(atEdge ? (/Left|Start/.test(motion) ? "left" : "right") : motion));
    if (start === end) return;
    const [taken, kept] = [this.text.slice(start, end), this.#lastChange === "kill" ? this.#killed : ""];
    this.#killed = start < this.cursor ? taken + kept : kept + taken;
    this.#change(start, end, "", "kill");
  }

  yank(): void {
    this.replace(this.cursor, this.cursor, this.#killed);
  }

  /** Swaps the characters on either side of the cursor or, at the end of a line, the two before it. */
  transpose(): void {
    const middle = this.cursor === this.#target("lineEnd") ? this.#target("left") : this.cursor;
    const [start, end] = [this.#step(middle, -1), this.#step(middle, 1)];
    if (start === middle || this.atomsIn(this.text).some(([from, to]) => from < end && to > start)) return;
    this.replace(start, end, this.text.slice(middle, end) + this.text.slice(start, middle));
  }

  undo(): void {
    this.#travel(this.#undo, this.#redo);
  }

  redo(): void {
    this.#travel(this.#redo, this.#undo);
  }

  #travel(from: State[], to: State[]): void {
    const state = from.pop();
    if (state) to.push(this.#state);
    this.#state = state ?? this.#state;
    this.#lastChange = undefined;
  }

  #change(start: number, end: number, inserted: string, kind: "type" | "delete" | "kill" | undefined): void {
    if (start === end && !inserted) return;
    if (!kind || kind === "kill" || kind !== this.#lastChange) this.#undo.push(this.#state);
    if (this.#undo.length > MAX_UNDO_STEPS) this.#undo.shift();
    this.#redo = [];
    this.#lastChange = kind;
    this.#state = {
      text: this.text.slice(0, start) + inserted + this.text.slice(end),
      cursor: start + inserted.length,
    };
  }

  #range(target: number): [start: number, end: number] {
    return target < this.cursor ? [target, this.cursor] : [this.cursor, target];
  }

  #outsideAtoms(offset: number): number {
    const [start, end] = this.atomsIn(this.text).find(([from, to]) => from < offset && offset < to) ?? [offset, offset];
    return offset < this.cursor ? start : end;
  }

  #step(from: number, direction: -1 | 1): number {
    const [start, end] = direction < 0 ? [Math.max(0, from - GRAPHEME_WINDOW), from] : [from, from + GRAPHEME_WINDOW];
    return from + direction * (graphemes(this.text.slice(start, end)).at(direction < 0 ? -1 : 0)?.length ?? 0);
  }

  /** Past whatever is not part of a word, and then past the word. */
  #pastWord(direction: -1 | 1, inWord: (character: string) => boolean): number {
    const side = direction < 0 ? this.text.slice(0, this.cursor) : this.text.slice(this.cursor);
    const ahead = direction < 0 ? graphemes(side).reverse() : graphemes(side);
    const first = ahead.findIndex(inWord);
    const end = first < 0 ? -1 : ahead.findIndex((character, i) => i > first && !inWord(character));
    return this.cursor + direction * (end < 0 ? side : ahead.slice(0, end).join("")).length;
  }

  #target(motion: Motion): number {
    const { text, cursor } = this.#state;
    const targets: Record<Motion, () => number> = {
      left: () => this.#step(cursor, -1),
      right: () => this.#step(cursor, 1),
      wordLeft: () => this.#pastWord(-1, isWordCharacter),
      wordRight: () => this.#pastWord(1, isWordCharacter),
      spaceLeft: () => this.#pastWord(-1, (character) => /\S/.test(character)),
      lineStart: () => text.slice(0, cursor).lastIndexOf("\n") + 1,
      lineEnd: () => `${text}\n`.indexOf("\n", cursor),
    };
    return this.#outsideAtoms(targets[motion]());
  }
}
