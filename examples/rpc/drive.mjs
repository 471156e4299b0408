// node drive.mjs "Fix the failing test"
// Streams the answer, lets ama change files, and refuses whatever else it asks for.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const ama = spawn("ama", ["--mode", "rpc"], { stdio: ["pipe", "pipe", "inherit"] });
const send = (command) => ama.stdin.write(`${JSON.stringify(command)}\n`);
process.exitCode = 1;

for await (const line of createInterface({ input: ama.stdout })) {
  const message = JSON.parse(line);
  if (message.type === "session_start") {
    send({ id: "task", type: "prompt", message: process.argv[2], wait: true, literal: true });
  } else if (message.type === "message_update" && message.kind === "text") {
    process.stdout.write(message.delta);
  } else if (message.type === "permission_request") {
    const decision = ["edit", "write"].includes(message.toolName) ? "allow" : "deny";
    send({ type: "permission_response", requestId: message.requestId, decision });
  } else if (message.type === "question_request") {
    send({ type: "question_response", requestId: message.requestId });
  } else if (message.type === "response" && message.id === "task") {
    const outcome = message.success ? message.data.result.stopReason : message.error;
    console.log(`\n[${outcome}]`);
    if (outcome === "completed") process.exitCode = 0;
    ama.stdin.end();
  }
}
