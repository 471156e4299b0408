import type { Feature } from "../feature.ts";

export const lspFeature: Feature = {
  reachesOut: true,
  async perConversation(conversation) {
    const { lsp } = conversation.settings.config;
    return lsp && (await import("./plugin.ts")).lspPlugin(conversation, lsp);
  },
};
