import type { Feature } from "../feature.ts";
import { projectInstructions, userInstructions } from "./project-instructions.ts";
import { systemPrompt } from "./system-prompt.ts";

export const instructionsFeature: Feature = {
  perSession: ({ settings: { dirs, adopted } }, { lockedDown }) =>
    lockedDown ? userInstructions(dirs.config) : projectInstructions(dirs.config, adopted?.instructions),
};

export const systemPromptFeature: Feature = {
  perSession: (_conversation, setup) => systemPrompt(setup.systemPrompt, setup.appendedPrompt),
};
