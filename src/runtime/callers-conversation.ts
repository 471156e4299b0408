import { checkpointsFeature } from "../features/checkpoints/feature.ts";
import { mcpFeature } from "../features/mcp/feature.ts";
import { telemetryFeature } from "../features/telemetry/feature.ts";
import type { Model } from "../model/types.ts";
import type { Settings } from "../settings/settings.ts";
import { Conversation } from "./conversation.ts";
import type { Engine } from "./engine.ts";
import { FEATURES } from "./features.ts";

const NO_MODEL: Model = {
  provider: "none",
  id: "none",
  api: "openai-completions",
  baseUrl: "",
  compat: {},
};

/** What only a model or a saved session would use. */
const LEFT_OUT = [mcpFeature, checkpointsFeature, telemetryFeature];

/** Lends `work` a conversation with no model and no log, in which the user's own calls meet the same rules and hooks. */
export async function withoutModel<T>(
  settings: Settings,
  engine: Engine | undefined,
  work: (conversation: Conversation) => Promise<T>,
): Promise<T> {
  const conversation = new Conversation({
    engine,
    frontEnd: "calls",
    settings: { ...settings, overrides: { ...settings.overrides, saveSessions: false } },
    features: FEATURES.filter((feature) => !LEFT_OUT.includes(feature)),
    model: NO_MODEL,
    transport: () => {
      throw new Error("There is no model here.");
    },
  });
  try {
    await conversation.open();
    return await work(conversation);
  } finally {
    await conversation.dispose();
  }
}
