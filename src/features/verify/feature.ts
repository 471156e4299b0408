import type { Feature } from "../feature.ts";

export const verifyFeature: Feature = {
  perConversation: async ({ settings: { overrides } }) =>
    overrides.verify !== undefined && (await import("./verify.ts")).verify(overrides.verify),
};
