import { findShell } from "../../system/processes/shell.ts";
import { builtInTools } from "../../tools/built-in.ts";
import type { Feature } from "../feature.ts";

export const builtInToolsFeature: Feature = {
  perSession: ({ settings }, { lockedDown }) => builtInTools(findShell(settings.env), { lockedDown }),
};
