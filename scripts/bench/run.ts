// Builds the binary as for a release, runs the suites in suites/ (all, or those named) and prints one table. Exit 1 means a missed target.
// Usage: scripts/bun run bench [SUITE...]
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "../build.ts";
import { recordStartOrder } from "../release/start-order.ts";
import type { Figure } from "./figure.ts";

const folder = join(import.meta.dir, "suites");
const all = readdirSync(folder).map((file) => file.replace(/\.ts$/, ""));
const names = process.argv.length > 2 ? process.argv.slice(2) : all.sort();
const unknown = names.find((name) => !all.includes(name));
if (unknown) throw new Error(`There is no suite "${unknown}". There are: ${all.join(", ")}`);

const ama = process.env.AMA_BIN ?? join(import.meta.dir, "../../dist/ama");
if (!process.env.AMA_BIN) {
  const scratch = mkdtempSync(join(tmpdir(), "ama-bench-"));
  await build(ama, { bytecodeOrder: await recordStartOrder(scratch) });
  rmSync(scratch, { recursive: true });
}

const rows = ["| Figure | Measured | Target | From |", "|---|--:|--:|---|"];
for (const name of names) {
  console.error(`${name} (load average ${loadavg()[0]!.toFixed(1)})`);
  const figures: Figure[] = await (await import(join(folder, `${name}.ts`))).measure(ama);
  for (const { name, value, unit, atMost, atLeast, detail = "" } of figures) {
    const shown = (amount: number) => `${Number(amount.toPrecision(3))}${/^\w/.test(unit) ? " " : ""}${unit}`;
    const met = value <= (atMost ?? Infinity) && value >= (atLeast ?? -Infinity);
    const target = atMost !== undefined ? `≤ ${shown(atMost)}` : atLeast !== undefined ? `≥ ${shown(atLeast)}` : "";
    rows.push(`| ${name} | ${shown(value)} | ${target}${met ? "" : " **missed**"} | ${detail} |`);
    if (!met) process.exitCode = 1;
  }
}
console.log(rows.join("\n"));
process.exit();
