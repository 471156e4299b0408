import type { Question } from "../../agent/attendant.ts";
import { Runtime } from "../../runtime/runtime.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { defaultKeybindings } from "../../tui/keybindings.ts";
import { matchesKey } from "../../tui/keys.ts";
import { ProcessTerminal } from "../../tui/terminal.ts";
import { createTheme, detectColorDepth } from "../../tui/theme.ts";
import { TUI } from "../../tui/tui.ts";
import { Ending } from "../ending.ts";
import type { Launch } from "../launch.ts";
import { trustAsker } from "../trust-question.ts";
import { App } from "./app.ts";
import { GUARD_MS } from "./panels.ts";
import { QuestionDialog } from "./question-dialog.ts";

/** A question before the settings are known, and so in the 16 colours, which suit any background. */
async function askAlone(question: Question, { env }: Launch, ending: Ending): Promise<string | undefined> {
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
    if (matchesKey(data, "ctrl+c")) ending.exit(EXIT.sigint);
    else if (active) dialog.handleInput(data);
    else guard.refresh();
    return true;
  });
  tui.onClose = () => ending.exit(EXIT.sighup);
  tui.start();
  const left = ending.reached.then((exitCode) => Promise.reject(new AmaError(exitCode, "Nothing was started.")));
  return Promise.race([promise, left]).finally(() => tui.stop({ clear: true }));
}

/** `ama` in a terminal. Gives the exit code. */
export async function runScreen(launch: Launch): Promise<number> {
  let app: App | undefined;
  const ending = new Ending({ hasTerminal: true, onInterrupt: () => app?.shortcuts.lent ?? false });
  const settings = await launch.loadSettings({
    askTrust: trustAsker((question) => askAlone(question, launch, ending)),
  });
  const runtime = new Runtime({ frontEnd: "interactive", settings, attended: true });
  app = new App(runtime, new ProcessTerminal(), (exitCode) => ending.exit(exitCode));
  app.start(launch).catch((error: unknown) => ending.fail(error));
  try {
    return await ending.reached;
  } finally {
    await app.stop();
  }
}
