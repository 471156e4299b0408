import type { PluginSession } from "../../agent/plugin.ts";
import type { Message } from "../../model/types.ts";
import type { Data } from "../../protocol/responses.ts";
import { itemsOf } from "../../runtime/transcript-items.ts";
import { linesBackward } from "../../session/lines.ts";
import { branchBackward } from "../../session/state.ts";
import { MAX_TRANSCRIPT_CHARS } from "../snapshot-size.ts";

const MAX_MESSAGES = 200;

/** A part of the active branch, read from the log's end. Only a `session` knows what kind each tool is. */
export function historyOf(
  file: string,
  session: PluginSession | undefined,
  { before, last = MAX_MESSAGES }: { before?: number; last?: number },
): Data<"get_history"> {
  const messages: Message[] = [];
  let room = MAX_TRANSCRIPT_CHARS;
  let next: number | undefined;
  for (const entry of branchBackward(linesBackward(file), before)) {
    if (entry.type !== "message") continue;
    // A result cannot be shown without the call that it answers.
    if ((messages.length >= Math.min(last, MAX_MESSAGES) || room < 0) && messages.at(-1)?.role !== "tool") {
      next = entry.id;
      break;
    }
    messages.push(entry.message);
    room -= JSON.stringify(entry.message).length;
  }
  return { items: [...itemsOf(session, messages.reverse())], before: next };
}
