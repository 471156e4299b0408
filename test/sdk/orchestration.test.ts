import { expect, test } from "bun:test";
import { join } from "node:path";
import {
  AgentRegistry,
  createAgentRegistryFromConfig,
  FileMemoryStore,
  HookManager,
  SubagentManager,
  type WorkflowAgentResult,
} from "ama-agent";
import { ask, codingTools, lastText, sdkWorld, systemOf } from "../support/sdk.ts";
import { call, toolNames } from "../support/wire.ts";

const RESEARCH = `
export const meta = { name: "research", description: "Research a topic in parallel" }
phase("Research")
const results = await parallel([
  () => agent("Search for topic A"),
  () => agent("Search for topic B"),
  () => agent("Search for topic C"),
])
phase("Synthesize")
const synthesis = await agent("Synthesize: " + JSON.stringify(results.filter(Boolean)))
log(synthesis)
`;

test("a workflow fans out, reports, and resumes from its journal", async () => {
  const world = await sdkWorld({ script: (request) => ({ text: `Found ${lastText(request).slice(0, 18)}` }) });
  const [journal, progress, logs]: any[][] = [[], [], []];
  const input = { script: RESEARCH, sessionId: "wf-1", budget: 500_000, maxConcurrency: 5 };
  const result = await world.agent().runWorkflow({
    ...input,
    onProgress: (event) => progress!.push(event.type),
    onLog: (message) => logs!.push(message),
    resumeFrom: [],
    onCheckpoint: (entry) => journal!.push(JSON.parse(JSON.stringify(entry))),
  });
  expect(result).toMatchObject({ stopReason: "completed", name: "research", budget: { total: 500_000 } });
  expect(result.phases.map(({ title }) => title)).toEqual(["Research", "Synthesize"]);
  expect(result.budget.spent).toBeGreaterThan(0);
  expect(lastText(world.requests[3]!)).toContain("Found Search for topic C");
  expect([progress!.filter((type) => type === "agent_end").length, logs]).toEqual([
    4,
    [expect.stringContaining("Found Synthesize")],
  ]);
  expect(toolNames(world.requests[0]!)).toEqual([]);

  const onProgress = () => Promise.reject(new Error("progress broke"));
  expect((await world.agent().runWorkflow({ ...input, resumeFrom: journal, onProgress })).stopReason).toBe("completed");
  expect([world.requests.length, world.warnings[0]]).toEqual([4, "onProgress failed: progress broke"]);
  expect((await world.agent().runWorkflow({ ...input, budget: 1, maxConcurrency: 1 })).stopReason).toBe("budget");
});

test("a workflow's agents get the tool callbacks and the memory, and give diagnostics", async () => {
  const script = [call("write", { path: "a", content: " " }), call("write", { path: "b", content: "b" })];
  const world = await sdkWorld({ script });
  const store = new FileMemoryStore(join(world.home, "memory"));
  await store.save({ id: "m", content: "The report goes in b" });
  const seen: string[] = [];
  const wfResult = await world.agent({ toolManager: codingTools(), permissionMode: "acceptEdits" }).runWorkflow({
    script: 'return await agent("Write the report")',
    maxTurns: 2,
    onToolCall: (ctx) => {
      const args = ctx.args as { content: string };
      if (ctx.toolName === "write" && !args.content?.trim()) return { allow: false, reason: "content is empty" };
    },
    onToolResult: (ctx) => seen.push(`${ctx.toolName} ${ctx.error ? "failed" : "ok"}`),
    memory: {
      store,
      recallQuery: (messages) => messages[messages.length - 1]?.content,
      format: (hits) => `Earlier:\n${hits.map((h) => h.content).join("\n")}`,
    },
  });
  expect((wfResult.result as WorkflowAgentResult).diagnostics).toMatchObject({
    stopReason: "max-turns",
    toolCallCount: 2,
    toolNames: ["write", "write"],
    turnCount: 2,
    usage: { totalTokens: wfResult.budget.spent },
  });
  expect([seen, world.read("b")]).toEqual([["write failed", "write ok"], "b"]);
  expect(systemOf(world.requests[0]!)).toContain("Earlier:\nThe report goes in b");
});

test("a registry's agents run with their own model, prompt and temperature, on the same gateway", async () => {
  const registry = createAgentRegistryFromConfig({
    agents: {
      code_reviewer: {
        description: "Expert code reviewer",
        systemPrompt: "You review.",
        model: "claude-sonnet-5",
        temperature: 0.1,
      },
      architect: { description: "System architect", systemPrompt: "You design.", model: "claude-opus-4-8" },
    },
  });
  expect(registry).toBeInstanceOf(AgentRegistry);
  expect(registry.get("code_reviewer")).toMatchObject({ model: "claude-sonnet-5", temperature: 0.1 });
  const world = await sdkWorld({
    script: [call("task", { prompt: "Review", agent: "code_reviewer" }), { text: "Fine." }, { text: "Done." }],
  });
  const result = await world.agent({ agentRegistry: registry }).run({ messages: ask() });
  expect(world.requests[1]!.body).toMatchObject({ model: "claude-sonnet-5", temperature: 0.1 });
  expect([systemOf(world.requests[1]!), result.toolResults[0]!.output]).toEqual([
    expect.stringContaining("You review."),
    expect.stringContaining("Fine."),
  ]);
});

test("a subagent manager spawns, waits, cancels and lists", async () => {
  const world = await sdkWorld({
    script: (request) =>
      lastText(request) === "Stall" ? { fault: { type: "stall", afterEvents: 0 } } : { text: "Analysed." },
  });
  const hooks = new HookManager();
  const stopped: string[] = [];
  hooks.on("ActorPostStop", (e) => stopped.push(e.sessionId));
  const [mgr, agent] = [new SubagentManager(), world.agent({ hooks })];
  const handle = mgr.spawn({ agent, messages: ask("Analyze the codebase"), sessionId: "subagent-1" });
  const slow = mgr.spawn({ agent, messages: ask("Stall") });
  const bad = mgr.spawn({ agent, messages: undefined as any });
  expect(mgr.status(handle.id)).toBe("running");
  expect((await mgr.wait(handle.id)).text).toBe("Analysed.");
  expect([mgr.cancel(handle.id), mgr.cancel(slow.id), stopped]).toEqual([false, true, ["subagent-1"]]);
  expect((await mgr.wait(slow.id)).stopReason).toBe("aborted");
  expect(mgr.list().map(({ status }) => status)).toEqual(["completed", "cancelled", "failed"]);
  await expect(mgr.wait(bad.id)).rejects.toThrow("messages");
});
