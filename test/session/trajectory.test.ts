import { expect, test } from "bun:test";
import { join } from "node:path";
import { noticeMessage } from "../../src/model/messages.ts";
import { NO_USAGE } from "../../src/model/usage.ts";
import { SessionLog } from "../../src/session/log.ts";
import { trajectoryPieces } from "../../src/session/trajectory.ts";
import { call } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const exported = (log: SessionLog) => JSON.parse([...trajectoryPieces(log)].join(""));
const text = (text: string) => [{ type: "text", text }];
const reply = (...content: object[]) => ({
  role: "assistant",
  content,
  model: { provider: "p", id: "m" },
  usage: NO_USAGE,
});
const result = (toolCallId: string, content: object[]) => ({ role: "tool", toolCallId, toolName: "read", content });

function logOf(...messages: any[]) {
  const log = SessionLog.create({ id: "s", cwd: "/" });
  for (const message of messages) log.append({ type: "message", message });
  return log;
}

test("a run is exported with a step for each reply, its subagent inside, and the totals of its result", async () => {
  const world = await createWorld({
    files: { "a.txt": "one\n" },
    model: { cost: { input: 2, output: 10 } },
    script: [
      { thinking: "Look.", toolCalls: ["a.txt", "gone"].map((path) => ({ name: "read", args: { path } })) },
      call("task", { prompt: "Count." }),
      { text: "One line." },
      { text: "Done." },
    ],
  });
  const { result } = await world.print("Go");
  const { stdout } = await world.run(["sessions", "export", result.sessionId, "--format", "atif"]);
  const { steps, subagent_trajectories: [subagent] = [], ...rest } = JSON.parse(stdout);
  expect(steps).toMatchObject([
    { step_id: 1, source: "system" },
    { step_id: 2, source: "user", message: "Go" },
    {
      step_id: 3,
      source: "agent",
      reasoning_content: "Look.",
      tool_calls: [{ function_name: "read", arguments: { path: "a.txt" } }, {}],
      observation: {
        results: [
          { source_call_id: steps[2].tool_calls[0].tool_call_id, content: expect.stringContaining("one") },
          { extra: { is_error: true } },
        ],
      },
      metrics: { prompt_tokens: world.requests[0]!.promptTokens },
    },
    { observation: { results: [{ subagent_trajectory_ref: [{ trajectory_id: subagent.trajectory_id }] }] } },
    { step_id: 5, message: "Done." },
  ]);
  expect(subagent.steps.at(-1).message).toBe("One line.");
  expect(rest).toMatchObject({
    schema_version: "ATIF-v1.8",
    session_id: result.sessionId,
    agent: { name: "ama", model_name: "mock/m" },
    final_metrics: { total_prompt_tokens: result.usage.inputTokens, total_cost_usd: result.costUsd, total_steps: 5 },
  });
  expect((await world.run(["sessions", "export", result.sessionId, "--format", "xml"])).code).toBe(2);
});

test("a result joins its call across a notice, and one whose call is lost names none", () => {
  const image = { type: "image", mimeType: "image/png", data: "AAAA" };
  const log = logOf(
    reply({ type: "toolCall", id: "a", name: "read", input: {} }),
    noticeMessage("Meanwhile"),
    result("a", [image]),
    result("lost", text("Stray")),
  );
  expect(exported(log).steps.map(({ source, observation }: any) => [source, observation?.results])).toEqual([
    ["agent", [{ source_call_id: "a", content: "[an image, image/png]" }]],
    ["system", undefined],
    ["system", [{ content: "Stray" }]],
  ]);
});

test("a session that was rewound to nothing still has a step", () => {
  const log = logOf({ role: "user", content: text("Abandoned") });
  log.branchFrom(null, "rewind");
  expect(exported(log).steps).toEqual([{ step_id: 1, source: "system", message: "" }]);
});

test("a released log keeps what compaction dropped, and says where", () => {
  const { steps } = exported(
    SessionLog.open(join(import.meta.dir, "../fixtures/session-v1.jsonl"), { readOnly: true }),
  );
  const rewritten = steps.findIndex(({ extra }: any) => extra?.cause);
  expect(steps.slice(0, rewritten).map(({ source }: any) => source)).toContain("agent");
});
