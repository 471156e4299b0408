import type { Feature } from "../feature.ts";
import { exportIsConfigured } from "./enabled.ts";

export const telemetryFeature: Feature = {
  reachesOut: true,
  // A program that embeds ama has the variables for its own telemetry, and asks for ours with a `TelemetryManager`.
  perConversation: async ({ settings: { env }, purpose, warn }) =>
    !purpose.isEmbedded && exportIsConfigured(env) && (await import("./otlp.ts")).otlpTelemetry(env, warn),
};
