import type { Feature } from "../feature.ts";
import { compaction } from "./plugin.ts";

export const compactionFeature: Feature = { perConversation: ({ settings }) => compaction(settings.config.compaction) };
