// Thousands of `Agent.run` calls in one process, each with a file read, a command and two requests.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startModelServer } from "../../../test/support/model-server/server.ts";
import type { Figure } from "../figure.ts";

const toolCalls = [
  { name: "read", args: { path: "notes.txt" } },
  { name: "bash", args: { command: "wc -l notes.txt" } },
];

export async function measure(): Promise<Figure[]> {
  const folder = mkdtempSync(join(tmpdir(), "ama-bench-"));
  writeFileSync(join(folder, "notes.txt"), "A line of notes.\n".repeat(120));
  const server = await startModelServer({
    script: ({ body }) => (body.messages.at(-1).role === "tool" ? { text: "Done." } : { toolCalls }),
  });
  try {
    const argv = [
      process.execPath,
      join(import.meta.dir, "../sdk-runs.ts"),
      `${server.url}/v1`,
      folder,
      "1000",
      "3000",
    ];
    const child = Bun.spawn(argv, { env: { PATH: process.env.PATH } });
    const [before, after] = Bun.JSONL.parse(await child.stdout.text()) as Record<string, number>[];
    if ((await child.exited) !== 0) throw new Error("The program that embeds ama failed.");
    const growth = (name: string, key: string, atMost: number): Figure => ({
      name: `${name}, after 3,000 SDK runs over 1,000`,
      value: after![key]! / before![key]!,
      unit: "×",
      atMost,
      detail: [after, before].map((each) => `${(each![key]! / 2 ** 20).toFixed(1)} MiB`).join("; "),
    });
    return [growth("Live heap", "heapSize", 1.1), growth("Resident memory", "rss", 1.2)];
  } finally {
    await server.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}
