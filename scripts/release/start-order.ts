import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { startModelServer } from "../../test/support/model-server/server.ts";
import { runScenario } from "../bench/rig.ts";
import { build } from "../build.ts";

const DONE = { text: "Done." };

/** Starts the terminal interface, types a word and leaves. */
async function typeAndLeave(ama: string, home: string, order: string): Promise<void> {
  const server = await startModelServer({ script: [] });
  const env = { HOME: home, TERM: "xterm-256color", OPENAI_API_KEY: "none", OPENAI_BASE_URL: `${server.url}/v1` };
  const steps = [
    { after: "mock", type: "zqx" },
    { after: "zqx", type: "\x15\x04" },
  ];
  let shown = "";
  const child = Bun.spawn([ama, "--model", "openai/mock"], {
    cwd: join(home, "project"),
    env: { ...env, BUN_BYTECODE_ORDER_OUT: order },
    timeout: 30_000,
    terminal: {
      data(terminal, chunk) {
        shown += Buffer.from(chunk).toString();
        if (steps[0] && shown.includes(steps[0].after)) terminal.write(steps.shift()!.type);
      },
    },
  });
  const code = await child.exited;
  child.terminal?.close();
  await server.stop();
  if (code !== 0) throw new Error(`The terminal interface ended with ${code}: ${shown}`);
}

/**
 * Records which functions the usual starts use, and gives the files, the commonest first. A build that puts their
 * bytecode together touches fewer pages, and so starts sooner and in less memory.
 */
export async function recordStartOrder(folder: string): Promise<string[]> {
  const [ama, home] = [join(folder, process.platform === "win32" ? "ama.exe" : "ama"), join(folder, "start-home")];
  const [turn, screen, work] = [join(folder, "turn.order"), join(folder, "screen.order"), join(folder, "work.order")];
  await build(ama);
  mkdirSync(home);
  await runScenario(ama, {
    home,
    args: ["-p", "Hello"],
    files: { "note.txt": "A note.\n", ".git/HEAD": "ref: refs/heads/main\n" },
    config: { version: 1, providers: { openai: { models: [{ id: "mock", contextWindow: 100_000 }] } } },
    env: { BUN_BYTECODE_ORDER_OUT: turn },
    script: [DONE],
  });
  await typeAndLeave(ama, home, screen);
  const calls = [
    { name: "read", args: { path: "note.txt" } },
    { name: "bash", args: { command: "echo hello" } },
  ];
  await runScenario(ama, {
    home,
    args: ["-p", "Read the note.", "--continue"],
    env: { BUN_BYTECODE_ORDER_OUT: work },
    script: [{ toolCalls: calls }, DONE],
  });
  return [turn, screen, work];
}
