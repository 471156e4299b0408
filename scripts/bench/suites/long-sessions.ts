// Whether a session gets heavier as it gets longer, and what a snapshot costs. It reads /proc, so it needs Linux.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { LoggedRequest, Turn } from "../../../test/support/model-server/server.ts";
import { type Figure, median } from "../figure.ts";
import { gapsOf, peakOf, runScenario, sourceTree } from "../rig.ts";

const NOTES = 300;
const RUNS = 7;

const ms = (value: number) => `${value.toFixed(value < 10 ? 2 : 0)} ms`;
const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;
const isSummary = ({ body }: LoggedRequest) => String(body.messages.at(-1).content).includes("Reply with a summary");

async function longRun(ama: string, turns: number) {
  let [pid, turn, peakMiB] = [0, 0, 0];
  const { requests } = await runScenario(ama, {
    args: ["-p", "Read the notes."],
    files: Object.fromEntries(
      Array.from({ length: NOTES }, (_, i) => [`${i}.txt`, "".padEnd(2048, `Line of note ${i}.\n`)]),
    ),
    config: { providers: { openai: { models: [{ id: "mock", contextWindow: 32_000 }] } } },
    contextWindow: 32_000,
    onSpawn(spawned) {
      pid = spawned;
    },
    script(request): Turn {
      if (isSummary(request)) return { text: "Notes were read. ".repeat(100) };
      if (turn < turns) return { toolCalls: [{ name: "read", args: { path: `${turn++ % NOTES}.txt` } }] };
      peakMiB = peakOf(pid);
      return { text: "Done." };
    },
  });
  const sum = (key: "cachedTokens" | "promptTokens") => requests.reduce((total, request) => total + request[key], 0);
  const summaries = requests.filter(isSummary).length;
  return {
    peakMiB,
    gap: mean(gapsOf(requests).slice(-100)),
    summaries,
    cached: sum("cachedTokens") / sum("promptTokens"),
  };
}

async function growth(ama: string): Promise<Figure[]> {
  const runs = [];
  for (let run = 0; run < 3; run++) runs.push([await longRun(ama, 200), await longRun(ama, 2000)] as const);
  const [shortPeak, longPeak, shortGap, longGap] = (["peakMiB", "gap"] as const).flatMap((key) =>
    [0, 1].map((length) => median(runs.map((pair) => pair[length]![key]))),
  ) as [number, number, number, number];
  const { summaries, cached } = runs[0]![1];
  return [
    {
      name: "Peak memory, 2,000 turns over 200",
      value: longPeak / shortPeak,
      unit: "×",
      atMost: 1.5,
      detail: `${longPeak.toFixed(0)} MiB; ${shortPeak.toFixed(0)} MiB`,
    },
    {
      name: "Gap between the last 100 turns, 2,000 turns over 200",
      value: longGap / shortGap,
      unit: "×",
      atMost: 2,
      detail: `${ms(longGap)}; ${ms(shortGap)}`,
    },
    {
      name: "Prompt tokens cached over 2,000 turns",
      value: cached * 100,
      unit: "%",
      atLeast: 85,
      detail: `${summaries} summaries`,
    },
  ];
}

async function snapshots(ama: string): Promise<Figure[]> {
  const home = mkdtempSync(join(tmpdir(), "ama-bench-"));
  const git = (...args: string[]) => {
    const startedAt = performance.now();
    const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"];
    const { success, stderr } = Bun.spawnSync(["git", ...identity, ...args], {
      cwd: join(home, "project"),
      env: { PATH: process.env.PATH },
    });
    if (!success) throw new Error(String(stderr));
    return performance.now() - startedAt;
  };
  /** A new process each time. Gives the time that its one command took, with the snapshots before and after it. */
  const turn = async (enabled: boolean, files = {}) => {
    const { requests } = await runScenario(ama, {
      home,
      files,
      config: { checkpoints: { enabled } },
      args: ["-p", "Change a file.", "--permission-mode", "full-auto"],
      script: [{ toolCalls: [{ name: "bash", args: { command: "echo more >> 0/0/0.ts" } }] }, { text: "Done." }],
    });
    return gapsOf(requests)[0]!;
  };
  try {
    await turn(false, sourceTree());
    for (const args of [["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"], ["status"]]) git(...args);
    const first = await turn(true);
    const runs = [];
    for (let run = 0; run < RUNS; run++)
      runs.push({ on: await turn(true), off: await turn(false), status: git("status", "--porcelain") });
    const status = median(runs.map((run) => run.status));
    const cost = (median(runs.map(({ on }) => on)) - median(runs.map(({ off }) => off))) / 2;
    return [
      {
        name: "A snapshot of 20,000 files, over git status",
        value: cost / status,
        unit: "×",
        atMost: 5,
        detail: `${ms(cost)}; ${ms(status)}`,
      },
      { name: "The first command's two snapshots of them", value: first, unit: "ms" },
    ];
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

export async function measure(ama: string): Promise<Figure[]> {
  return [...(await growth(ama)), ...(await snapshots(ama))];
}
