import { join } from "node:path";
import { runScenario } from "../bench/rig.ts";
import { build } from "../build.ts";

/**
 * Records which functions a short run uses, and gives the file. A build that puts their bytecode together touches
 * fewer pages, and so starts sooner and in less memory.
 */
export async function recordStartOrder(folder: string): Promise<string> {
  const [ama, order] = [join(folder, process.platform === "win32" ? "ama.exe" : "ama"), join(folder, "start.order")];
  await build(ama);
  await runScenario(ama, {
    args: ["-p", "Read the note."],
    files: { "note.txt": "A note.\n" },
    env: { BUN_BYTECODE_ORDER_OUT: order },
    script: [{ toolCalls: [{ name: "read", args: { path: "note.txt" } }] }, { text: "Done." }],
  });
  return order;
}
