import * as z from "zod/mini";
import { stateSlot } from "../agent/stored-state.ts";

export const TOOL_PRESETS = ["default", "minimal", "codemode", "diy"] as const;
export type ToolPreset = (typeof TOOL_PRESETS)[number];

export const CODEMODE_MODES = ["off", "on", "only"] as const;
export type CodemodeMode = (typeof CODEMODE_MODES)[number];

/** Those whose setups can be read. */
export const OTHER_AGENTS = ["claude", "codex"] as const;
export type OtherAgent = (typeof OTHER_AGENTS)[number];

/** In a subagent's log, the named agent that it is. */
export const AGENT_NAME = stateSlot("ama.agent", () => z.string());

/** The choices that shape a session's prefix. They are kept in its log, and hold on resume unless a flag changes them. */
export interface Setup {
  systemPrompt?: string;
  appendedPrompt?: string;
  preset?: ToolPreset;
  tools?: string[];
  codemode?: CodemodeMode;
  lockedDown?: boolean;
}

export const SETUP = stateSlot<Setup>("ama.setup", () =>
  z.partial(
    z.strictObject({
      systemPrompt: z.string(),
      appendedPrompt: z.string(),
      preset: z.enum(TOOL_PRESETS),
      tools: z.array(z.string()),
      codemode: z.enum(CODEMODE_MODES),
      lockedDown: z.boolean(),
    }),
  ),
);
