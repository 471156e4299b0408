import type { Commit } from "./commits.ts";
import type { Closing } from "./records.ts";
import type { Copying } from "./sources.ts";
import type { Change, PathState } from "./store/nodes.ts";
import type { PathNote, Trees } from "./store/trees.ts";

/** All that the session did to one path. */
export interface NetChange extends Change {
  /** Someone else changed it between two of the session's changes. */
  interleaved: boolean;
  /** Why it may have been someone else who changed it. */
  contested?: string;
  /** It was given a file from where no snapshot reaches. */
  movedIn?: boolean;
  byCommand?: boolean;
  /** Its `after` was read long after the change, so later changes may be part of it. */
  guessed?: boolean;
  /** What it still holds if the last change was a rewind that did not get to it. */
  ifUnfinished?: PathState;
}

export interface FileHistory {
  /** Sorted by path. */
  changes: NetChange[];
  /** Content that was moved in, and that others wrote and the session then replaced or moved: its id, and its path. */
  movedIn: Map<string, string>;
  othersWork: Map<string, string>;
  copyings: Copying[];
  commits: Commit[];
  /** The first snapshots. */
  opening: Trees;
  leftOut: PathNote[];
  /** Where the record is not whole, in words. */
  gaps: string[];
  /** Whether ama was killed in a call, or is still in one. */
  isLate: boolean;
  /** Closes a call that never ended, as it was closed here. */
  closing?: Closing;
}
