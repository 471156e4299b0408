import { graphemes, truncateToWidth, visibleWidth } from "../ansi.ts";
import { type Component, CURSOR_MARKER, type Focusable } from "../component.ts";
import { type ActionId, defaultKeybindings, type Keybindings } from "../keybindings.ts";
import { isPasteData, typedText, unwrapPaste } from "../keys.ts";
import { plainTheme, type Theme } from "../theme.ts";
import { hang } from "../wrap.ts";
import { EditorBuffer } from "./editor-buffer.ts";
import { History } from "./editor-history.ts";
import { drawable, type EditorRow, layOutRows, offsetAtColumn, rowOfOffset } from "./editor-layout.ts";
import { PasteStore, shouldCollapse } from "./editor-paste.ts";
import { type SelectItem, SelectList } from "./select-list.ts";

/** A longer text is shown as a marker however it came, which bounds the cost of a keystroke. */
const MAX_SHOWN_CHARS = 20_000;

export interface CompletionItem extends SelectItem {
  /** Whether Enter, having inserted it, also submits. */
  submits?: boolean;
}

export interface Completions {
  /** The chosen item's value replaces the text from this offset to the cursor. */
  start: number;
  items: readonly CompletionItem[];
}

export interface EditorOptions {
  /** Before the first row. Default `"❯ "`. */
  prompt?: string;
  placeholder?: string;
  /** Draws a dot for each character. */
  masked?: boolean;
  /** Oldest first. A function is called when the history is first needed. */
  history?: readonly string[] | (() => readonly string[]);
  /** Asked after each change, with the text before the cursor. */
  complete?(before: string): Completions | undefined;
  theme?: Theme;
  keybindings?: Keybindings;
}

/** A multi-line input with readline's keys, undo, history, collapsed pastes and completion. */
export class Editor implements Component, Focusable {
  readonly buffer = new EditorBuffer();
  focused = false;
  prompt: string;
  placeholder: string;
  /** Taller text scrolls. */
  maxRows = 10;
  /** Draws the caret as a cell, and leaves the terminal's cursor out of it. */
  drawnCaret = false;
  /** Gets the text with its pastes in place, and as it was shown. The editor has been emptied by then. */
  onSubmit: ((text: string, shown: string) => void) | undefined;
  onChange: (() => void) | undefined;
  readonly #options: EditorOptions;
  readonly #theme: Theme;
  readonly #keys: Keybindings;
  readonly #pastes = new PasteStore();
  readonly #history: History;
  #recalled: { index: number; draft: string } | undefined;
  #menu: { list: SelectList<CompletionItem>; start: number; searching?: boolean } | undefined;
  #layout = { text: "", width: 76, rows: layOutRows("", 76) };
  #goalColumn: number | undefined;
  #top = 0;

