import { writeSync } from "node:fs";
import { StdinBuffer } from "./stdin-buffer.ts";
import { detectCapabilities, type Reflow } from "./theme.ts";

export const BRACKETED_PASTE_ON = "\x1b[?2004h";
export const BRACKETED_PASTE_OFF = "\x1b[?2004l";
export const SHOW_CURSOR = "\x1b[?25h";
export const HIDE_CURSOR = "\x1b[?25l";

/** Besides pastes: focus reports, both ways of telling Shift+Enter from Enter, and each key's place in a US layout. */
const MODES_ON = `${BRACKETED_PASTE_ON}\x1b[?1004h\x1b[>5u\x1b[>4;2m`;
const MODES_OFF = `\x1b[>4;0m\x1b[<u\x1b[?1004l${BRACKETED_PASTE_OFF}${SHOW_CURSOR}`;

/** Not at once, or the answer would be typed into the shell after a program that fails as it starts. */
const IDENTIFY_AFTER_MS = 250;

/** From a terminal's secondary device attributes. The first are those of xterm.js, and the second of xterm itself. */
function reflowOf(attributes: string): Reflow {
  if (attributes.endsWith(">0;276;0c")) return "keeps-bottom";
  return />41;(?:[3-9]\d\d);/.test(attributes) ? "none" : "follows-text";
}

export interface TerminalListener {
  /** One key, run of text or paste. */
  onInput(data: string): void;
  onResize(): void;
  /** The terminal has gone away. */
  onClose?(): void;
}

export interface Terminal {
  readonly columns: number;
  readonly rows: number;
  readonly reflow: Reflow;
  start(listener: TerminalListener): void;
  stop(): void;
  write(data: string): void;
  /** While it is stopped: passes on each key as it comes, with no mode set, until the function returned is called. */
  lend?(listener: { onInput(data: Uint8Array): void; onResize(): void }): () => void;
  /** Looks at the size now, and reports a resize whose signal has not been handled yet. */
  refreshSize?(): void;
}

/** This process's terminal. Its modes are put back by `stop`, or else when the process exits. */
export class ProcessTerminal implements Terminal {
  #reflow = detectCapabilities().reflow;
  #release: (() => void) | undefined;
  #gone = false;

  get reflow(): Reflow {
    return this.#reflow ?? "keeps-bottom";
  }

  get columns(): number {
    return process.stdout.columns || 80;
  }

  get rows(): number {
    return process.stdout.rows || 24;
  }

  start(listener: TerminalListener): void {
    if (this.#release) return;
    const { stdin, stdout } = process;
    const buffer = new StdinBuffer((data) => {
      if (data.startsWith("\x1b[>") && data.endsWith("c")) this.#reflow = reflowOf(data);
      else listener.onInput(data);
    });
    const asking = this.#reflow ? undefined : setTimeout(() => this.write("\x1b[>c"), IDENTIFY_AFTER_MS);
    const onData = (chunk: Uint8Array): void => buffer.push(chunk);
    const onResize = (): void => listener.onResize();
    const onGone = (): void => {
      if (this.#gone) return;
      this.#gone = true;
      listener.onClose?.();
    };
    const onExit = (): void => this.stop();
    this.#release = () => {
      clearTimeout(asking);
      buffer.dispose();
      process.off("exit", onExit);
      stdout.off("resize", onResize);
      stdin.off("data", onData).off("end", onGone).pause();
      try {
        writeSync(1, MODES_OFF);
        stdin.setRawMode?.(false);
      } catch {
        // It has gone, and its modes with it.
      }
      stdin.off("error", onGone);
      // A write that failed reports it later.
      if (!this.#gone) stdout.off("error", onGone);
    };
    process.on("exit", onExit);
    stdout.on("resize", onResize).on("error", onGone);
    stdin.on("error", onGone).setRawMode?.(true);
    stdin.on("data", onData).on("end", onGone).resume();
    this.write(MODES_ON);
  }

  stop(): void {
    this.#release?.();
    this.#release = undefined;
  }

  lend({ onInput, onResize }: { onInput(data: Uint8Array): void; onResize(): void }): () => void {
    const { stdin, stdout } = process;
    const ignore = (): void => {};
    const giveBack = (): void => {
      process.off("exit", giveBack);
      stdout.off("resize", onResize);
      stdin.off("data", onInput).pause().setRawMode?.(false);
      stdin.off("error", ignore);
    };
    process.on("exit", giveBack);
    stdout.on("resize", onResize);
    stdin.on("error", ignore).setRawMode?.(true);
    stdin.on("data", onInput).resume();
    return giveBack;
  }

  refreshSize(): void {
    if (!this.#gone) (process.stdout as { _refreshSize?(): void })._refreshSize?.();
  }

  write(data: string): void {
    if (!this.#gone) process.stdout.write(data);
  }
}

/** A terminal for tests: it keeps what is written, and is typed into by `send`. */
export class MemoryTerminal implements Terminal {
  readonly reflow: Reflow = "keeps-bottom";
  columns: number;
  rows: number;
  /** Everything written so far. */
  output = "";
  /** Called with each write, for instance to feed a `VirtualScreen`. */
  onWrite: ((data: string) => void) | undefined;
  #listener: TerminalListener | undefined;

  constructor(columns = 80, rows = 24) {
    this.columns = columns;
    this.rows = rows;
  }

  start(listener: TerminalListener): void {
    this.#listener = listener;
    this.write(BRACKETED_PASTE_ON);
  }

  stop(): void {
    this.#listener = undefined;
    this.write(BRACKETED_PASTE_OFF + SHOW_CURSOR);
  }

  write(data: string): void {
    this.output += data;
    this.onWrite?.(data);
  }

  /** Delivers input at once. An ESC at its end is the Escape key. */
  send(data: string): void {
    const buffer = new StdinBuffer((each) => this.#listener?.onInput(each));
    buffer.push(data);
    buffer.flush();
  }

  resize(columns: number, rows: number): void {
    this.columns = columns;
    this.rows = rows;
    this.#listener?.onResize();
  }
}
