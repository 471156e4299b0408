import pLimit from "p-limit";
import type { PluginSession } from "../../agent/plugin.ts";
import { isAgentWork } from "../../protocol/tasks.ts";
import { messageOf } from "../../system/errors.ts";
import { isInside } from "../../system/paths.ts";
import { Announcements, type Claim } from "./activity.ts";
import { reflogsOf } from "./commits.ts";
import { closingOfUnfinished } from "./history.ts";
import { ANYTHING, type Intent } from "./intent.ts";
import { saveNamedPaths } from "./named-paths.ts";
import { pruneIfDue } from "./prune.ts";
import { appendRecord, endsUnclosed, type Opening, treesOf } from "./records.ts";
import type { SnapshotSite } from "./site.ts";
import { noteSources } from "./sources.ts";
import { Camera, gapAt, type Shot } from "./store/camera.ts";
import { stateAt, statsAt } from "./store/disk.ts";
import { hasContent, isFolder, type PathState } from "./store/nodes.ts";
import { obstacleTo } from "./store/snapshot.ts";
import { closeStretch, type Stretch } from "./stretch.ts";
import { Tally } from "./tally.ts";

/** That of the least certain call that is running, or "background" when only a command left running can be at work. */
type Kind = Intent["kind"] | "background";

interface OpenStretch extends Stretch {
  kind: Kind;
  activity: Announcements;
  shot?: Shot;
  /** Of the files in `paths`. */
  inodes: Set<number>;
  moves: boolean;
}

interface TurnRecord {
  camera: Camera;
  /** Named files that it has changed. Its later commands may change them again without naming them. */
  changed: Set<string>;
  /** What its commands in the background name. Undefined while it has started none. */
  lingering?: string[];
}

/**
 * Records what a session and its subagents change. It looks before and after each call, so that what anyone else does
 * between calls is never taken for theirs.
 */
export class Recorder {
  readonly #session: PluginSession;
  readonly #workspace: SnapshotSite;
  readonly #calls = new Map<string, Intent>();
  #turn: TurnRecord | undefined;
  #open: OpenStretch | undefined;
  #tally = new Tally();
  readonly #oneAtATime = pLimit(1);

