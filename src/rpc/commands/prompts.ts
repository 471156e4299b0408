import * as z from "zod/mini";
import { APPROVAL_DECISIONS } from "../../agent/approvals.ts";
import { publicResult } from "../../agent/run.ts";
import type { ContentBlock } from "../../model/types.ts";
import { runCommandIn } from "../../runtime/prompt-command.ts";
import { defineCommand } from "../command.ts";
import {
  agentReport,
  errorKind,
  filled,
  flag,
  maybe,
  nothing,
  number,
  stopReason,
  text,
  totalUsage,
} from "../shapes.ts";

const MAX_IMAGES = 20;

const message = {
  message: text,
  images: maybe(
    z
      .array(z.strictObject({ type: maybe(z.literal("image")), mimeType: filled, data: filled }))
      .check(z.maxLength(MAX_IMAGES)),
  ),
};

const runResult = z.object({
  sessionId: text,
  model: text,
  text,
  stopReason,
  error: maybe(text),
  errorKind: maybe(errorKind),
  warnings: z.array(text),
  durationMs: number,
  changedFiles: maybe(z.array(text)),
  turnCount: number,
  toolCallCount: number,
  deniedTools: z.array(z.object({ toolName: text, reason: text })),
  usage: totalUsage,
  costUsd: maybe(number),
  agents: maybe(z.array(agentReport)),
});

function contentOf(input: z.output<z.ZodMiniObject<typeof message>>): ContentBlock[] {
  const images = (input.images ?? []).map((image): ContentBlock => ({ ...image, type: "image" }));
  if (input.message.trim()) return [{ type: "text", text: input.message }, ...images];
  if (images.length) return images;
  throw Object.assign(new Error('"message" must not be empty.'), { code: "invalid" });
}

const delivery = z.object({ status: z.enum(["started", "queued"]) });

const nobodyWaits = (requestId: string): Error =>
  new Error(`No request "${requestId}" is waiting. It may have been answered, timed out or been aborted.`);

export const promptCommands = {
  prompt: defineCommand({
    about: "Starts a run, or runs the /command that the message begins with.",
    input: { ...message, wait: maybe(flag), literal: maybe(flag) },
    output: z.object({
      status: z.enum(["started", "queued", "settled", "handled"]),
      result: maybe(runResult),
      text: maybe(text),
      draft: maybe(text),
    }),
    async run(input, { runtime, signal, release }) {
      const given = contentOf(input);
      const command = input.literal ? undefined : await runCommandIn(runtime, given, signal);
      const said = { text: command?.text, draft: command?.draft };
      if (command && !command.content) return { status: "handled" as const, ...said };
      const { session } = runtime;
      if (session.run && command?.content) return { status: session.followUp(command.content), ...said };
      const wasBusy = session.run !== undefined;
      const running = session.prompt(command?.content ?? given);
      if (!input.wait && !wasBusy) return { status: "started" as const, ...said };
      release();
      return { status: "settled" as const, result: publicResult(await running), ...said };
    },
  }),

  steer: defineCommand({
    about: "Has the model read a message before its next turn. When the agent is idle, it starts a run.",
    input: message,
    output: delivery,
    run: (input, { runtime }) => ({ status: runtime.session.steer(contentOf(input)) }),
  }),

  follow_up: defineCommand({
    about: "Has the model read a message when it has finished. When the agent is idle, it starts a run.",
    input: message,
    output: delivery,
    run: (input, { runtime }) => ({ status: runtime.session.followUp(contentOf(input)) }),
  }),

  abort: defineCommand({
    about: "Ends the run and any command in progress, and takes back the queued messages.",
    input: {},
    output: z.object({ unsent: z.array(text) }),
    async run(_input, { runtime: { session } }) {
      await session.abort();
      return { unsent: session.inbox.takeBack() };
    },
  }),

  clear_queue: defineCommand({
    about: "Takes back the queued messages.",
    input: {},
    output: z.object({ unsent: z.array(text) }),
    run: (_input, { runtime }) => ({ unsent: runtime.session.inbox.takeBack() }),
  }),

  permission_response: defineCommand({
    about: "Answers a permission_request.",
    input: { requestId: filled, decision: z.enum(APPROVAL_DECISIONS), note: maybe(text) },
    output: nothing,
    immediate: true,
    run({ requestId, decision, note }, { runtime }) {
      if (!runtime.services.attendant.answerApproval(requestId, { decision, note })) throw nobodyWaits(requestId);
      return {};
    },
  }),

  question_response: defineCommand({
    about: "Answers a question_request. Without an answer, it dismisses it.",
    input: { requestId: filled, answer: maybe(text) },
    output: nothing,
    immediate: true,
    run({ requestId, answer }, { runtime }) {
      if (!runtime.services.attendant.answerQuestion(requestId, answer)) throw nobodyWaits(requestId);
      return {};
    },
  }),
};
