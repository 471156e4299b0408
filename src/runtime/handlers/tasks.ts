import type { Task } from "../../agent/tasks.ts";
import { untilAborted, within } from "../../system/abort.ts";
import { redact } from "../../system/text.ts";
import type { Conversation } from "../conversation.ts";
import type { Handlers } from "./handler.ts";

const STOP_WAIT_MS = 3000;

function find(conversation: Conversation, taskId: string): Task {
  const found = conversation.tasks().find(({ view }) => view.id === taskId);
  if (!found) throw new Error(`There is no task "${taskId}". See get_tasks.`);
  return found;
}

export const taskHandlers = {
  get_tasks: (_fields, { conversation }) => ({ tasks: conversation.tasks().map(({ view }) => ({ ...view })) }),

  get_task_output({ taskId }, { conversation }) {
    const { view, output } = find(conversation, taskId);
    return { task: { ...view }, output: redact(output(), conversation.services.secrets) };
  },

  async stop_task({ taskId }, { conversation, release }) {
    const found = find(conversation, taskId);
    found.stop("user");
    release();
    await within(STOP_WAIT_MS, found.done);
    return { task: { ...found.view } };
  },

  async get_cards(_fields, { conversation: { services }, signal, release }) {
    release();
    await untilAborted(services.cards.open(), signal);
    signal.throwIfAborted();
    return { cards: services.cards.list() };
  },

  async press_button({ cardId, buttonId, confirmed }, { conversation: { services, session }, signal, release }) {
    release();
    const { findButton, pressButton } = await import("../../agent/calls/card-press.ts");
    if (!services.cards.list().some(({ id, state }) => id === cardId && state === "ready"))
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
    return outcome === "cancelled" ? { outcome: "confirm", facts } : { outcome, text };
  },
} satisfies Partial<Handlers>;
