import { closeSync, existsSync } from "node:fs";
import type { FileSink, Spawn, Subprocess } from "bun";
import { MAX_TIMER_MS, untilAborted, within } from "../abort.ts";
import type { Env } from "../paths.ts";
import { loadLibc } from "./libc.ts";
import { ProcessGroups, type Trace } from "./process-groups.ts";

/** How long output is awaited after the exit, when a descendant still holds the pipe. */
const DRAIN_MS = 100;
/** How much a leftover descendant may write, unread, before its pipe is closed. */
const MAX_DISCARDED_BYTES = 64 * 1024 * 1024;
const DEFAULT_CAPTURE_BYTES = 1024 * 1024;

export interface RunOptions {
  argv: string[];
  cwd: string;
  env: Env;
  /** Written to standard input, which is then closed. */
  input?: string | Uint8Array;
  /** In place of `input`: is given standard input, to write to while the command runs. */
  onStdin?(stdin: FileSink): void;
  /** What `takeLeftRunning` calls it. */
  label?: string;
  timeoutMs?: number;
  signal?: AbortSignal;
  onStdout(chunk: Uint8Array): void;
  /** Without it, both streams reach `onStdout`. */
  onStderr?(chunk: Uint8Array): void;
}

export interface TerminalRunOptions extends Pick<RunOptions, "argv" | "cwd" | "env"> {
  columns: number;
  rows: number;
  signal: AbortSignal;
  /** Is given the child, whose `terminal` can be typed into. */
  onStart(child: Subprocess): void;
  onOutput(chunk: Uint8Array): void;
}

export interface ProcessExit {
  /** Null when a signal ended it. */
  exitCode: number | null;
  signal: string | number | null;
  timedOut: boolean;
  aborted: boolean;
}

export interface CapturedProcess extends ProcessExit {
  stdout: string;
  stderr: string;
  /** Whether either stream had more than was kept. */
  truncated: boolean;
}

/** The one way to start a child. Each gets its own process group and none of our terminal, and none outlives the runner. */
export class ProcessRunner {
  readonly #groups = new ProcessGroups();
  readonly #readers = new Set<{ cancel(): Promise<void> }>();
  readonly #labelled: (Trace & { label: string })[] = [];

  /** For a child that is talked to while it runs. End it with `stop`. */
  spawn<const In extends Spawn.Writable, const Out extends Spawn.Readable, const Err extends Spawn.Readable>(
    argv: string[],
    options: Spawn.SpawnOptions<In, Out, Err> & { env: Env },
  ): Subprocess<In, Out, Err> {
    const detached = process.platform !== "win32";
    const child = this.#groups.start((marker) =>
      Bun.spawn(argv, { ...options, env: { ...options.env, ...marker }, detached, windowsHide: true }),
    );
    child.exited.then(() => this.#groups.prune());
    return child;
  }

  /** SIGTERM to the child and its descendants, then SIGKILL to whatever is left of them a second later. */
  async stop(child: Pick<Subprocess, "pid" | "exited">): Promise<void> {
    await this.#groups.end(child);
    await child.exited;
  }

  /** Runs a command to its exit. Descendants that it leaves in the background are not waited for. */
  async run(options: RunOptions): Promise<ProcessExit> {
    const { argv, cwd, env, input, timeoutMs, signal, onStdout, onStderr } = options;
    const pipe = onStderr ? undefined : (await loadLibc())?.openPipe();
    let child: Subprocess;
    try {
      signal?.throwIfAborted();
      // "ignore" needs a /dev/null, which a bare container lacks.
      const needsPipe = options.onStdin || (process.platform === "linux" && !existsSync("/dev/null"));
      const stdin = input?.length ? Buffer.from(input) : needsPipe ? "pipe" : "ignore";
      const output = pipe?.writeFd ?? "pipe";
      child = this.spawn(argv, { cwd, env, stdin, stdout: output, stderr: output });
      if (options.onStdin) options.onStdin(child.stdin as FileSink);
      else if (stdin === "pipe") void (child.stdin as FileSink).end();
    } catch (error) {
      if (pipe) closeSync(pipe.readFd);
      if (signal?.aborted) return { exitCode: null, signal: null, timedOut: false, aborted: true };
      throw error;
    } finally {
      if (pipe) closeSync(pipe.writeFd);
    }

    const listening = { over: false };
    const drained = pipe
      ? this.#pump(Bun.file(pipe.readFd).stream(), onStdout, listening).finally(() => closeSync(pipe.readFd))
      : Promise.all([
          this.#pump(child.stdout as ReadableStream<Uint8Array>, onStdout, listening),
          this.#pump(child.stderr as ReadableStream<Uint8Array>, onStderr ?? onStdout, listening),
        ]);
    let cause: "timeout" | "abort" | undefined;
    let stopping: Promise<void> | undefined;
    const stopFor = (reason: "timeout" | "abort"): void => {
      cause ??= reason;
      stopping ??= this.stop(child);
    };
    const onAbort = (): void => stopFor("abort");
    const timer =
      timeoutMs === undefined ? undefined : setTimeout(stopFor, Math.min(timeoutMs, MAX_TIMER_MS), "timeout");
    signal?.addEventListener("abort", onAbort, { once: true });

    await child.exited;
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
    await stopping;
    if (options.label && !cause) this.#labelled.push({ ...this.#groups.traceOf(child), label: options.label });
    await within<unknown>(DRAIN_MS, drained);
    listening.over = true;
    return {
      exitCode: child.exitCode,
      signal: child.signalCode,
      timedOut: cause === "timeout",
      aborted: cause === "abort",
    };
  }

