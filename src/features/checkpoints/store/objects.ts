import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import { codeOf } from "../../../system/errors.ts";
import { withLock } from "../../../system/lock.ts";
import { workspaceKey } from "../../../system/paths.ts";
import { nameFrom, onDisk } from "./names.ts";
import { isFolder, type Node } from "./nodes.ts";

const LOCK_TIMEOUT_MS = 120_000;
const ID_BYTES = 20;
const FIXED_FILES = {
  config: "[core]\n\trepositoryformatversion = 0\n\tbare = true\n[ama]\n\tversion = 1\n",
  HEAD: "ref: refs/heads/none\n",
};

export type Tree = Map<string, Node>;
type ObjectType = "blob" | "tree";

const framed = (type: ObjectType, content: Uint8Array): Buffer =>
  Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);

export const blobId = (content: Uint8Array): string => Bun.SHA1.hash(framed("blob", content), "hex");

/** Thrown for an object that has been pruned, or is damaged. */
export class MissingObject extends Error {}

/**
 * The git directory that holds one workspace's snapshots. Its objects are written here and not by `git add`, which
 * would convert line endings, keep one bit of each mode, and drop empty folders and nested repositories.
 */
export class ObjectStore {
  readonly gitDir: string;
  readonly refsDir: string;
  /** What this instance has added to the disk since `takeWrittenBytes`. */
  #writtenBytes = 0;

  constructor(root: string, workspace: string) {
    this.gitDir = join(root, workspaceKey(workspace));
    this.refsDir = join(this.gitDir, "refs", "checkpoints");
  }

  /** Runs `action` as the only writer, with the directory in place. */
  exclusively<T>(action: () => T | Promise<T>): Promise<T> {
    mkdirSync(dirname(this.gitDir), { recursive: true, mode: 0o700 });
    const prepared = (): T | Promise<T> => {
      this.#repair();
      return action();
    };
    return withLock(`${this.gitDir}.lock`, prepared, LOCK_TIMEOUT_MS);
  }

  pathOf(id: string): string {
    if (!/^[0-9a-f]{40}$/.test(id)) throw new MissingObject(`"${id}" names no object.`);
    return join(this.gitDir, "objects", id.slice(0, 2), id.slice(2));
  }

  /** Whether an object is there and whole. One that nothing has touched since `checkedAt` is not read again. */
  has(id: string, checkedAt = 0): boolean {
    try {
      const stats = statSync(this.pathOf(id), { throwIfNoEntry: false });
      return stats !== undefined && (stats.ctimeMs < checkedAt || Boolean(this.read(id)));
    } catch {
      return false;
    }
  }

  putBlob(content: Uint8Array): string {
    return this.#put(framed("blob", content));
  }

  putTree(tree: Tree): string {
    const entries = [...tree].map(([name, node]) => ({
      order: Buffer.from(onDisk(isFolder(node) ? `${name}/` : name)),
      bytes: Buffer.concat([Buffer.from(onDisk(`${node.mode.toString(8)} ${name}\0`)), Buffer.from(node.id, "hex")]),
    }));
    entries.sort((a, b) => Buffer.compare(a.order, b.order));
    return this.#put(framed("tree", Buffer.concat(entries.map(({ bytes }) => bytes))));
  }

  read(id: string): Buffer {
    try {
      const object = inflateSync(readFileSync(this.pathOf(id)));
      if (Bun.SHA1.hash(object, "hex") !== id) throw new Error("It holds something else.");
      return object.subarray(object.indexOf(0) + 1);
    } catch (error) {
      throw new MissingObject(`The saved copy ${id} cannot be read.`, { cause: error });
    }
  }

  readTree(id: string): Tree {
    const bytes = this.read(id);
    const tree: Tree = new Map();
    for (let at = 0; at < bytes.length; ) {
      const space = bytes.indexOf(" ", at);
      const end = bytes.indexOf(0, space) + 1;
      if (space < 0 || !end) throw new MissingObject(`${id} is not a tree.`);
      const mode = Number.parseInt(bytes.toString("latin1", at, space), 8);
      at = end + ID_BYTES;
      tree.set(nameFrom(bytes.subarray(space + 1, end - 1)), { mode, id: bytes.toString("hex", end, at) });
    }
    return tree;
  }

  /** Keeps an object, and all below it, from being pruned until it is old. */
  keep(type: ObjectType, id: string): void {
    writeFileSync(join(this.refsDir, `${type}-${id}`), `${id}\n`);
  }

  takeWrittenBytes(): number {
    const bytes = this.#writtenBytes;
    this.#writtenBytes = 0;
    return bytes;
  }

  /** Makes the directory, or whatever of it is lost or damaged. */
  #repair(): void {
    for (const folder of [this.refsDir, join(this.gitDir, "objects"), join(this.gitDir, "info")])
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const [name, text] of Object.entries(FIXED_FILES)) {
      const file = join(this.gitDir, name);
      if (readFileSync(file, { encoding: "utf8", flag: "a+" }) !== text) writeFileSync(file, text);
    }
  }

  #put(object: Buffer): string {
    const id = Bun.SHA1.hash(object, "hex");
    const path = this.pathOf(id);
    if (this.has(id)) return id;
    const packed = deflateSync(object, { level: 1 });
    const temporary = join(this.gitDir, "objects", "incoming");
    try {
      writeFileSync(temporary, packed, { mode: 0o600 });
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
    this.#writtenBytes += packed.length;
    return id;
  }
}
