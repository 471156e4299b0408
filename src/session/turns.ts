import { textOf } from "../protocol/content.ts";
import { AmaError, EXIT } from "../system/errors.ts";
import { count } from "../system/text.ts";
import type { Entry } from "./entries.ts";
import type { PluginLog } from "./log.ts";

/** A prompt of the user's, and all that followed until the next. */
export interface UserTurn {
  /** From 1, along the active branch. */
  turn: number;
  prompt: string;
  time: string;
  entryId: number;
  /** The entry to go on from, to be where the session was before the prompt. */
  parentId: number | null;
}

/** The text of an entry that is a prompt of the user's own. */
export function promptOf(entry: Entry): string | undefined {
  const isPrompt = entry.type === "message" && entry.message.role === "user" && !entry.message.origin;
  return isPrompt ? textOf(entry.message.content) : undefined;
}

/** Oldest first, those that compaction has dropped included. */
export function userTurns(log: PluginLog): UserTurn[] {
  const turns = log.branch().flatMap((entry) => {
    const prompt = promptOf(entry);
    return prompt === undefined ? [] : [{ prompt, time: entry.time, entryId: entry.id, parentId: entry.parentId }];
  });
  return [...turns].reverse().map((turn, index) => ({ turn: index + 1, ...turn }));
}

/** Turn `turn`, or by default the last. */
export function findTurn(log: PluginLog, turn?: number): UserTurn {
  const turns = userTurns(log);
  const found = turns[(turn ?? turns.length) - 1];
  if (found) return found;
  const message = turns.length
    ? `There is no turn ${turn}: the session has ${count(turns.length, "turn")}.`
    : "The session has no turn yet.";
  throw new AmaError(EXIT.usage, message);
}
