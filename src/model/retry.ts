import { pause } from "../system/abort.ts";
import { ModelError } from "./errors.ts";
import type { RateLimiter } from "./rate-limiter.ts";
import type { Model } from "./types.ts";

const DEFAULT_MAX_RETRIES = 5;
/** Nothing is listening, which waiting seldom mends. */
const MAX_RETRIES_WHEN_REFUSED = 2;
const FIRST_DELAY_MS = 500;
const MAX_BACKOFF_MS = 30_000;
const MAX_RETRY_AFTER_MS = 300_000;

export interface RetryNotice {
  attempt: number;
  maxAttempts: number;
  delayMs: number;
  error: ModelError;
}

export interface RetryOptions {
  model: Model;
  limiter: RateLimiter;
  signal: AbortSignal;
  onRetry(notice: RetryNotice): void;
}

export async function withRetries<T>(attempt: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { model, limiter, signal } = options;
  for (let failures = 1; ; failures++) {
    await limiter.wait(model.provider, signal);
    signal.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      if (signal.aborted || !(error instanceof ModelError) || !error.transient) throw error;
      const refused = /refused|ENOTFOUND|FailedToOpenSocket/i.test(error.code ?? "");
      const maxAttempts = model.maxRetries ?? (refused ? MAX_RETRIES_WHEN_REFUSED : DEFAULT_MAX_RETRIES);
      if (failures > maxAttempts) throw error;
      const backoff = Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), MAX_BACKOFF_MS) * (0.75 + Math.random() / 4);
      const delayMs = Math.ceil(error.retryAfterMs ?? backoff);
      if (delayMs > MAX_RETRY_AFTER_MS) {
        const wait = `It asks for a wait of ${Math.ceil(delayMs / 60_000)} minutes.`;
        throw new ModelError(error.kind, `${error.message} ${wait}`, error);
      }
      if (error.kind === "rate-limit") limiter.hold(model.provider, delayMs);
      options.onRetry({ attempt: failures, maxAttempts, delayMs, error });
      await pause(delayMs, signal);
    }
  }
}
