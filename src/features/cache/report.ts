import type { PluginSession } from "../../agent/plugin.ts";
import { formatCost } from "../../protocol/wording.ts";
import { count } from "../../system/text.ts";
import { type Ledger, missText } from "./ledger.ts";
import { durationText } from "./misses.ts";
import type { Warmer } from "./warmer.ts";

function hitRate(session: PluginSession, ledger: Ledger): string {
  const { inputTokens, cacheReadTokens, cacheWriteTokens } = session.log.state.spent;
  const { state } = ledger.reportingOf();
  if (state === "silent") return "unknown: this provider does not report its cache";
  if (state === "unknown" || !inputTokens) return "not known yet";
  const percent = Math.round((cacheReadTokens / inputTokens) * 100);
  return `${percent}% (${cacheReadTokens} of ${inputTokens} prompt tokens read, ${cacheWriteTokens} written)`;
}

export function cacheReport(session: PluginSession, ledger: Ledger, warmer: Warmer): string {
  const { misses, last } = ledger;
  const ttlMs = session.model.cacheTtlMs;
  const missed = `${misses.count} (${misses.tokens} tokens${misses.costUsd === undefined ? "" : `, ${formatCost(misses.costUsd)}`})`;
  const warming = [
    warmer.mode,
    warmer.sent && `${count(warmer.sent, "request")} for ${formatCost(warmer.costUsd)}`,
    warmer.stoppedBecause &&
      `not now, because ${warmer.stoppedBecause === "declined" ? "the host declined" : warmer.stoppedBecause}`,
  ];
  return [
    `Hit rate: ${hitRate(session, ledger)}`,
    `Lifetime: ${ttlMs ? durationText(ttlMs) : "unknown"}${last ? `; last used ${durationText(Date.now() - last.sentAt)} ago` : ""}`,
    `Warming:  ${warming.filter(Boolean).join("; ")}`,
    `Misses:   ${misses.count ? missed : "none"}`,
    ...misses.latest.map((miss) => `  ${new Date(miss.time).toTimeString().slice(0, 5)}  ${missText(miss)}`),
  ].join("\n");
}

export function fingerprintReport({ last }: Ledger): string {
  return last
    ? `model   ${last.model}\nsystem  ${last.system}\ntools   ${last.tools}`
    : "No request has been sent with this prefix yet.";
}
