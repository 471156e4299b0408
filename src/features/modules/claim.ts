import { messageOf } from "../../system/errors.ts";
import { isRecord } from "../../system/records.ts";
import { oneLine } from "../../system/text.ts";
import type { MountedModule, ToolCall } from "./contract.ts";
import { inLocale } from "./locale.ts";
import { inTime, LOOKUP_TIMEOUT_MS } from "./mount.ts";

const MAX_FACTS = 40;
const MAX_FACT_CHARS = 500;

/** What a module says about one call, in the user's language. */
export type Claim =
  { kind: "read" } | { kind: "ask"; question: string; facts: string[] } | { kind: "blocked"; reason: string };

const blocked = (reason: string): Claim => ({ kind: "blocked", reason });

async function ask(host: MountedModule, call: ToolCall, question: string, fallback: string): Promise<Claim> {
  const detail = await inTime(
    "approvalDetail()",
    () => host.approvalDetail?.(structuredClone(call)),
    LOOKUP_TIMEOUT_MS,
  );
  if (isRecord(detail) && "blocked" in detail)
    return blocked(inLocale(detail.blocked, call.locale) || "the module blocked it");
  const lines = [detail ?? []].flat().flatMap((text) => inLocale(text, call.locale).split("\n"));
  const facts = [lines, [fallback]].map((each) => each.filter((line) => line.trim())).find((each) => each.length);
  if (!facts || !question) return blocked(`${call.name} does not say what this call would do, so nobody can be asked`);
  const more = facts.length - MAX_FACTS;
  return {
    kind: "ask",
    question: oneLine(question, MAX_FACT_CHARS),
    facts: [
      ...facts.slice(0, MAX_FACTS).map((fact) => oneLine(fact, MAX_FACT_CHARS)),
      ...(more > 0 ? [`and ${more} more`] : []),
    ],
  };
}

/** Whatever goes wrong here blocks the call. */
export async function claimOf(host: MountedModule, call: ToolCall, writes: boolean): Promise<Claim> {
  if (!host.needsApproval && !writes) return { kind: "read" };
  try {
    const approval = await inTime("needsApproval()", () => host.needsApproval?.(structuredClone(call)));
    const say = (text: unknown): string => inLocale(text, call.locale).trim();
    if (approval?.kind === "ask") return await ask(host, call, say(approval.question), say(approval.fallback));
    if (approval?.kind === "deny") return blocked(say(approval.reason) || "the module refused it");
    if (approval?.kind === "read" || (!approval && !writes)) return { kind: "read" };
    return blocked(`${call.name} is not claimed by its module's needsApproval, which must answer read, ask or deny`);
  } catch (error) {
    return blocked(`the module could not say what ${call.name} would do: ${messageOf(error)}`);
  }
}
