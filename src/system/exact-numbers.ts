import { isRecord } from "./records.ts";

/** Whether JSON text could hold a whole number with more digits than a JavaScript number keeps. */
export const mayLoseDigits = (json: string): boolean => /\d{16}/.test(json);

/** Parses JSON, with each such number replaced by what `keep` makes of its digits. */
export function parseKeepingDigits(json: string, keep: (digits: string) => unknown): unknown {
  const revive = (_key: string, value: unknown, { source = "" }: { source?: string } = {}): unknown =>
    !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? keep(source) : value;
  return JSON.parse(json, mayLoseDigits(json) ? revive : undefined);
}

/** A round number such as 6.02e23 is a quantity. One with more digits was an id, and has lost its last ones. */
const isRounded = (value: number): boolean => Math.abs(value) > Number.MAX_SAFE_INTEGER && /\d{13}/.test(`${value}`);

/** Throws for a value that holds a whole number which may have been rounded on its way here. */
export function refuseRounded(value: unknown): void {
  if (typeof value === "number" && isRounded(value))
    throw new Error(`A number near ${value} is too large to be passed on exactly. Send it as a string.`);
  if (Array.isArray(value) || isRecord(value)) for (const each of Object.values(value)) refuseRounded(each);
}
