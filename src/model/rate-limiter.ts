import { pause } from "../system/abort.ts";
import { shortHash } from "../system/hash.ts";
import type { Model } from "./types.ts";

/** Providers count by account, whatever a user has called them. */
const accountOf = ({ baseUrl, apiKey, headers }: Model): string =>
  shortHash(JSON.stringify([baseUrl, apiKey, headers]));

/** When a provider tells one agent to slow down, holds back every agent that uses the same address and key. */
export class RateLimiter {
  readonly #heldUntil = new Map<string, number>();

  hold(model: Model, ms: number): void {
    for (const [account, until] of this.#heldUntil) if (until < Date.now()) this.#heldUntil.delete(account);
    const account = accountOf(model);
    this.#heldUntil.set(account, Math.max(this.#heldUntil.get(account) ?? 0, Date.now() + ms));
  }

  /** Returns early when aborted. */
  async wait(model: Model, signal: AbortSignal): Promise<void> {
    const remaining = (): number => this.#heldUntil.size && (this.#heldUntil.get(accountOf(model)) ?? 0) - Date.now();
    while (remaining() > 0 && !signal.aborted) await pause(remaining(), signal);
  }
}
