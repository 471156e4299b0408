// ama beside the other agents, each figure as a ratio to the best of them in the same run. See ../peers.ts.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Figure, median } from "../figure.ts";

const TARGETS: [name: string, row: string, atMost?: number][] = [
  ["Start to first request", "start to first request (ms)", 0.17],
  ["Start to typed text shown", "interactive: start to typed text shown (ms)", 0.15],
  ["First request, tokens", "first request (tokens)", 0.75],
  ["One turn, peak memory", "one turn: peak RSS (MiB)", 0.28],
  ["200 reads, peak memory", "200 read calls: peak RSS (MiB)", 0.45],
  ["Gap between turns after 200 reads", "200 read calls: gap, last 20 (ms)", 0.15],
  ["Gap around a shell call", "50 shell calls: gap, last 20 (ms)", 0.25],
  ["Resuming 200 turns, to the first request", "resuming 200 turns, to the first request (ms)", 0.2],
  ["The first changing turn in 50,000 files", "50,000 files: start to the end of the first changing turn (ms)"],
  ["The next one", "50,000 files: gap around the second (ms)"],
  ["An idle server's memory", "server, idle: RSS (MiB)", 0.5],
  ["A server's memory with 50 open conversations", "server, 50 conversations: RSS (MiB)", 0.6],
];

export async function measure(ama: string): Promise<Figure[]> {
  if (!Object.keys(process.env).some((name) => /^PEER_(?!NODE)/.test(name))) {
    console.error("Skipped: no peer is installed. Run scripts/bench/install-peers.sh DIR, then source DIR/env.sh.");
    return [];
  }
  const folder = mkdtempSync(join(tmpdir(), "ama-bench-"));
  try {
    const file = join(folder, "samples.json");
    const args = ["--suites", "turn,read,resume,shell,large,tui,serve", "--json", file];
    const env = { ...process.env, AMA_BIN: ama };
    await Bun.spawn([process.execPath, join(import.meta.dir, "../peers.ts"), ...args], { env, stdio: ["ignore", 2, 2] })
      .exited;
    const { samples }: { samples: Record<string, Record<string, number[]>> } = await Bun.file(file).json();
    return TARGETS.map(([name, row, atMost]) => {
      const { ama: own = [], ...peers } = samples[row] ?? {};
      const medians = Object.entries(peers).map(([peer, values]) => ({ peer, value: median(values) }));
      const [best = { peer: "no peer", value: NaN }] = medians.sort((a, b) => a.value - b.value);
      const shown = (value: number) => `${Number(value.toFixed(value < 100 ? 1 : 0))} ${/\((.*)\)/.exec(row)![1]}`;
      return {
        name,
        value: median(own) / best.value,
        unit: "×",
        atMost,
        detail: `${shown(median(own))}; ${best.peer} ${shown(best.value)}`,
      };
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
