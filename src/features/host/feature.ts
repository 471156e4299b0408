import type { Feature } from "../feature.ts";

export const hostFeature: Feature = {
  reachesOut: true,
  async perConversation({ settings: { overrides }, purpose: { mode }, events, importUserCode: importCode }) {
    const path = overrides.host ?? overrides.profile?.host;
    return path && importCode ? (await import("./host.ts")).hostAdapter({ path, mode, events, importCode }) : undefined;
  },
};
