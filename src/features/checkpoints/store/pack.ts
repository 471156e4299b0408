// Git's pack and index files, both in version 2, with no deltas.
import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { statIfExists } from "../../../system/files.ts";

export type ObjectType = "blob" | "tree";

const TYPE_CODES = { tree: 2, blob: 3 } as const;
export const ID_BYTES = 20;
const PACK_HEADER_BYTES = 12;
const INDEX_MAGIC = 0xff744f63;
const FAN_OUT_AT = 8;
const IDS_AT = FAN_OUT_AT + 256 * 4;

function words(values: number[]): Buffer {
  const bytes = Buffer.allocUnsafe(values.length * 4);
  for (const [index, value] of values.entries()) bytes.writeUInt32BE(value, index * 4);
  return bytes;
}

function withChecksum(parts: Uint8Array[]): Buffer {
  const bytes = Buffer.concat([...parts, Buffer.alloc(ID_BYTES)]);
  bytes.write(Bun.SHA1.hash(bytes.subarray(0, -ID_BYTES), "hex"), bytes.length - ID_BYTES, "hex");
  return bytes;
}

/** An object as a pack holds it: its type and length, seven bits to a byte, and then its compressed content. */
export function packEntry(type: ObjectType, length: number, compressed: Uint8Array): Buffer {
  const header = [(TYPE_CODES[type] << 4) | (length & 0x0f)];
  for (let rest = length >>> 4; rest; rest >>>= 7) header.push(rest & 0x7f);
  return Buffer.concat([
    Buffer.from(header.map((byte, at) => (at < header.length - 1 ? byte | 0x80 : byte))),
    compressed,
  ]);
}

export const unpackEntry = (entry: Buffer): { type: ObjectType; compressed: Buffer } => ({
  type: ((entry.readUInt8(0) >> 4) & 7) === TYPE_CODES.tree ? "tree" : "blob",
  compressed: entry.subarray(entry.findIndex((byte) => byte < 0x80) + 1),
});

/** The two files for these entries, which are given by id. */
export function encodePack(entries: ReadonlyMap<string, Buffer>): { name: string; pack: Buffer; index: Buffer } {
  const sorted = [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
  const fanOut = new Array<number>(256).fill(0);
  const offsets: number[] = [];
  let offset = PACK_HEADER_BYTES;
  for (const [position, [id, entry]] of sorted.entries()) {
    fanOut[Number.parseInt(id.slice(0, 2), 16)] = position + 1;
    offsets.push(offset);
    offset += entry.length;
  }
  for (let byte = 1; byte < 256; byte++) fanOut[byte] ||= fanOut[byte - 1] ?? 0;
  const pack = withChecksum([Buffer.from("PACK"), words([2, sorted.length]), ...sorted.map(([, entry]) => entry)]);
  const checksum = pack.subarray(-ID_BYTES);
  const index = withChecksum([
    words([INDEX_MAGIC, 2, ...fanOut]),
    Buffer.from(sorted.map(([id]) => id).join(""), "hex"),
    words(sorted.map(([, entry]) => Bun.hash.crc32(entry))),
    words(offsets),
    checksum,
  ]);
  return { name: `pack-${checksum.toString("hex")}`, pack, index };
}

/** A pack that `encodePack` has made, whose entries lie in the order of their ids. */
export class Pack {
  /** Without its ending. */
  readonly path: string;
  /** When it or its index was last touched, as of its opening. */
  readonly changedAt: number;
  readonly #index: Buffer;
  readonly #count: number;
  readonly #size: number;

  constructor(path: string, index: Buffer, size: number, changedAt: number) {
    this.path = path;
    this.changedAt = changedAt;
    this.#index = index;
    this.#size = size;
    this.#count = index.readUInt32BE(IDS_AT - 4);
  }

  /** Undefined when a file is missing or the index is damaged. Its objects then count as lost. */
  static open(path: string): Pack | undefined {
    const [pack, listing] = [statIfExists(`${path}.pack`), statIfExists(`${path}.idx`)];
    if (!pack || !listing) return undefined;
    const index = readFileSync(`${path}.idx`);
    const isWhole = Bun.SHA1.hash(index.subarray(0, -ID_BYTES), "hex") === index.subarray(-ID_BYTES).toString("hex");
    return isWhole ? new Pack(path, index, pack.size, Math.max(pack.ctimeMs, listing.ctimeMs)) : undefined;
  }

  get ids(): string[] {
    return Array.from({ length: this.#count }, (_, position) => this.#idAt(position));
  }

  /** Where an object's entry lies, if it is here. */
  find(id: string): { offset: number; length: number } | undefined {
    // The first four bytes nearly always decide, and compare without making a string.
    const start = Number.parseInt(id.slice(0, 8), 16);
    const byte = start >>> 24;
    let low = byte ? this.#index.readUInt32BE(FAN_OUT_AT + (byte - 1) * 4) : 0;
    let high = this.#index.readUInt32BE(FAN_OUT_AT + byte * 4);
    while (low < high) {
      const middle = (low + high) >> 1;
      const found = this.#index.readUInt32BE(IDS_AT + middle * ID_BYTES);
      const whole = found === start ? this.#idAt(middle) : undefined;
      if (whole === id)
        return { offset: this.#offsetAt(middle), length: this.#offsetAt(middle + 1) - this.#offsetAt(middle) };
      if (whole ? whole < id : found < start) low = middle + 1;
      else high = middle;
    }
    return undefined;
  }

  /** Unchecked, and so perhaps damaged. */
  entry(id: string): Buffer | undefined {
    const place = this.find(id);
    if (!place) return undefined;
    const entry = Buffer.alloc(Math.max(0, place.length));
    const file = openSync(`${this.path}.pack`, "r");
    try {
      readSync(file, entry, 0, entry.length, place.offset);
    } finally {
      closeSync(file);
    }
    return entry;
  }

  #idAt(position: number): string {
    return this.#index.toString("hex", IDS_AT + position * ID_BYTES, IDS_AT + (position + 1) * ID_BYTES);
  }

  #offsetAt(position: number): number {
    if (position === this.#count) return this.#size - ID_BYTES;
    return this.#index.readUInt32BE(IDS_AT + this.#count * (ID_BYTES + 4) + position * 4);
  }
}
