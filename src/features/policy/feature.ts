import { idleRules } from "../../permissions/rules.ts";
import type { Feature } from "../feature.ts";

/** `/permissions`, and the warnings about rules that do nothing. */
export const policyFeature: Feature = {
  perConversation: (conversation) => ({
    name: "policy",
    attach(api) {
      const { session } = api;
      api.addCommand({
        name: "permissions",
        description: "Show or change the mode and the rules",
        argumentHint: "[MODE | allow|ask|deny|forget RULE]",
        duringRun: true,
        run: async (args) => ({
          text: await (await import("./command.ts")).runPermissions(conversation, session, args),
        }),
      });
      api.on("session_start", () => {
        const known = session.tools.all().map(({ name }) => name);
        for (const warning of idleRules(conversation.settings.rules, known)) session.warn(warning);
      });
    },
  }),
};
