// The whole coding agent in a program, which allows file changes and refuses commands.
//   ANTHROPIC_API_KEY=... bun session.ts "Add a NOTES.md"
import { createAgentSession } from "ama-agent";

await using session = await createAgentSession({
  model: process.env.MODEL,
  limits: { maxTurns: 30 },
  onApproval: ({ toolName }) => (toolName === "bash" ? "deny" : "allow"),
});

session.subscribe((event) => {
  if (event.type === "tool_execution_start") console.error(`> ${event.toolName}`);
});

const result = await session.prompt(process.argv[2] ?? "What does this project do?");
console.log(result.error ?? result.text);
process.exitCode = result.stopReason === "completed" ? 0 : 1;
