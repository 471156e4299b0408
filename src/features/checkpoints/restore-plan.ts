import { basename, dirname, join } from "node:path";
import { isRemade } from "../../system/build-output.ts";
import { ancestors } from "../../system/paths.ts";
import type { FileHistory, NetChange } from "./net-change.ts";
import { onlyCopies } from "./only-copies.ts";
import { stateAt, statsAt } from "./store/disk.ts";
import { listFolder } from "./store/names.ts";
import { type Change, isFolder, isLeftOut, isSame, type PathState, whyLeftOut } from "./store/nodes.ts";
import type { ObjectStore } from "./store/objects.ts";
import type { PathNote } from "./store/trees.ts";

export interface RestorePlan {
  /** From what is there now to what was there. Parents come before what is in them. */
  steps: Change[];
  /** Changed by someone else too. They stay as they are, unless they are to be overwritten. */
  conflicts: PathNote[];
  /** Changed by the session, and beyond putting back. */
  unrecoverable: PathNote[];
  /** Made by the session, and in no snapshot. */
  staying: PathNote[];
  /** Whether all that was there before will be back, but for what an install or a test run makes again. */
  isComplete: boolean;
}

function whyUnrecoverable(store: ObjectStore, { before, after }: Change, now: PathState): string | undefined {
  if (before && isLeftOut(before))
    return `${now ? "changed" : "deleted"}, and was in no snapshot (${whyLeftOut(before)})`;
  if (after && isLeftOut(after) && isFolder(now)) return `stays, since it is in no snapshot (${whyLeftOut(after)})`;
  return before && !isFolder(before) && !store.has(before.id) ? "its saved copy has expired or is damaged" : undefined;
}

function whyConflicting(
  { after, interleaved, contested, ifUnfinished }: NetChange,
  now: PathState,
): string | undefined {
  if (now && isLeftOut(now)) return `what it holds now cannot be saved first (${whyLeftOut(now)})`;
  const asLeft = isSame(now, after) || (ifUnfinished !== undefined && isSame(now, ifUnfinished));
  if (!asLeft) return now ? "changed since the agent changed it" : "deleted since the agent changed it";
  return contested ?? (interleaved ? "also changed by someone else, between the agent's changes" : undefined);
}

function namesIn(folder: string): string[] | undefined {
  try {
    return listFolder(folder);
  } catch {
    return undefined;
  }
}

/** Takes out the steps that would remove a folder with other files in it, or write through something that is no folder. */
function dropBlocked(steps: Map<string, Change>, conflicts: PathNote[]): void {
  for (const { path, before, after } of [...steps.values()].reverse()) {
    if (!isFolder(before) || isFolder(after)) continue;
    if (namesIn(path)?.every((name) => steps.get(join(path, name))?.after === null)) continue;
    steps.delete(path);
    conflicts.push({ path, reason: "a folder with other files in it, which always stays" });
  }
  for (const { path, after } of [...steps.values()]) {
    const willBe = (folder: string): PathState => {
      const step = steps.get(folder);
      return step ? step.after : stateAt(folder);
    };
    const nearest = after && ancestors(dirname(path)).values().map(willBe).find(Boolean);
    if (!nearest || isFolder(nearest)) continue;
    steps.delete(path);
    conflicts.push({ path, reason: "its folder is now a file or a link, which always stays" });
  }
}

/** How to take a history back, as the files are now. */
export function planRestore(store: ObjectStore, history: FileHistory, overwrite: boolean): RestorePlan {
  const steps = new Map<string, Change>();
  const conflicts: PathNote[] = [];
  const unrecoverable: PathNote[] = [];
  const staying: PathNote[] = [];
  const wanted: NetChange[] = [];
  for (const change of history.changes) {
    const { path, before, after, ifUnfinished } = change;
    if (!before && after && isLeftOut(after) && !change.movedIn) {
      if (statsAt(path)) staying.push({ path, reason: `new, and ${whyLeftOut(after)}` });
      continue;
    }
    const now = stateAt(path);
    const unfinished = ifUnfinished !== undefined && isSame(now, ifUnfinished);
    if (change.movedIn) {
      const fate = now && isSame(now, after) ? "so it stays" : "and has been changed or moved since";
      unrecoverable.push({ path, reason: `was moved here from where no snapshot reaches, ${fate}` });
    }
    if (isSame(now, before) || (isSame(before, after) && !unfinished)) continue;
    wanted.push(change);
    if (change.movedIn && now) continue;
    const lost = whyUnrecoverable(store, change, now);
    const conflict = lost ? undefined : whyConflicting(change, now);
    if (lost) unrecoverable.push({ path, reason: lost });
    if (conflict) conflicts.push({ path, reason: conflict });
    if (!lost && (!conflict || overwrite)) steps.set(path, { path, before: now, after: before });
  }
  // A step that is taken out leaves more content without its place, and may keep a folder from going.
  for (let settled = false; !settled; ) {
    dropBlocked(steps, conflicts);
    const kept = onlyCopies(store, history, wanted, steps, overwrite);
    for (const { path } of kept) steps.delete(path);
    unrecoverable.push(...kept);
    settled = !kept.length;
  }
  const disposable = new Set(
    wanted.flatMap(({ path, before }) => (before && isLeftOut(before) && isRemade(basename(path)) ? path : [])),
  );
  const isComplete =
    unrecoverable.every(({ path }) => disposable.has(path)) &&
    wanted.every(({ path, before }) => !before || steps.has(path) || disposable.has(path));
  return { steps: [...steps.values()], conflicts, unrecoverable, staying, isComplete };
}
