import type { Env } from "../../system/paths.ts";
import { isRecord } from "../../system/records.ts";
import type { Locale, Localized } from "./contract.ts";

export const localeOf = (env: Env): Locale =>
  /^zh/i.test(env.LC_ALL || env.LC_MESSAGES || env.LANG || "") ? "zh" : "en";

export const isLocalized = (value: unknown): value is Localized =>
  isRecord(value) && [value.zh, value.en].every((text) => typeof text === "string" && text.trim());

/** A module's text in one language. Modules are not held to the type. */
export function inLocale(text: unknown, locale: Locale): string {
  return String((isRecord(text) ? text[locale] || text.en || text.zh : text) ?? "");
}
