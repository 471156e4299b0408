import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { withLock } from "../../../system/lock.ts";
import { workspaceKey } from "../../../system/paths.ts";
import { nameFrom, onDisk } from "./names.ts";
import { isFolder, type Node } from "./nodes.ts";
import { MissingObject, ObjectFiles, objectId } from "./object-files.ts";
import { ID_BYTES, type ObjectType } from "./pack.ts";

const LOCK_TIMEOUT_MS = 120_000;
const FIXED_FILES = {
  config: "[core]\n\trepositoryformatversion = 0\n\tbare = true\n[ama]\n\tversion = 2\n",
  HEAD: "ref: refs/heads/none\n",
};

export type Tree = Map<string, Node>;

export const blobId = (content: Uint8Array): string => objectId("blob", content);

/**
 * The git directory that holds one workspace's snapshots. Its objects are written here and not by `git add`, which
 * would convert line endings, keep one bit of each mode, and drop empty folders and nested repositories.
 */
export class ObjectStore {
  readonly gitDir: string;
  readonly refsDir: string;
  readonly objects: ObjectFiles;

  constructor(root: string, workspace: string) {
    this.gitDir = join(root, workspaceKey(workspace));
    this.refsDir = join(this.gitDir, "refs", "checkpoints");
    this.objects = new ObjectFiles(join(this.gitDir, "objects"));
  }

  /** Runs `action` as the only writer, with the directory in place. */
  exclusively<T>(action: () => T | Promise<T>): Promise<T> {
    mkdirSync(dirname(this.gitDir), { recursive: true, mode: 0o700 });
    const prepared = (): T | Promise<T> => {
      this.#repair();
      // Another process may have changed the packs. Nor are their indexes worth keeping until the next snapshot.
      this.objects.forgetPacks();
      return Promise.try(action).finally(() => this.objects.forgetPacks());
    };
    return withLock(`${this.gitDir}.lock`, prepared, LOCK_TIMEOUT_MS);
  }

  has(id: string, checkedAt?: number): boolean {
    return this.objects.has(id, checkedAt);
  }

  putBlob(content: Uint8Array): string {
    return this.objects.put("blob", content);
  }

  putTree(tree: Tree): string {
    const entries = [...tree].map(([name, node]) => ({
      order: Buffer.from(onDisk(isFolder(node) ? `${name}/` : name)),
      bytes: Buffer.concat([Buffer.from(onDisk(`${node.mode.toString(8)} ${name}\0`)), Buffer.from(node.id, "hex")]),
    }));
    entries.sort((a, b) => Buffer.compare(a.order, b.order));
    return this.objects.put("tree", Buffer.concat(entries.map(({ bytes }) => bytes)));
  }

  read(id: string): Buffer {
    return this.objects.read(id);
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

  /** Makes the directory, or whatever of it is lost or damaged. */
  #repair(): void {
    for (const folder of [this.refsDir, join(this.gitDir, "objects"), join(this.gitDir, "info")])
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const [name, text] of Object.entries(FIXED_FILES)) {
      const file = join(this.gitDir, name);
      if (readFileSync(file, { encoding: "utf8", flag: "a+" }) !== text) writeFileSync(file, text);
    }
  }
}
