import { count } from "../../system/text.ts";
import { t } from "./language.ts";

export { formatTokens as compact } from "../../protocol/wording.ts";

export const money = (usd: number): string => (usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`);

const locale = (): string => t(navigator.language.startsWith("en") ? navigator.language : "en", "zh-CN");

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

/** As in `3 files`, where `zh` has the measure word: `个文件`. */
export const plural = (amount: number, en: string, zh: string): string => t(count(amount, en), `${amount} ${zh}`);

export const baseName = (path: string): string => path.split(/[/\\]/).findLast(Boolean) ?? path;

/** Text in which nothing can hide: controls and direction marks are spelled out. Tabs and line breaks stay. */
export const visible = (text: string): string =>
  text.replace(
    /[^\P{Cc}\t\n]|[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu,
    (mark) => `‹U+${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`,
  );

export function elapsed(ms: number): string {
  const seconds = Math.max(0, ms / 1000);
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 1 : 0)}${t("s", " 秒")}`;
  return seconds < 7200
    ? `${Math.round(seconds / 60)}${t("m", " 分钟")}`
    : `${Math.round(seconds / 3600)}${t("h", " 小时")}`;
}

/** As in `5m ago` and `in 2h`. */
export function ago(time: string | number | Date, now: number = Date.now()): string {
  const minutes = (new Date(time).getTime() - now) / 60_000;
  if (Number.isNaN(minutes)) return "";
  if (Math.abs(minutes) < 1) return t("now", "刚刚");
  const [unit, size] =
    Math.abs(minutes) < 60
      ? (["minute", 1] as const)
      : Math.abs(minutes) < 1440
        ? (["hour", 60] as const)
        : (["day", 1440] as const);
  return new Intl.RelativeTimeFormat(t("en", "zh-CN"), { style: "narrow" }).format(Math.trunc(minutes / size), unit);
}

export const dateTime = (
  time: string | number | Date,
  options: Intl.DateTimeFormatOptions = { dateStyle: "medium", timeStyle: "short" },
): string => new Date(time).toLocaleString(locale(), options);
