// A query that calls deps.refresh() must not have the card ask it again, or it would run without end.
import { AsyncLocalStorage } from "node:async_hooks";

const current = new AsyncLocalStorage<{ isRunning: boolean }>();

export function asQuery<T>(work: () => Promise<T>): Promise<T> {
  const query = { isRunning: true };
  return current.run(query, work).finally(() => {
    query.isRunning = false;
  });
}

/** A timer that a query has left behind is no part of it. */
export const isInQuery = (): boolean => current.getStore()?.isRunning ?? false;
