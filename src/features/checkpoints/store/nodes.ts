import { constants, type Stats } from "node:fs";

/** What is at a path: a whole `st_mode`, and the id of the object with its content. */
export interface Node {
  mode: number;
  id: string;
}

/** Null where there is nothing. */
export type PathState = Node | null;

export interface Change {
  /** Absolute. */
  path: string;
  before: PathState;
  after: PathState;
}

/** Git's mode for a submodule, the one kind of entry whose object need not exist. */
const LEFT_OUT_MODE = 0o160000;
const NO_STAMP = Bun.SHA1.hash("", "hex").slice(2);

/** Added to the mode of an ignored folder. Its files are listed, and only those that git tracks are saved. */
export const LISTED = 0o200000;

/** The position of each is stored, so a new one goes at the end. */
const REASONS = ["ignored", "too large", "git's own data", "unreadable", "not a file", "ama's own data"] as const;
export type LeftOutReason = (typeof REASONS)[number];

const isKind =
  (kind: number) =>
  (state: PathState): boolean =>
    state !== null && (state.mode & constants.S_IFMT) === kind;

export const isFile = isKind(constants.S_IFREG);
export const isFolder = isKind(constants.S_IFDIR);
export const isLink = isKind(constants.S_IFLNK);
export const isLeftOut = isKind(LEFT_OUT_MODE);

/** Stands for what a snapshot does not hold. For a file, `stats` show later whether it has changed. */
export function leftOut(reason: LeftOutReason, stats?: Stats): Node {
  const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, "0");
  const stamp = stats ? hex(stats.size, 14) + Bun.SHA1.hash(String(stats.mtimeMs), "hex").slice(16) : NO_STAMP;
  return { mode: LEFT_OUT_MODE, id: hex(REASONS.indexOf(reason) + 1, 2) + stamp };
}

export const whyLeftOut = ({ id }: Node): string => REASONS[Number.parseInt(id.slice(0, 2), 16) - 1] ?? "left out";

/** The size of a file that was left out. Undefined for anything else that was, such as a folder. */
export const leftOutSize = ({ id }: Node): number | undefined =>
  id.endsWith(NO_STAMP) ? undefined : Number.parseInt(id.slice(2, 16), 16);

/** A file or a link whose content was saved. */
export const hasContent = (state: PathState | undefined): boolean => isFile(state ?? null) || isLink(state ?? null);

export const isListed = (state: PathState): boolean => Boolean(state && state.mode & LISTED);

const modeOf = (state: PathState): number | null => state && state.mode & ~LISTED;

/** Folders are compared without what is in them. */
export const isSame = (a: PathState, b: PathState): boolean =>
  modeOf(a) === modeOf(b) && (isFolder(a) || a?.id === b?.id);
