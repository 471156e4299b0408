import { untold } from "../../settings/other-agents/finding.ts";
import type { Feature } from "../feature.ts";

/** Says once that a setup was found, and keeps from commands the variables that a setup hides. */
export const otherAgentsFeature: Feature = {
  perConversation({ settings: { adopted, unusedSetups = [], config, dirs }, purpose }) {
    const hidden = adopted?.hiddenVariables ?? [];
    const news = config.useSetup === false || purpose.isEmbedded ? [] : untold(unusedSetups, dirs);
    if (!hidden.length && !news.length) return undefined;
    return {
      name: "other agents",
      attach(api) {
        if (hidden.length)
          api.hook("ShellEnv", ({ env, cwd }) => ({
            cwd,
            env: Object.fromEntries(Object.entries(env).filter(([name]) => !hidden.some((hides) => hides(name)))),
          }));
        api.hook("SessionStart", async () => {
          const { describeUnused, markAsTold } = await import("../../settings/other-agents/offer.ts");
          for (const setups of Map.groupBy(news, ({ agent }) => agent).values())
            api.session.warn(describeUnused(setups));
          markAsTold(news.splice(0), dirs);
        });
      },
    };
  },
};
