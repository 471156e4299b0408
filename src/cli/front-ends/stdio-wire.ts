import { MAX_LINE_CHARS } from "../../protocol/vocabulary.ts";
import type { Wire } from "../../protocol/wire.ts";
import { boundedLines } from "../../system/line-splitter.ts";
import type { OutputStream } from "../../system/stdio.ts";
import { paced } from "../../system/streams.ts";
import type { Console } from "../console.ts";
import { MAX_BACKLOG_CHARS } from "./keep-pace.ts";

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

export function stdioWire(console: Console, interrupted: AbortSignal): Wire {
  const readerLeft = new AbortController();
  console.stdout.onClosed = () => readerLeft.abort();
  const stopped = AbortSignal.any([interrupted, readerLeft.signal]);
  return { lines: inputLines(console.stdout, stopped), send: (message) => console.json(message), stopped };
}
