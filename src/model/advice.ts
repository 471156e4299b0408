import { modelName } from "../protocol/content.ts";
import { didYouMean } from "../system/suggest.ts";
import type { ModelError } from "./errors.ts";
import { PROVIDERS } from "./providers.ts";
import type { Model } from "./types.ts";

const FOR_A_PROGRAM: Partial<Record<ModelError["kind"], string>> = {
  auth: "Check gatewayConfig.apiKey.",
  quota: "Add credit or raise the spending limit with the provider.",
  "rate-limit": "Try again later.",
  server: "Try again later.",
  overflow: "The conversation does not fit this model. Shorten it, or set the agent's compact option.",
  "not-found": "Check the model id and gatewayConfig.baseURL.",
};

function nextStep(error: ModelError, model: Model): string {
  const forProgram = model.fromProgram && FOR_A_PROGRAM[error.kind];
  if (forProgram) return forProgram;
  const setting = model.fromProgram ? "gatewayConfig" : `providers.${model.provider}`;
  const { origin, pathname } = new URL(model.baseUrl);
  const address = origin + pathname.replace(/\/$/, "");
  const builtIn = PROVIDERS[model.provider];
  switch (error.kind) {
    case "unreadable-call":
      return "The model kept writing tool calls that its provider could not read. Try again, or try another model.";
    case "auth":
      if (builtIn?.cloud && !model.apiKey)
        return `Check your ${builtIn.name} credentials, and that they may call this model.`;
      return `Check the key, or store another with: ama auth set ${model.provider}`;
    case "quota":
      return "Add credit or raise the spending limit with the provider, or pick another model with --model.";
    case "rate-limit":
    case "server":
      return "Try again later; --continue picks the session up where it stopped.";
    case "overflow":
      return "The conversation does not fit this model. Start a new session, or pick a larger model with --model.";
    case "not-found": {
      const others = builtIn?.models.map(({ id }) => id) ?? [];
      const suggestion = others.includes(model.id) ? "" : didYouMean(model.id, others);
      return `Check the model id (ama models ${model.provider} --remote) and the address, ${address}.${suggestion}`;
    }
    case "network":
      return `Check that ${address} is up and can be reached from here (HTTPS_PROXY and NO_PROXY apply).`;
    case "proxy":
      return `Nothing was sent to ${origin}.`;
    case "certificate":
      return `If ${origin} or your proxy uses a private certificate authority, set NODE_EXTRA_CA_CERTS to its PEM file.`;
    case "stream":
      if (error.code === "idle") return `If the model is only slow, raise ${setting}.idleTimeoutMs.`;
      return `If this server never marks the end of a reply, set ${setting}.compat.acceptUnfinishedStream to true.`;
    case "rejected":
      return `Check that ${setting} suits this server (docs/providers.md), or try another model.`;
  }
}

/** A failed request as the user is told of it: who failed, why, and what to do. */
export function explainModelError(error: ModelError, model: Model): string {
  return `${modelName(model)}: ${error.message}\n${nextStep(error, model)}`;
}
