import type { PluginSession } from "../../agent/plugin.ts";
import type { CommandResult } from "../../protocol/shapes.ts";
import { SHORT_ID_LENGTH } from "../../protocol/vocabulary.ts";
import { oneLine } from "../../system/text.ts";
import type { ConversationContext } from "../feature.ts";
import { forkSession } from "./fork.ts";
import { goToTurn, sessionTree, treeLines } from "./tree.ts";

const MAX_ROWS = 500;

function numberIn(command: string, args: string): number | undefined {
  const word = args.trim().replace(/^#/, "");
  if (word && !/^\d+$/.test(word)) throw new Error(`/${command} takes a turn's number, not "${oneLine(word, 40)}".`);
  return word ? Number(word) : undefined;
}

export async function treeCommand(session: PluginSession, args: string, signal: AbortSignal): Promise<CommandResult> {
  const { attendant } = session.services;
  let number = numberIn("tree", args);
  if (number === undefined) {
    const rows = treeLines(sessionTree(session.log)).slice(-MAX_ROWS);
    if (!rows.length) return { text: "The session has no turn yet." };
    const options = rows.map(({ turn, line }) => ({ value: String(turn.number), label: line }));
    const current = rows.findLast(({ turn }) => turn.active)?.turn.number.toString();
    const answer = await attendant.ask({ title: "Go on from the end of which turn?", options, current }, signal);
    if (answer === undefined) return { text: rows.map(({ line }) => line).join("\n") };
    number = Number(answer);
  }
  const { prompt } = await goToTurn(session, number);
  return {
    text: `The conversation is at the end of #${number}: ${oneLine(prompt, 60)}\nFiles are as they were; /rewind changes those.`,
  };
}

export async function forkCommand(host: ConversationContext, args: string): Promise<CommandResult> {
  const isTurn = /^#?\d*$/.test(args.trim());
  const { sessionId, parentSession, prompt } = await forkSession(
    host,
    isTurn ? { turn: numberIn("fork", args) } : { name: args },
  );
  const short = (id: string): string => id.slice(0, SHORT_ID_LENGTH);
  return {
    text: `This is now session ${short(sessionId)}, a fork of ${short(parentSession)}. Both work on the same files.`,
    draft: prompt,
  };
}

export function nameCommand({ log }: PluginSession, args: string): CommandResult {
  if (args.trim()) log.rename(args.trim() === "-" ? "" : args);
  return {
    text: log.name ? `This session is named "${log.name}".` : "This session has no name. Give it one with /name TEXT.",
  };
}
