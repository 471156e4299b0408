// A program that embeds ama: `bun sdk-runs.ts URL FOLDER RUNS...` prints its memory after each number of runs.
import { heapStats } from "bun:jsc";
import { Agent, HookManager, TelemetryManager, ToolManager } from "ama-agent";
import { createNodeReadTool, createSimpleBashTool } from "ama-agent/tools";

const AT_ONCE = 50;
const [baseURL, workdir, ...marks] = process.argv.slice(2);
const [toolManager, hooks, telemetry] = [new ToolManager(), new HookManager(), new TelemetryManager({ maxSpans: 100 })];
toolManager.register(createNodeReadTool());
toolManager.register(createSimpleBashTool());
hooks.on("PreToolUse", () => {});
const abortSignal = new AbortController().signal;

async function run(i: number): Promise<void> {
  const gatewayConfig = { baseURL, apiKey: `sk-key-of-run-${i}` };
  const agent = new Agent({ gatewayConfig, modelConfig: { model: "m" }, workdir, toolManager, hooks, telemetry });
  const result = await agent.run({ messages: [{ role: "user", content: `Job ${i}` }], abortSignal });
  if (result.toolResults.length !== 2)
    throw new Error(`Run ${i} failed: ${result.error ?? result.toolErrors[0]?.error}`);
}

let done = 0;
for (const mark of marks.map(Number)) {
  for (; done < mark; done += AT_ONCE) await Promise.all(Array.from({ length: AT_ONCE }, (_, i) => run(done + i)));
  await Bun.sleep(100);
  Bun.gc(true);
  const { heapSize, objectCount } = heapStats();
  console.log(JSON.stringify({ runs: done, heapSize, objectCount, rss: process.memoryUsage.rss() }));
}
