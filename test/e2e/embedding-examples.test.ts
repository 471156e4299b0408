import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "../support/files.ts";
import { call, toolResults } from "../support/wire.ts";
import { AMA, createWorld, KEY } from "../support/world.ts";

const root = join(import.meta.dir, "../..");

async function runExample(name: string, turn: object, model: string) {
  const world = await createWorld({ script: [turn, { text: "Done." }], files: { "a.txt": "A" } });
  const env = { ...world.env, OPENAI_API_KEY: KEY, OPENAI_BASE_URL: `${world.server.url}/v1`, MODEL: model };
  const child = Bun.spawn([process.execPath, join(root, "examples/sdk", name)], {
    cwd: world.cwd,
    env,
    stderr: "ignore",
  });
  expect([await child.stdout.text(), await child.exited, world.sessionFiles()]).toEqual(["Done.\n", 0, []]);
  return world;
}

test("the SDK's examples do their work, and their processes end by themselves", async () => {
  const asked = await runExample("ask-the-code.ts", call("glob", { pattern: "*" }), "m");
  expect(toolResults(asked.requests[1]!)).toEqual(["a.txt"]);
  const changed = await runExample("session.ts", call("write", { path: "NOTES.md", content: "Notes" }), "openai/m");
  expect(changed.read("NOTES.md")).toBe("Notes");
});

test("an adapter can use the SDK and the tools from the binary", async () => {
  const adapter = `import { Agent, ToolManager } from "ama-agent";
    import { createNodeGrepTool } from "ama-agent/tools";
    export const hostApi = 1;
    export async function create(api) {
      const toolManager = new ToolManager();
      toolManager.register(createNodeGrepTool());
      const agent = new Agent({ gatewayConfig: { baseURL: api.env.URL }, modelConfig: { model: "m" }, toolManager });
      console.log((await agent.runWorkflow({ script: 'return (await agent("Find")).result' })).result);
    }`;
  const script = [call("grep", { pattern: "needle", path: "a.txt" }), { text: "Found." }, { text: "Hi." }];
  const world = await createWorld({ script, files: { "h.mjs": adapter, "a.txt": "needle" } });
  const { stderr } = await world.print("Hi", ["--host", "h.mjs"], { env: { URL: `${world.server.url}/v1` } });
  expect([stderr, toolResults(world.requests[1]!)]).toEqual(["Found.\n", ["a.txt:1:needle"]]);
});

test("a program compiled with the SDK in it searches and runs a workflow, or says what it lacks", async () => {
  const folder = tempDir({
    "program.ts": `import { Agent } from "${root}/src/sdk/index.ts";
      import { createNodeGrepTool } from "${root}/src/sdk/tools.ts";
      const agent = new Agent({ gatewayConfig: { baseURL: process.env.URL }, modelConfig: { model: "m" }, tools: [createNodeGrepTool()] });
      const { result, error } = await agent.runWorkflow({ script: 'return (await agent("Find")).result' });
      console.log(result ?? error);`,
  });
  await Bun.$`${process.execPath} build --compile program.ts --outfile program`.cwd(folder).quiet();
  const world = await createWorld({
    script: [call("grep", { pattern: "needle" }), { text: "Found." }],
    files: { "a.txt": "needle" },
  });
  const run = (PATH: string) =>
    Bun.$`${join(folder, "program")}`
      .cwd(world.cwd)
      .env({ ...world.env, PATH, URL: `${world.server.url}/v1` })
      .text();
  expect(await run(folder)).toContain("needs the ama executable");
  symlinkSync(AMA, join(folder, "ama"));
  expect([await run(folder), toolResults(world.requests[1]!)]).toEqual(["Found.\n", ["a.txt:1:needle"]]);
});
