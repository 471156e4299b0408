import { useEffect, useEffectEvent, useMemo, useRef, useState, useSyncExternalStore } from "react";
import { messageOf } from "../../system/errors.ts";

export interface Loaded<T> {
  data?: T;
  error?: string;
  reload(): void;
}

/** Loads what `key` names. When only `version` changes, or on `reload`, the old data stays until the new has come. */
export function useLoad<T>(key: string, load: () => Promise<T>, version?: unknown): Loaded<T> {
  const [result, setResult] = useState<{ key: string; data?: T; error?: string }>();
  const [tries, setTries] = useState(0);
  const start = useEffectEvent((..._causes: unknown[]) => load());
  useEffect(() => {
    let isWanted = true;
    start(version, tries).then(
      (data) => isWanted && setResult({ key, data }),
      (error: unknown) => isWanted && setResult({ key, error: messageOf(error) }),
    );
    return () => {
      isWanted = false;
    };
  }, [key, version, tries]);
  return { ...(result?.key === key && result), reload: () => setTries((before) => before + 1) };
}

/** Runs one piece of work at a time, and keeps its failure. */
export function useAction(): { busy: boolean; error?: string; run(work: () => Promise<unknown>): Promise<void> } {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  const isBusy = useRef(false);
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (isBusy.current) return;
    isBusy.current = true;
    setState({ busy: true });
    const error = await Promise.try(work).then(() => undefined, messageOf);
    isBusy.current = false;
    setState({ busy: false, error });
  }
  return { ...state, run };
}

export function useDebounced<T>(value: T, ms = 150): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(setSettled, ms, value);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}

/** The time, and a new drawing every so often. */
export function useNow(everyMs = 30_000): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}

export function useMedia(query: string): boolean {
  const [subscribe, get] = useMemo(() => {
    const list = matchMedia(query);
    const listen = (listener: () => void) => {
      list.addEventListener("change", listener);
      return () => list.removeEventListener("change", listener);
    };
    return [listen, () => list.matches] as const;
  }, [query]);
  return useSyncExternalStore(subscribe, get);
}
