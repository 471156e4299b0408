import { ASSUMED_CONTEXT_WINDOW } from "../model/providers.ts";
import { totalTokens } from "../model/usage.ts";
import { modelName } from "../protocol/content.ts";
import type { Data } from "../protocol/responses.ts";
import type { CommandInfo, State } from "../protocol/shapes.ts";
import { THINKING_LEVELS } from "../protocol/vocabulary.ts";
import type { PluginSession } from "./plugin.ts";

/** It is made of running totals, so that asking costs the same in a session of any length. */
export function stateOf(session: PluginSession): State {
  const { log, model } = session;
  const { costUsd, ...usage } = log.state.spent;
  return {
    sessionId: session.id,
    sessionFile: log.file,
    name: log.name,
    title: log.header.title,
    cwd: session.cwd,
    model: modelName(model),
    thinking: session.thinking,
    thinkingLevels: model.thinkingLevels ?? [...THINKING_LEVELS],
    mode: session.permissions.mode,
    limits: session.services.budget.limits,
    running: session.run !== undefined,
    queued: session.inbox.queued,
    messageCount: session.messages.length,
    contextTokens: log.state.contextTokens,
    contextWindow: model.contextWindow ?? ASSUMED_CONTEXT_WINDOW,
    usage: { ...usage, totalTokens: totalTokens(usage) },
    costUsd,
  };
}

export const commandsOf = ({ commands }: PluginSession): CommandInfo[] =>
  [...commands.values()].map(({ name, description, argumentHint }) => ({ name, description, argumentHint }));

export const toolsOf = ({ tools }: PluginSession): Data<"get_tools">["tools"] =>
  tools.callable().map(({ name, description, parameters, permission, deferred = false }) => ({
    name,
    description,
    parameters,
    permission,
    deferred,
  }));
