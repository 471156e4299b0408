import { dirname } from "node:path";
import type { Session } from "../../agent/session.ts";
import { messageOf } from "../../system/errors.ts";
import { displayPath, isInside } from "../../system/paths.ts";
import { fileHistory } from "./history.ts";
import { isFolder, isSame, type State } from "./nodes.ts";
import { pruneIfDue } from "./prune.ts";
import { appendRecord } from "./records.ts";
import { obstacleTo, type Snapshot, stateAt, takeSnapshot } from "./snapshot.ts";
import { WorkspaceTooLarge } from "./survey.ts";
import type { Workspace } from "./workspace.ts";

/** A snapshot, or why there is none. */
interface Taken {
  snapshot?: Snapshot;
  gap?: string;
}

interface OpenTurn {
  before?: Snapshot;
  gap?: string;
  paths: Set<string>;
}

/** Snapshots a workspace before a turn first changes it and when the turn is over, for a session and its subagents. */
export class Recorder {
  readonly #session: Session;
  readonly #workspace: Workspace;
  readonly #holds = new Set<string>();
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

  /** Keeps the turn from ending until the same name is released. */
  hold(name: string): void {
    this.#holds.add(name);
  }

  release(name: string): void {
    this.#holds.delete(name);
  }

  /** What changes after this is the user's own work. It does nothing while a subagent holds the turn. */
  endTurn(): Promise<void> {
    return this.#holds.size ? this.#queue : this.close();
  }

  /** Ends the turn, whoever holds it. */
  close(): Promise<void> {
    return this.#inOrder(async () => void (await this.#end()));
  }

  /** After a prompt. What a subagent is still changing belongs, from here on, to the new turn. */
  nextTurn(): Promise<void> {
    return this.#inOrder(async () => {
      const ended = await this.#end();
      if (!ended || !this.#holds.size) return;
      const open = this.#openAt(ended);
      for (const path of ended.paths) await this.#savePath(open, path);
    });
  }

  async filesChangedSince(entryId: number): Promise<string[] | undefined> {
    const { changes, gaps } = await fileHistory(this.#session.log, this.#workspace, entryId);
    if (gaps.length) return undefined;
    return changes
      .filter(({ path }) => isInside(this.#workspace.path, path))
      .filter(({ before, after }) => !isSame(before, after) && [before, after].some((is) => is && !isFolder(is)))
      .map(({ path }) => displayPath(this.#workspace.path, path));
  }

  async #end(): Promise<(Taken & { paths: Set<string> }) | undefined> {
    const open = this.#open;
    if (!open) return undefined;
    this.#open = undefined;
    const { store } = this.#workspace;
    const { snapshot, gap }: Taken = open.before ? await this.#snapshot(open.before) : {};
    await store.exclusively(() => {
      const paths = Object.fromEntries([...open.paths].map((path) => [path, stateAt(path, store)]));
      appendRecord(this.#session.log, { step: "after", tree: snapshot?.tree, gap, paths });
      pruneIfDue(store);
    });
    return { snapshot, gap: gap ?? open.gap, paths: open.paths };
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
    return this.#openAt({ snapshot, gap });
  }

  #openAt({ snapshot, gap }: Taken): OpenTurn {
    appendRecord(this.#session.log, { step: "before", workspace: this.#workspace.path, tree: snapshot?.tree, gap });
    this.#open = { before: snapshot, gap, paths: new Set() };
    return this.#open;
  }

  async #snapshot(earlier?: Snapshot, signal?: AbortSignal): Promise<Taken> {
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
