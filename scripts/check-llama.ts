// Runs the compiled binary against a real llama-server on each protocol, and checks that the second request reuses the
// first from the server's cache. The model is a tiny generated one that always asks to read notes.txt.
// Usage: LLAMA_SERVER=/path/to/llama-server scripts/bun run check:llama
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { APIS, type Api } from "../src/model/types.ts";
import { until } from "../test/support/wait.ts";
import { build } from "./build.ts";

const MIN_REUSE = 0.9;
const NOTE = "The kettle is in the third cupboard.";

const llamaServer = process.env.LLAMA_SERVER ?? Bun.which("llama-server");
if (!llamaServer)
  throw new Error("Put llama-server on PATH, or name it in LLAMA_SERVER. conda-forge has it as llama.cpp.");
const root = mkdtempSync(join(tmpdir(), "ama-llama-"));
const [model, ama, project] = ["wired.gguf", "ama", "project"].map((name) => join(root, name)) as [
  string,
  string,
  string,
];

function freePort(): number {
  const listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  listener.stop();
  return listener.port;
}

/** Each protocol gets a new server, so that none profits from another's cache. */
async function check(api: Api): Promise<boolean> {
  const port = freePort();
  const url = `http://127.0.0.1:${port}`;
  const flags = ["--host", "127.0.0.1", "--port", String(port), "-c", "32768", "-np", "1", "-t", "1", "--jinja"];
  const server = Bun.spawn([llamaServer!, "-m", model, ...flags], { stdio: ["ignore", "ignore", "ignore"] });
  try {
    await until(
      () =>
        fetch(`${url}/health`).then(
          ({ ok }) => ok,
          () => false,
        ),
      60_000,
    );
    const local = {
      api,
      baseUrl: api === "anthropic-messages" ? url : `${url}/v1`,
      models: [{ id: "wired", maxOutputTokens: 1024 }],
    };
    writeFileSync(join(root, "config.json"), JSON.stringify({ providers: { local } }));
    const args = [
      "-p",
      "Where is the kettle?",
      "--model",
      "local/wired",
      "--max-turns",
      "2",
      "--output-format",
      "stream-json",
    ];
    const child = Bun.spawn([ama, ...args], {
      cwd: project,
      env: { AMA_CONFIG_DIR: root, AMA_DATA_DIR: root },
      stderr: "pipe",
    });
    const events = (await child.stdout.text())
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const [first, second] = events.filter(({ type }) => type === "message_end").map(({ usage }) => usage);
    const read = events.some(({ type, result }) => type === "tool_execution_end" && result.content[0].text === NOTE);
    if (!second || !read || events.at(-1).stopReason !== "max-turns") {
      console.log(`${api}: the run went wrong.\n${await child.stderr.text()}`);
      return false;
    }
    const reuse = second.cacheReadTokens / first.inputTokens;
    console.log(
      `${api}: ${second.cacheReadTokens} of the first request's ${first.inputTokens} tokens reused (${(reuse * 100).toFixed(1)}%)`,
    );
    return reuse > MIN_REUSE;
  } finally {
    server.kill();
    await server.exited;
  }
}

try {
  await build(ama);
  await Bun.$`${process.execPath} ${join(import.meta.dir, "wired-model.ts")} ${model}`;
  mkdirSync(project);
  writeFileSync(join(project, "notes.txt"), NOTE);
  for (const api of APIS) if (!(await check(api))) process.exitCode = 1;
} finally {
  rmSync(root, { recursive: true, force: true });
}
