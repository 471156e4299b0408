import { fenced } from "../../system/text.ts";
import { type DiffLine, type Store, savedStore } from "../kit/index.ts";

const QUOTED_CHARS = 500;

export interface Comment {
  path: string;
  /** The line as it was when the comment was made. Its number counts in the old file if it was removed. */
  line: Pick<DiffLine, "kind" | "text"> & { number: number };
  text: string;
}

/** The `key` changes with the comments, so that the same review runs once however often it is sent. */
export type SavedReview = Store<{ comments: Comment[]; key: string }>;

export const savedReview = (sessionId: string): SavedReview =>
  savedStore(`review:${sessionId}`, { comments: [] as Comment[], key: "" });

export const placeOf = ({ kind, text, old, now }: DiffLine): Comment["line"] => ({
  kind,
  text: text.slice(0, QUOTED_CHARS),
  number: now ?? old ?? 0,
});

export const isSameLine = (a: Comment["line"], b: Comment["line"]): boolean =>
  a.number === b.number && a.text === b.text && (a.kind === "removed") === (b.kind === "removed");

/** All of a review as one prompt. */
export function promptOf(comments: Comment[], overall: string): string {
  const parts = comments
    .toSorted((a, b) => a.path.localeCompare(b.path) || a.line.number - b.line.number)
    .map(
      ({ path, line, text }) =>
        `${path}:${line.number}${line.kind === "removed" ? " (a removed line)" : ""}\n${fenced(line.text)}\n${text}`,
    );
  return ["I have reviewed your changes. Address each comment.", overall.trim(), ...parts].filter(Boolean).join("\n\n");
}
