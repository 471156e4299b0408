import type { Outcome } from "./attempt.ts";

const row = (...cells: string[]) => `| ${cells.join(" | ")} |`;
const sum = (outcomes: Outcome[], of: (outcome: Outcome) => number) => outcomes.reduce((a, b) => a + of(b), 0);

const costs = (outcomes: Outcome[]) => [
  ...(["requests", "inputTokens", "outputTokens"] as const).map((key) =>
    sum(outcomes, (outcome) => outcome[key]).toLocaleString("en-US"),
  ),
  `${sum(outcomes, ({ seconds }) => seconds).toFixed(1)} s`,
];

export const HEADING = [
  row("Task", "Solved", "Requests", "Tokens in", "Tokens out", "Time", "Ending"),
  "|---|---|--:|--:|--:|--:|---|",
].join("\n");

export const taskRow = (outcome: Outcome) =>
  row(outcome.task, outcome.solved ? "yes" : "no", ...costs([outcome]), outcome.ending);

export function summary(outcomes: Outcome[]): string {
  const half = (name: string) => outcomes.filter((outcome) => outcome.half === name);
  const groups = { "Tuning half": half("tuning"), "Held-out half": half("held-out"), All: outcomes };
  const lines = Object.entries(groups)
    .filter(([, group]) => group.length)
    .map(([name, group]) =>
      row(name, `${sum(group, ({ solved }) => +solved)} of ${group.length}`, ...costs(group), ""),
    );
  lines.push("");
  const uncounted = sum(outcomes, (outcome) => outcome.uncounted);
  if (uncounted) lines.push(`Replies whose tokens are missing, since the provider gave no count: ${uncounted}.`);
  const audited = outcomes.filter(({ faults }) => faults);
  if (audited.length)
    lines.push(
      `${sum(audited, ({ faults }) => +!faults!.length)} of ${audited.length} runs ended by themselves, with a true exit code and a log that can be continued.`,
      ...audited.flatMap(({ task, faults }) => faults!.map((fault) => `FAULT in ${task}: ${JSON.stringify(fault)}`)),
    );
  return lines.join("\n");
}
