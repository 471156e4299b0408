// Runs the official MCP conformance suite's client scenarios against dist/ama, which has to be built first.
import { join } from "node:path";
import { shellQuote } from "../../src/system/processes/shell.ts";

const suite = join(import.meta.dir, "../../node_modules/@modelcontextprotocol/conformance/dist/index.js");
const client = [process.execPath, join(import.meta.dir, "client.ts")].map(shellQuote).join(" ");
const common = [
  "--command",
  client,
  "--timeout",
  "120000",
  "--expected-failures",
  join(import.meta.dir, "exceptions.yml"),
];

// A scenario that belongs to both generations of the protocol runs at the older one unless it is told otherwise.
for (const selection of [
  ["--suite", "all"],
  ["--requirements", "2026-07-28"],
]) {
  const run = Bun.spawn([process.execPath, suite, "client", ...selection, ...common], {
    stdout: "pipe",
    stderr: "pipe",
  });
  const [output, errors, exitCode] = await Promise.all([run.stdout.text(), run.stderr.text(), run.exited]);
  console.log(
    `${selection.join(" ")}\n${exitCode ? output + errors : output.slice(output.lastIndexOf("=== SUITE SUMMARY"))}`,
  );
  if (exitCode) process.exit(exitCode);
}
