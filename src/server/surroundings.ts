import type { Feature } from "../features/feature.ts";
import type { JobView } from "../protocol/jobs.ts";
import type { ProtocolMessage } from "../protocol/messages.ts";
import type { Engine } from "../runtime/engine.ts";
import type { JobList } from "../session/jobs/job-list.ts";
import type { Settings } from "../settings/settings.ts";
import type { Env } from "../system/paths.ts";
import type { KeptEnvironments } from "./environments.ts";
import type { ListChanges } from "./list-changes.ts";
import type { Places } from "./places.ts";

/** Reads the files and the flags as the command line would, in that folder and environment. */
export type SettingsLoader = (cwd: string, env: Env, flags: string[]) => Promise<Settings>;

/** A client, as the jobs know it. */
export interface Peer {
  /** Undefined unless it has said. */
  env?: Env;
  send(message: ProtocolMessage): void;
}

/** What the jobs of one server share. */
export interface Surroundings {
  engine: Engine;
  /** That of whoever last ran `ama serve` or `ama web`. */
  env: Env;
  places: Places;
  list: JobList;
  changes: ListChanges;
  /** Of cards, and of modules' tasks. */
  panelChanges: ListChanges;
  environments: KeptEnvironments;
  loadFeatures(): Promise<readonly Feature[]>;
  loadSettings: SettingsLoader;
  /** Writes to the server's own log. */
  report(message: string): void;
  /** A job has settled, or asks something. `isWatched` when a client is there, who may well answer. */
  onNews(file: string, job: JobView, isWatched: boolean): void;
  /** Someone has dealt with a job, and needs no notice of it. */
  onAttention(file: string): void;
}
