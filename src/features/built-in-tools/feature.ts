import { findShell } from "../../system/processes/shell.ts";
import { builtInTools } from "../../tools/built-in.ts";
import type { Feature } from "../feature.ts";

export const builtInToolsFeature: Feature = {
  perConversation: ({ settings }) => builtInTools(findShell(settings.env)),
};
