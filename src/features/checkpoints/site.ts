import type { Env } from "../../system/paths.ts";
import type { ProcessRunner } from "../../system/processes/process.ts";
import { ObjectStore } from "./store/objects.ts";

/** A folder, and what it takes to snapshot it. */
export interface SnapshotSite {
  /** With links resolved. */
  path: string;
  store: ObjectStore;
  /** ama's own folders, which stay out even when they lie inside. */
  own: string[];
  env: Env;
  processes: ProcessRunner;
}

export function openWorkspace(storeRoot: string, about: Omit<SnapshotSite, "store">): SnapshotSite {
  return { ...about, store: new ObjectStore(storeRoot, about.path) };
}
