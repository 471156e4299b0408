import { dirname } from "node:path";
import type { Session } from "../../agent/session.ts";
import { messageOf } from "../../system/errors.ts";
import type { State } from "./nodes.ts";
import { pruneIfDue } from "./prune.ts";
import { appendRecord } from "./records.ts";
import { obstacleTo, type Snapshot, stateAt, takeSnapshot } from "./snapshot.ts";
import { WorkspaceTooLarge } from "./survey.ts";
import type { Workspace } from "./workspace.ts";

interface OpenTurn {
  before?: Snapshot;
  paths: Set<string>;
}

/** Snapshots a workspace before a turn first changes it and when the turn is over, for a session and its subagents. */
export class Recorder {
  readonly #session: Session;
  readonly #workspace: Workspace;
  #obstacle: string | undefined;
  #open: OpenTurn | undefined;
  #queue: Promise<void> = Promise.resolve();

  constructor(session: Session, workspace: Workspace) {
    this.#session = session;
    this.#workspace = workspace;
    this.#obstacle = obstacleTo(workspace);
  }

  get hasOpenTurn(): boolean {
    return this.#open !== undefined;
  }

  /** Before a call that may change something. `file` is what it will write, where that is known. */
  beforeChange(file: string | undefined, signal: AbortSignal | undefined): Promise<void> {
    return this.#inOrder(async () => {
      const open = this.#open ?? (await this.#begin(signal));
      if (open && file && !open.paths.has(file)) await this.#savePath(open, file);
    });
  }

  /** What changes after this is the user's own work. */
  endTurn(): Promise<void> {
    return this.#inOrder(async () => {
      const open = this.#open;
      if (!open) return;
      this.#open = undefined;
      const { store } = this.#workspace;
      const { snapshot, gap } = open.before ? await this.#snapshot(open.before) : {};
      await store.exclusively(() => {
        const paths = Object.fromEntries([...open.paths].map((path) => [path, stateAt(path, store)]));
        appendRecord(this.#session.log, { step: "after", tree: snapshot?.tree, gap, paths });
        pruneIfDue(store);
      });
    });
  }

  #inOrder(action: () => Promise<void>): Promise<void> {
    this.#queue = this.#queue.then(action).catch((error: unknown) => {
      this.#session.warnOnce(`Changes are not being saved for rewind: ${messageOf(error)}`, "checkpoints");
    });
    return this.#queue;
  }

  async #begin(signal: AbortSignal | undefined): Promise<OpenTurn | undefined> {
    const { snapshot, gap } = await this.#snapshot(undefined, signal);
    // The call will not run.
    if (signal?.aborted) return undefined;
    if (gap) this.#session.warnOnce(`Rewind covers write and edit here, but not commands: ${gap}.`);
    appendRecord(this.#session.log, { step: "before", workspace: this.#workspace.path, tree: snapshot?.tree, gap });
    this.#open = { before: snapshot, paths: new Set() };
    return this.#open;
  }

  async #snapshot(earlier?: Snapshot, signal?: AbortSignal): Promise<{ snapshot?: Snapshot; gap?: string }> {
    if (this.#obstacle) return { gap: this.#obstacle };
    try {
      return {
        snapshot: await this.#workspace.store.exclusively(() => takeSnapshot(this.#workspace, earlier, signal)),
      };
    } catch (error) {
      if (error instanceof WorkspaceTooLarge) this.#obstacle = error.message;
      return { gap: this.#obstacle ?? `the snapshot failed (${messageOf(error)})` };
    }
  }

  #savePath(open: OpenTurn, file: string): Promise<void> {
    const { store } = this.#workspace;
    return store.exclusively(() => {
      const paths: Record<string, State> = { [file]: stateAt(file, store) };
      for (let folder = dirname(file); !stateAt(folder); folder = dirname(folder)) paths[folder] = null;
      appendRecord(this.#session.log, { step: "paths", paths });
      for (const path of Object.keys(paths)) open.paths.add(path);
    });
  }
}
