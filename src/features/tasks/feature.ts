import type { Feature } from "../feature.ts";
import { tasks } from "./tasks.ts";

export const tasksFeature: Feature = {
  perConversation: ({ purpose, settings }) => tasks(purpose, settings.config.tasks?.idleWaitMs),
};
