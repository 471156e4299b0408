import type { CodemodeMode, ToolPreset } from "../../settings/setup.ts";
import type { Feature } from "../feature.ts";

const impliedBy = (preset?: ToolPreset): CodemodeMode | undefined => (preset === "codemode" ? "only" : undefined);

export const codemodeFeature: Feature = {
  async perSession({ settings: { config } }, setup) {
    const configured = config.codemode?.mode ?? impliedBy(setup.preset ?? config.tools?.preset);
    const mode = setup.codemode ?? impliedBy(setup.preset) ?? configured ?? "off";
    return mode !== "off" && (await import("./codemode.ts")).codemode(mode, config.codemode?.inlineBudget);
  },
};
