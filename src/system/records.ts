export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** `over` laid on `base`: records merge, anything else is replaced, and undefined changes nothing. */
export function mergeRecords<T extends object>(base: T, over: object): T {
  const merged = new Map<string, unknown>(Object.entries(base));
  for (const [key, value] of Object.entries(over)) {
    const under = merged.get(key);
    if (value !== undefined) merged.set(key, isRecord(under) && isRecord(value) ? mergeRecords(under, value) : value);
  }
  return Object.fromEntries(merged) as T;
}

/** JSON that is the same whatever the order of an object's keys. */
export const canonicalJson = (value: unknown): string =>
  JSON.stringify(value, (_key, each: unknown) =>
    isRecord(each) ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1))) : each,
  ) ?? "";
