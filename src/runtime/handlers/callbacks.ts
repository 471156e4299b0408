import { CodedError } from "../../protocol/errors.ts";
import { type Handlers, nobodyWaits, requireIdle } from "./handler.ts";

export const callbackHandlers = {
  async set_callbacks(given, { conversation }) {
    if (conversation.purpose.isJob)
      throw new CodedError("invalid", "A job outlives its clients, and so cannot depend on one. Use an MCP server.");
    requireIdle(conversation);
    const { ClientCallbacks } = await import("../program/client-callbacks.ts");
    const { events, clientGone } = conversation;
    conversation.callbacks ??= new ClientCallbacks((event) => events.emit(event), clientGone.signal);
    await conversation.borrow(conversation.callbacks.pluginsFor(given));
    return {};
  },

  callback_progress({ requestId, partial }, { conversation }) {
    if (!conversation.callbacks?.progress(requestId, partial)) throw nobodyWaits(requestId);
    return {};
  },

  callback_response({ requestId, ...answer }, { conversation }) {
    if (!conversation.callbacks?.answer(requestId, answer)) throw nobodyWaits(requestId);
    return {};
  },

  end_callbacks(_fields, { conversation }) {
    conversation.clientGone.abort();
    return {};
  },

  watch_subagents({ enabled = true }, { conversation }) {
    conversation.watchSubagents(enabled);
    return {};
  },
} satisfies Partial<Handlers>;
