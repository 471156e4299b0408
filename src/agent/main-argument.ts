import { isRecord } from "../system/records.ts";

/** The one argument that says most about a call, for showing it in a row. */
export function mainArgument(input: unknown): string | undefined {
  if (!isRecord(input)) return undefined;
  const names = ["command", "pattern", "path", "query", "prompt", "question", "code", "script", "url", "name"];
  return names.map((name) => input[name]).find((value) => typeof value === "string");
}
