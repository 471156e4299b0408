export const BOM = "\ufeff";
export const UTF8 = "utf-8";
export const NAME_THE_ENCODING = "Give its encoding, such as windows-1252, gbk or shift_jis.";

const BY_BOM: Readonly<Record<string, string>> = { efbbbf: UTF8, fffe: "utf-16le", feff: "utf-16be" };

/** A BOM stays in the text, so that it is written back. */
export const decoderFor = (encoding: string, fatal = false): TextDecoder =>
  new TextDecoder(encoding as Bun.Encoding, { fatal, ignoreBOM: true });

/** The standard name of a file's encoding: its BOM's, else the one that the model named, else UTF-8. */
export function encodingOf(bytes: Uint8Array | undefined, label: string | undefined): string {
  const start = bytes?.subarray(0, 3).toHex() ?? "";
  try {
    return BY_BOM[start] ?? BY_BOM[start.slice(0, 4)] ?? decoderFor(label || UTF8).encoding;
  } catch {
    throw new Error(`"${label}" is not a WHATWG encoding label, such as windows-1252, gbk, shift_jis or utf-16le.`);
  }
}

/** Undefined when some of the bytes mean nothing in that encoding. */
export function decodeExactly(bytes: Buffer, encoding: string): string | undefined {
  if (encoding === UTF8) return process.getBuiltinModule("node:buffer").isUtf8(bytes) ? bytes.toString() : undefined;
  try {
    return decoderFor(encoding, true).decode(bytes);
  } catch {
    return undefined;
  }
}

export type Encoder = (text: string) => Buffer;

/** The encoder refuses a character that the encoding lacks, where the library would write "?". */
export async function loadEncoder(encoding: string): Promise<Encoder> {
  if (encoding === UTF8) return (text) => Buffer.from(text);
  const { default: iconv } = await import("iconv-lite");
  const name = encoding.replace(/^x-mac-/, "mac");
  if (!iconv.encodingExists(name)) throw new Error(`${encoding} can be read, but not written. Use iconv.`);
  const exactly = (text: string): Buffer | undefined => {
    const bytes = iconv.encode(text, name);
    return decodeExactly(bytes, encoding) === text ? bytes : undefined;
  };
  return (text) => {
    const bytes = exactly(text);
    if (bytes) return bytes;
    const lacking = [...new Set(text)].filter((character) => !exactly(character)).slice(0, 10);
    throw new Error(`Nothing was written: ${encoding} has no ${lacking.join(" ")}.`);
  };
}

/** Gives the place in `bytes`, which are valid, of each place in their text. Places must not go back. */
export function bytePlaces(bytes: Buffer, encoding: string): (place: number) => number {
  const decoder = decoderFor(encoding);
  let [read, decoded] = [0, 0];
  return (place) => {
    while (decoded < place && read < bytes.length) {
      // A byte gives two UTF-16 units at most, so this step cannot pass the place.
      const step = Math.max(1, (place - decoded) >> 1);
      decoded += decoder.decode(bytes.subarray(read, read + step), { stream: true }).length;
      read += step;
    }
    return read;
  };
}
