import type { Translations } from "../../protocol/shapes.ts";
import { t } from "../kit/index.ts";

/** A module's text in the reader's language, if it gave one. */
export function translated(text: string, translations: Translations = []): string {
  const pair = translations.find(({ en, zh }) => text === en || text === zh);
  return pair ? t(pair.en, pair.zh) : text;
}
