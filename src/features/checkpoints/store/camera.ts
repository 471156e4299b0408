import { messageOf } from "../../../system/errors.ts";
import { repositoryRoot } from "../../../system/paths.ts";
import type { Snapshots } from "../records.ts";
import type { SnapshotSite } from "../site.ts";
import { obstacleTo, type Snapshot, takeSnapshot } from "./snapshot.ts";
import { WorkspaceTooLarge } from "./survey.ts";
import type { Trees } from "./trees.ts";

export interface Shot {
  snapshots: Snapshots;
  /** Whether a file with this inode was saved. */
  holds(inode: number): boolean;
  repositories: string[];
}

/** Takes one turn's snapshots of the workspace and the added folders, each like the one before it. */
export class Camera {
  readonly folders: string[];
  readonly #workspace: SnapshotSite;
  readonly #last = new Map<string, Pick<Snapshot, "tree">>();
  readonly #tooLarge = new Map<string, string>();

  constructor(workspace: SnapshotSite, folders: readonly string[], earlier: Trees = {}) {
    this.#workspace = workspace;
    this.folders = [...new Set(folders)];
    for (const [folder, tree] of Object.entries(earlier)) this.#last.set(folder, { tree });
  }

  /** It never rejects: a folder that cannot be saved is a gap. */
  async shoot(signal?: AbortSignal): Promise<Shot> {
    const taken = new Map<string, Snapshot>();
    const gaps: string[] = [];
    for (const path of this.folders) {
      const outcome = await this.#shootOne({ ...this.#workspace, path }, signal);
      if (typeof outcome === "string") gaps.push(gapAt(path, outcome));
      else taken.set(path, outcome);
    }
    const { [this.#workspace.path]: tree, ...added } = Object.fromEntries([...taken].map(([at, it]) => [at, it.tree]));
    const all = [...taken.values()];
    const around = this.folders.flatMap((folder) => repositoryRoot(folder) ?? []);
    return {
      snapshots: { tree, added: Object.keys(added).length ? added : undefined, gap: gaps.join("; ") || undefined },
      holds: (inode) => all.some(({ inodes }) => inodes.has(inode)),
      repositories: [...new Set([...around, ...all.flatMap(({ repositories }) => repositories)])],
    };
  }

  async #shootOne(folder: SnapshotSite, signal: AbortSignal | undefined): Promise<Snapshot | string> {
    const obstacle = this.#tooLarge.get(folder.path) ?? obstacleTo(folder);
    if (obstacle) return obstacle;
    try {
      const snapshot = await folder.store.exclusively(() => takeSnapshot(folder, this.#last.get(folder.path), signal));
      this.#last.set(folder.path, snapshot);
      return snapshot;
    } catch (error) {
      if (!(error instanceof WorkspaceTooLarge)) return `saving it failed (${messageOf(error)})`;
      this.#tooLarge.set(folder.path, error.message);
      return error.message;
    }
  }
}

export const gapAt = (folder: string, reason: string): string => `${folder} has no snapshot, since ${reason}`;
