// What a program lends to its conversation, from the same process or across RPC.

import { approverFor } from "../../agent/calls/broker.ts";
import type { Plugin, PluginSession } from "../../agent/plugin.ts";
import type { ToolDefinition } from "../../agent/tool.ts";
import { declarationOf } from "../../agent/tool-registry.ts";
import { memory } from "../../features/memory/plugin.ts";
import { textOf } from "../../protocol/content.ts";
import { answerOf, type Callbacks } from "../../protocol/program/answers.ts";
import type { AgentMemoryHook } from "../../protocol/program/memory.ts";
import { messageOf } from "../../system/errors.ts";
import { askUser } from "../../tools/ask-user.ts";
import { unlessAbandoned } from "./abandon.ts";
import { blocksOf, toChat } from "./chat-messages.ts";
import { PROGRAM } from "./hooks.ts";

/** Whether the frozen table of a resumed session lets the model call this tool rightly. */
export function isReachable({ log }: PluginSession, tool: ToolDefinition): boolean {
  const frozen = log.state.prefix?.tools;
  const declared = frozen?.find(({ name }) => name === tool.name);
  if (declared) return Bun.deepEquals(declared, declarationOf(tool));
  return frozen?.some(({ name }) => name === "tool_call") ?? true;
}

export const lentTools = (toolsFor: (session: PluginSession) => ToolDefinition[]): Plugin => ({
  name: PROGRAM,
  attach(api) {
    const { session } = api;
    const tools = toolsFor(session);
    for (const tool of tools) api.addTool(Object.assign(tool, { chosen: true }));
    if (!tools.every((tool) => isReachable(session, tool))) session.context.refreeze("flags");
  },
});

/** Has the program answer approvals and questions. */
export const lentAnswers = ({ onApproval, onQuestion }: Callbacks): Plugin => ({
  name: PROGRAM,
  async attach(api) {
    const { session } = api;
    if (session.parent) return;
    const { approvals, attendant } = session.services;
    const approver = onApproval && approverFor(onApproval);
    const answerer: typeof attendant.host =
      onQuestion && ((question, signal) => answerOf(onQuestion, question, signal, (message) => session.warn(message)));
    if (approver) approvals.host = approver;
    if (answerer) attendant.host = answerer;
    api.onDetach(() => {
      // The next session may have its own by now.
      if (approver && approvals.host === approver) approvals.host = undefined;
      if (attendant.host === answerer) attendant.host = undefined;
    });
    if (answerer && !session.tools.get("ask_user")) await askUser({ chosen: true }).attach(api);
  },
});

/** `signal` is the caller's, for a recall that outlasts its run. */
export function lentMemory(
  { store, recallQuery, format, tool = false }: AgentMemoryHook,
  signal?: AbortSignal,
): Plugin {
  const optionsFor = (session: PluginSession): Parameters<typeof memory>[0] => ({
    store: {
      search: (query) => store.search(query),
      save: (record) => store.save(record),
      delete: (id) => store.delete(id),
      async recall(query) {
        try {
          return (await unlessAbandoned(store.recall(query), session.run?.signal ?? signal)) ?? [];
        } catch (error) {
          session.warn(`memory.store.recall failed, so nothing was recalled: ${messageOf(error)}`);
          return [];
        }
      },
    },
    format,
    tool: tool && "chosen",
    recallQuery: recallQuery && ((messages) => textOf(blocksOf(recallQuery(messages.map(toChat)))) || undefined),
  });
  return { name: "memory", attach: (api) => memory(optionsFor(api.session)).attach(api) };
}