  constructor(session: PluginSession, workspace: SnapshotSite) {
    this.#session = session;
    this.#workspace = workspace;
    const obstacle = obstacleTo(workspace);
    if (obstacle) this.#warnOfGap(gapAt(workspace.path, obstacle));
    if (!endsUnclosed(session.log)) return;
    void this.#inOrder(async () => {
      const closing = await closingOfUnfinished(session.log, workspace);
      if (closing) appendRecord(session.log, closing);
    });
  }

  get turnHasChanges(): boolean {
    return this.#turn !== undefined;
  }

  /** Before a call that may change something. By default, it may change anything. */
  begin(call: string, signal: AbortSignal, intent = ANYTHING): Promise<void> {
    return this.#inOrder(async () => {
      const turn = this.#currentTurn();
      this.#calls.set(call, intent);
      if (intent.lingers) turn.lingering = [...(turn.lingering ?? []), ...intent.touches];
      const kind = this.#wantedKind();
      if (this.#open?.kind !== kind) await this.#changeTo(kind, signal);
      else if (this.#open) await this.#save(this.#open, intent);
    });
  }

  end(call: string): Promise<void> {
    return this.#inOrder(async () => {
      if (this.#calls.delete(call) && this.#open?.kind !== this.#wantedKind()) await this.#changeTo(this.#wantedKind());
    });
  }

  /** What changes after this is the user's own work, unless a subagent's call is still running. */
  endTurn(): Promise<void> {
    return this.#inOrder(async () => {
      if (this.#calls.size) return;
      await this.#changeTo(undefined);
      this.#turn = undefined;
    });
  }

  /** After a prompt. What a subagent is still changing belongs, from here on, to the new turn. */
  nextTurn(): Promise<void> {
    return this.#inOrder(() => (this.#calls.size ? this.#changeTo(this.#wantedKind()) : undefined));
  }

  /** Ends the turn, whatever is still running. */
  close(): Promise<void> {
    void this.#inOrder(() => this.#calls.clear());
    return this.endTurn();
  }

  /** The workspace's files that have changed since this was last called. Undefined when that is not known. */
  takeChangedFiles(): string[] | undefined {
    const files = this.#tally.filesIn(this.#workspace.path);
    this.#tally = new Tally();
    return files;
  }

  #inOrder(action: () => Promise<void> | void): Promise<void> {
    return this.#oneAtATime(action).catch((error: unknown) => {
      this.#tally.add([], false);
      this.#session.warnOnce(`Changes are not being saved for rewind: ${messageOf(error)}`, "checkpoints");
    });
  }

  #warnOfGap(gap: string): void {
    this.#session.warnOnce(`Rewind covers the files that calls name, but not all that commands change: ${gap}.`);
  }

  #currentTurn(): TurnRecord {
    const folders = [this.#workspace.path, ...this.#session.permissions.roots.slice(1)];
    this.#turn ??= { camera: new Camera(this.#workspace, folders), changed: new Set() };
    return this.#turn;
  }

  #wantedKind(): Kind | undefined {
    const kinds = [...this.#calls.values()].map(({ kind }) => kind);
    if (kinds.length) return (["command", "watched"] as const).find((kind) => kinds.includes(kind)) ?? "exact";
    const { run, services } = this.#session;
    const hasTasks = services.tasks.live().some(({ view }) => view.owner && !isAgentWork(view));
    return run && (this.#turn?.lingering || hasTasks) ? "background" : undefined;
  }

  /** Where one stretch follows another at once, one snapshot serves both. */
  async #changeTo(kind: Kind | undefined, signal?: AbortSignal): Promise<void> {
    const [old, { log, id }] = [this.#open, this.#session];
    if (!old && !kind) return;
    const { camera, changed } = this.#currentTurn();
    this.#open = undefined;
    const opensWithShot = kind !== undefined && kind !== "exact";
    let activity: Announcements | undefined;
    let failure: unknown;
    try {
      activity = kind && new Announcements(this.#workspace, id, opensWithShot ? camera.folders : undefined);
    } catch (error) {
      failure = error;
    }
    try {
      const shot = old?.shot || opensWithShot ? await camera.shoot(old ? undefined : signal) : undefined;
      if (old) await this.#close(old, old.shot && shot);
      // After an abort, the call will not run.
      if (!kind || signal?.aborted) return;
      const before: Opening = {
        step: "before",
        workspace: this.#workspace.path,
        activity: activity?.id,
        stampedAt: activity?.stampedAt,
      };
      if (!activity) {
        appendRecord(log, { ...before, gap: `nothing could be saved (${messageOf(failure)})` });
        appendRecord(log, { step: "after", paths: {} });
        throw failure;
      }
      const open: OpenStretch = { kind, activity, before, paths: new Map(), inodes: new Set(), moves: false };
      if (opensWithShot && shot) {
        open.shot = shot;
        Object.assign(before, shot.snapshots, { reflogs: reflogsOf(shot.repositories) });
        if (before.gap) this.#warnOfGap(before.gap);
        activity.claim.onlyWrites = kind === "watched";
        if (kind === "watched") before.gap = undefined;
      }
      appendRecord(log, before);
      this.#open = open;
      if (open.shot) {
        // No tree has an entry for its own folder.
        this.#note(open, new Map(camera.folders.map((folder) => [folder, stateAt(folder)])));
        await this.#save(open, { ...ANYTHING, touches: [...changed] });
      }
      for (const intent of this.#calls.values()) await this.#save(open, intent);
    } finally {
      if (!this.#open) activity?.end();
    }
  }

  async #save(open: OpenStretch, intent: Intent): Promise<void> {
    open.moves ||= intent.moves;
    const sources = await noteSources(intent.sources, this.#currentTurn().camera.folders);
    if (Object.keys(sources).length) appendRecord(this.#session.log, { step: "paths", paths: {}, sources });
    if (!intent.writes.length && !intent.touches.length) return;
    const trees = treesOf(this.#workspace.path, open.before);
    const save = (): Promise<Map<string, PathState>> => saveNamedPaths(this.#workspace, intent, trees, open.paths);
    this.#note(open, await this.#workspace.store.exclusively(save));
  }

  #note(open: OpenStretch, paths: Map<string, PathState>): void {
    if (!paths.size) return;
    appendRecord(this.#session.log, { step: "paths", paths: Object.fromEntries(paths) });
    for (const [path, state] of paths) {
      open.paths.set(path, state);
      if (hasContent(state)) open.inodes.add(statsAt(path)?.ino ?? 0);
    }
    open.activity.announce({ before: open.shot && treesOf(this.#workspace.path, open.before), paths: claimed(open) });
  }

  async #close(open: OpenStretch, shot: Shot | undefined): Promise<void> {
    const { activity, inodes, moves, kind } = open;
    const { store, path: workspace } = this.#workspace;
    const { lingering = [], changed } = this.#currentTurn();
    const holds = (inode: number): boolean => inodes.has(inode) || Boolean(open.shot?.holds(inode));
    let ended: Partial<Claim> = {};
    try {
      const { closing, changes } = await closeStretch(this.#workspace, open, {
        shot,
        claim: activity.claim,
        origins: shot && { since: activity.stampedAt, holds, moves },
        doubt: ({ path }) =>
          kind === "background" && !lingering.some((named) => isInside(named, path))
            ? "changed between the agent's calls, by you or by a command in the background"
            : undefined,
      });
      if (kind === "watched") closing.gap = undefined;
      appendRecord(this.#session.log, closing);
      ended = { after: shot && treesOf(workspace, closing), paths: claimed(open, closing.paths) };
      this.#tally.add(changes, !shot || kind === "watched" || Boolean(open.before.tree && closing.tree));
      for (const { path, after } of changes) if (open.paths.has(path) && !isFolder(after)) changed.add(path);
    } finally {
      activity.end(ended);
    }
    // The next stretch is not yet open, and must be whether or not this works.
    await store.exclusively(() => pruneIfDue(store)).catch(() => {});
  }
}

const claimed = ({ paths }: Stretch, after: Record<string, PathState> = {}): Claim["paths"] =>
  Object.fromEntries([...paths].map(([path, before]) => [path, { before, after: after[path] }]));
