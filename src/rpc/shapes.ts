import * as z from "zod/mini";
import { ERROR_KINDS, STOP_REASONS } from "../agent/ending.ts";
import { THINKING_LEVELS } from "../model/types.ts";
import { PERMISSION_MODES } from "../permissions/modes.ts";

/** The schemas that commands and events share. What ama sends is open: a later version may add fields. */

export const text = z.string();
export const number = z.number();
export const flag = z.boolean();
export const maybe = z.optional;
export const filled = z.string().check(z.minLength(1));
export const turnNumber = z.int().check(z.minimum(1));
export const nothing = z.object({});

export const modelRef = z.object({ provider: text, id: text });
export const thinkingLevel = z.enum(THINKING_LEVELS);
export const permissionMode = z.enum(PERMISSION_MODES);
export const stopReason = z.enum(STOP_REASONS);
export const errorKind = z.enum(ERROR_KINDS);
export const finishReason = z.enum(["stop", "toolUse", "length", "pause", "refusal", "aborted"]);

export const textBlock = z.object({ type: z.literal("text"), text });
export const contentBlock = z.union([textBlock, z.object({ type: z.literal("image"), mimeType: text, data: text })]);

export const usage = z.object({
  inputTokens: number,
  outputTokens: number,
  cacheReadTokens: number,
  cacheWriteTokens: number,
  estimated: maybe(z.literal(true)),
});
export const totalUsage = z.extend(usage, { totalTokens: number });

export const queued = z.object({ steering: z.array(text), followUps: z.array(text) });

export const task = z.object({
  id: text,
  kind: text,
  label: text,
  state: z.enum(["running", "needs-login", "stopped", "ok", "failed"]),
  workspace: text,
  owner: maybe(text),
  startedAt: number,
  endedAt: maybe(number),
});

export const agentReport = z.object({
  sessionId: text,
  label: text,
  depth: number,
  text,
  stopReason,
  error: maybe(text),
  usage: totalUsage,
  costUsd: maybe(number),
  branch: maybe(text),
});

export const card = z.object({
  id: text,
  title: text,
  state: z.enum(["loading", "failed", "ready"]),
  text: maybe(text),
  error: maybe(text),
  fix: maybe(text),
  facts: z.array(z.object({ label: text, value: text })),
  table: maybe(z.object({ columns: z.array(text), rows: z.array(z.array(text)) })),
  tasks: z.array(z.extend(task, { detail: maybe(text), stoppable: flag })),
  buttons: z.array(z.object({ id: text, label: text, tool: text, input: z.unknown() })),
});
