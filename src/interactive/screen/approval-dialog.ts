import type { ApprovalAnswer, ApprovalRequest } from "../../protocol/shapes.ts";
import { revealControls, truncateToWidth } from "../../tui/ansi.ts";
import { Diff } from "../../tui/components/diff.ts";
import { Editor } from "../../tui/components/editor.ts";
import { createHighlighter } from "../../tui/highlight.ts";
import { typedText } from "../../tui/keys.ts";
import { hang, wrapTextWithAnsi } from "../../tui/wrap.ts";
import { type ApprovalChoice, approvalChoices, approvalSubject, approvalTitle, hasSeveralFiles } from "../wording.ts";
import { keyName, type Look } from "./look.ts";
import { FRAME_WIDTH, framed, hintRows, type Panel } from "./panel.ts";
import { Scroller } from "./scroller.ts";

/** With less room than this for what is being judged, the choices are set tightly. */
const MIN_BODY_ROWS = 8;

/** Asks whether a call may run, and shows all that it would do. */
export class ApprovalDialog implements Panel {
  readonly #request: ApprovalRequest;
  readonly #cwd: string;
  readonly #look: Look;
  /** Undefined stops the run. */
  readonly #answer: (answer: ApprovalAnswer | undefined) => void;
  readonly #choices: ApprovalChoice[];
  readonly #scroller: Scroller;
  #index: number;
  #note: Editor | undefined;
  #body: { width: number; rows: string[] } | undefined;

  constructor(request: ApprovalRequest, cwd: string, look: Look, answer: (answer: ApprovalAnswer | undefined) => void) {
    this.#request = request;
    this.#cwd = cwd;
    this.#look = look;
    this.#answer = answer;
    this.#choices = approvalChoices(request);
    this.#scroller = new Scroller(look);
    this.#index = request.reason === "dangerous" ? this.#choices.findIndex(({ decision }) => decision === "deny") : 0;
  }

  get takesText(): boolean {
    return this.#note !== undefined;
  }

  answerWith(word: string): boolean {
    const decision = /^y(?:es)?$/i.test(word) ? "allow" : /^no?$/i.test(word) ? "deny" : undefined;
    if (decision) this.#answer({ decision });
    return decision !== undefined;
  }

  handleInput(data: string): void {
    const { keybindings } = this.#look;
    const total = this.#choices.length;
    if (this.#scroller.handleInput(data)) return;
    const step = keybindings.pick(data, { "select.up": total - 1, "select.down": 1 });
    if (keybindings.matches(data, "select.cancel")) {
      if (!this.#note) this.#answer(undefined);
      this.#note = undefined;
    } else if (this.#note) this.#note.handleInput(data);
    else if (step) this.#index = (this.#index + step) % total;
    else if (keybindings.matches(data, "select.confirm")) this.#choose(this.#index);
    else this.#choose(Number(typedText(data)) - 1);
  }

  render(width: number, height: number, active: boolean): string[] {
    const look = this.#look;
    const { theme } = look;
    const room = width - FRAME_WIDTH;
    const colour = this.#request.reason === "dangerous" ? theme.error : theme.warning;
    const title = wrapTextWithAnsi(colour(theme.bold(revealControls(approvalTitle(this.#request)))), room);
    const [enter, cancel] = [keyName(look, "select.confirm"), keyName(look, "select.cancel")];
    const hints = this.#note
      ? [`${enter} deny`, `${cancel} back`]
      : [`1–${this.#choices.length} or ${enter} choose`, `${cancel} stop the run`];
    if (this.#body?.width !== room) this.#body = { width: room, rows: this.#bodyRows(room) };
    const footerOf = (tight: boolean): string[] => [
      ...(tight ? [] : [""]),
      ...(this.#note?.render(room) ??
        this.#choices.flatMap((each, i) => this.#choiceRows(each, i, room, active, tight))),
      ...(active && !tight ? hintRows(hints, room, look) : []),
    ];
    const spare = height - title.length;
    const footer = footerOf(spare - footerOf(false).length < Math.min(this.#body.rows.length, MIN_BODY_ROWS));
    return framed(
      [...title, ...this.#scroller.window(this.#body.rows, spare - footer.length), ...footer],
      width,
      colour,
    );
  }

  #choiceRows({ label }: ApprovalChoice, index: number, width: number, active: boolean, tight: boolean): string[] {
    const { theme } = this.#look;
    const current = active && index === this.#index;
    const text = revealControls(label);
    const lines = tight && !current ? [truncateToWidth(text, width - 5)] : wrapTextWithAnsi(text, width - 5);
    const rows = hang(lines, `${current ? "❯" : " "} ${index + 1}. `);
    return rows.map((row) => (current ? theme.accent(theme.bold(row)) : active ? row : theme.muted(row)));
  }

  #bodyRows(width: number): string[] {
    const { theme } = this.#look;
    const { facts, diff } = this.#request.preview;
    const reasons = facts
      .map((fact) => revealControls(fact.replaceAll(` ${this.#cwd}/`, " ")))
      .flatMap((fact) => wrapTextWithAnsi(theme.muted(fact), width));
    if (diff) return [...reasons, "", ...new Diff(diff, { theme, fileNames: hasSeveralFiles(diff) }).render(width)];
    const { text, language } = approvalSubject(this.#request);
    const highlight = createHighlighter(language, theme);
    const code = text.split("\n").map((line) => highlight(revealControls(line)));
    return ["", ...hang(wrapTextWithAnsi(code.join("\n"), width - 2, { words: false }), "  "), "", ...reasons];
  }

  #choose(index: number): void {
    const choice = this.#choices[index];
    if (choice?.withNote) {
      this.#note = new Editor({ ...this.#look, placeholder: "What should it do instead?" });
      Object.assign(this.#note, { focused: true, maxRows: 4 });
      this.#note.onSubmit = (note) => this.#answer({ decision: "deny", note: note.trim() || undefined });
    } else if (choice) this.#answer({ decision: choice.decision });
  }
}
