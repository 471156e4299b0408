import { Runtime } from "../runtime/runtime.ts";
import { MAX_LINE_CHARS, type Wire } from "../runtime/wire.ts";
import { EXIT } from "../system/errors.ts";
import { boundedLines } from "../system/line-splitter.ts";
import type { OutputStream } from "../system/stdio.ts";
import { paced } from "../system/streams.ts";
import { usageError } from "./arguments.ts";
import type { Invocation } from "./command.ts";
import { keepPace, MAX_BACKLOG_CHARS } from "./keep-pace.ts";
import { diagnosticFor } from "./progress.ts";
import { sessionChoice } from "./prompt-input.ts";
import { settingsFor } from "./session-flags.ts";
import { watchSignals } from "./signals.ts";

const FOR_PEOPLE = ["print", "no-tui", "output-format", "json-schema", "image"];

async function* inputLines(output: OutputStream, stopped: AbortSignal): Wire["lines"] {
  const cutOff = Bun.stdin.stream().pipeThrough(new TransformStream<Uint8Array>(), { signal: stopped });
  try {
    for await (const line of boundedLines(paced(cutOff), MAX_LINE_CHARS)) {
      if (stopped.aborted) return;
      if (typeof line !== "string" || line.trim()) yield line;
      if (output.backlog > MAX_LINE_CHARS + MAX_BACKLOG_CHARS) await output.flush();
    }
  } catch {
    // Input that is closed or broken has ended like any other.
  }
}

/** `ama --mode rpc` and `ama --mode acp`. */
export async function runProtocol(invocation: Invocation): Promise<number> {
  const { args, console } = invocation;
  const mode = args.choice("mode", ["rpc", "acp"]);
  if (!mode || (mode === "acp" && args.has("print-schema"))) throw usageError("--print-schema needs --mode rpc.");
  const misplaced = [...FOR_PEOPLE, ...(mode === "acp" ? ["continue", "resume"] : [])].find((flag) => args.has(flag));
  if (misplaced) throw usageError(`--${misplaced} cannot be used with --mode ${mode}.`);
  if (args.words.length) throw usageError(`With --mode ${mode}, prompts come on standard input, not as arguments.`);
  const choice = sessionChoice(args);
  if (!choice) throw usageError("With --mode rpc, --resume needs a session id. See: ama sessions list");
  if (args.has("print-schema")) {
    console.json((await import("../rpc/index.ts")).rpcJsonSchema(), 2);
    return EXIT.ok;
  }

  const interruption = watchSignals();
  const readerLeft = new AbortController();
  console.stdout.onClosed = () => readerLeft.abort();
  const stopped = AbortSignal.any([interruption.signal, readerLeft.signal]);
  const wire: Wire = {
    lines: inputLines(console.stdout, stopped),
    send: (message) => console.json(message),
    stopped,
    async createRuntime({ cwd = invocation.cwd, overrides } = {}) {
      const settings = await settingsFor(invocation, overrides, cwd);
      const runtime = new Runtime({ frontEnd: mode, settings, attended: true, plugins: [keepPace(console.stdout)] });
      runtime.subscribe((event) => {
        const diagnostic = diagnosticFor(event);
        if (diagnostic) console.note(diagnostic);
      });
      return runtime;
    },
  };
  if (mode === "rpc") await (await import("../rpc/server.ts")).serveRpc(wire, choice);
  else await (await import("../acp/server.ts")).serveAcp(wire);
  return interruption.exitCode ?? EXIT.ok;
}
