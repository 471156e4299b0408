import type { Editor } from "../../tui/components/editor.ts";
import { isPasteData, typedText } from "../../tui/keys.ts";
import { keyName, type Look } from "./look.ts";
import { hintRows, type Panel } from "./panel.ts";

/** A key that comes sooner than this after a dialog has opened, or after the last key, was not meant for the dialog. */
export const GUARD_MS = 400;
/** They are no answer, and the only way to leave a job with its request still open. */
const LEAVES = /^\/(?:detach|quit|exit)\s*$/i;

interface Shown {
  id: string;
  panel: Panel;
  /** It came unasked, perhaps while the user was typing. */
  sudden: boolean;
  /** `guarded` until the keyboard has been quiet, then `beside` the editor while that has a draft, else `active`. */
  state: "guarded" | "beside" | "active";
  /** Whether the draft was begun after the user had had time to see the dialog. */
  draftIsNew?: boolean;
}

/** The panels that are open. The newest has the keyboard, but never takes a key that was meant for the editor. */
export class Panels {
  readonly #editor: Editor;
  readonly #look: Look;
  readonly #onChange: () => void;
  #open: Shown[] = [];
  #guard: Timer | undefined;

  constructor(editor: Editor, look: Look, onChange: () => void) {
    this.#editor = editor;
    this.#look = look;
    this.#onChange = onChange;
  }

  get isOpen(): boolean {
    return this.#open.length > 0;
  }

  get hasKeyboard(): boolean {
    return this.#open.at(-1)?.state === "active";
  }

  /** Whether the agent is waiting for the user. */
  get awaitsAnswer(): boolean {
    return this.#open.some(({ sudden }) => sudden);
  }

  has(id: string): boolean {
    return this.#open.some((shown) => shown.id === id);
  }

  open(id: string, panel: Panel, sudden: boolean): void {
    this.#open.push({ id, panel, sudden, state: "active" });
    this.#raise();
  }

  close(id: string): void {
    const top = this.#open.at(-1);
    this.#open = this.#open.filter((shown) => shown.id !== id);
    if (top?.id === id) this.#raise();
  }

  /** False when the key is for the editor or the application. */
  handleInput(data: string): boolean {
    const top = this.#open.at(-1);
    if (!top) return false;
    const { keybindings } = this.#look;
    if (top.state === "active") {
      const text = typedText(data);
      const isWords = isPasteData(data) || (text !== undefined && !/^\d$/.test(text));
      if (top.panel.takesText || !isWords) {
        top.panel.handleInput(data);
        return true;
      }
      Object.assign(top, { state: "beside", draftIsNew: !this.#editor.buffer.text });
      return false;
    }
    const sends = keybindings.pick(data, { "editor.submit": true, "app.followUp": true }) ?? false;
    if (top.state === "guarded") this.#raise();
    else if (sends && LEAVES.test(this.#editor.buffer.text)) return false;
    else if (sends && top.draftIsNew && top.panel.answerWith?.(this.#editor.buffer.text)) this.#editor.setText("");
    else if (keybindings.matches(data, "editor.complete") && !this.#editor.menuOpen) {
      top.state = "active";
      return true;
    }
    return sends;
  }

  /** Hands the keyboard back to a dialog when the draft beside it has been deleted. */
  afterEdit(): void {
    if (this.#open.at(-1)?.state === "beside" && !this.#editor.buffer.text) this.#raise();
  }

  render(width: number, height: number): string[] {
    const top = this.#open.at(-1);
    if (!top || top.state === "active") return top?.panel.render(width, height, true) ?? [];
    const hint = `${keyName(this.#look, "editor.complete")} to answer; your draft is kept`;
    const [row = ""] = top.state === "beside" ? hintRows([hint], width, this.#look) : [];
    return [...top.panel.render(width, height - 1, false), row];
  }

  dispose(): void {
    clearTimeout(this.#guard);
  }

  #raise(): void {
    clearTimeout(this.#guard);
    const top = this.#open.at(-1);
    if (top?.sudden) {
      Object.assign(top, { state: "guarded", draftIsNew: false });
      this.#guard = setTimeout(() => {
        top.state = this.#editor.buffer.text ? "beside" : "active";
        this.#onChange();
      }, GUARD_MS);
    }
    this.#onChange();
  }
}
