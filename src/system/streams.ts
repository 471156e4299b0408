const BREATH_MS = 10;

/** A stream's chunks, with a pause now and then: one that is never empty would starve timers and signals. */
export async function* paced(stream: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let breathedAt = performance.now();
  for await (const chunk of stream) {
    yield chunk;
    if (performance.now() - breathedAt < BREATH_MS) continue;
    await new Promise(setImmediate);
    breathedAt = performance.now();
  }
}
