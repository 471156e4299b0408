/** A run that has begun. `for await` gives its events, and leaving that loop early aborts it. */
export interface RunStream<Event, Result> extends AsyncIterable<Event> {
  readonly result: Promise<Result>;
}

export function runStream<Event, Result>(
  given: AbortSignal | undefined,
  run: (emit: (event: Event) => void, signal: AbortSignal) => Promise<Result>,
): RunStream<Event, Result> {
  const left = new AbortController();
  const waiting: Event[] = [];
  let [isOver, wake] = [false, (): void => {}];
  const emit = (event: Event): void => {
    if (!left.signal.aborted) waiting.push(event);
    wake();
  };
  const result = run(emit, given ? AbortSignal.any([given, left.signal]) : left.signal);
  const over = Promise.allSettled([result]).then(() => {
    isOver = true;
    wake();
  });
  async function* events(): AsyncGenerator<Event> {
    try {
      while (!isOver || waiting.length) {
        if (waiting.length) yield* waiting.splice(0);
        else await new Promise<void>((resolve) => (wake = resolve));
      }
      await result;
    } finally {
      left.abort();
      await over;
    }
  }
  const iterator = events();
  return { result, [Symbol.asyncIterator]: () => iterator };
}