  /** Runs a command to its exit, in a pseudo-terminal of its own. */
  async runInTerminal({ argv, cwd, env, columns, rows, signal, ...on }: TerminalRunOptions): Promise<ProcessExit> {
    if (signal.aborted) return { exitCode: null, signal: null, timedOut: false, aborted: true };
    const drained = Promise.withResolvers<void>();
    const child = this.spawn(argv, {
      cwd,
      env,
      terminal: { cols: columns, rows, data: (_, chunk) => on.onOutput(chunk), exit: () => drained.resolve() },
    });
    on.onStart(child);
    const exited = (await untilAborted(child.exited, signal)) !== undefined;
    // An interactive shell ignores SIGTERM, and ends when its terminal hangs up.
    if (!exited) child.kill("SIGHUP");
    await (exited ? within(DRAIN_MS, drained.promise) : this.stop(child));
    child.terminal?.close();
    return { exitCode: child.exitCode, signal: child.signalCode, timedOut: false, aborted: !exited };
  }

  /** Runs a command and keeps the first `maxBytes` of each stream. */
  async capture(options: Omit<RunOptions, "onStdout" | "onStderr"> & { maxBytes?: number }): Promise<CapturedProcess> {
    let truncated = false;
    const collector = () => {
      const chunks: Uint8Array[] = [];
      let room = options.maxBytes ?? DEFAULT_CAPTURE_BYTES;
      const add = (chunk: Uint8Array): void => {
        truncated ||= chunk.length > room;
        if (room > 0) chunks.push(chunk.subarray(0, room));
        room = Math.max(0, room - chunk.length);
      };
      return { add, text: (): string => Buffer.concat(chunks).toString() };
    };
    const [stdout, stderr] = [collector(), collector()];
    const exit = await this.run({ ...options, onStdout: stdout.add, onStderr: stderr.add });
    return { ...exit, stdout: stdout.text(), stderr: stderr.text(), truncated };
  }

  /** The labels of the commands that have exited since this was last called, and have left something running. */
  async takeLeftRunning(): Promise<string[]> {
    return (await this.#groups.stillAlive(this.#labelled.splice(0))).map(({ label }) => label);
  }

  /** Ends every descendant that is still alive. */
  async dispose(): Promise<void> {
    await this.#groups.close();
    await Promise.allSettled([...this.#readers].map((reader) => reader.cancel()));
  }

  /** Goes on reading after the listener has left, so that a server started with `&` is not killed by its own log. */
  async #pump(
    stream: ReadableStream<Uint8Array>,
    listener: (chunk: Uint8Array) => void,
    listening: { over: boolean },
  ): Promise<void> {
    const reader = stream.getReader();
    this.#readers.add(reader);
    let discarded = 0;
    let breathedAt = performance.now();
    try {
      while (discarded < MAX_DISCARDED_BYTES) {
        const { value } = await reader.read();
        if (!value) return;
        if (listening.over) discarded += value.length;
        else listener(value);
        // A pipe that is never empty would otherwise starve timers and signals.
        if (performance.now() - breathedAt > 10) {
          await new Promise(setImmediate);
          breathedAt = performance.now();
        }
      }
      await reader.cancel();
    } catch {
      // A broken stream ends the output; the exit status tells the rest.
    } finally {
      this.#readers.delete(reader);
    }
  }
}
