import type { Feature } from "../feature.ts";
import { tasks } from "./tasks.ts";

export const tasksFeature: Feature = {
  perConversation: ({ purpose, isWatched, settings }) =>
    tasks({ ...purpose, isWatched }, settings.config.tasks?.idleWaitMs),
};
