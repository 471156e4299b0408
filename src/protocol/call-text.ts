import { isRecord } from "../system/records.ts";
import { oneLine } from "../system/text.ts";
import { patchHeaders } from "./patch-text.ts";
import type { Content } from "./shapes.ts";

const SUMMARY_LENGTH = 100;

/** The one argument that says most about a call, for showing it in a row. */
export function mainArgument(input: unknown): string | undefined {
  if (!isRecord(input)) return undefined;
  const patched = typeof input.input === "string" && !input.name ? patchHeaders(input.input) : [];
  if (patched.length) return patched.map(({ path }) => path).join(", ");
  if (typeof input.name === "string" && typeof input.input === "string" && !input.command)
    return `${input.name} ← ${JSON.stringify(input.input)}`;
  const names = ["command", "pattern", "path", "query", "prompt", "question", "code", "script", "url", "name"];
  return names.map((name) => input[name]).find((value) => typeof value === "string");
}

/** A call in a few words: its name and its main argument. */
export function describeCall(toolName: string, input: unknown): string {
  return `${toolName} ${oneLine(mainArgument(input) ?? JSON.stringify(input) ?? "", SUMMARY_LENGTH)}`;
}

const REPORT = /^Diagnostics: (?:(\d+) new error|unknown).*(?:\n(?:.+:\d+:\d+: .*|and \d+ more$))*/gm;

export interface Diagnostics {
  /** None, with lines to show, means that it is unknown. */
  errors: number;
  lines: string[];
}

/** What language servers have said of a call's edits, unless all is well. It follows the tool's own text. */
export function diagnosticsOf({ content }: { content: readonly Content[] }): Diagnostics | undefined {
  const reports = content.slice(1).flatMap((block) => (block.type === "text" ? [...block.text.matchAll(REPORT)] : []));
  if (!reports.length) return undefined;
  return {
    errors: reports.reduce((sum, [, errors = 0]) => sum + Number(errors), 0),
    lines: reports.flatMap(([report]) => report.split("\n")),
  };
}
