import type { DecisionEvents, HookOutcome } from "../../agent/hook-events.ts";
import type { CommandEvent } from "../../features/command-hooks/hooks-file.ts";
import type { PermissionMode } from "../../protocol/modes.ts";
import type { ModelRef } from "../../protocol/shapes.ts";

interface Common {
  sessionId: string;
  sessionFile?: string;
  cwd: string;
  model: ModelRef;
  permissionMode: PermissionMode;
  depth: number;
  host?: string;
}

/** What a command hook reads on standard input. */
export type HookInput = {
  [N in CommandEvent]: Common & { hookEventName: N } & Omit<DecisionEvents[N], "origin" | "durationMs" | "blockCount">;
}[CommandEvent];

/** What it may print. */
export interface HookOutput extends HookOutcome {
  suppressOutput?: true;
}
