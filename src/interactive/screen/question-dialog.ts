import type { Question } from "../../protocol/shapes.ts";
import { printable } from "../../tui/ansi.ts";
import { Editor } from "../../tui/components/editor.ts";
import { Markdown } from "../../tui/components/markdown.ts";
import { filterItems, type SelectItem, SelectList } from "../../tui/components/select-list.ts";
import { typedText } from "../../tui/keys.ts";
import { wrapTextWithAnsi } from "../../tui/wrap.ts";
import { keyName, type Look } from "./look.ts";
import { FRAME_WIDTH, framed, hintRows, type Panel } from "./panel.ts";
import { Scroller } from "./scroller.ts";

const MAX_VISIBLE_OPTIONS = 10;
const NUMBERED = 9;

/**
 * Any `Question`. While nothing is typed, a digit picks the option with that number. In a picker, which the user has
 * asked for, typing filters it. Otherwise it is an answer in the user's own words.
 */
export class QuestionDialog implements Panel {
  readonly takesText = true;
  readonly #question: Question;
  readonly #isPicker: boolean;
  readonly #look: Look;
  readonly #answer: (answer: string | undefined) => void;
  readonly #items: SelectItem[];
  readonly #list: SelectList;
  readonly #input: Editor;
  readonly #body: Markdown;
  readonly #scroller: Scroller;

  constructor(question: Question, isPicker: boolean, look: Look, answer: (answer: string | undefined) => void) {
    const { options, freeText, secret, body = "", current = "" } = question;
    this.#question = question;
    this.#isPicker = isPicker;
    this.#look = look;
    this.#answer = answer;
    this.#items = options.map((option, i) => ({
      ...option,
      label: `${i < NUMBERED ? `${i + 1}.` : "  "} ${option.label}`,
    }));
    this.#list = new SelectList(this.#items, { ...look, filterable: false });
    this.#list.select(current);
    this.#body = new Markdown(body, look);
    this.#scroller = new Scroller(look);
    const placeholder = isPicker
      ? "A number, or type to filter"
      : freeText
        ? "A number, or your own words"
        : "A number";
    this.#input = new Editor({ ...look, prompt: "› ", masked: secret, placeholder: options.length ? placeholder : "" });
    this.#input.maxRows = 4;
    this.#input.onChange = () => this.#narrow();
  }

  handleInput(data: string): void {
    const { keybindings } = this.#look;
    const moves = { "select.up": true, "select.down": true, "select.pageUp": true, "select.pageDown": true };
    if (this.#scroller.handleInput(data)) return;
    const digit = this.#input.getText() ? undefined : /^[1-9]$/.exec(typedText(data) ?? "")?.[0];
    const numbered = digit && this.#question.options[Number(digit) - 1];
    if (numbered) this.#answer(numbered.value);
    else if (keybindings.matches(data, "select.cancel")) this.#answer(undefined);
    else if (keybindings.pick(data, { "select.confirm": true, "editor.submit": true })) {
      if (this.#list.selected) this.#answer(this.#list.selected.value);
    } else if (keybindings.pick(data, moves)) this.#list.handleInput(data);
    else if (!keybindings.matches(data, "editor.searchHistory")) this.#input.handleInput(data);
  }

  render(width: number, height: number, active: boolean): string[] {
    const look = this.#look;
    const { theme } = look;
    const room = width - FRAME_WIDTH;
    const keys = [`${keyName(look, "select.confirm")} choose`, `${keyName(look, "select.cancel")} cancel`];
    const hints = active ? hintRows(this.#items.length ? ["↑↓ move", ...keys] : keys, room, look) : [];
    this.#input.focused = active;
    const input = this.#input.render(room);
    const text = [...wrapTextWithAnsi(theme.bold(printable(this.#question.title)), room), ...this.#body.render(room)];
    const spare = height - input.length - hints.length - (this.#isPicker ? 1 : 2);
    this.#list.maxVisible = Math.min(MAX_VISIBLE_OPTIONS, spare - Math.min(text.length, 3) - 1);
    const list = this.#items.length ? [...this.#list.render(room), ...this.#fullOption(room)] : [];
    const options = active ? list : list.map((row) => theme.muted(printable(row).replace(/^❯/, " ")));
    const heading = this.#scroller.window(text, spare - options.length);
    const controls = this.#isPicker ? [...input, ...options] : [...options, "", ...input];
    return framed([...heading, "", ...controls, ...hints], width, theme.accent);
  }

  /** The current option in full, when its row had to be cut. */
  #fullOption(width: number): string[] {
    const { label = "", description = "" } = this.#list.selected ?? {};
    const isCut = width < 40 || this.#list.render(width).some((row) => row.includes("❯") && row.includes("…"));
    if (this.#isPicker || !isCut || Bun.stringWidth(label + description) < width - 2) return [];
    const rows = wrapTextWithAnsi(
      printable(Bun.stringWidth(label) > width * 0.6 ? `${label} ${description}` : description),
      width,
    );
    return ["", ...rows.slice(0, 5).map(this.#look.theme.muted)];
  }

  #narrow(): void {
    const typed = this.#input.getText().trim();
    const { freeText, options } = this.#question;
    const own =
      freeText && typed
        ? [{ value: typed, label: this.#isPicker && !this.#question.secret ? `Use "${typed}"` : "Your own answer" }]
        : [];
    if (!typed) {
      this.#list.setItems(this.#items);
      this.#list.select(this.#question.current ?? "");
      return;
    }
    // With no numbers, since a digit is now part of the text.
    const named = options.find(({ label }) => label.toLowerCase() === typed.toLowerCase());
    const isOwnWords = freeText && !this.#isPicker;
    this.#list.setItems(isOwnWords ? [...options, ...(named ? [] : own)] : [...filterItems(options, typed), ...own]);
    if (isOwnWords) this.#list.select(named?.value ?? typed);
  }
}
