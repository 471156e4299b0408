import * as react from "react";
import * as jsxRuntime from "react/jsx-runtime";
import type { Card } from "../../protocol/shapes.ts";
import { messageOf } from "../../system/errors.ts";
import * as kit from "../client.ts";

// The page's import map leads a client's imports to files that re-export these.
Object.assign(globalThis, { amaShared: { react, "react/jsx-runtime": jsxRuntime, "ama-agent/client": kit } });

export interface ModuleClient {
  Card: react.ComponentType<{ workspace: string }>;
  approval?: { render: react.ComponentType<{ name: string; args: unknown }> };
}

export type LoadedClient = { build: string } & ({ client: ModuleClient } | { error: string });

function addStylesheet(href: string): { loaded: Promise<unknown>; link: HTMLLinkElement } {
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
  const loaded = new Promise((resolve, reject) => {
    link.onload = resolve;
    link.onerror = () => reject(new Error("Its styles could not be loaded."));
  });
  document.head.append(link);
  return { link, loaded };
}

/** The client of a card's build. The one before it stays, with its styles, until the new one has come. */
export function useClient(card: Card | undefined, files: string, attempt = 0): LoadedClient | undefined {
  const { build, styled } = card?.client ?? {};
  const base = build && new URL(`${files}/${card?.id}/${build}`, document.baseURI).href;
  const [shown, setShown] = react.useState<{ loaded: LoadedClient; link?: HTMLLinkElement }>();
  react.useEffect(() => {
    if (!base || !build) return setShown(undefined);
    const styles = styled ? addStylesheet(`${base}.css`) : undefined;
    let state: "loading" | "shown" | "unwanted" = "loading";
    const show = (loaded: LoadedClient): void => {
      if (state === "unwanted") return;
      state = "shown";
      setShown({ loaded, link: styles?.link });
    };
    // A browser remembers an import that has failed.
    Promise.all([import(`${base}.js${attempt ? `?${attempt}` : ""}`), styles?.loaded]).then(
      ([client]) => show({ build, client }),
      (error: unknown) => show({ build, error: messageOf(error) }),
    );
    return () => {
      if (state === "loading") styles?.link.remove();
      state = "unwanted";
    };
  }, [base, build, styled, attempt]);
  react.useEffect(() => () => shown?.link?.remove(), [shown]);
  return base ? shown?.loaded : undefined;
}

/** Hears what a client throws outside its drawing: in a handler, a timer or a promise. Its stack says whose it is. */
export function useStrayErrors(card: Card, onError: (build: string, error: string) => void): void {
  const hear = react.useEffectEvent((error: unknown) => {
    const build = card.client?.build;
    if (build && error instanceof Error && error.stack?.includes(`/${card.id}/${build}.js`))
      onError(build, messageOf(error));
  });
  react.useEffect(() => {
    const wanted = new AbortController();
    addEventListener("error", ({ error }) => hear(error), { signal: wanted.signal });
    addEventListener("unhandledrejection", ({ reason }) => hear(reason), { signal: wanted.signal });
    return () => wanted.abort();
  }, []);
}

/** Draws `fallback` in place of a client that throws. */
export class ClientBoundary extends react.Component<
  { fallback(error: string): react.ReactNode; onError(error: string): void; children: react.ReactNode },
  { error?: string }
> {
  override state: { error?: string } = {};

  static getDerivedStateFromError(error: unknown): { error: string } {
    return { error: messageOf(error) };
  }

  override componentDidCatch(error: unknown): void {
    this.props.onError(messageOf(error));
  }

  override render(): react.ReactNode {
    return this.state.error === undefined ? this.props.children : this.props.fallback(this.state.error);
  }
}
