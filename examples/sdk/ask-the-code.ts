// Answers a question about the code in this folder, with tools that only read.
//   OPENAI_API_KEY=... MODEL=gpt-6.2-sol bun ask-the-code.ts "Where is the entry point?"
import { Agent, ToolManager } from "ama-agent";
import { createNodeGlobTool, createNodeGrepTool, createNodeReadTool } from "ama-agent/tools";

const tools = new ToolManager();
for (const create of [createNodeReadTool, createNodeGrepTool, createNodeGlobTool]) tools.register(create());

const agent = new Agent({
  gatewayConfig: { apiKey: process.env.OPENAI_API_KEY, baseURL: process.env.OPENAI_BASE_URL },
  modelConfig: { model: process.env.MODEL ?? "gpt-6.2-sol" },
  toolManager: tools,
  workdir: ".",
});

const result = await agent.run({
  messages: [{ role: "user", content: process.argv[2] ?? "What does this project do?" }],
  maxTurns: 20,
  onStreamEvent(event) {
    if (event.type === "text-delta") process.stdout.write(event.text);
    if (event.type === "tool-call") console.error(`> ${event.toolName}`);
  },
});
console.log();
console.error(result.error ?? `${result.usage.totalTokens} tokens`);
process.exitCode = result.stopReason === "completed" ? 0 : 1;
