// An MCP server on stdio, written by hand so that it can misbehave: `bun mcp-server.ts OPTIONS_AS_JSON`.
import { appendFileSync } from "node:fs";

const options = JSON.parse(process.argv[2] ?? "{}");
const record = (line: string) => options.log && appendFileSync(options.log, `${line}\n`);
const send = (message: object) =>
  console.log(`${options.noisy ? "log: {not json\n[1]\nbanner" : ""}${JSON.stringify({ jsonrpc: "2.0", ...message })}`);
const tool = (name: string, properties = {}) => ({
  name,
  description: `The ${name} tool.`,
  inputSchema: { type: "object", properties },
});

const numbered = Array.from({ length: options.count ?? 0 }, (_, i) => ({
  ...tool(`tool_${i}`, { id: { type: "string", description: "Which record to work on" } }),
  description: `Works on records of the kind kind${i}, and reports what it has done to them.`,
}));
let tools =
  options.tools ??
  (options.count ? numbered : ["echo", "env", "die", "hang", "change", "ask"].map((name) => tool(name)));
let asking: unknown;

record(`start ${process.pid}`);
if (options.noisy) setInterval(() => process.stderr.write("x".repeat(2 ** 20)), 5);
// A server that stays when its input closes.
if (options.stubborn) setInterval(() => {}, 1000);
while (options.startsAfter && !(await Bun.file(options.startsAfter).exists())) await Bun.sleep(5);

for await (const line of console) {
  if (!line) continue;
  const { id, method, params, result } = JSON.parse(line);
  const answer = (value: object) => send({ id, result: value });
  const say = (text: string, to = id) => send({ id: to, result: { content: [{ type: "text", text }] } });
  record(`${method} ${params?.name ?? ""}`.trim());
  if (method === "initialize") {
    const capabilities = { tools: { listChanged: true }, ...(options.prompts && { prompts: {} }) };
    const { instructions } = options;
    answer({ protocolVersion: "2025-06-18", capabilities, serverInfo: { name: "test", version: "1" }, instructions });
  } else if (method === "tools/list") {
    const start = Number(params?.cursor ?? 0);
    answer({
      tools: tools.slice(start, start + 100),
      nextCursor: start + 100 < tools.length ? String(start + 100) : undefined,
    });
  } else if (method === "prompts/list") answer({ prompts: options.prompts });
  else if (method === "prompts/get")
    answer({
      messages: [{ role: "user", content: { type: "text", text: `Prompted ${JSON.stringify(params.arguments)}` } }],
    });
  else if (id === "form") say(JSON.stringify(result), asking);
  else if (method !== "tools/call" || params.name === "hang") continue;
  else if (options.rawResult) console.log(`{"jsonrpc":"2.0","id":${id},"result":${options.rawResult}}`);
  else if (params.name === "env") say(JSON.stringify(process.env));
  else if (params.name === "die") {
    console.error("out of luck");
    process.exit(3);
  } else if (params.name === "change") {
    tools = [tool("echo", { loud: { type: "boolean" } }), tool("fresh")];
    say("Changed");
    send({ method: "notifications/tools/list_changed" });
  } else if (params.name === "ask") {
    asking = id;
    send({ id: "form", method: "elicitation/create", params: { message: "Who?", requestedSchema: params.arguments } });
  } else say(`${params.name} ${JSON.stringify(params.arguments)}`);
}
if (options.savesForMs) setTimeout(() => record("saved"), options.savesForMs);
