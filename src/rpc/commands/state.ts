import * as z from "zod/mini";
import { modelName } from "../../model/messages.ts";
import type { Message } from "../../model/types.ts";
import { totalTokens } from "../../model/usage.ts";
import { normalizeMode } from "../../permissions/modes.ts";
import { modelChoices } from "../../runtime/commands/choices.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { sessionStats } from "../../runtime/session-stats.ts";
import { defineCommand, requireIdle } from "../command.ts";
import {
  contentBlock,
  filled,
  flag,
  maybe,
  number,
  permissionMode,
  queued,
  text,
  textBlock,
  thinkingLevel,
  totalUsage,
} from "../shapes.ts";

export const state = z.object({
  sessionId: text,
  sessionFile: maybe(text),
  name: maybe(text),
  cwd: text,
  model: text,
  thinking: maybe(thinkingLevel),
  mode: permissionMode,
  running: flag,
  queued,
  messageCount: number,
  contextTokens: number,
  contextWindow: number,
  usage: totalUsage,
  costUsd: maybe(number),
});

export function stateOf({ session }: Runtime): z.output<typeof state> {
  const { contextTokens, contextWindow, costUsd, cacheHitRate: _rate, ...usage } = sessionStats(session);
  return {
    sessionId: session.id,
    sessionFile: session.log.file,
    name: session.log.name,
    cwd: session.cwd,
    model: modelName(session.model),
    thinking: session.thinking,
    mode: session.permissions.mode,
    running: session.run !== undefined,
    queued: session.inbox.queued,
    messageCount: session.messages.length,
    contextTokens,
    contextWindow,
    usage: { ...usage, totalTokens: totalTokens(usage) },
    costUsd,
  };
}

const assistantBlock = z.union([
  textBlock,
  z.object({ type: z.literal("thinking"), text }),
  z.object({ type: z.literal("toolCall"), id: text, name: text, input: z.unknown() }),
]);

const message = z.union([
  z.object({ role: z.literal("user"), content: z.array(contentBlock), origin: maybe(text) }),
  z.object({ role: z.literal("assistant"), content: z.array(assistantBlock) }),
  z.object({
    role: z.literal("tool"),
    toolCallId: text,
    toolName: text,
    content: z.array(contentBlock),
    isError: flag,
    details: maybe(z.unknown()),
  }),
]);

/** Without what only a provider needs, such as signatures. */
const publicPart = (stored: Message): z.output<typeof message> => z.parse(message, stored);

const anySpelling = z.transform((value: unknown) => (typeof value === "string" ? normalizeMode(value) : value));

export const stateCommands = {
  get_state: defineCommand({
    about: "The session, its settings and what it has used.",
    input: {},
    output: state,
    run: (_input, { runtime }) => stateOf(runtime),
  }),

  get_messages: defineCommand({
    about: "The conversation as the model now has it, or its last messages.",
    input: { last: maybe(z.int().check(z.minimum(1))) },
    output: z.object({ messages: z.array(message) }),
    run: ({ last = 0 }, { runtime }) => ({ messages: runtime.session.messages.slice(-last).map(publicPart) }),
  }),

  get_commands: defineCommand({
    about: "The /commands that a prompt may begin with.",
    input: {},
    output: z.object({ commands: z.array(z.object({ name: text, description: text, argumentHint: maybe(text) })) }),
    run: (_input, { runtime }) => ({
      commands: [...runtime.session.commands.values()].map(({ name, description, argumentHint }) => ({
        name,
        description,
        argumentHint,
      })),
    }),
  }),

  get_models: defineCommand({
    about: "The models that there is a key for.",
    input: {},
    output: z.object({ models: z.array(z.object({ model: text, contextWindow: maybe(number) })) }),
    run: (_input, { runtime }) => ({
      models: modelChoices(runtime).map((each) => ({ model: modelName(each), contextWindow: each.contextWindow })),
    }),
  }),

  set_model: defineCommand({
    about: "Switches to provider/id.",
    input: { model: filled },
    output: state,
    async run({ model }, { runtime }) {
      requireIdle(runtime);
      await runtime.setModel(model);
      return stateOf(runtime);
    },
  }),

  set_thinking: defineCommand({
    about: "Sets how hard the model thinks. Without a level, the model's default holds.",
    input: { level: maybe(thinkingLevel) },
    output: state,
    run({ level }, { runtime }) {
      requireIdle(runtime);
      runtime.session.setThinking(level);
      return stateOf(runtime);
    },
  }),

  set_mode: defineCommand({
    about: "Sets the permission mode, also during a run.",
    input: {
      mode: z.pipe(anySpelling, permissionMode) as z.ZodMiniType<
        z.output<typeof permissionMode>,
        z.output<typeof permissionMode>
      >,
    },
    output: state,
    run({ mode }, { runtime }) {
      runtime.session.setMode(mode);
      return stateOf(runtime);
    },
  }),
};
