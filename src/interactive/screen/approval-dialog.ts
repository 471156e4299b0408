import type { ApprovalRequest } from "../../protocol/shapes.ts";
import { approvalWords } from "../../protocol/wording.ts";
import { revealControls, truncateToWidth } from "../../tui/ansi.ts";
import { Diff } from "../../tui/components/diff.ts";
import { Editor } from "../../tui/components/editor.ts";
import { createHighlighter } from "../../tui/highlight.ts";
import { typedText } from "../../tui/keys.ts";
import { hang, wrapTextWithAnsi } from "../../tui/wrap.ts";
import {
  type ApprovalChoice,
  approvalChoices,
  approvalSubject,
  approvalTitle,
  hasSeveralFiles,
  rulesIn,
  type UsersAnswer,
} from "../wording.ts";
import { keyName, type Look } from "./look.ts";
import { FRAME_WIDTH, framed, hintRows, type Panel } from "./panel.ts";
import { Scroller } from "./scroller.ts";

/** With less room than this for what is being judged, the choices are set tightly. */
const MIN_BODY_ROWS = 8;

/** Undefined stops the run. */
type Answer = (answer: UsersAnswer | undefined) => void;

/** Asks whether a call may run, and shows all that it would do. */
export class ApprovalDialog implements Panel {
  readonly #request: ApprovalRequest;
  readonly #cwd: string;
  readonly #look: Look;
  /** Why the rule that was typed cannot be used. */
  problem: string | undefined;
  readonly #answer: Answer;
  readonly #choices: ApprovalChoice[];
  readonly #scroller: Scroller;
  #index: number;
  #typing: Editor | undefined;
  #body: { width: number; rows: string[] } | undefined;

  constructor(request: ApprovalRequest, cwd: string, look: Look, answer: Answer) {
    this.#request = request;
    this.#cwd = cwd;
    this.#look = look;
    this.#answer = answer;
    this.#choices = approvalChoices(request);
    this.#scroller = new Scroller(look);
    this.#index =
      request.reason === "dangerous" ? this.#choices.findIndex(({ answer }) => answer.decision === "deny") : 0;
  }

  get takesText(): boolean {
    return this.#typing !== undefined;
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
      if (!this.#typing) this.#answer(undefined);
      this.#typing = this.problem = undefined;
    } else if (this.#typing) this.#typing.handleInput(data);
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
    const hints = this.#typing
      ? [`${enter} ${this.#choices[this.#index]?.asks === "rules" ? "save and allow" : "deny"}`, `${cancel} back`]
      : [`1–${this.#choices.length} or ${enter} choose`, `${cancel} stop the run`];
    if (this.#body?.width !== room) this.#body = { width: room, rows: this.#bodyRows(room) };
    const footerOf = (tight: boolean): string[] => [
      ...(tight ? [] : [""]),
      ...(this.#typing?.render(room) ??
        this.#choices.flatMap((each, i) => this.#choiceRows(each, i, room, active, tight))),
      ...(this.problem ? wrapTextWithAnsi(theme.error(revealControls(this.problem)), room) : []),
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
    const { diff } = this.#request.preview;
    const reasons = approvalWords(this.#request)
      .facts.map((fact) => revealControls(fact.replaceAll(` ${this.#cwd}/`, " ")))
      .flatMap((fact) => wrapTextWithAnsi(theme.muted(fact), width));
    if (diff) return [...reasons, "", ...new Diff(diff, { theme, fileNames: hasSeveralFiles(diff) }).render(width)];
    const { text, language } = approvalSubject(this.#request);
    const highlight = createHighlighter(language, theme);
    const code = text.split("\n").map((line) => highlight(revealControls(line)));
    return ["", ...hang(wrapTextWithAnsi(code.join("\n"), width - 2, { words: false }), "  "), "", ...reasons];
  }

  #choose(index: number): void {
    const choice = this.#choices[index];
    if (!choice) return;
    const { answer, asks } = choice;
    this.#index = index;
    if (asks) this.#typing = this.#editorFor(choice);
    else this.#answer(answer);
  }

  #editorFor({ answer, asks }: ApprovalChoice): Editor {
    const editor = new Editor({
      ...this.#look,
      placeholder: asks === "note" ? "What should it do instead?" : "A rule",
    });
    editor.setText(answer.rules?.join("\n") ?? "");
    editor.onSubmit = (typed) => {
      if (asks === "note") return this.#answer({ ...answer, note: typed.trim() || undefined });
      editor.setText(typed);
      if (typed.trim()) this.#answer({ ...answer, rules: rulesIn(typed) });
    };
    return Object.assign(editor, { focused: true, maxRows: 4 });
  }
}
