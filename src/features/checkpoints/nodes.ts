import { constants } from "node:fs";

/** What is at a path: a whole `st_mode`, and the id of the object with its content. */
export interface Node {
  mode: number;
  id: string;
}

/** Null where there is nothing. */
export type State = Node | null;

export interface Change {
  /** Absolute. */
  path: string;
  before: State;
  after: State;
}

/** Git's mode for a submodule, the one kind of entry whose object need not exist. */
const LEFT_OUT_MODE = 0o160000;

/** The position of each is stored, so a new one goes at the end. */
const REASONS = ["ignored", "too large", "git's own data", "unreadable", "not a file", "ama's own data"] as const;
export type LeftOutReason = (typeof REASONS)[number];

const isKind =
  (kind: number) =>
  (state: State): boolean =>
    state !== null && (state.mode & constants.S_IFMT) === kind;

export const isFile = isKind(constants.S_IFREG);
export const isFolder = isKind(constants.S_IFDIR);
export const isLink = isKind(constants.S_IFLNK);
export const isLeftOut = isKind(LEFT_OUT_MODE);

/** Stands for what a snapshot does not hold. `fingerprint` shows later whether it has changed. */
export function leftOut(reason: LeftOutReason, fingerprint = ""): Node {
  const code = (REASONS.indexOf(reason) + 1).toString(16).padStart(2, "0");
  return { mode: LEFT_OUT_MODE, id: code + Bun.SHA1.hash(fingerprint, "hex").slice(2) };
}

export const whyLeftOut = ({ id }: Node): string => REASONS[Number.parseInt(id.slice(0, 2), 16) - 1] ?? "left out";

/** Folders are compared without what is in them. */
export const isSame = (a: State, b: State): boolean => a?.mode === b?.mode && (isFolder(a) || a?.id === b?.id);
