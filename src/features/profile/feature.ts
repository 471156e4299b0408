import type { Feature } from "../feature.ts";

/** The instructions of `--profile`. */
export const profileFeature: Feature = {
  perConversation({ settings }) {
    const text = settings.overrides.profile?.instructions?.join("\n\n");
    return text ? { name: "profile", attach: (api) => void api.addInstructions({ section: "host", text }) } : undefined;
  },
};
