import { pressButton } from "../../agent/card-press.ts";
import type { CardButton } from "../../agent/cards.ts";
import type { Session } from "../../agent/session.ts";
import { head } from "../../system/text.ts";
import { paragraph } from "./card-view.ts";
import type { Look } from "./look.ts";

const MAX_RESULT_CHARS = 1000;

/** One press of a button: what it would do, then that it is being done, then how it went. */
export class ConfirmBar {
  state: "working" | "asking" | "done" | "failed" | "cancelled" = "working";
  readonly #look: Look;
  readonly #controller = new AbortController();
  #facts: string[] = [];
  #result = "";
  #runs = false;
  #confirmed = false;
  #answer: (confirmed: boolean) => void = () => {};

  constructor(session: Session, button: CardButton, look: Look, onChange: () => void) {
    this.#look = look;
    const confirm = (facts: string[]): Promise<boolean> =>
      new Promise((resolve) => {
        this.state = "asking";
        this.#facts = facts;
        this.#answer = (confirmed) => {
          this.state = confirmed ? "working" : "cancelled";
          this.#confirmed = confirmed;
          resolve(confirmed);
        };
        onChange();
      });
    void pressButton(session, button, { signal: this.#controller.signal, confirm }).then(({ outcome, text }) => {
      this.state = outcome;
      this.#result = head(text, MAX_RESULT_CHARS);
      onChange();
    });
  }

  /** It starts on Cancel, so that a second Enter that was not meant does nothing. */
  handleInput(data: string, key: string | undefined): void {
    const { keybindings } = this.#look;
    if (key === "y") this.#answer(true);
    else if (key === "n" || keybindings.matches(data, "select.cancel")) this.#answer(false);
    else if (keybindings.matches(data, "select.confirm")) this.#answer(this.#runs);
    else if (key === "left" || key === "right" || key === "tab")
      this.#runs = key === "tab" ? !this.#runs : key === "right";
  }

  /** For when the panel closes. What has been confirmed goes on, and nothing is left waiting for an answer. */
  leave(): void {
    if (!this.#confirmed) this.#controller.abort();
  }

  /** What it says, which may be long. */
  rows(width: number): string[] {
    const { theme } = this.#look;
    if (this.state === "working") return [theme.accent("Working…")];
    if (this.state !== "asking") {
      const styles = { done: theme.success, failed: theme.error, cancelled: undefined };
      return styles[this.state] ? paragraph(this.#result, width, styles[this.state]) : [];
    }
    const [question, ...facts] = this.#facts;
    return [...paragraph(question, width, theme.bold), ...paragraph(facts.join("\n"), width)];
  }

  get choices(): string {
    const { theme } = this.#look;
    const choice = (label: string, selected: boolean): string => (selected ? theme.accent(`❯ ${label}`) : `  ${label}`);
    return `${choice("Cancel", !this.#runs)}  ${choice("Run", this.#runs)}`;
  }
}
