import type { Workbench } from "../../features/modules/authoring/probe.ts";
import type { Place } from "../../features/modules/status.ts";
import type { Invocation } from "../command.ts";

/** What each action of `ama module` works with. */
export interface ModuleInvocation extends Invocation {
  bench: Workbench;
  /** Throws when there is no data folder. */
  place(): Place;
  hasStore: boolean;
  /** The word after the action. */
  word: string | undefined;
  /** The words after the action. */
  words: string[];
  /** The folder that `word` names or, without it, the current one. */
  folder(): string;
}
