import type { Feature } from "../feature.ts";
import { checkpoints } from "./plugin.ts";

export const checkpointsFeature: Feature = {
  perConversation({ settings, services, store }) {
    const isSaved = store !== undefined && settings.overrides.saveSessions !== false;
    // A session that is not saved can be rewound only while it is open, and only if someone is there to ask for it.
    const isWanted = settings.config.checkpoints?.enabled !== false && (isSaved || services.attendant.present);
    return isWanted && checkpoints({ verifies: settings.overrides.verify !== undefined });
  },
};
