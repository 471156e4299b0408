import { isRecord } from "../system/records.ts";
import { oneLine } from "../system/text.ts";
import { patchHeaders } from "./patch-text.ts";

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
