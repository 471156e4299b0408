import { existsSync } from "node:fs";
import { join } from "node:path";
import type { MemoryStore } from "../../protocol/program/memory.ts";
import { originOf } from "../../settings/worktree.ts";
import { repositoryRoot, workspaceKey } from "../../system/paths.ts";

/** All the folders of one repository, and the worktrees of its sessions, share their memories. */
export const memoryFolder = (dataDir: string, cwd: string): string =>
  join(dataDir, "memory", workspaceKey(originOf(repositoryRoot(cwd) ?? cwd, dataDir)));

/** The project's `FileMemoryStore`, loaded only once it has something in it or is about to. */
export function projectStore(folder: string, onWarning: (message: string) => void): MemoryStore {
  const load = async (): Promise<MemoryStore> =>
    new (await import("./store.ts")).FileMemoryStore(folder, { onWarning });
  return {
    recall: async (query) => (existsSync(folder) ? (await load()).recall(query) : []),
    search: async (query) => (await load()).search(query),
    save: async (record) => (await load()).save(record),
    delete: async (id) => (await load()).delete(id),
  };
}
