import { messageOf } from "../../../system/errors.ts";
import { isRecord } from "../../../system/records.ts";
import { oneLine } from "../../../system/text.ts";
import type { Approval, Locale, Localized, MountedModule, ToolCall } from "../contract.ts";
import { inLocale, Wording } from "../locale.ts";
import { inTime, LOOKUP_TIMEOUT_MS } from "../mount.ts";

const MAX_FACTS = 40;
const MAX_FACT_CHARS = 500;

/** What a module says about one call, in the user's language. */
export type Claim =
  | { kind: "read" }
  | { kind: "ask"; question: string; facts: string[]; translations: Localized[] }
  | { kind: "blocked"; reason: string };

const blocked = (reason: string): Claim => ({ kind: "blocked", reason });

/** Where its two forms have different numbers of lines, they cannot be paired, and the one in `locale` stands alone. */
function linesOf(text: unknown, locale: Locale): (string | Localized)[] {
  const split = (each: Locale): string[] =>
    inLocale(text, each)
      .split("\n")
      .filter((line) => line.trim());
  const [en, zh] = [split("en"), split("zh")];
  return en.length === zh.length ? en.map((line, i) => ({ en: line, zh: zh[i] ?? line })) : split(locale);
}

async function ask(host: MountedModule, call: ToolCall, approval: Extract<Approval, { kind: "ask" }>): Promise<Claim> {
  const detail = await inTime(
    "approvalDetail()",
    () => host.approvalDetail?.(structuredClone(call)),
    LOOKUP_TIMEOUT_MS,
  );
  if (isRecord(detail) && "blocked" in detail)
    return blocked(inLocale(detail.blocked, call.locale) || "the module blocked it");
  const wording = new Wording(call.locale);
  const say = (text: unknown): string => wording.say(text, (whole) => oneLine(whole.trim(), MAX_FACT_CHARS));
  const lines = [detail ?? []].flat().flatMap((text) => linesOf(text, call.locale));
  const facts = (lines.length ? lines.slice(0, MAX_FACTS) : [approval.fallback]).map(say);
  const question = say(approval.question);
  if (!facts[0] || !question)
    return blocked(`${call.name} does not say what this call would do, so nobody can be asked`);
  const more = lines.length - MAX_FACTS;
  if (more > 0) facts.push(say({ en: `and ${more} more`, zh: `还有 ${more} 项` }));
  return { kind: "ask", question, facts, translations: wording.translations };
}

/** Whatever goes wrong here blocks the call. */
export async function claimOf(host: MountedModule, call: ToolCall, writes: boolean): Promise<Claim> {
  if (!host.needsApproval && !writes) return { kind: "read" };
  try {
    const approval = await inTime("needsApproval()", () => host.needsApproval?.(structuredClone(call)));
    const say = (text: unknown): string => inLocale(text, call.locale).trim();
    if (approval?.kind === "ask") return await ask(host, call, approval);
    if (approval?.kind === "deny") return blocked(say(approval.reason) || "the module refused it");
    if (approval?.kind === "read" || (!approval && !writes)) return { kind: "read" };
    return blocked(`${call.name} is not claimed by its module's needsApproval, which must answer read, ask or deny`);
  } catch (error) {
    return blocked(`the module could not say what ${call.name} would do: ${messageOf(error)}`);
  }
}
