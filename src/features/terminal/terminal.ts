import { closeSync, constants, openSync } from "node:fs";
import type { Subprocess } from "bun";
import type { Task } from "../../agent/tasks.ts";
import { pause } from "../../system/abort.ts";
import type { Env } from "../../system/paths.ts";
import type { Libc } from "../../system/processes/libc.ts";
import type { ProcessRunner } from "../../system/processes/process.ts";
import { tail, withoutEscapes } from "../../system/text.ts";
import { VirtualScreen } from "../../tui/vt-screen.ts";
import type { OpenTerminal, Reader } from "./effects.ts";
import { processesOf, readerOf } from "./foreground.ts";

const [COLUMNS, ROWS, SCROLLBACK] = [120, 40, 500];
const MAX_RECENT_CHARS = 64 * 1024;
/** In line mode the kernel drops the rest of a longer line. */
const MAX_LINE_BYTES = 4000;
const CHUNK_CHARS = 1000;
const LOOK_MS = 15;
/** How long a program has to take keys that would otherwise be left for a shell. */
const READ_WAIT_MS = 3000;
/** An Esc that is followed at once by another key is taken for Alt and that key. */
const AFTER_ESCAPE_MS = 60;
const ICANON = process.platform === "darwin" ? 0x100 : 2;

function signalAll(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended.
    }
  }
}

/** A program in a pseudo-terminal, and the screen that it draws. */
export class ModelTerminal implements OpenTerminal {
  unentered = "";
  wasConsented = false;
  task: Task | undefined;
  /** How its program ended. */
  ending: { text: string; failed: boolean } | undefined;
  lastOutputAt = 0;
  readonly #screen = new VirtualScreen(COLUMNS, ROWS, SCROLLBACK);
  readonly #decoder = new TextDecoder();
  readonly #startedAsShell: boolean;
  readonly #libc: Libc | undefined;
  #child: Subprocess | undefined;
  #recent = "";
  /** The rows that have left the top of the screen since the model last saw it. */
  #scrolled = 0;

  constructor(startedAsShell: boolean, libc: Libc | undefined) {
    this.#startedAsShell = startedAsShell;
    this.#libc = libc;
    const { emulator } = this.#screen;
    // Editors ask the terminal about itself, and wait for the answer.
    emulator.onData((answer) => this.#write(answer));
    emulator.onScroll(() => void (this.isFullScreen || this.#scrolled++));
  }

  get hasEnded(): boolean {
    return this.ending !== undefined;
  }

  get hasStarted(): boolean {
    return this.#child !== undefined;
  }

  get isFullScreen(): boolean {
    return this.#screen.emulator.buffer.active.type === "alternate";
  }

  /** Whether one of its processes is computing, and so not waiting for a key. */
  get isWorking(): boolean {
    const processes = (this.#child && processesOf(this.#child.pid)) ?? [];
    return processes.some(({ state, inForeground }) => inForeground && /[RD]/.test(state));
  }

  /** What it has printed since `forgetRecent`. */
  get recent(): string {
    return withoutEscapes(this.#recent).replaceAll("\r", "");
  }

  forgetRecent(): void {
    this.#recent = "";
  }

  reader(): Reader {
    const processes = this.#child && processesOf(this.#child.pid);
    return processes
      ? readerOf(processes, this.#libc !== undefined)
      : { isShell: this.#startedAsShell, waitingShells: [] };
  }

  /** Runs the program to its end, or until `signal`. */
  async run(processes: ProcessRunner, start: { argv: string[]; env: Env; cwd: string }, signal: AbortSignal) {
    return processes.runInTerminal({
      ...start,
      columns: COLUMNS,
      rows: ROWS,
      signal,
      onStart: (child) => {
        this.#child = child;
      },
      onOutput: (chunk) => {
        const text = this.#decoder.decode(chunk, { stream: true });
        this.#screen.write(text);
        this.#recent = tail(this.#recent + text, MAX_RECENT_CHARS);
        this.lastOutputAt = performance.now();
      },
    });
  }

  /** The screen as text. With `catchUp`, after what has scrolled past since the last time. */
  screen(catchUp = false): string {
    const { active } = this.#screen.emulator.buffer;
    const scrolled = catchUp && !this.isFullScreen ? this.#scrolled : 0;
    if (catchUp) this.#scrolled = 0;
    const lost = scrolled > SCROLLBACK ? `[${scrolled - SCROLLBACK} earlier rows have scrolled away.]\n` : "";
    return lost + this.#screen.text(Math.max(0, active.baseY - scrolled));
  }

  get cursor(): { row: number; column: number } {
    return this.#screen.cursor;
  }

  /** False when a program that a shell has started did not read it all. The rest is then dropped. */
  async type(text: string, { waitingShells }: Reader, signal: AbortSignal): Promise<boolean> {
    const inLineMode = (): boolean => ((this.#child?.terminal?.localFlags ?? 0) & ICANON) !== 0;
    if (inLineMode() && text.split("\n").some((line) => Buffer.byteLength(line) > MAX_LINE_BYTES))
      throw new Error(`Nothing was typed: this program takes lines of ${MAX_LINE_BYTES} bytes at most. Use a file.`);
    const parts =
      text.replaceAll("\n", "\r").match(new RegExp(`[^\x1b]{1,${CHUNK_CHARS}}|\x1b(?:[[O][^\x1b]{0,20})?`, "gu")) ?? [];
    const [shell] = waitingShells;
    const libc = this.#libc;
    if (shell === undefined || !libc) {
      for (const part of parts) {
        this.#write(part);
        if (part === "\x1b") await pause(AFTER_ESCAPE_MS, signal);
      }
      return true;
    }
    // A shell would run what its program leaves unread, and nobody has judged that. So it is held still meanwhile.
    const fd = openSync(`/proc/${shell}/fd/0`, constants.O_RDONLY | constants.O_NOCTTY | constants.O_NONBLOCK);
    signalAll(waitingShells, "SIGSTOP");
    try {
      if (this.reader().isShell) return false;
      for (const part of parts) {
        this.#write(part);
        const deadline = performance.now() + READ_WAIT_MS;
        const mayStillRead = (): boolean => performance.now() < deadline && !signal.aborted && !this.reader().isShell;
        do await pause(AFTER_ESCAPE_MS, signal);
        while (libc.unreadInput(fd) && mayStillRead());
        if (libc.unreadInput(fd)) return false;
      }
      return !(inLineMode() && /\P{Cc}$/u.test(text));
    } finally {
      libc.dropInput(fd);
      closeSync(fd);
      signalAll(waitingShells.toReversed(), "SIGCONT");
    }
  }

  /** Looks again and again until `isDone`. False at the deadline. */
  async until(isDone: () => boolean, timeoutMs: number, signal: AbortSignal): Promise<boolean> {
    const deadline = performance.now() + timeoutMs;
    while (!this.hasEnded && !isDone()) {
      if (signal.aborted || performance.now() > deadline) return false;
      await pause(LOOK_MS, signal);
    }
    return true;
  }

  #write(data: string): void {
    const terminal = this.#child?.terminal;
    if (terminal && !terminal.closed) terminal.write(data);
  }
}
