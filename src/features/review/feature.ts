import type { Feature } from "../feature.ts";

export const reviewFeature: Feature = {
  perConversation: (conversation) => ({
    name: "review",
    attach(api) {
      if (api.session.depth) return;
      api.addCommand({
        name: "review",
        yields: true,
        argumentHint: "[--base REF] [focus]",
        description: "Have a read-only agent review your changes",
        run: async (args, signal) => (await import("./review.ts")).reviewCommand(conversation, args, signal),
      });
    },
  }),
};
