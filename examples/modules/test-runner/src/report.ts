import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MAX_HISTORY, type PastRun } from "./history.ts";

export interface Report {
  version: 1;
  command: string;
  passed: boolean;
  seconds: number;
  endedAt: string;
  failures: string[];
  /** Its end, where a runner sums up. */
  output: string;
  /** The runs before it. */
  earlier?: PastRun[];
}

export function historyOf(report: Report | undefined): PastRun[] {
  if (!report) return [];
  const { earlier = [], passed, seconds, endedAt, failures } = report;
  return [...earlier, { passed, seconds, endedAt, failed: failures.length }].slice(-MAX_HISTORY);
}

export const MAX_LINES = 500;
const MAX_FAILURES_TOLD = 30;

const FAILURE =
  /^[ \t]*(?:\(fail\)|not ok \d+(?: -)?|--- FAIL:|FAILED|FAIL:|ERROR:|[✕✖×]) (?!failing tests:|\(\w+=)(.+)|^test (\S+) \.\.\. FAILED/gm;

export function failuresIn(output: string): string[] {
  const names = [...output.matchAll(FAILURE)].map(([, name, cargoName = ""]) =>
    (name ?? cargoName).trim().replace(/ [[(]?[\d.]+ ?m?s[\])]?$/, ""),
  );
  return [...new Set(names)];
}

export const verdictOf = ({ passed, failures, seconds }: Report): string =>
  `${passed ? "Passed" : failures.length ? `${failures.length} failed` : "Failed"} in ${seconds} s`;

export const lastLines = (text: string, count: number): string => text.trimEnd().split("\n").slice(-count).join("\n");

export function describe(report: Report, lines: number): string {
  const more = report.failures.length - MAX_FAILURES_TOLD;
  return [
    `${verdictOf(report)}: ${report.command}, at ${report.endedAt}`,
    ...report.failures.slice(0, MAX_FAILURES_TOLD).map((name) => `- ${name}`),
    ...(more > 0 ? [`and ${more} more, which are on the card`] : []),
    ...(lines ? [`The last ${lines} lines at most, of ${MAX_LINES} kept:`, lastLines(report.output, lines)] : []),
  ].join("\n");
}

/** A module has one data folder, whichever workspaces it is shown in. */
export function reportStore(dataDir: string, workspace: string) {
  const file = join(dataDir, `${createHash("sha256").update(workspace).digest("hex").slice(0, 16)}.json`);
  return {
    load: (): Report | undefined => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined),
    save(report: Report): void {
      writeFileSync(`${file}.${process.pid}`, JSON.stringify(report));
      renameSync(`${file}.${process.pid}`, file);
    },
  };
}
