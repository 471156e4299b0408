import type { AgentQueryMessage } from "./chat-message.ts";

export interface MemoryRecord {
  id: string;
  content: string;
  metadata?: Record<string, unknown>;
}

export interface MemoryStore {
  search(query: string): Promise<MemoryRecord[]>;
  /** The few records that are worth showing the model unasked. */
  recall(query: string): Promise<MemoryRecord[]>;
  save(record: MemoryRecord): Promise<void>;
  delete(id: string): Promise<void>;
}

export interface AgentMemoryHook {
  store: MemoryStore;
  /** Gives the model the `memory` tool, to save and search with. */
  tool?: boolean;
  /** By default, the last prompt. */
  recallQuery?(messages: AgentQueryMessage[]): AgentQueryMessage["content"];
  /** By default, a `<recalled_memories>` block. */
  format?(hits: MemoryRecord[]): string;
}
