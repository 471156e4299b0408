import type { Feature } from "../feature.ts";

/** The conversation enters a worktree before it has a session. What is left to do there is this plugin's. */
export const worktreeFeature: Feature = {
  perSession: ({ worktree }) => worktree?.plugin,
};
