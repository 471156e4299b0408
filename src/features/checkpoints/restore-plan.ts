import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { ancestors } from "../../system/paths.ts";
import type { NetChange } from "./history.ts";
import { type Change, isFolder, isLeftOut, isSame, type State, whyLeftOut } from "./nodes.ts";
import type { ObjectStore } from "./objects.ts";
import { stateAt } from "./snapshot.ts";
import type { PathNote } from "./trees.ts";

export interface RestorePlan {
  /** From what is there now to what was there. Parents come before what is in them. */
  steps: Change[];
  /** Changed by someone else too. They stay as they are, unless they are to be overwritten. */
  conflicts: PathNote[];
  /** Changed by the session, and beyond putting back. */
  unrecoverable: PathNote[];
}

function whyUnrecoverable(store: ObjectStore, { before, after }: Change, now: State): string | undefined {
  if (before && isLeftOut(before))
    return `${now ? "changed" : "deleted"}, and was in no snapshot (${whyLeftOut(before)})`;
  if (after && isLeftOut(after) && (!before || isFolder(now)))
    return `stays, since it is in no snapshot (${whyLeftOut(after)})`;
  return before && !isFolder(before) && !store.has(before.id) ? "its saved copy has expired" : undefined;
}

function whyConflicting({ after, interleaved, ifUnfinished }: NetChange, now: State): string | undefined {
  if (now && isLeftOut(now)) return `what it holds now cannot be saved first (${whyLeftOut(now)})`;
  const asLeft = isSame(now, after) || (ifUnfinished !== undefined && isSame(now, ifUnfinished));
  if (!asLeft) return now ? "changed since the agent changed it" : "deleted since the agent changed it";
  return interleaved ? "also changed between the agent's turns" : undefined;
}

function namesIn(folder: string): string[] | undefined {
  try {
    return readdirSync(folder);
  } catch {
    return undefined;
  }
}

/** Takes out the steps that would remove a folder with other files in it, or write through something that is no folder. */
function withoutBlocked(steps: Map<string, Change>, conflicts: PathNote[]): Change[] {
  for (const { path, before, after } of [...steps.values()].reverse()) {
    if (!isFolder(before) || isFolder(after)) continue;
    if (namesIn(path)?.every((name) => steps.get(join(path, name))?.after === null)) continue;
    steps.delete(path);
    conflicts.push({ path, reason: "a folder with other files in it, which always stays" });
  }
  for (const { path, after } of [...steps.values()]) {
    const willBe = (folder: string): State => {
      const step = steps.get(folder);
      return step ? step.after : stateAt(folder);
    };
    const nearest = after && ancestors(dirname(path)).values().map(willBe).find(Boolean);
    if (!nearest || isFolder(nearest)) continue;
    steps.delete(path);
    conflicts.push({ path, reason: "its folder is now a file or a link, which always stays" });
  }
  return [...steps.values()];
}

/** How to take `changes` back, as the files are now. They must be sorted by path. */
export function planRestore(store: ObjectStore, changes: NetChange[], overwrite: boolean): RestorePlan {
  const steps = new Map<string, Change>();
  const conflicts: PathNote[] = [];
  const unrecoverable: PathNote[] = [];
  for (const change of changes) {
    const { path, before, after, ifUnfinished } = change;
    const now = stateAt(path);
    const unfinished = ifUnfinished !== undefined && isSame(now, ifUnfinished);
    if (isSame(now, before) || (isSame(before, after) && !unfinished)) continue;
    const lost = whyUnrecoverable(store, change, now);
    const conflict = lost ? undefined : whyConflicting(change, now);
    if (lost) unrecoverable.push({ path, reason: lost });
    if (conflict) conflicts.push({ path, reason: conflict });
    if (!lost && (!conflict || overwrite)) steps.set(path, { path, before: now, after: before });
  }
  return { steps: withoutBlocked(steps, conflicts), conflicts, unrecoverable };
}
