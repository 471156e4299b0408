import { useRef, useState } from "react";
import { messageOf } from "../../system/errors.ts";
import { useLoad } from "../kit/hooks.ts";
import { type Answer, type Arguments, type Run, useCard } from "./card-context.ts";

/** Calls one of the module's tools, which may only read. It runs again after the module's calls, tasks and `refresh()`. */
export function useQuery<T = unknown>(
  tool: string,
  args: Arguments = {},
): Partial<Answer<T>> & { error?: string; loading: boolean; reload(): void } {
  const { query, revision } = useCard();
  const { data: answer, error, reload } = useLoad(JSON.stringify([tool, args]), () => query(tool, args), revision);
  return { ...(answer as Answer<T> | undefined), error, loading: !answer && error === undefined, reload };
}

/** `run` calls the tool as the user, with ama's confirm bar for a write. It gives undefined if that is cancelled or fails. */
export function useCall<T = unknown>(
  tool: string,
): { run(args?: Arguments): Promise<Answer<T> | undefined>; busy: boolean } {
  const { call } = useCard();
  const [inFlight, setInFlight] = useState(0);
  async function run(args: Arguments = {}): Promise<Answer<T> | undefined> {
    setInFlight((before) => before + 1);
    const answer = await call(tool, args);
    setInFlight((before) => before - 1);
    return answer as Answer<T> | undefined;
  }
  return { run, busy: inFlight > 0 };
}

/** The live runs and the last few that have ended, newest first. `stopping` and `stopFailed` are of the latest stop only. */
export function useLongTask(): {
  runs: Run[];
  stop(id: string): void;
  stopping?: string;
  stopFailed?: { id: string; message: string };
} {
  const card = useCard();
  const [state, setState] = useState<{ stopping?: string; stopFailed?: { id: string; message: string } }>({});
  const requests = useRef(0);
  async function stop(id: string): Promise<void> {
    const request = ++requests.current;
    setState({ stopping: id });
    const message = await card.stop(id).then(() => undefined, messageOf);
    if (request === requests.current) setState(message === undefined ? {} : { stopFailed: { id, message } });
  }
  return { runs: card.runs, stop, ...state };
}
