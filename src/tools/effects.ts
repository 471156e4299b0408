// What the calls of the shell and file tools do. They take any input, since old and malformed calls are looked at too.
import type { Effects } from "../permissions/needs.ts";
import { patchHeaders } from "../protocol/patch-text.ts";
import { isRecord } from "../system/records.ts";

const pathIn = (input: unknown): string => (isRecord(input) && typeof input.path === "string" ? input.path : ".");

export function commandEffects(input: unknown): Effects {
  const { command, background } = isRecord(input) ? input : {};
  return typeof command === "string" ? { command, lingers: background === true } : {};
}

export const readEffects = (input: unknown): Effects => ({ reads: [pathIn(input)], onlyFiles: true });
export const writeEffects = (input: unknown): Effects => ({ writes: [pathIn(input)], onlyFiles: true });
export const searchEffects = (input: unknown): Effects => ({ searches: [pathIn(input)], onlyFiles: true });

export function patchEffects(input: unknown): Effects {
  const headers = patchHeaders(isRecord(input) && typeof input.input === "string" ? input.input : "");
  // A move would bring a file out from under a rule on reading it.
  const reads = headers.flatMap(({ path }, index) => (headers[index + 1]?.kind === "Move to" ? path : []));
  return { writes: [...new Set(headers.map(({ path }) => path))], reads, onlyFiles: true, actsAs: "edit" };
}

const OF_BUILT_INS = new Map([
  ["bash", commandEffects],
  ["read", readEffects],
  ["write", writeEffects],
  ["edit", writeEffects],
  ["grep", searchEffects],
  ["glob", searchEffects],
]);

/** A program's tool cannot state its effects. One that takes a built-in's name is judged as that built-in. */
export const effectsOfNamesake = (name: string): ((input: unknown) => Effects) | undefined =>
  OF_BUILT_INS.get(name.toLowerCase());
