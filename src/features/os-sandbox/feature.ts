import { sandboxChoice } from "../../settings/policy.ts";
import type { Feature } from "../feature.ts";

export const osSandboxFeature: Feature = {
  reachesOut: true,
  async perConversation(conversation) {
    const { settings } = conversation;
    const choice = sandboxChoice(settings);
    if (!choice) return undefined;
    return (await import("./os-sandbox.ts")).osSandbox({
      ...choice,
      dirs: settings.dirs,
      worktree: () => conversation.worktree,
      sessionDir: settings.overrides.profile?.sessionDir,
      onTampering: async (session, what) =>
        (await import("./trust-again.ts")).askForTrustAgain(conversation, session, what),
    });
  },
};
