import type { Question } from "../../protocol/shapes.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { defaultKeybindings } from "../../tui/keybindings.ts";
import { matchesKey } from "../../tui/keys.ts";
import { ProcessTerminal } from "../../tui/terminal.ts";
import { createTheme, detectColorDepth } from "../../tui/theme.ts";
import { TUI } from "../../tui/tui.ts";
import type { Launch } from "../launch.ts";
import { Shutdown } from "../shutdown.ts";
import { App } from "./app.ts";
import { GUARD_MS } from "./panels.ts";
import { QuestionDialog } from "./question-dialog.ts";

/** A question before the settings are known, and so in the 16 colours, which suit any background. */
async function askAlone(question: Question, { env }: Launch, shutdown: Shutdown): Promise<string | undefined> {
  const tui = new TUI(new ProcessTerminal());
  const look = { theme: createTheme("dark", detectColorDepth(env) && 4), keybindings: defaultKeybindings };
  const { promise, resolve } = Promise.withResolvers<string | undefined>();
  const dialog = new QuestionDialog(question, false, look, resolve);
  let active = false;
  // What was typed ahead is a prompt, and no answer.
  const guard = setTimeout(() => {
    active = true;
    tui.requestRender();
  }, GUARD_MS);
  tui.addChild({ render: (width) => dialog.render(width, tui.terminal.rows - 1, active) });
  tui.addInputListener((data) => {
    if (matchesKey(data, "ctrl+c")) shutdown.exit(EXIT.sigint);
    else if (active) dialog.handleInput(data);
    else guard.refresh();
    return true;
  });
  tui.onClose = () => shutdown.exit(EXIT.sighup);
  tui.start();
  const left = shutdown.reached.then((exitCode) => Promise.reject(new AmaError(exitCode, "Nothing was started.")));
  return Promise.race([promise, left]).finally(() => tui.stop({ clear: true }));
}

/** `ama` in a terminal. Gives the exit code. */
export async function runScreen(launch: Launch): Promise<number> {
  let app: App | undefined;
  const shutdown = new Shutdown({ hasTerminal: true, onInterrupt: () => app?.shortcuts.lent ?? false });
  const connected = await launch.connect((question) => askAlone(question, launch, shutdown));
  connected.client.onEnd = (why) => shutdown.fail(new Error(why));
  app = new App(connected, new ProcessTerminal(), (exitCode) => shutdown.exit(exitCode));
  app.start(launch).catch((error: unknown) => shutdown.fail(error));
  let exitCode: number | undefined;
  try {
    exitCode = await shutdown.reached;
    return exitCode;
  } finally {
    await app.stop(exitCode);
  }
}
