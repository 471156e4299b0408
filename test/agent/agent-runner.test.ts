import { expect, test } from "bun:test";
import type { Plugin } from "../../src/agent/plugin.ts";
import { call } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const usage = { inputTokens: 100_000, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };

/** It runs nothing here, and reports its first request twice, as after a lost connection. */
const remote = (ids: string[]): Plugin => ({
  name: "remote",
  attach: (api) =>
    void api.addAgentRunner(async ({ id }, { onSpend }) => {
      ids.push(id);
      for (const requestId of ["first", "first", "second"])
        onSpend({ requestId, model: { provider: "far", id: "away" }, usage });
      const spent = { ...usage, inputTokens: 200_000, totalTokens: 200_000 };
      const counts = { turnCount: 2, toolCallCount: 0, toolNames: [], deniedTools: [], unanswered: false };
      return { result: "From afar.", diagnostics: { stopReason: "completed", sessionId: id, usage: spent, ...counts } };
    }),
});

test("what a runner reports is booked once, in the run, the log and the budget", async () => {
  const ids: string[] = [];
  const world = await createWorld({ script: [call("task", { prompt: "Look" })] });
  const { session } = await world.open({ limits: { maxTotalTokens: 150_000 } }, { plugins: [remote(ids)] });
  const result = await session.prompt("Go");
  expect(result).toMatchObject({ stopReason: "budget", agents: [{ sessionId: ids[0], text: "From afar.", depth: 1 }] });
  const totals = [result.usage, session.log.state.spent, session.services.budget.spent];
  expect(totals.map(({ inputTokens }) => Math.floor(inputTokens / 100_000))).toEqual([2, 2, 2]);
});
