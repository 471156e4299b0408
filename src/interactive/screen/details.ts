import { printable, truncateToWidth } from "../../tui/ansi.ts";
import { parseKey } from "../../tui/keys.ts";
import { wrapTextWithAnsi } from "../../tui/wrap.ts";
import { keyName, type Look } from "./look.ts";
import { FRAME_WIDTH, framed, hintRows, type Panel } from "./panel.ts";
import { Scroller } from "./scroller.ts";

/** Something that the transcript shows folded. */
export interface Detail {
  readonly title: string;
  /** Changes when `expanded` would. */
  readonly revision?: unknown;
  expanded(width: number): string[];
}

export function textDetail(title: string, text: () => string): Detail {
  return {
    title,
    get revision() {
      return text().length;
    },
    expanded: (width) => wrapTextWithAnsi(printable(text()).trim(), width),
  };
}

/** Shows what was folded, one thing at a time. The scrollback cannot be changed, so it does that in the live frame. */
export class DetailViewer implements Panel {
  readonly takesText = true;
  readonly #details: readonly Detail[];
  readonly #look: Look;
  readonly #close: () => void;
  readonly #scroller: Scroller;
  #index: number;
  #cache: { key: unknown[]; rows: string[] } | undefined;

  constructor(details: readonly Detail[], following: boolean, look: Look, close: () => void) {
    this.#details = [...details];
    this.#index = details.length - 1;
    this.#look = look;
    this.#close = close;
    this.#scroller = new Scroller(look);
    if (following) this.#scroller.top = Number.POSITIVE_INFINITY;
  }

  handleInput(data: string): void {
    const scroller = this.#scroller;
    const action = this.#look.keybindings.pick<() => void>(data, {
      "editor.left": () => this.#step(-1),
      "editor.right": () => this.#step(1),
      "editor.lineStart": () => scroller.by(Number.NEGATIVE_INFINITY),
      "editor.lineEnd": () => Object.assign(scroller, { top: Number.POSITIVE_INFINITY }),
      "select.up": () => scroller.by(-1),
      "select.down": () => scroller.by(1),
      "select.confirm": this.#close,
      "select.cancel": this.#close,
    });
    if (action) action();
    else if (parseKey(data) === "q") this.#close();
    else scroller.handleInput(data);
  }

  render(width: number, height: number): string[] {
    const look = this.#look;
    const room = width - FRAME_WIDTH;
    const detail = this.#details[this.#index];
    const key = [this.#index, detail?.revision, room];
    if (!this.#cache || !Bun.deepEquals(key, this.#cache.key))
      this.#cache = { key, rows: detail?.expanded(room) ?? [] };
    const place = ` ${this.#index + 1}/${this.#details.length}`;
    const title = look.theme.bold(truncateToWidth(detail?.title ?? "", room - place.length)) + look.theme.muted(place);
    const hints = hintRows(["↑↓ scroll", "←→ earlier, later", `${keyName(look, "select.cancel")} close`], room, look);
    const rows = this.#scroller.window(this.#cache.rows, height - 1 - hints.length);
    return framed([title, ...rows, ...hints], width, look.theme.border);
  }

  #step(by: number): void {
    this.#index = Math.max(0, Math.min(this.#index + by, this.#details.length - 1));
    this.#scroller.top = 0;
  }
}
