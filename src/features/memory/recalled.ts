import * as z from "zod/mini";
import type { PluginSession } from "../../agent/plugin.ts";
import { stateSlot } from "../../agent/stored-state.ts";
import type { Message } from "../../model/types.ts";
import type { MemoryRecord, MemoryStore } from "../../protocol/program/memory.ts";

export interface MemoryOptions {
  store: MemoryStore;
  /** By default, the last prompt. */
  recallQuery?(messages: readonly Message[]): string | undefined;
  /** By default, a `<recalled_memories>` block. */
  format?(hits: MemoryRecord[]): string;
  /** False leaves out the `memory` tool. One that is `chosen` is the program's own, and so asks nobody. */
  tool?: boolean | "chosen";
}

export interface Recalled {
  /** A hash for each record that the model has in its context. */
  shown: string[];
  /** What went into the system prompt, and how many of `shown` that is. */
  system?: string;
  inSystem?: number;
}

export const RECALLED = stateSlot<Recalled>("ama.memory", () =>
  z.object({ shown: z.array(z.string()), system: z.optional(z.string()), inSystem: z.optional(z.number()) }),
);

export const recalledSoFar = (session: PluginSession): Recalled => session.state.get(RECALLED) ?? { shown: [] };
