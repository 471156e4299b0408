import { pause } from "../system/abort.ts";
import { duration } from "../system/text.ts";
import { ModelError } from "./errors.ts";
import type { RateLimiter } from "./rate-limiter.ts";
import type { Model } from "./types.ts";

const DEFAULT_MAX_RETRIES = 5;
/** Nothing is listening, which waiting seldom mends where nothing ever was. */
const MAX_RETRIES_WHEN_REFUSED = 2;
/** With this many, the waits add up to more than the minute for which most rate limits count. */
const RETRIES_TO_OUTLAST_A_MINUTE = 8;
const MAX_RETRIES_OF_UNREADABLE_CALL = 3;
const FIRST_DELAY_MS = 500;
const MAX_BACKOFF_MS = 30_000;
const MAX_RETRY_AFTER_MS = 300_000;
export const DEFAULT_MAX_WAIT_MS = 600_000;

export interface RetryNotice {
  attempt: number;
  maxAttempts: number;
  delayMs: number;
  /** How much longer the provider will be waited for, where that is a time and not a count. */
  waitLeftMs?: number;
  error: ModelError;
}

export interface RetryOptions {
  model: Model;
  limiter: RateLimiter;
  signal: AbortSignal;
  /** Where the model sets none. */
  maxWaitMs?: number;
  /** Whether this failure is an outage that is worth sitting out. */
  isWorthWaiting(error: ModelError): boolean;
  /** Whether something else will be tried when this fails, so that it had better fail soon. */
  hasAlternative(error: ModelError): boolean;
  onRetry(notice: RetryNotice): void;
}

const backoffMs = (failures: number): number => Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), MAX_BACKOFF_MS);
const jittered = (ms: number): number => ms * (0.75 + Math.random() / 4);
const noting = (error: ModelError, note: string): ModelError =>
  new ModelError(error.kind, `${error.message} ${note}`, error);
const askingTooMuch = (error: ModelError): ModelError =>
  noting(error, `It asks for a wait of ${duration(error.retryAfterMs ?? 0)}.`);

function byCount(error: ModelError, failures: number, { model, hasAlternative }: RetryOptions): RetryNotice {
  const { kind, code = "", retryAfterMs } = error;
  const refused = /refused|ENOTFOUND|FailedToOpenSocket/i.test(code);
  const lastsAMinute =
    kind === "rate-limit" && (retryAfterMs === undefined || code.includes("PerMinute")) && !hasAlternative(error);
  const usual = lastsAMinute ? RETRIES_TO_OUTLAST_A_MINUTE : DEFAULT_MAX_RETRIES;
  const maxAttempts = model.maxRetries ?? (refused ? MAX_RETRIES_WHEN_REFUSED : usual);
  if (failures > maxAttempts) throw error;
  const backoff = retryAfterMs === undefined || lastsAMinute ? jittered(backoffMs(failures)) : 0;
  const delayMs = Math.ceil(Math.max(retryAfterMs ?? 0, backoff));
  if (delayMs > MAX_RETRY_AFTER_MS) throw askingTooMuch(error);
  return { attempt: failures, maxAttempts, delayMs, error };
}

function byTime(error: ModelError, failures: number, waitedMs: number, maxWaitMs: number): RetryNotice {
  const waitLeftMs = Math.ceil(maxWaitMs - waitedMs);
  if (waitLeftMs <= 0) throw noting(error, `It has been waited for ${duration(waitedMs)}.`);
  const { retryAfterMs } = error;
  if (retryAfterMs !== undefined && retryAfterMs > waitLeftMs + MAX_BACKOFF_MS) throw askingTooMuch(error);
  // A server that keeps saying "at once" is believed only for the first few tries.
  const doubts = retryAfterMs === undefined ? failures : failures - DEFAULT_MAX_RETRIES;
  const backoff = doubts > 0 ? Math.min(jittered(backoffMs(doubts)), waitLeftMs) : 0;
  const delayMs = Math.ceil(Math.max(retryAfterMs ?? 0, backoff));
  const stillToCome = Math.max(0, DEFAULT_MAX_RETRIES * 2 - failures) + Math.ceil(waitLeftMs / (MAX_BACKOFF_MS * 0.75));
  return { attempt: failures, maxAttempts: failures + stillToCome, delayMs, waitLeftMs, error };
}

export async function withRetries<T>(attempt: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { model, limiter, signal } = options;
  let downSince: number | undefined;
  let unreadable = 0;
  for (let failures = 1; ; failures++) {
    await limiter.wait(model, signal);
    signal.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      if (signal.aborted || !(error instanceof ModelError)) throw error;
      if (error.kind === "unreadable-call" && ++unreadable <= MAX_RETRIES_OF_UNREADABLE_CALL) {
        options.onRetry({ attempt: unreadable, maxAttempts: MAX_RETRIES_OF_UNREADABLE_CALL, delayMs: 0, error });
        continue;
      }
      // A usage limit is sat out only by those who are more patient than usual.
      const resets = error.kind === "quota" && (error.retryAfterMs ?? 0) > MAX_BACKOFF_MS && options.maxWaitMs;
      if (!error.transient && !(resets && options.isWorthWaiting(error))) throw error;
      downSince ??= performance.now();
      const notice =
        model.maxRetries === undefined && options.isWorthWaiting(error)
          ? byTime(
              error,
              failures,
              performance.now() - downSince,
              model.maxWaitMs ?? options.maxWaitMs ?? DEFAULT_MAX_WAIT_MS,
            )
          : byCount(error, failures, options);
      if (error.kind === "rate-limit") limiter.hold(model, notice.delayMs);
      options.onRetry(notice);
      await pause(notice.delayMs, signal);
    }
  }
}
