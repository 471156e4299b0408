import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import { codeOf } from "../../../system/errors.ts";
import { namesIn } from "../../../system/files.ts";
import { encodePack, type ObjectType, Pack, packEntry, unpackEntry } from "./pack.ts";

/** Making a file costs more than all else that saving an object takes, so a batch packs those beyond this many. */
const LOOSE_IN_A_BATCH = 500;
/** A pack is put together in memory, and in one go. */
const PACK_LIMITS = { bytes: 8 * 1024 * 1024, objects: 10_000 };
const FAST = { level: 1 };

const headerOf = (type: ObjectType, length: number): string => `${type} ${length}\0`;

export const objectId = (type: ObjectType, content: Uint8Array): string =>
  new Bun.SHA1().update(headerOf(type, content.length)).update(content).digest("hex");

/** Thrown for an object that has been pruned, or is damaged. */
export class MissingObject extends Error {}

interface Batch {
  looseLeft: number;
  /** The loose objects in each folder that has been looked at: one listing is quicker than a look for each object. */
  listed: Map<string, Set<string>>;
  entries: Map<string, Buffer>;
  bytes: number;
}

/** The `objects` folder of a git directory. Whoever writes must be the only one that does. */
export class ObjectFiles {
  readonly #folder: string;
  readonly #packFolder: string;
  #packs: Pack[] | undefined;
  #batch: Batch | undefined;
  /** What this instance has added to the disk since `takeWrittenBytes`. */
  #writtenBytes = 0;

  constructor(folder: string) {
    this.#folder = folder;
    this.#packFolder = join(folder, "pack");
  }

  /** Has it look afresh at the packs, which another process may have changed. */
  forgetPacks(): void {
    this.#packs = undefined;
  }

