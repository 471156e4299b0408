import { createContext, useContext } from "react";

/** One of the module's long tasks, in the reader's language. */
export interface Run {
  id: string;
  label: string;
  state: "running" | "needs-login" | "stopped" | "ok" | "failed";
  /** Its latest step or, once it has ended, its outcome. */
  detail?: string;
  stoppable: boolean;
  /** The session that started it. Absent when the user did. */
  owner?: string;
  startedAt: number;
  endedAt?: number;
}

/** What a tool returned: its text, and its `structured`. */
export interface Answer<T = unknown> {
  text: string;
  data: T;
}

export type Arguments = Record<string, unknown>;

/** What the frame of a card does for the client in it. */
export interface CardAccess {
  /** Is another whenever the module's data may have changed. */
  revision: string;
  runs: Run[];
  /** It throws when the call fails, or would not only read. */
  query(tool: string, args: Arguments): Promise<Answer>;
  /** Undefined when it is cancelled or fails. The confirm bar has then said why. */
  call(tool: string, args: Arguments): Promise<Answer | undefined>;
  stop(id: string): Promise<unknown>;
}

export const CardContext = createContext<CardAccess | undefined>(undefined);

export function useCard(): CardAccess {
  const card = useContext(CardContext);
  if (!card)
    throw new Error("This hook works only inside a module's Card. An approval is drawn from the call's arguments.");
  return card;
}
