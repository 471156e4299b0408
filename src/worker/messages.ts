// What passes between a coordinator and its workers. Each side checks what it gets.
import * as z from "zod/mini";
import { RULE_ACTIONS } from "../permissions/rules.ts";
import {
  errorKind,
  flag,
  maybe,
  modelRef,
  number,
  permissionMode,
  stopReason,
  text,
  thinkingLevel,
  totalUsage,
  usage,
} from "../protocol/shapes.ts";
import { CODEMODE_MODES } from "../settings/setup.ts";

export const MAX_BUNDLE_BYTES = 64 * 2 ** 20;

const commitId = z.string().check(z.regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/));
const texts = z.array(text);
const relativeFolder = text.check(
  z.refine((path) => !/^[/\\]|(?:^|[/\\])\.\.(?:[/\\]|$)/.test(path), "must lie in the repository"),
);

export const snapshotSchema = z.object({
  /** A commit of the whole tree, with no parent. */
  commit: commitId,
  /** The commit with the same tree in the coordinator's repository, which branches start from. */
  base: commitId,
  /** The way from the top of the repository to the working directory. */
  prefix: relativeFolder,
});
export type Snapshot = z.infer<typeof snapshotSchema>;

/** What the coordinator asks for. Nothing in it can allow what the worker would not. */
export const termsSchema = z.object({
  mode: permissionMode,
  rules: z.array(z.object({ action: z.enum(RULE_ACTIONS), text, folder: maybe(relativeFolder) })),
  /** The top of its checkout, which rules may name. */
  repository: text,
  trusted: flag,
  sandbox: flag,
  lockedDown: flag,
  tools: maybe(texts),
  preset: maybe(z.enum(["minimal", "codemode"])),
  codemode: maybe(z.enum(CODEMODE_MODES)),
  model: maybe(text),
  fallbackModel: maybe(text),
  thinking: maybe(thinkingLevel),
  systemPrompt: maybe(text),
  appendedPrompt: maybe(text),
  maxCostUsd: maybe(number),
});
export type Terms = z.infer<typeof termsSchema>;

export const jobSchema = z.object({
  version: z.literal(1),
  runId: text.check(z.regex(/^[\w-]{1,100}$/)),
  snapshot: snapshotSchema,
  terms: termsSchema,
  call: z.object({
    prompt: text.check(z.minLength(1)),
    agent: maybe(text),
    definition: maybe(
      z.partial(
        z.object({
          systemPrompt: text,
          model: text,
          thinking: thinkingLevel,
          temperature: number,
          tools: texts,
          maxTurns: number,
          limits: z.object({
            withoutTools: texts,
            mode: maybe(z.enum(["plan", "dont-ask"])),
            claudeModel: maybe(text),
          }),
        }),
      ),
    ),
    model: maybe(text),
    schema: maybe(z.record(text, z.unknown())),
    label: maybe(text),
  }),
});
export type CallJob = z.infer<typeof jobSchema>;

export const resultSchema = z.object({
  outcome: z.object({
    result: z.unknown(),
    diagnostics: z.object({
      stopReason,
      error: maybe(text),
      errorKind: maybe(errorKind),
      turnCount: number,
      toolCallCount: number,
      toolNames: texts,
      deniedTools: z.array(z.object({ toolName: text, reason: text })),
      unanswered: flag,
      usage: totalUsage,
      costUsd: maybe(number),
      sessionId: text,
    }),
  }),
  /** A bundle of one commit on top of the snapshot, in base64. It is in the result, so that the lock fences it too. */
  changes: maybe(z.object({ commit: commitId, bundle: text })),
  /** The agents' logs by session id, gzipped and in base64. */
  logs: z.record(z.uuid(), text),
});
export type CallResult = z.infer<typeof resultSchema>;

/** A worker's word to the coordinator, about the job `id`. */
export const noteSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal(["began", "ended"]), id: text }),
  z.object({ type: z.literal("warning"), id: text, message: text }),
  z.object({
    type: z.literal("spent"),
    id: text,
    isTurn: flag,
    spending: z.object({ requestId: text, model: modelRef, usage, costUsd: maybe(number) }),
  }),
]);
export type Note = z.infer<typeof noteSchema>;
