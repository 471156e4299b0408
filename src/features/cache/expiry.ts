import type { PluginSession } from "../../agent/plugin.ts";
import { formatCost } from "../../protocol/wording.ts";
import { MAX_TIMER_MS } from "../../system/abort.ts";
import type { Ledger } from "./ledger.ts";
import { durationText, LARGE_MISS_TOKENS, missCost, UNKNOWN_TTL_MS } from "./misses.ts";

/** Says what the next request will cost more, once a large prompt has sat unused for longer than its cache lasts. */
export class ExpiryWatch {
  readonly #session: PluginSession;
  readonly #ledger: Ledger;
  #timer: Timer | undefined;
  #shown = false;

  constructor(session: PluginSession, ledger: Ledger) {
    this.#session = session;
    this.#ledger = ledger;
  }

  /** While the session is idle: puts the cost on the status line when the time comes, before anything is typed. */
  watch(): void {
    this.clear();
    const outlook = this.#outlook();
    if (!outlook) return;
    // A warming may have moved the time by then, so it is looked at again.
    if (outlook.leftMs > 0)
      this.#timer = setTimeout(() => this.watch(), Math.min(outlook.leftMs + 1, MAX_TIMER_MS)).unref();
    else {
      this.#shown = true;
      this.#session.emit({ type: "status", key: "cache", text: `cache expired: ${outlook.price}` });
    }
  }

  clear(): void {
    clearTimeout(this.#timer);
    if (this.#shown) this.#session.emit({ type: "status", key: "cache" });
    this.#shown = false;
  }

  beforeRun(): void {
    this.clear();
    const outlook = this.#outlook();
    if (!outlook || outlook.leftMs > 0) return;
    const idle = durationText(outlook.idleMs);
    this.#session.notify(
      "info",
      `After ${idle} without a request, the prompt cache has probably expired: ${outlook.price}.`,
    );
  }

  #outlook(): { idleMs: number; leftMs: number; price: string } | undefined {
    const { last } = this.#ledger;
    if (!last || last.promptTokens < LARGE_MISS_TOKENS || this.#ledger.reportingOf().state !== "reported")
      return undefined;
    const { cacheTtlMs = UNKNOWN_TTL_MS, cost } = this.#session.model;
    const extra = missCost(cost, last.promptTokens);
    const idleMs = Date.now() - last.sentAt;
    const price = `${last.promptTokens} tokens to send afresh${extra === undefined ? "" : `, about ${formatCost(extra)} extra`}`;
    return { idleMs, leftMs: cacheTtlMs - idleMs, price };
  }
}
