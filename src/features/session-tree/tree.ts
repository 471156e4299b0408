import type { PluginSession } from "../../agent/plugin.ts";
import type { PluginLog } from "../../session/log.ts";
import { promptOf } from "../../session/turns.ts";
import { oneLine } from "../../system/text.ts";

export interface TreeTurn {
  /** From 1, in the order in which the turns were made, across all branches. */
  number: number;
  /** The turn that it follows. */
  parent?: number;
  prompt: string;
  time: string;
  /** Its last entry: where to go on from, to be at its end. */
  endId: number;
  /** Whether it is part of the conversation as it now stands. */
  active: boolean;
}

/** Every user turn of every branch. */
export function sessionTree(log: PluginLog): TreeTurn[] {
  const turns: TreeTurn[] = [];
  const turnOf = new Map<number | null, TreeTurn | undefined>();
  for (const entry of log.entries()) {
    // An entry whose parent is damaged follows the one before it, as it does on resume.
    let turn = turnOf.has(entry.parentId) || entry.parentId === null ? turnOf.get(entry.parentId) : turns.at(-1);
    const prompt = promptOf(entry);
    if (prompt !== undefined) {
      turn = {
        number: turns.length + 1,
        parent: turn?.number,
        prompt: oneLine(prompt, 200),
        time: entry.time,
        endId: entry.id,
        active: false,
      };
      turns.push(turn);
    }
    if (turn) turn.endId = entry.id;
    turnOf.set(entry.id, turn);
  }
  for (let turn = turnOf.get(log.leafId); turn; turn = turns[(turn.parent ?? 0) - 1]) turn.active = true;
  return turns;
}

/** A line for each turn, indented only where the conversation branches. */
export function treeLines(turns: TreeTurn[]): { turn: TreeTurn; line: string }[] {
  const children = Map.groupBy(turns, ({ parent }) => parent);
  const current = turns.findLast(({ active }) => active);
  const rowsBelow = (parent: number | undefined, indent: string) => {
    const siblings = children.get(parent) ?? [];
    return siblings.map((turn, index) => {
      const [mark, under] =
        siblings.length === 1 ? ["", ""] : index < siblings.length - 1 ? ["├─ ", "│  "] : ["└─ ", "   "];
      return { turn, lead: indent + mark, indent: indent + under };
    });
  };
  const lines: { turn: TreeTurn; line: string }[] = [];
  const pending = rowsBelow(undefined, "").reverse();
  for (let row = pending.pop(); row; row = pending.pop()) {
    const { turn, lead, indent } = row;
    lines.push({
      turn,
      line: `${lead}#${turn.number} ${oneLine(turn.prompt, 50)}${turn === current ? "  (you are here)" : ""}`,
    });
    pending.push(...rowsBelow(turn.number, indent).reverse());
  }
  return lines;
}

/** Moves the conversation to the end of a turn of any branch. Files stay as they are. */
export async function goToTurn(session: PluginSession, number: number): Promise<TreeTurn> {
  return session.exclusively(async () => {
    const turns = sessionTree(session.log);
    const turn = turns[number - 1];
    if (!turn) throw new Error(`There is no turn #${number}. See /tree.`);
    if (turn.endId !== session.log.leafId) session.context.branchFrom(turn.endId, "tree");
    return turn;
  });
}
