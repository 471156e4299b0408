import { createContext, useEffect, useMemo, useState } from "react";
import type { Fields } from "../../protocol/commands.ts";
import type { Data } from "../../protocol/responses.ts";
import { useStore } from "../kit/index.ts";
import type { LiveJob } from "../link/live-job.ts";
import { type Followed, useServer } from "../link/server.ts";

/** A workspace's cards, and the way that their calls take. */
export interface Panel extends Data<"get_panel"> {
  cwd: string;
  call(fields: Fields<"call_tool">): Promise<Data<"call_tool">>;
}

/** That of the job which is open. */
export const PanelContext = createContext<Panel | undefined>(undefined);

/** Beside a job, a card's calls are made in it, and so meet its mode and rules. Without `cwd`, nothing is asked for. */
export function usePanel(cwd: string | undefined, live?: LiveJob): { panel?: Panel; error?: string } {
  const server = useServer();
  const [state, setState] = useState<Followed<Data<"get_panel">> & { cwd?: string }>({});
  useEffect(() => {
    if (!cwd) return;
    const wanted = new AbortController();
    const ask = (changedFrom?: string) => server.client.request("get_panel", { cwd, changedFrom });
    void server.follow(ask, (now) => setState({ ...now, cwd }), wanted.signal);
    return () => wanted.abort();
  }, [server, cwd]);
  return useMemo(() => {
    if (!cwd || state.cwd !== cwd) return {};
    const call: Panel["call"] = (fields) =>
      live && !/read|failed/.test(live.shown.get().phase)
        ? live.act("call_tool", fields)
        : server.act("call_panel_tool", { ...fields, cwd });
    return { error: state.error, panel: state.data && { ...state.data, cwd, call } };
  }, [server, cwd, live, state]);
}

/** The workspaces that have a panel. */
export const usePanels = (): Data<"get_panels">["panels"] => useStore(useServer().panels).data?.panels ?? [];

export const useStartedTask = (sessionId: string): boolean =>
  usePanels().some(({ running }) => running.some(({ owner }) => owner === sessionId));
