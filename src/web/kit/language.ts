import { savedStore } from "./store.ts";

export const language = savedStore<"en" | "zh">("language", navigator.language.startsWith("zh") ? "zh" : "en");

/** A text in the reader's language. Both stand where they are used, so that neither can be forgotten. */
export const t = (en: string, zh: string): string => (language.get() === "zh" ? zh : en);
