import type { Feature } from "../feature.ts";
import { promptCache } from "./plugin.ts";

export const cacheFeature: Feature = { perConversation: ({ settings }) => promptCache(settings.config.cache?.warming) };
