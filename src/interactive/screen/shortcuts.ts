import type { PermissionMode } from "../../protocol/modes.ts";
import { EXIT, messageOf } from "../../system/errors.ts";
import type { ActionId } from "../../tui/keybindings.ts";
import type { Surface } from "../driver.ts";
import { DetailViewer } from "./details.ts";
import { keyName, type Look } from "./look.ts";
import type { ScreenParts } from "./parts.ts";

/** The freer modes join only when a session began in one, so that nobody passes through them on the way to another. */
const CYCLED_MODES: readonly PermissionMode[] = ["default", "auto-edit", "plan"];

const DOUBLE_PRESS_MS = 2000;

const HELP: [ActionId, string][] = [
  ["editor.submit", "Send; during a run, steer it"],
  ["app.followUp", "Send when the run has finished"],
  ["editor.newline", "New line (also shift+enter, or \\ before enter)"],
  ["app.interrupt", "Interrupt; twice when idle, rewind"],
  ["app.background", "Move the running command to the background"],
  ["app.cycleMode", "Next permission mode"],
  ["app.expand", "Show folded output and thinking"],
  ["editor.searchHistory", "Search earlier prompts"],
  ["editor.undo", "Undo"],
  ["app.externalEditor", "Write in $EDITOR"],
  ["app.pasteImage", "Attach the clipboard's image"],
  ["app.clear", "Clear the draft; twice to leave"],
];

export const keyHelp = (look: Look): [string, string][] => HELP.map(([action, what]) => [keyName(look, action), what]);

/** The keys that act on the application rather than on the text. */
export class Shortcuts {
  /** Whether another program has the terminal. */
  lent = false;
  readonly #app: ScreenParts;
  readonly #modes = new Set(CYCLED_MODES);
  #leaving = false;
  #escapedAt = 0;
  /** A mode that is on its way, from which a second press goes on. */
  #asked: { mode: PermissionMode } | undefined;

  constructor(app: ScreenParts) {
    this.#app = app;
  }

  /** The keys that work whatever is open. True when `data` was one. */
  handleAnywhere(data: string): boolean {
    const app = this.#app;
    const action = app.look.keybindings.pick<() => void>(data, {
      "app.cycleMode": () => this.#cycleMode(),
      "app.expand": () => this.#toggleDetails(),
      "app.redraw": () => app.tui.redraw(),
      "app.suspend": () => this.#suspend(),
    });
    action?.();
    return action !== undefined;
  }

  /** The keys that work in the editor. */
  handle(data: string): boolean {
    const app = this.#app;
    const { editor, look } = app;
    // Over a slow link, two presses come as one sequence.
    if (data === "\x1b\x1b") return this.handle("\x1b") && this.handle("\x1b");
    const [leaving, escapedAt] = [this.#leaving, this.#escapedAt];
    this.#escapedAt = 0;
    [this.#leaving, app.frame.hint] = [false, undefined];
    if (editor.menuOpen && look.keybindings.matches(data, "select.cancel")) return false;
    const action = look.keybindings.pick<(() => unknown) | undefined>(data, {
      "app.interrupt": () => this.#interrupt(escapedAt),
      "app.background": app.driver.waitsForCommand
        ? () => app.driver.client.request("run_command", { name: "background" })
        : undefined,
      "app.clear": () => this.#clear(leaving),
      "app.exit": editor.buffer.text ? undefined : () => this.#leave(leaving || !app.driver.busy, "app.exit"),
      "app.followUp": () => {
        const [text, shown] = [editor.getText(), editor.buffer.text];
        editor.setText("");
        app.send(text, "follow_up", shown);
      },
      "app.unqueue": () => app.unqueue(),
      "app.externalEditor": () => this.#editExternally(),
      "app.pasteImage": () => this.#pasteImage(),
    });
    Promise.resolve(action?.()).catch((error: unknown) => app.transcript.notice("error", messageOf(error)));
    return action !== undefined;
  }

  async runOnTerminal(...[command, signal, report]: Parameters<NonNullable<Surface["lendTerminal"]>>): Promise<void> {
    const { tui, driver, transcript } = this.#app;
    const { runOnRealTerminal } = await import("./real-terminal.ts");
    transcript.echo(`!${command}`);
    const ran = await this.#lending(
      () => runOnRealTerminal(command, { desk: driver.desk, cwd: driver.cwd, terminal: tui.terminal, signal }),
      signal,
    );
    if (!ran || signal.aborted) return;
    if (ran.exitCode !== 0)
      transcript.notice("error", ran.exitCode === null ? "Interrupted." : `Exit code ${ran.exitCode}.`);
    transcript.ownCommand = command;
    await report(ran);
  }

  async #lending<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T | undefined> {
    const { tui } = this.#app;
    if (this.lent) return undefined;
    this.lent = true;
    tui.stop({ clear: true });
    try {
      return await work();
    } finally {
      this.lent = false;
      if (!signal?.aborted) tui.start();
    }
  }

