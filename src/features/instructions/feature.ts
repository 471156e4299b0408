import type { Feature } from "../feature.ts";
import { projectInstructions } from "./project-instructions.ts";
import { systemPrompt } from "./system-prompt.ts";

export const instructionsFeature: Feature = {
  perConversation: ({ settings }) => projectInstructions(settings.dirs.config),
  perSession: (_conversation, setup) => systemPrompt(setup.systemPrompt, setup.appendedPrompt),
};