  /** Whether an object is there and whole. One that nothing has touched since `checkedAt` is not read again. */
  has(id: string, checkedAt = 0): boolean {
    try {
      if (checkedAt && this.#openPacks().some((pack) => pack.changedAt < checkedAt && pack.find(id))) return true;
      const stats = statSync(this.#pathOf(id), { throwIfNoEntry: false });
      return (stats !== undefined && stats.ctimeMs < checkedAt) || Boolean(this.read(id));
    } catch {
      return false;
    }
  }

  read(id: string): Buffer {
    const content = this.#readLoose(id) ?? this.#readPacked(id);
    if (content) return content;
    this.#packs = this.#packsAmong(namesIn(this.#packFolder));
    const moved = this.#readPacked(id);
    if (moved) return moved;
    throw new MissingObject(`The saved copy ${id} cannot be read.`);
  }

  /** On the disk. */
  sizeOf(id: string): number {
    const [packed] = this.#openPacks().flatMap((pack) => pack.find(id) ?? []);
    return packed?.length ?? statSync(this.#pathOf(id), { throwIfNoEntry: false })?.size ?? 0;
  }

  put(type: ObjectType, content: Uint8Array): string {
    const id = objectId(type, content);
    const batch = this.#batch;
    if (batch?.entries.has(id) || this.#readPacked(id)) return id;
    if (batch && !batch.looseLeft) {
      if (!this.#isListed(batch, id) || !this.#readLoose(id))
        this.#pack(batch, id, packEntry(type, content.length, deflateSync(content, FAST)));
    } else if (!this.#readLoose(id)) {
      if (batch) batch.looseLeft--;
      this.#write(
        this.#pathOf(id),
        deflateSync(Buffer.concat([Buffer.from(headerOf(type, content.length)), content]), FAST),
      );
    }
    return id;
  }

  /** What `work` puts is on the disk once this has resolved, and perhaps no sooner. */
  async inBatch<T>(work: () => Promise<T>): Promise<T> {
    const batch = newBatch();
    this.#batch = batch;
    try {
      const result = await work();
      this.#flush(batch);
      return result;
    } finally {
      this.#batch = undefined;
    }
  }

  /** Removes every other object. A pack that holds one is written again without it. */
  keepOnly(live: ReadonlySet<string>): void {
    for (const prefix of namesIn(this.#folder).filter((name) => name.length === 2)) {
      for (const rest of namesIn(join(this.#folder, prefix)))
        if (!live.has(prefix + rest)) rmSync(join(this.#folder, prefix, rest));
    }
    const [names, batch] = [namesIn(this.#packFolder), newBatch()];
    const packs = this.#packsAmong(names);
    const whole = packs.filter(({ ids }) => ids.every((id) => live.has(id)));
    this.#packs = [...whole];
    for (const pack of packs.filter((each) => !whole.includes(each))) {
      for (const id of pack.ids) {
        const entry = live.has(id) && pack.entry(id);
        if (entry) this.#pack(batch, id, entry);
      }
    }
    this.#flush(batch);
    const kept = new Set(this.#packs.flatMap(({ path }) => [`${path}.pack`, `${path}.idx`]));
    for (const name of names) if (!kept.has(join(this.#packFolder, name))) rmSync(join(this.#packFolder, name));
  }

  takeWrittenBytes(): number {
    const bytes = this.#writtenBytes;
    this.#writtenBytes = 0;
    return bytes;
  }

  #pathOf(id: string): string {
    if (!/^[0-9a-f]{40}$/.test(id)) throw new MissingObject(`"${id}" names no object.`);
    return `${this.#folder}/${id.slice(0, 2)}/${id.slice(2)}`;
  }

  #openPacks(): Pack[] {
    this.#packs ??= this.#packsAmong(namesIn(this.#packFolder));
    return this.#packs;
  }

  #packsAmong(names: string[]): Pack[] {
    const paths = names
      .filter((name) => name.endsWith(".idx"))
      .map((name) => join(this.#packFolder, basename(name, ".idx")));
    return paths.flatMap((path) => this.#packs?.find((known) => known.path === path) ?? Pack.open(path) ?? []);
  }

  #readLoose(id: string): Buffer | undefined {
    const path = this.#pathOf(id);
    try {
      const object = statSync(path, { throwIfNoEntry: false }) && inflateSync(readFileSync(path));
      return object && Bun.SHA1.hash(object, "hex") === id ? object.subarray(object.indexOf(0) + 1) : undefined;
    } catch {
      return undefined;
    }
  }

  #readPacked(id: string): Buffer | undefined {
    for (const pack of this.#openPacks()) {
      const content = contentOf(pack, id);
      if (content) return content;
    }
    return undefined;
  }

  #isListed({ listed }: Batch, id: string): boolean {
    const prefix = id.slice(0, 2);
    const names = listed.get(prefix) ?? new Set(namesIn(join(this.#folder, prefix)));
    listed.set(prefix, names);
    return names.has(id.slice(2));
  }

  #pack(batch: Batch, id: string, entry: Buffer): void {
    batch.entries.set(id, entry);
    batch.bytes += entry.length;
    if (batch.bytes >= PACK_LIMITS.bytes || batch.entries.size >= PACK_LIMITS.objects) this.#flush(batch);
  }

  #flush(batch: Batch): void {
    if (!batch.entries.size) return;
    const { name, pack, index } = encodePack(batch.entries);
    const [path, packs] = [join(this.#packFolder, name), this.#openPacks()];
    // The index comes last, since a pack is found by it.
    this.#write(`${path}.pack`, pack);
    this.#write(`${path}.idx`, index);
    packs.push(new Pack(path, index, pack.length, Date.now()));
    batch.entries.clear();
    batch.bytes = 0;
  }

  #write(path: string, bytes: Buffer): void {
    const temporary = join(this.#folder, "incoming");
    try {
      writeFileSync(temporary, bytes, { mode: 0o600 });
      try {
        renameSync(temporary, path);
      } catch (error) {
        if (codeOf(error) !== "ENOENT") throw error;
        mkdirSync(dirname(path), { recursive: true });
        renameSync(temporary, path);
      }
    } catch (error) {
      rmSync(temporary, { force: true });
      throw error;
    }
    this.#writtenBytes += bytes.length;
  }
}

const newBatch = (): Batch => ({ looseLeft: LOOSE_IN_A_BATCH, listed: new Map(), entries: new Map(), bytes: 0 });

/** Undefined when the pack lacks the object, or holds it damaged. */
function contentOf(pack: Pack, id: string): Buffer | undefined {
  try {
    const entry = pack.entry(id);
    if (!entry) return undefined;
    const { type, compressed } = unpackEntry(entry);
    const content = inflateSync(compressed);
    return objectId(type, content) === id ? content : undefined;
  } catch {
    return undefined;
  }
}
