import type { ContentBlock } from "../model/types.ts";
import type { SessionChoice } from "../runtime/runtime.ts";
import type { Overrides, Settings } from "../runtime/settings.ts";
import type { Env } from "../system/paths.ts";

/** What the command line hands over to the terminal interface or to line mode. */
export interface Launch {
  env: Env;
  loadSettings(more: Overrides): Promise<Settings>;
  /** Undefined lets the user pick one. */
  choice: SessionChoice | undefined;
  /** Sent as soon as the session is open. It may be empty. */
  prompt: string;
  /** Piped text and images. They go with the first prompt, and nothing in them is a command. */
  attached: ContentBlock[];
}
