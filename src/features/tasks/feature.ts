import type { Feature } from "../feature.ts";
import { tasks } from "./tasks.ts";

export const tasksFeature: Feature = {
  perConversation: ({ purpose, settings }) => tasks(purpose.endsWithRun ?? false, settings.config.tasks?.idleWaitMs),
};
