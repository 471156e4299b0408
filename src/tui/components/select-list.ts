import { padToWidth, printable, truncateToWidth, visibleWidth } from "../ansi.ts";
import type { Component } from "../component.ts";
import { defaultKeybindings, type Keybindings } from "../keybindings.ts";
import { isPasteData, typedText, unwrapPaste } from "../keys.ts";
import { plainTheme, type Theme } from "../theme.ts";

export interface SelectItem {
  value: string;
  /** By default, the value. */
  label?: string;
  description?: string;
}

export interface SelectListOptions {
  /** Default 8. */
  maxVisible?: number;
  /** Whether typing narrows the list. Default true. */
  filterable?: boolean;
  theme?: Theme;
  keybindings?: Keybindings;
}

/** Lower is better: the whole label, its start, the start of a word, anywhere, the description, scattered letters. */
function rankOf(word: string, label: string, description: string): number {
  const at = label.indexOf(word);
  if (at === 0) return label.length === word.length ? 0 : 1;
  if (at > 0) return label.includes(`/${word}`) || /[\s._-]/.test(label.charAt(at - 1)) ? 2 : 3;
  if (word.length > 2 && description.includes(word)) return 4;
  let next = 0;
  for (const letter of word) {
    next = label.indexOf(letter, next) + 1;
    if (!next) return Number.POSITIVE_INFINITY;
  }
  return 5;
}

/** The items that match every word of the query, in any letter case, best first. Equals keep their order. */
export function filterItems<T extends SelectItem>(items: readonly T[], query: string): T[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return [...items];
  const ranked = items.flatMap((item) => {
    const [label, description] = [(item.label ?? item.value).toLowerCase(), item.description?.toLowerCase() ?? ""];
    const rank = words.reduce((sum, word) => sum + rankOf(word, label, description), 0);
    return Number.isFinite(rank) ? [{ item, rank }] : [];
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

const oneRow = (text: string): string => printable(text).replaceAll("\n", " ");

/** A list to pick from, which scrolls, and filters as the user types. */
export class SelectList<T extends SelectItem = SelectItem> implements Component {
  onSelect: ((item: T) => void) | undefined;
  onCancel: (() => void) | undefined;
  maxVisible: number;
  readonly #filterable: boolean;
  readonly #theme: Theme;
  readonly #keys: Keybindings;
  #items: readonly T[];
  #shown: readonly T[];
  #filter = "";
  #index = 0;
  #top = 0;

  constructor(items: readonly T[], options: SelectListOptions = {}) {
    this.#items = items;
    this.#shown = items;
    this.maxVisible = options.maxVisible ?? 8;
    this.#filterable = options.filterable ?? true;
    this.#theme = options.theme ?? plainTheme;
    this.#keys = options.keybindings ?? defaultKeybindings;
  }

  get selected(): T | undefined {
    return this.#shown[this.#index];
  }

  get filter(): string {
    return this.#filter;
  }

  setFilter(filter: string): void {
    this.#filter = filter;
    this.#shown = filterItems(this.#items, filter);
    this.#index = 0;
  }

  setItems(items: readonly T[]): void {
    this.#items = items;
    this.setFilter(this.#filter);
  }

  /** Moves to the item with this value, if it is shown. */
  select(value: string): void {
    const index = this.#shown.findIndex((item) => item.value === value);
    if (index >= 0) this.#index = index;
  }

  handleInput(data: string): void {
    const total = this.#shown.length || 1;
    const action = this.#keys.pick<() => unknown>(data, {
      "select.up": () => this.#moveTo((this.#index + total - 1) % total),
      "select.down": () => this.#moveTo((this.#index + 1) % total),
      "select.pageUp": () => this.#moveTo(Math.max(0, this.#index - this.maxVisible)),
      "select.pageDown": () => this.#moveTo(Math.min(total - 1, this.#index + this.maxVisible)),
      "select.confirm": () => this.selected && this.onSelect?.(this.selected),
      "select.cancel": () => this.onCancel?.(),
    });
    if (action) action();
    else if (this.#filterable) this.#editFilter(data);
  }

  render(width: number): string[] {
    const theme = this.#theme;
    if (!this.#shown.length) return [theme.muted(truncateToWidth("  No matches", width))];
    const count = Math.max(1, this.maxVisible);
    this.#top = Math.min(Math.max(this.#top, this.#index - count + 1), this.#index);
    const visible = this.#shown.slice(this.#top, this.#top + count);
    const labels = visible.map((item) => oneRow(item.label ?? item.value));
    const column = Math.min(Math.max(...labels.map(visibleWidth)), Math.floor(width * 0.6));
    const rows = visible.map((item, i) => {
      const description = width >= 40 && item.description ? oneRow(item.description) : "";
      const label = description ? padToWidth(truncateToWidth(labels[i] ?? "", column), column) : labels[i];
      const row = item === this.selected ? theme.accent(theme.bold(`❯ ${label}`)) : `  ${label}`;
      return description ? `${row}  ${theme.muted(description)}` : row;
    });
    if (this.#shown.length > count) rows.push(theme.muted(`  ${this.#index + 1} of ${this.#shown.length}`));
    return rows.map((row) => truncateToWidth(row, width));
  }

  #moveTo(index: number): void {
    this.#index = index;
  }

  #editFilter(data: string): void {
    const text = isPasteData(data) ? oneRow(unwrapPaste(data)).trim() : typedText(data);
    if (text) this.setFilter(this.#filter + text);
    else if (this.#keys.matches(data, "editor.backspace")) this.setFilter([...this.#filter].slice(0, -1).join(""));
    else if (this.#keys.pick(data, { "editor.killToLineStart": true, "editor.killToSpace": true })) this.setFilter("");
  }
}
