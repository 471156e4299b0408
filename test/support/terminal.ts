import { VirtualScreen } from "../../src/tui/vt-screen.ts";
import { afterTest } from "./cleanup.ts";
import { until } from "./wait.ts";

export const KEYS = {
  enter: "\r",
  // In the CSI-u encoding, which cannot be taken for the start of what is typed next.
  escape: "\x1b[27u",
  tab: "\t",
  shiftTab: "\x1b[Z",
  backspace: "\x7f",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  pageDown: "\x1b[6~",
  altEnter: "\x1b\r",
  altUp: "\x1b[1;3A",
  ctrl: (letter: string) => String.fromCharCode(letter.charCodeAt(0) & 31),
  paste: (text: string) => `\x1b[200~${text}\x1b[201~`,
};

export interface TerminalOptions {
  cwd: string;
  env: Record<string, string | undefined>;
  columns?: number;
  rows?: number;
}

const has = (text: string, wanted: string | RegExp) =>
  typeof wanted === "string" ? text.includes(wanted) : wanted.test(text);

/** What a test reads from an emulated screen. `pending` says that a frame has been only partly written. */
export function watchScreen(screen: VirtualScreen, pending = () => false) {
  const visible = () => screen.lines().join("\n").trimEnd();
  const waitUntil = (condition: () => unknown, what = String(condition)) =>
    until(() => !pending() && condition()).catch(() => {
      throw new Error(`Never saw ${what}. The terminal holds:\n${screen.text().slice(-6000)}`);
    });
  return {
    screen,
    visible,
    /** The scrollback and the screen. */
    text: () => screen.text(),
    waitUntil,
    /** Waits until it is on the screen or in the scrollback. */
    see: (wanted: string | RegExp) => waitUntil(() => has(screen.text(), wanted), String(wanted)),
    /** Waits until it is no longer on the screen. */
    gone: (unwanted: string | RegExp) => waitUntil(() => !has(visible(), unwanted), `the end of ${unwanted}`),
    count: (wanted: string) => screen.text().split(wanted).length - 1,
  };
}

/** Runs a program in a pseudo-terminal, whose screen is an emulator's. It is killed after the test. */
export function startInTerminal(argv: string[], { cwd, env, columns = 80, rows = 24 }: TerminalOptions) {
  const screen = new VirtualScreen(columns, rows);
  const decoder = new TextDecoder();
  let raw = "";
  const drained = Promise.withResolvers<void>();
  const child = Bun.spawn(argv, {
    cwd,
    env: { TERM: "xterm-256color", COLORTERM: "truecolor", COLORFGBG: "15;0", LANG: "C.UTF-8", ...env },
    terminal: {
      cols: columns,
      rows,
      data(_terminal, bytes) {
        raw += decoder.decode(bytes, { stream: true });
        screen.write(bytes);
      },
      exit: () => drained.resolve(),
    },
  });
  const terminal = child.terminal!;
  afterTest(async () => {
    child.kill("SIGKILL");
    await child.exited;
    terminal.close();
  });
  const watched = watchScreen(screen, () => raw.lastIndexOf("\x1b[?2026h") > raw.lastIndexOf("\x1b[?2026l"));
  const press = (...keys: string[]) => void terminal.write(keys.join(""));
  return {
    ...watched,
    child,
    /** Settles when the program has let go of the terminal, and all that it wrote has been read. */
    drained: drained.promise,
    /** Everything that the program has written. */
    raw: () => raw,
    press,
    /** Types a line and sends it. */
    enter: (line: string) => press(line, KEYS.enter),
    resize(newColumns: number, newRows: number) {
      screen.resize(newColumns, newRows);
      terminal.resize(newColumns, newRows);
    },
    /** As when its window is closed. */
    hangUp: () => terminal.close(),
  };
}
