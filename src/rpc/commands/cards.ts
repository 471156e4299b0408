import * as z from "zod/mini";
import { findButton, pressButton } from "../../agent/card-press.ts";
import { untilAborted } from "../../system/abort.ts";
import { defineCommand } from "../command.ts";
import { card, filled, maybe, text } from "../shapes.ts";

export const cardCommands = {
  get_cards: defineCommand({
    about: "The cards of the modules that are shown here, drawn afresh. From then on, card_update keeps them current.",
    input: {},
    output: z.object({ cards: z.array(card) }),
    async run(_input, { runtime: { services }, signal, release }) {
      release();
      await untilAborted(services.cards.open(), signal);
      signal.throwIfAborted();
      return { cards: services.cards.list() };
    },
  }),

  press_button: defineCommand({
    about: "Makes a button's call as the user. One that writes first answers with facts, to be sent back as confirmed.",
    input: { cardId: filled, buttonId: filled, confirmed: maybe(z.array(text)) },
    output: z.object({
      outcome: z.enum(["done", "failed", "confirm"]),
      text: maybe(text),
      facts: maybe(z.array(text)),
    }),
    async run({ cardId, buttonId, confirmed }, { runtime: { services, session }, signal, release }) {
      release();
      await untilAborted(services.cards.open(), signal);
      signal.throwIfAborted();
      let facts: string[] = [];
      // Only what the user was shown can count as confirmed.
      const confirm = async (now: string[]): Promise<boolean> => {
        facts = now;
        return Bun.deepEquals(now, confirmed);
      };
      const button = findButton(services.cards.find(cardId), buttonId);
      const { outcome, text } = await pressButton(session, button, { signal, confirm });
      signal.throwIfAborted();
      return outcome === "cancelled" ? { outcome: "confirm" as const, facts } : { outcome, text };
    },
  }),
};
