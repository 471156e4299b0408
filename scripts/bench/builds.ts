// Compares builds of ama with the first one named, on one turn of `ama -p`. It reads /proc, so it needs Linux.
// Usage: scripts/bun scripts/bench/builds.ts [--runs 100] BINARY...
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { now, startModelServer } from "../../test/support/model-server/server.ts";
import { median } from "./figure.ts";
import { peakOf } from "./rig.ts";

const { values, positionals: binaries } = parseArgs({
  options: { runs: { type: "string", default: "100" } },
  allowPositionals: true,
});
let [pid, peakMiB] = [0, 0];
const server = await startModelServer({
  script() {
    peakMiB = peakOf(pid);
    return { text: "Done." };
  },
});

async function turn(binary: string): Promise<number[]> {
  const home = mkdtempSync(join(tmpdir(), "ama-bench-"));
  try {
    const cwd = join(home, "project");
    mkdirSync(cwd);
    const env = { PATH: process.env.PATH, HOME: home, OPENAI_API_KEY: "none", OPENAI_BASE_URL: `${server.url}/v1` };
    const startedAt = now();
    const child = Bun.spawn([resolve(binary), "-p", "Hi", "--model", "openai/mock"], { cwd, env, stdout: "ignore" });
    pid = child.pid;
    if (await child.exited) throw new Error(`${binary} failed.`);
    const endedAt = now();
    const { cpuTime } = child.resourceUsage()!;
    return [server.requests.at(-1)!.arrivedAt - startedAt, endedAt - startedAt, Number(cpuTime.total) / 1000, peakMiB];
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

const samples = binaries.map((): number[][] => []);
// Each round begins with the next build, so that none is always first.
for (let round = 0; round < Number(values.runs); round++)
  for (let step = 0; step < binaries.length; step++) {
    const i = (round + step) % binaries.length;
    samples[i]!.push(await turn(binaries[i]!));
  }
await server.stop();

const COLUMNS = [
  "To the first request, ms",
  "To the exit, ms",
  "Processor time, ms",
  "Peak memory by the request, MiB",
];
const medians = samples.map((runs) => COLUMNS.map((_, column) => median(runs.map((run) => run[column]!))));
console.log(`| Build | ${COLUMNS.join(" | ")} |\n|---|${"--:|".repeat(COLUMNS.length)}`);
for (const [i, row] of medians.entries()) {
  const cells = row.map((value, column) => `${value.toFixed(1)} (${(value / medians[0]![column]!).toFixed(2)}×)`);
  console.log(`| ${binaries[i]} | ${cells.join(" | ")} |`);
}
