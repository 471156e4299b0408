import { t } from "../kit/index.ts";

/** The usual patterns in words. Undefined for any other. */
export function cronInWords(cron: string): string | undefined {
  const [minute = "", hour = "", day, month, weekday = "", sixth] = cron.trim().split(/\s+/);
  if (sixth || day !== "*" || month !== "*") return undefined;
  const every = /^\*\/(5|10|15|20|30)$/.exec(minute)?.[1];
  if (hour === "*" && weekday === "*") {
    if (every) return t(`Every ${every} minutes`, `每 ${every} 分钟`);
    return minute === "0" ? t("Every hour", "每小时") : undefined;
  }
  if (!/^\d+ \d+$/.test(`${minute} ${hour}`)) return undefined;
  const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  if (weekday === "*") return t(`Every day at ${time}`, `每天 ${time}`);
  if (weekday === "1-5") return t(`Weekdays at ${time}`, `工作日 ${time}`);
  if (!/^[0-7]$/.test(weekday)) return undefined;
  // The first of January 2023 was a Sunday.
  const name = new Date(2023, 0, 1 + Number(weekday)).toLocaleDateString(t("en", "zh-CN"), { weekday: "long" });
  return t(`${name}s at ${time}`, `每${name} ${time}`);
}
