import { type JSONRPCMessage, parseJSONRPCMessage, type Transport } from "@modelcontextprotocol/client";
import type { Subprocess } from "bun";
import { within } from "../../system/abort.ts";
import { codeOf } from "../../system/errors.ts";
import { LineSplitter } from "../../system/line-splitter.ts";
import type { Env } from "../../system/paths.ts";
import type { ProcessRunner } from "../../system/processes/process.ts";
import { paced } from "../../system/streams.ts";
import { oneLine, tail } from "../../system/text.ts";
import { withExactResult } from "./exact-result.ts";

export const MAX_MESSAGE_CHARS = 32 * 1024 * 1024;
const KEPT_STDERR_CHARS = 2000;
/** How long a server has to save its work and leave by itself, once its input is closed. */
const LEAVING_MS = 2000;
const LAST_WORDS_MS = 200;

export interface StdioOptions {
  argv: string[];
  cwd: string;
  env: Env;
  processes: ProcessRunner;
}

/** A server as a child of the one process runner, so that it ends with ama, and its descendants too. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The end of what the server has written to standard error. The client library also knows stdio by this name. */
  stderr = "";
  /** Why the connection ended, unless that was asked for. */
  failure: string | undefined;
  readonly #options: StdioOptions;
  #child: Subprocess<"pipe", "pipe", "pipe"> | undefined;
  #closing: Promise<void> | undefined;
  #hasSpoken = false;

  constructor(options: StdioOptions) {
    this.#options = options;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  async start(): Promise<void> {
    const { argv, cwd, env, processes } = this.#options;
    let child: Subprocess<"pipe", "pipe", "pipe">;
    try {
      child = processes.spawn(argv, { cwd, env, stdin: "pipe", stdout: "pipe", stderr: "pipe" });
    } catch (error) {
      const hint = /\s/.test(argv[0] ?? "") ? '. Arguments go in "args"' : "";
      throw codeOf(error) === "ENOENT" ? new Error(`the program "${argv[0]}" was not found${hint}`) : error;
    }
    this.#child = child;
    const messages = this.#readMessages(child.stdout).catch(() => {});
    const diagnostics = this.#readStderr(child.stderr).catch(() => {});
    void Promise.race([child.exited, messages]).then(async () => {
      // A descendant may hold the pipes open.
      await within(LAST_WORDS_MS, Promise.all([child.exited, messages, diagnostics]));
      const status = child.signalCode ?? (child.exitCode === null ? undefined : `code ${child.exitCode}`);
      const words = oneLine(tail(this.stderr.trim(), 300), 300);
      this.#fail(`${status ? `it exited with ${status}` : "it closed its output"}${words && ` (${words})`}`);
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (!this.#child || this.#closing) throw new Error(this.failure ?? "the connection is closed");
    try {
      this.#child.stdin.write(`${JSON.stringify(message)}\n`);
      await this.#child.stdin.flush();
    } catch {
      // The server has gone, and its exit is about to say why.
    }
  }

  close(): Promise<void> {
    this.#closing ??= Promise.resolve().then(async () => {
      this.onclose?.();
      const child = this.#child;
      if (!child) return;
      void Promise.try(() => child.stdin.end()).catch(() => {});
      await within(this.#hasSpoken ? LEAVING_MS : LAST_WORDS_MS, child.exited);
      await this.#options.processes.stop(child);
    });
    return this.#closing;
  }

  #fail(why: string): void {
    if (this.#closing) return;
    this.failure = why;
    void this.close();
  }

  async #readMessages(stream: ReadableStream<Uint8Array>): Promise<void> {
    const splitter = new LineSplitter();
    for await (const chunk of paced(stream)) {
      for (const line of splitter.push(chunk)) this.#receive(line);
      if (splitter.rest.length > MAX_MESSAGE_CHARS) return this.#fail("it sent a message of more than 32 MiB");
    }
  }

  #receive(line: string): void {
    // A banner with no line end leaves the message in the middle of the line.
    const start = line.search(/\{\s*"(?:jsonrpc|id|result|error|method|params)"/);
    if (start < 0 || this.#closing) return;
    let message: JSONRPCMessage;
    try {
      message = parseJSONRPCMessage(JSON.parse(withExactResult(line.slice(start))));
    } catch {
      return; // Servers do log to standard output.
    }
    this.#hasSpoken = true;
    this.onmessage?.(message);
  }

  async #readStderr(stream: ReadableStream<Uint8Array>): Promise<void> {
    for await (const chunk of paced(stream))
      this.stderr = tail(this.stderr + Buffer.from(chunk.subarray(-KEPT_STDERR_CHARS)).toString(), KEPT_STDERR_CHARS);
  }
}
