import type { Env } from "../../system/paths.ts";
import { isRecord } from "../../system/records.ts";
import type { Locale, Localized } from "./contract.ts";

export const localeOf = (env: Env): Locale =>
  /^zh/i.test(env.LC_ALL || env.LC_MESSAGES || env.LANG || "") ? "zh" : "en";

export const isLocalized = (value: unknown): value is Localized =>
  isRecord(value) && [value.zh, value.en].every((text) => typeof text === "string" && text.trim());

/** Picks a module's texts in one language, and keeps both forms for browsers, which choose their own. */
export class Wording {
  readonly #locale: Locale;
  readonly #pairs = new Map<string, Localized>();

  constructor(locale: Locale) {
    this.#locale = locale;
  }

  get translations(): Localized[] {
    return [...this.#pairs.values()];
  }

  say(text: unknown, shape: (text: string) => string): string {
    const pair = { en: shape(inLocale(text, "en")), zh: shape(inLocale(text, "zh")) };
    if (pair.en !== pair.zh) this.#pairs.set(pair[this.#locale], pair);
    return pair[this.#locale];
  }
}

/** A module's text in one language. Modules are not held to the type. */
export function inLocale(text: unknown, locale: Locale): string {
  return String((isRecord(text) ? text[locale] || text.en || text.zh : text) ?? "");
}
