import { LineSplitter } from "../system/line-splitter.ts";
import { ModelError } from "./errors.ts";

const MAX_STREAM_BYTES = 256 * 1024 * 1024;

/**
 * Hands over the data of each server-sent event, until `onData` returns true or the body ends. The SDKs' own readers
 * hide the two things that tell a slow or sloppy server from a dead one: keep-alives and the `[DONE]` marker.
 */
export async function readEvents(
  body: ReadableStream<Uint8Array>,
  onBytes: () => void,
  onData: (data: string) => boolean,
): Promise<void> {
  const reader = body.getReader();
  const lines = new LineSplitter();
  let data: string[] = [];
  let received = 0;
  const takeLine = (line: string): boolean => {
    if (line.startsWith("data:")) data.push(line.slice(5).trim());
    // llama.cpp names the field after what it holds.
    else if (line.startsWith("error:")) data.push(`{"type":"error","error":${line.slice(6)}}`);
    else if (!line.trim() && data.length) {
      const event = data.join("\n");
      data = [];
      return event !== "" && onData(event);
    }
    return false;
  };
  for (;;) {
    const { value } = await reader.read();
    if (!value) break;
    onBytes();
    received += value.length;
    if (received > MAX_STREAM_BYTES) throw new ModelError("rejected", "The reply is larger than 256 MiB.");
    if (lines.push(value).some(takeLine)) return release(reader);
  }
  if (!takeLine(lines.rest)) takeLine("");
}

/** Reads to the end in the background, so that the connection can be used again. */
function release(reader: { read(): Promise<{ done: boolean }>; cancel(): Promise<void> }): void {
  const cancel = (): void => void reader.cancel().catch(() => {});
  const timer = setTimeout(cancel, 1000).unref();
  reader
    .read()
    .then(({ done }) => done || cancel(), cancel)
    .finally(() => clearTimeout(timer));
}
