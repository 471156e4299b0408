// biome-ignore-all lint/suspicious/noControlCharactersInRegex: escape sequences are the subject here
import { within } from "../../system/abort.ts";
import type { Env } from "../../system/paths.ts";
import type { Terminal } from "../../tui/terminal.ts";

const BACKGROUND_WAIT_MS = 100;
const BACKGROUND_REPORT = /^\x1b\]11;rgba?:(\w\w)\w*\/(\w\w)\w*\/(\w\w)/;

/** What the terminal says of itself, its background and its focus, and how to get the attention of its user. */
export class TerminalReports {
  /** Undefined until the terminal has said. */
  focused: boolean | undefined;
  onBackground: ((background: "dark" | "light") => void) | undefined;
  /** Resolves when an answer about the background has come, or is no longer worth waiting for. */
  settled: Promise<unknown> = Promise.resolve();
  readonly #terminal: Terminal;
  readonly #env: Env;
  readonly #answer = Promise.withResolvers<void>();

  constructor(terminal: Terminal, env: Env) {
    this.#terminal = terminal;
    this.#env = env;
  }

  askBackground(): void {
    this.#terminal.write("\x1b]11;?\x1b\\");
    this.settled = within(BACKGROUND_WAIT_MS, this.#answer.promise);
  }

  /** True when the input was a report, and so no key. */
  take(data: string): boolean {
    if (data === "\x1b[I" || data === "\x1b[O") {
      this.focused = data === "\x1b[I";
      return true;
    }
    const [red, green = 0, blue = 0] =
      BACKGROUND_REPORT.exec(data)
        ?.slice(1)
        .map((hex) => Number.parseInt(hex, 16)) ?? [];
    if (red === undefined) return false;
    this.onBackground?.(0.3 * red + 0.59 * green + 0.11 * blue > 140 ? "light" : "dark");
    this.#answer.resolve();
    return true;
  }

  /** A desktop notification where the terminal is known to have them, and otherwise the bell. */
  notify(message: "ama needs your answer" | "ama has finished"): void {
    if (this.focused) return;
    const { TERM = "", TERM_PROGRAM = "", TMUX } = this.#env;
    const name = TMUX ? "" : `${TERM} ${TERM_PROGRAM}`;
    if (/kitty/i.test(name)) this.#terminal.write(`\x1b]99;;${message}\x1b\\`);
    else this.#terminal.write(/iterm|wezterm|ghostty|foot/i.test(name) ? `\x1b]9;${message}\x07` : "\x07");
  }
}
