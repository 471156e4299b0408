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

/** At most `maxBytes` of a response's body. The rest is not read. */
export async function readUpTo(response: Response, maxBytes: number): Promise<{ bytes: Buffer; isCut: boolean }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, maxBytes)), isCut: size > maxBytes };
}
