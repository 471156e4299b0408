// Decodes recorded provider streams and compares them with FOLDER/expected.json.
// Usage: scripts/bun run check:recordings FOLDER
import { join } from "node:path";
import { ModelError } from "../src/model/errors.ts";
import { decodeStream, loadAdapter } from "../src/model/transport.ts";

const APIS = { chat: "openai-completions", responses: "openai-responses", messages: "anthropic-messages" } as const;
type Protocol = keyof typeof APIS;

async function decode(protocol: Protocol, bytes: Uint8Array, chunkBytes: number) {
  const body = new ReadableStream({
    start(controller) {
      for (let at = 0; at < bytes.length; at += chunkBytes) controller.enqueue(bytes.subarray(at, at + chunkBytes));
      controller.close();
    },
  });
  let streamed = "";
  const decoder = (await loadAdapter(APIS[protocol])).decoder(({ kind, delta }) => {
    if (kind === "text") streamed += delta;
  });
  try {
    const { content, usage, finishReason } = await decodeStream(body, decoder);
    const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
    return {
      protocol,
      text: text === streamed ? text : { text, streamed },
      calls: content.flatMap((block) => (block.type === "toolCall" ? [{ name: block.name, input: block.input }] : [])),
      promptTokens: usage?.inputTokens,
      cachedTokens: usage?.cacheReadTokens,
      error: finishReason === "refusal" ? "refusal" : undefined,
    };
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    return { protocol, text: streamed, calls: [], error: error.code };
  }
}

const folder = process.argv[2];
if (!folder) throw new Error("usage: check-recordings.ts FOLDER");
const expected: Record<string, { protocol: Protocol }> = await Bun.file(join(folder, "expected.json")).json();
const names = [...new Set([...Object.keys(expected), ...new Bun.Glob("*.sse").scanSync(folder)])];
let failed = 0;
for (const name of names) {
  const bytes = await Bun.file(join(folder, name)).bytes();
  const wanted = expected[name];
  const results = wanted
    ? await Promise.all([1, 7, bytes.length].map((size) => decode(wanted.protocol, bytes, size)))
    : [{}];
  const wrong = results.find((result) => !Bun.deepEquals(result, wanted));
  if (!wrong) continue;
  failed++;
  console.log(`${name}\n  expected ${JSON.stringify(wanted)}\n  decoded  ${JSON.stringify(wrong)}`);
}
console.log(`recordings: ${names.length - failed} passed, ${failed} failed`);
process.exit(failed || !names.length ? 1 : 0);
