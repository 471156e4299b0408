import { findShell, shellCommand } from "../../system/processes/shell.ts";
import type { Terminal } from "../../tui/terminal.ts";
import { VirtualScreen } from "../../tui/vt-screen.ts";
import type { Desk } from "../launch.ts";

const MAX_KEPT_ROWS = 2000;
/** Whatever a program that was killed may have left on: colours, a hidden cursor, mouse reports and cursor keys. */
const RESET = "\x1b[0m\x1b[?25h\x1b[?1l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l";

/**
 * Runs the user's own command with their keyboard and screen, which the caller has given up. It goes through a
 * pseudo-terminal, so that what it leaves on the screen can be told to the model.
 */
export async function runOnRealTerminal(
  command: string,
  { desk, cwd, terminal, signal }: { desk: Desk; cwd: string; terminal: Terminal; signal: AbortSignal },
): Promise<{ output: string; exitCode: number | null }> {
  const { columns, rows } = terminal;
  const screen = new VirtualScreen(columns, rows, MAX_KEPT_ROWS);
  const decoder = new TextDecoder();
  const { argv } = shellCommand(findShell(desk.env), command, cwd, desk.commandEnv);
  let giveBack: (() => void) | undefined;
  try {
    const { exitCode } = await desk.processes.runInTerminal({
      argv,
      cwd,
      env: { ...desk.commandEnv, PWD: cwd },
      columns,
      rows,
      signal,
      onStart({ terminal: inner }) {
        giveBack = terminal.lend?.({
          onInput: (data) => void (inner?.closed || inner?.write(data)),
          onResize() {
            screen.resize(terminal.columns, terminal.rows);
            if (!inner?.closed) inner?.resize(terminal.columns, terminal.rows);
          },
        });
      },
      onOutput(chunk) {
        const text = decoder.decode(chunk, { stream: true });
        screen.write(text);
        terminal.write(text);
      },
    });
    return { output: screen.text(), exitCode };
  } finally {
    giveBack?.();
    const isFullScreen = screen.emulator.buffer.active.type === "alternate";
    terminal.write(`${isFullScreen ? "\x1b[?1049l" : ""}${RESET}${screen.cursor.column ? "\r\n" : ""}`);
  }
}
