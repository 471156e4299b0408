import type { Env } from "../../system/paths.ts";
import type { ProcessRunner } from "../../system/process.ts";
import { ObjectStore } from "./objects.ts";

/** A folder, and what it takes to snapshot it. */
export interface Workspace {
  /** With links resolved. */
  path: string;
  store: ObjectStore;
  /** ama's own folders, which stay out even when they lie inside. */
  own: string[];
  env: Env;
  processes: ProcessRunner;
}

export function openWorkspace(storeRoot: string, about: Omit<Workspace, "store">): Workspace {
  return { ...about, store: new ObjectStore(storeRoot, about.path) };
}
