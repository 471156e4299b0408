import type { Result } from "./shapes.ts";

/** That of a run that never began. */
export const emptyResult = (ending: Pick<Result, "stopReason" | "error" | "errorKind">): Result => ({
  sessionId: "",
  model: "",
  text: "",
  ...ending,
  warnings: [],
  durationMs: 0,
  turnCount: 0,
  toolCallCount: 0,
  deniedTools: [],
  usage: { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, totalTokens: 0 },
});