  readonly #actions: Partial<Record<ActionId, () => void>> = {
    "editor.submit": () => this.#enter(),
    "editor.newline": () => this.buffer.insert("\n"),
    "editor.left": () => this.buffer.move("left"),
    "editor.right": () => this.buffer.move("right"),
    "editor.wordLeft": () => this.buffer.move("wordLeft"),
    "editor.wordRight": () => this.buffer.move("wordRight"),
    "editor.lineStart": () => this.buffer.move("lineStart"),
    "editor.lineEnd": () => this.buffer.move("lineEnd"),
    "editor.backspace": () => this.buffer.delete("left"),
    "editor.delete": () => this.buffer.delete("right"),
    "editor.killWordLeft": () => this.buffer.kill("wordLeft"),
    "editor.killToSpace": () => this.buffer.kill("spaceLeft"),
    "editor.killWordRight": () => this.buffer.kill("wordRight"),
    "editor.killToLineStart": () => this.buffer.kill("lineStart"),
    "editor.killToLineEnd": () => this.buffer.kill("lineEnd"),
    "editor.yank": () => this.buffer.yank(),
    "editor.transpose": () => this.buffer.transpose(),
    "editor.undo": () => this.buffer.undo(),
    "editor.redo": () => this.buffer.redo(),
  };

  constructor(options: EditorOptions = {}) {
    this.#options = options;
    this.#theme = options.theme ?? plainTheme;
    this.#keys = options.keybindings ?? defaultKeybindings;
    this.#history = new History(options.history ?? []);
    this.prompt = options.prompt ?? "❯ ";
    this.placeholder = options.placeholder ?? "";
    this.buffer.atomsIn = (text) => this.#pastes.rangesIn(text);
  }

  /** Whether completions or a search of the history are showing, and so take Enter and Escape. */
  get menuOpen(): boolean {
    return this.#menu !== undefined;
  }

  /** The text, with each paste in its marker's place. */
  getText(): string {
    return this.#pastes.expand(this.buffer.text);
  }

  setText(text: string): void {
    this.#show(text);
    [this.#menu, this.#recalled] = [undefined, undefined];
  }

  /** Inserts at the cursor, as a paste does. */
  insert(text: string): void {
    const { cursor } = this.buffer;
    this.buffer.replace(cursor, cursor, shouldCollapse(text) ? this.#pastes.add(text) : text);
  }

  addToHistory(text: string): void {
    this.#history.add(text);
  }

  /** Asks `complete` again, for when what it knows has changed. */
  refreshCompletions(): void {
    if (this.#menu?.searching) return;
    const found = this.#options.complete?.(this.buffer.text.slice(0, this.buffer.cursor));
    this.#menu = found?.items.length ? { list: this.#listOf(found.items), start: found.start } : undefined;
  }

  handleInput(data: string): void {
    const { text, cursor } = this.buffer;
    const direction = this.#keys.pick<-1 | 1>(data, { "editor.up": -1, "editor.down": 1 });
    if (!direction) this.#goalColumn = undefined;
    if (!this.#handleMenu(data)) {
      if (direction) this.#moveVertically(direction);
      else if (this.#keys.matches(data, "editor.searchHistory")) this.#searchHistory();
      else {
        this.#edit(data);
        if (this.buffer.text !== text || this.#keys.matches(data, "editor.complete")) this.refreshCompletions();
        else if (this.buffer.cursor !== cursor) this.#menu = undefined;
      }
    }
    if (this.buffer.text !== text) this.onChange?.();
  }

  render(width: number): string[] {
    return [...this.renderText(width), ...this.renderMenu(width)];
  }

  /** The rows of text alone, for a layout that puts something between them and the menu. */
  renderText(width: number): string[] {
    const theme = this.#theme;
    // The last column is the caret's.
    const rows = this.#rows(Math.max(2, width - visibleWidth(this.prompt) - 1));
    const current = rowOfOffset(rows, this.buffer.cursor);
    const lowest = Math.min(current, Math.max(0, rows.length - this.maxRows));
    this.#top = Math.min(Math.max(this.#top, current - this.maxRows + 1), lowest);
    const visible = rows.slice(this.#top, this.#top + this.maxRows);
    const texts = this.buffer.text
      ? visible.map((row) => this.#drawRow(row, row === rows[current]))
      : [this.#withCaret(truncateToWidth(this.placeholder, this.#layout.width), theme.muted)];
    const drawn = hang(texts, theme.accent(this.prompt));
    if (rows.length > visible.length) drawn.push(theme.muted(`  row ${current + 1} of ${rows.length}`));
    return drawn.map((row) => (visibleWidth(row) > width ? truncateToWidth(row, width, "") : row));
  }

  renderMenu(width: number): string[] {
    const { list, searching } = this.#menu ?? {};
    if (!list || !searching) return list?.render(width) ?? [];
    const query = `${this.#theme.muted("Search history:")} ${list.filter}`;
    return [truncateToWidth(query, width - 1) + CURSOR_MARKER, ...list.render(width)];
  }

  #drawRow({ start, end }: EditorRow, hasCaret: boolean): string {
    const { text, cursor } = this.buffer;
    const part = (from: number, to: number): string =>
      this.#options.masked ? "•".repeat(visibleWidth(text.slice(from, to))) : drawable(text.slice(from, to));
    return hasCaret ? part(start, cursor) + this.#withCaret(part(cursor, end)) : part(start, end);
  }

  #withCaret(after: string, style = (text: string): string => text): string {
    if (!this.focused || this.#menu?.searching) return style(after);
    if (!this.drawnCaret) return CURSOR_MARKER + style(after);
    const [under = " ", ...rest] = graphemes(after);
    return this.#theme.inverse(under) + style(rest.join(""));
  }

  #rows(width = this.#layout.width): EditorRow[] {
    const { text } = this.buffer;
    if (text !== this.#layout.text || width !== this.#layout.width)
      this.#layout = { text, width, rows: layOutRows(text, width) };
    return this.#layout.rows;
  }

  #show(text: string): void {
    this.buffer.setText(text.length > MAX_SHOWN_CHARS ? this.#pastes.add(text) : text);
  }

  #edit(data: string): void {
    const action = this.#keys.pick(data, this.#actions);
    const typed = typedText(data);
    if (isPasteData(data)) this.insert(unwrapPaste(data));
    else if (action) action();
    else if (typed && shouldCollapse(typed)) this.insert(typed);
    else if (typed) this.buffer.insert(typed);
  }

  /** A backslash before Enter makes it a line break, for terminals that cannot send Shift+Enter. */
  #enter(): void {
    const { text, cursor } = this.buffer;
    if (text[cursor - 1] === "\\") this.buffer.replace(cursor - 1, cursor, "\n");
    else this.#submit();
  }

  #submit(): void {
    const [text, shown] = [this.getText(), this.buffer.text];
    this.setText("");
    this.onSubmit?.(text, shown);
  }

  /** Up from the first row, or down from the last, goes through the history. */
  #moveVertically(direction: -1 | 1): void {
    const { text, cursor } = this.buffer;
    const rows = this.#rows();
    const current = rowOfOffset(rows, cursor);
    const target = rows[current + direction];
    const browsing = this.#recalled && this.getText() === this.#history.entries[this.#recalled.index];
    if (target && !(browsing && cursor === text.length)) {
      this.#goalColumn ??= visibleWidth(drawable(text.slice(rows[current]?.start, cursor)));
      this.buffer.moveTo(offsetAtColumn(text, target, this.#goalColumn));
      return;
    }
    const { index, draft } = this.#recalled ?? { index: -1, draft: text };
    const next = index - direction;
    const entry = this.#history.entries[next];
    if (entry !== undefined) this.#show(entry);
    else if (next === -1) this.buffer.setText(draft);
    else return;
    this.#recalled = next < 0 ? undefined : { index: next, draft };
  }

  #listOf(items: readonly CompletionItem[]): SelectList<CompletionItem> {
    return new SelectList(items, {
      theme: this.#theme,
      keybindings: this.#keys,
      maxVisible: Math.min(8, this.maxRows),
    });
  }

  #searchHistory(): void {
    const items = this.#history.entries.map((value) => ({ value, label: value.slice(0, 500) }));
    this.#menu = { list: this.#listOf(items), start: 0, searching: true };
  }

  /** True when the menu has taken the key. */
  #handleMenu(data: string): boolean {
    if (!this.#menu) return false;
    const { list, start, searching } = this.#menu;
    const accept = this.#keys.pick(data, { "select.confirm": "enter", "editor.complete": "tab" });
    const item = list.selected;
    if (this.#keys.matches(data, "select.cancel") || (accept && !item)) this.#menu = undefined;
    else if (accept && item && searching) this.setText(item.value);
    else if (accept && item) {
      this.buffer.replace(start, this.buffer.cursor, item.value);
      if (accept === "enter" && item.submits) this.#submit();
      else this.refreshCompletions();
    } else if (searching) list.handleInput(this.#keys.matches(data, "editor.searchHistory") ? "\x1b[B" : data);
    else if (this.#keys.pick(data, { "select.up": true, "select.down": true })) list.handleInput(data);
    else return false;
    return true;
  }
}
