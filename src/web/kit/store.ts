import { useSyncExternalStore } from "react";

export interface Store<T> {
  get(): T;
  set(value: T): void;
  subscribe(listener: () => void): () => void;
}

export function createStore<T>(initial: T): Store<T> {
  const listeners = new Set<() => void>();
  let value = initial;
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** A store that outlasts a reload, where the browser has room and allows it. Set to `initial`, it takes no room. */
export function savedStore<T>(name: string, initial: T): Store<T> {
  // Several servers may share an origin behind a proxy.
  const key = `ama:1:${location.pathname}:${name}`;
  const store = createStore(initial);
  try {
    store.set(JSON.parse(localStorage.getItem(key) ?? "null") ?? initial);
  } catch {
    // It starts afresh.
  }
  store.subscribe(() => {
    try {
      const text = JSON.stringify(store.get());
      localStorage.removeItem(key);
      if (text !== JSON.stringify(initial)) localStorage.setItem(key, text);
    } catch {
      // It lasts as long as the tab.
    }
  });
  return store;
}

export const useStore = <T>(store: Store<T>): T => useSyncExternalStore(store.subscribe, store.get);
