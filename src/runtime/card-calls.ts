import { findButton, pressButton } from "../agent/calls/card-press.ts";
import type { Confirm } from "../agent/tool.ts";
import type { Fields } from "../protocol/commands.ts";
import type { Data } from "../protocol/responses.ts";
import type { Card, CardButton } from "../protocol/shapes.ts";
import { untilAborted } from "../system/abort.ts";
import { didYouMean } from "../system/suggest.ts";
import type { Conversation } from "./conversation.ts";

export type CardCall = Fields<"call_tool"> | Fields<"press_button">;

function callIn(card: Card, wanted: CardCall): Pick<CardButton, "tool" | "input"> {
  if ("buttonId" in wanted) return findButton(card, wanted.buttonId);
  const { tool, input = {} } = wanted;
  if (card.tools.includes(tool)) return { tool, input };
  const hint = didYouMean(tool, card.tools) || (card.error ? ` ${card.error}` : "");
  throw new Error(`The module ${card.id} has no tool "${tool}".${hint}`);
}

/** Calls one of a module's tools as the user. A write first gives its facts, and runs when they come back. */
export async function callFromCard(
  { services: { cards }, session }: Conversation,
  wanted: CardCall,
  signal: AbortSignal,
): Promise<Data<"call_tool">> {
  if (!cards.list().some(({ id, state }) => id === wanted.cardId && state !== "loading"))
    await untilAborted(cards.open(), signal);
  signal.throwIfAborted();
  let shown: Pick<Data<"call_tool">, "facts" | "translations"> = {};
  // Only what the user was shown can count as confirmed.
  const confirm: Confirm = async (facts, translations) => {
    shown = { facts, translations };
    return Bun.deepEquals(facts, wanted.confirmed);
  };
  const { outcome, ...result } = await pressButton(session, callIn(cards.find(wanted.cardId), wanted), {
    signal,
    quiet: "tool" in wanted,
    confirm: "readOnly" in wanted && wanted.readOnly ? undefined : confirm,
  });
  signal.throwIfAborted();
  return outcome === "cancelled" ? { outcome: "confirm", ...shown } : { outcome, ...result };
}
