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

  async press_button({ cardId, buttonId, confirmed }, { conversation, signal, release }) {
    release();
    const { callFromCard } = await import("../card-calls.ts");
    const { outcome, text, facts } = await callFromCard(conversation, { cardId, buttonId, confirmed }, signal);
    return { outcome, text, facts };
  },

  async call_tool(fields, { conversation, signal, release }) {
    release();
    return (await import("../card-calls.ts")).callFromCard(conversation, fields, signal);
  },
} satisfies Partial<Handlers>;
