import { join } from "node:path";
import type { FileSink } from "bun";
import { within } from "../system/abort.ts";
import { messageOf } from "../system/errors.ts";
import { LineSplitter } from "../system/line-splitter.ts";
import { helperCommand } from "../system/processes/executable.ts";
import { SANDBOX_FLAG } from "../system/processes/helper-flags.ts";
import type { ProcessExit, ProcessRunner } from "../system/processes/process.ts";
import { oneLine } from "../system/text.ts";
import type { Answer, Request, ScriptError, Start } from "./protocol.ts";

const MAX_SCRIPT_CHARS = 1024 * 1024;
/** How long cancelled calls have to wind up before the outcome is given. */
const CANCEL_GRACE_MS = 500;

/** Gets the script's argument as plain JSON data, and a signal that is aborted when the script ends. */
export type HostFunction = (argument: unknown, signal: AbortSignal) => unknown;

export interface ScriptOptions {
  /** The body of an async function. */
  code: string;
  /**
   * Defines the script's globals. It has `host.call(name, argument)`, which gives a promise, `host.ask`, which waits for
   * the value, and `host.send`, which does neither. A function that throws when it is sent to ends the script.
   */
  prelude: string;
  functions: Readonly<Record<string, HostFunction>>;
  /** Further uses of `host.call` wait their turn. */
  maxConcurrentCalls: number;
  timeoutMs?: number;
  signal: AbortSignal;
}

type ScriptEnd = { value: unknown } | { error: ScriptError };

export type ScriptOutcome = ScriptEnd & {
  /** Calls that were still running at the end. */
  cancelledCalls: number;
};

export const describeScriptError = ({ name, message, line }: ScriptError): string =>
  `${name}: ${message}${line ? ` (line ${line})` : ""}`;

const errorOf = (thrown: unknown): ScriptError => ({
  name: thrown instanceof Error ? thrown.name : "Error",
  message: messageOf(thrown),
});

function whyItStopped(exit: ProcessExit, timeoutMs: number | undefined, stderr: string): ScriptError {
  if (exit.timedOut) return { name: "TimeoutError", message: `The script ran for more than ${timeoutMs} ms.` };
  if (exit.aborted) return { name: "AbortError", message: "The script was interrupted." };
  const how = exit.signal ? `was killed by ${exit.signal}` : `ended with exit code ${exit.exitCode}`;
  return { name: "Error", message: `The script's process ${how}. ${oneLine(stderr, 300)}`.trimEnd() };
}

/** Runs a script that can reach nothing but `functions`: in QuickJS, in a child with no environment. Never throws. */
export async function runScript(processes: ProcessRunner, options: ScriptOptions): Promise<ScriptOutcome> {
  const { code, prelude, functions, maxConcurrentCalls, timeoutMs } = options;
  const over = new AbortController();
  const signal = AbortSignal.any([options.signal, over.signal]);
  const { promise: ended, resolve } = Promise.withResolvers<ScriptEnd>();
  const running = new Set<Promise<void>>();
  const splitter = new LineSplitter();
  let stdin: FileSink | undefined;
  let stderr = "";
  let cancelledCalls = 0;

  const end = (ending: ScriptEnd): void => {
    if (over.signal.aborted) return;
    cancelledCalls = running.size;
    resolve(ending);
    over.abort();
  };
  const write = (message: Start | Answer): void => {
    if (signal.aborted) return;
    const line = `${JSON.stringify(message)}\n`;
    // A child that has died is reported by its exit.
    Promise.try(() => Promise.all([stdin?.write(line), stdin?.flush()])).catch(() => {});
  };
  const accept = (request: Request): void => {
    if (request.kind === "threw") return void end({ error: request.error });
    const value: unknown = request.json === undefined ? undefined : JSON.parse(request.json);
    if (request.kind === "returned") return void end({ value });
    const { id, name } = request;
    const invoke = Object.hasOwn(functions, name) && functions[name];
    if (!invoke || running.size > maxConcurrentCalls) throw new Error("The script has tampered with its sandbox.");
    if (request.kind === "send") return void invoke(value, signal);
    const call = Promise.try(invoke, value, signal)
      .then((result): Answer => ({ id, json: JSON.stringify(result) }))
      .catch((thrown: unknown): Answer => ({ id, error: errorOf(thrown) }))
      .then((answer) => {
        running.delete(call);
        write(answer);
      });
    running.add(call);
  };

  Promise.try(() => {
    if (code.length > MAX_SCRIPT_CHARS) throw new RangeError("The script is longer than 1 MiB.");
    return processes.run({
      argv: [...helperCommand(SANDBOX_FLAG, join(import.meta.dir, "child.ts")), String(process.pid)],
      cwd: "/",
      env: {},
      timeoutMs,
      signal,
      onStdin(sink) {
        stdin = sink;
        write({ code, prelude, maxConcurrentCalls });
      },
      onStdout(chunk) {
        try {
          for (const line of splitter.push(chunk)) if (!signal.aborted) accept(JSON.parse(line));
        } catch (thrown) {
          end({ error: errorOf(thrown) });
        }
      },
      onStderr(chunk) {
        stderr ||= Buffer.from(chunk).toString();
      },
    });
  }).then(
    (exit) => end({ error: whyItStopped(exit, timeoutMs, stderr) }),
    (thrown: unknown) => end({ error: errorOf(thrown) }),
  );

  const ending = await ended;
  if (running.size) await within(CANCEL_GRACE_MS, Promise.all(running));
  return { ...ending, cancelledCalls };
}
