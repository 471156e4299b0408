const DEFAULT_BUFFER = 13_000;
export const MAX_ATTEMPTS = 3;

export interface AutoCompactOptions {
  contextWindow: number;
  /** The room that is kept free. By default 13,000 tokens or a quarter of the window, whichever is less. */
  compactBuffer?: number;
}

export function compactionThreshold({ contextWindow, compactBuffer }: AutoCompactOptions): number {
  const buffer = compactBuffer ?? Math.min(DEFAULT_BUFFER, contextWindow / 4);
  return Math.floor(contextWindow - buffer);
}

/** The circuit breaker: after three attempts in a row that did not help, no more are made. */
export interface AutoCompactState {
  consecutiveFailures: number;
}

export const createAutoCompactState = (): AutoCompactState => ({ consecutiveFailures: 0 });

export const isTripped = (state: AutoCompactState): boolean => state.consecutiveFailures >= MAX_ATTEMPTS;

export function recordAttempt(state: AutoCompactState, helped: boolean): void {
  state.consecutiveFailures = helped ? 0 : state.consecutiveFailures + 1;
}
