// The client that the MCP conformance suite runs: the binary itself, over RPC, with a scripted model making the calls.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { boundedLines } from "../../src/system/line-splitter.ts";
import { startModelServer, type Turn } from "../../test/support/model-server/server.ts";

const MAX_LOGINS = 3;
const AMA = process.env.AMA_BIN ?? join(import.meta.dir, "../../dist/ama");
const scenario = process.env.MCP_CONFORMANCE_SCENARIO ?? "";
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");

const oauth = {
  clientId: context.client_id,
  clientSecret: context.client_secret,
  privateKey: context.private_key_pem,
  algorithm: context.signing_algorithm,
  grant: scenario.includes("client-credentials") ? "client_credentials" : undefined,
  // Only a name: the suite compares it, and nobody fetches it.
  clientMetadataUrl: scenario.endsWith("cimd") ? "https://conformance-test.local/client-metadata.json" : undefined,
};
const home = mkdtempSync(join(tmpdir(), "ama-conformance-"));
writeFileSync(join(home, "mcp.json"), JSON.stringify({ mcpServers: { s: { url: process.argv.at(-1), oauth } } }));
writeFileSync(join(home, "config.json"), JSON.stringify({ mcp: { startupWaitMs: 60_000, inlineBudget: 0 } }));

let nextTurn: Turn | undefined;
const model = await startModelServer({
  script() {
    const turn = nextTurn ?? { text: "Done." };
    nextTurn = undefined;
    return turn;
  },
});
const ama = Bun.spawn([AMA, "--mode", "rpc", "--no-session", "--model", "openai/mock", "--allow", "mcp__s"], {
  cwd: home,
  stdin: "pipe",
  env: {
    AMA_CONFIG_DIR: home,
    TMPDIR: home,
    OPENAI_API_KEY: "none",
    OPENAI_BASE_URL: `${model.url}/v1`,
    BROWSER: join(import.meta.dir, "browser.sh"),
    BUN: process.execPath,
  },
});
const lines = boundedLines(ama.stdout, 2 ** 30);
const send = (command: object) => void ama.stdin.write(`${JSON.stringify(command)}\n`);

/** Gives what a command said, or the result of the run's call. A form gets the first choice of each question. */
async function prompt(message: string): Promise<string> {
  send({ id: 1, type: "prompt", message, wait: true });
  let output = "";
  for (;;) {
    const line = JSON.parse((await lines.next()).value);
    if (line.type === "question_request" && !line.secret)
      send({ type: "question_response", requestId: line.requestId, answer: line.options[0]?.value ?? "test" });
    if (line.type === "tool_execution_end") output = line.result.content[0].text;
    if (line.id !== 1) continue;
    console.log(output || line.error || line.data.text);
    return output || line.error || line.data.text || "";
  }
}

let logins = 0;
/** Does what a user does when told that a login is needed. */
async function withLogin(action: () => Promise<string>): Promise<string> {
  const said = await action();
  if (!said.includes("needs a login") || ++logins > MAX_LOGINS) return said;
  const outcome = await prompt("/mcp login s");
  return outcome.includes("login to s failed") ? outcome : withLogin(action);
}

const call = (name: string, input: unknown) =>
  withLogin(() => {
    nextTurn = { toolCalls: [{ name: "tool_call", args: { name, input } }] };
    return prompt("Go");
  });

const tools = (await withLogin(() => prompt("/mcp tools s"))).match(/^mcp__s__\S+/gm) ?? [];
const SAMPLE_INPUTS: Record<string, object> = {
  mcp__s__add_numbers: { a: 2, b: 3 },
  mcp__s__valid_tool: { region: "north" },
};
if (scenario === "json-schema-2020-12-preservation") {
  const found = await call("tool_search", { query: "mcp__s__json_schema_2020_12_tool" });
  SAMPLE_INPUTS.mcp__s__json_schema_echo = { schema: JSON.parse(found.split("\n")[1]!).parameters };
}
if (context.toolCalls) for (const each of context.toolCalls) await call(`mcp__s__${each.name}`, each.arguments);
else {
  for (const tool of tools) {
    const output = await call(tool, SAMPLE_INPUTS[tool] ?? {});
    if (tool === "mcp__s__resources") for (const uri of output.match(/^\w+:\S+/gm) ?? []) await call(tool, { uri });
  }
}
if (scenario === "http-standard-headers") await prompt("/mcp__s__test_prompt");

await ama.stdin.end();
await ama.exited;
await model.stop();
rmSync(home, { recursive: true, force: true });
