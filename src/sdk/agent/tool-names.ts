import { isRecord } from "../../system/records.ts";

/** Tool names match in any letter case, and so does this list's `includes`. */
export const inAnyCase = (names: string[]): string[] =>
  Object.defineProperty(names, "includes", {
    configurable: true,
    value: (wanted: string) => names.some((name) => name.toLowerCase() === String(wanted).toLowerCase()),
  });

/** The same for every agent's `diagnostics` in what a workflow gave. */
export function withNamesInAnyCase<T>(value: T): T {
  if (isRecord(value) && isRecord(value.diagnostics) && Array.isArray(value.diagnostics.toolNames))
    inAnyCase(value.diagnostics.toolNames);
  else if (typeof value === "object" && value) for (const inner of Object.values(value)) withNamesInAnyCase(inner);
  return value;
}
