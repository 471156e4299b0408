import type { Client } from "../../protocol/client.ts";
import type { Fields } from "../../protocol/commands.ts";
import { messageOf } from "../../system/errors.ts";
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
  readonly #press: (confirmed?: string[]) => Promise<void>;

  constructor(client: Client, button: Fields<"press_button">, look: Look, onChange: () => void) {
    this.#look = look;
    this.#press = async (confirmed) => {
      this.#confirmed = confirmed !== undefined;
      const {
        outcome,
        text = "",
        facts = [],
      } = await client
        .request("press_button", { ...button, confirmed }, this.#controller.signal)
        .catch((error: unknown) => ({ outcome: "failed" as const, text: messageOf(error), facts: [] }));
      // What it would do may have changed since the user saw it, and is then shown again.
      this.state = outcome === "confirm" ? "asking" : outcome;
      this.#facts = facts;
      this.#result = head(text, MAX_RESULT_CHARS);
      onChange();
    };
    void this.#press();
  }

  #answer(confirmed: boolean): void {
    this.state = confirmed ? "working" : "cancelled";
    if (confirmed) void this.#press(this.#facts);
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
