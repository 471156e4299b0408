import { pause } from "../system/abort.ts";

/** When a provider tells one agent to slow down, holds back every agent that uses it. */
export class RateLimiter {
  readonly #heldUntil = new Map<string, number>();

  hold(provider: string, ms: number): void {
    this.#heldUntil.set(provider, Math.max(this.#heldUntil.get(provider) ?? 0, Date.now() + ms));
  }

  /** Returns early when aborted. */
  async wait(provider: string, signal: AbortSignal): Promise<void> {
    const remaining = (): number => (this.#heldUntil.get(provider) ?? 0) - Date.now();
    while (remaining() > 0 && !signal.aborted) await pause(remaining(), signal);
  }
}