  /** A press that has stopped something does not count toward the two that open rewind. */
  async #interrupt(lastPressAt: number): Promise<void> {
    const { driver, editor, frame, look } = this.#app;
    const mayRewind =
      !driver.busy &&
      !editor.buffer.text &&
      driver.state?.messageCount &&
      driver.commands.some(({ name }) => name === "rewind");
    driver.interrupt();
    if (!mayRewind) return;
    if (Date.now() - lastPressAt < DOUBLE_PRESS_MS) return driver.submit("/rewind");
    this.#escapedAt = Date.now();
    frame.hint = `Press ${keyName(look, "app.interrupt")} twice to rewind`;
  }

  #clear(leaving: boolean): void {
    const { editor, driver } = this.#app;
    if (editor.buffer.text) editor.setText("");
    else {
      this.#leave(leaving, "app.clear");
      driver.interrupt();
    }
  }

  #leave(now: boolean, key: ActionId): void {
    if (now) this.#app.exit(EXIT.ok);
    this.#leaving = true;
    this.#app.frame.hint = `Press ${keyName(this.#app.look, key)} again to leave`;
  }

  #cycleMode(): void {
    const { state, client } = this.#app.driver;
    if (!state) return;
    const current = this.#asked?.mode ?? state.mode;
    const modes = [...this.#modes.add(current)];
    const asked = { mode: modes[modes.indexOf(current) + 1] ?? "default" };
    const answered = (): void => {
      if (this.#asked === asked) this.#asked = undefined;
    };
    this.#asked = asked;
    client.request("set_mode", asked).then(answered, answered);
  }

  #toggleDetails(): void {
    const { transcript, panels, look, driver, frame } = this.#app;
    const viewer = new DetailViewer(transcript.details, driver.busy, look, () => panels.close("details"));
    if (panels.has("details")) panels.close("details");
    else if (transcript.details.length) panels.open("details", viewer, false);
    else frame.hint = "Nothing is folded yet";
  }

  #suspend(): void {
    if (process.platform === "win32") return;
    this.#app.tui.stop({ clear: true });
    // This returns when the process is continued, or at once where there is no shell to continue it.
    process.kill(0, "SIGTSTP");
    this.#app.tui.start();
  }

  async #editExternally(): Promise<void> {
    const { editor, driver } = this.#app;
    const { editExternally } = await import("./external-editor.ts");
    await this.#lending(async () => editor.setText(await editExternally(driver.desk, editor.getText())));
  }

  async #pasteImage(): Promise<void> {
    const { tui, editor, driver } = this.#app;
    const [{ saveClipboardImage }, { mention }] = await Promise.all([
      import("../clipboard.ts"),
      import("../attachments.ts"),
    ]);
    const path = await saveClipboardImage(driver.desk);
    const { text, cursor } = editor.buffer;
    editor.insert(`${/\S/.test(text.charAt(cursor - 1)) ? " " : ""}${mention(path)} `);
    tui.requestRender();
  }
}
