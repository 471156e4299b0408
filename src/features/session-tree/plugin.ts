import type { Plugin } from "../../agent/plugin.ts";
import type { ConversationContext } from "../feature.ts";

/** `/tree`, `/fork` and `/name`. */
export function sessionTreeCommands(host: ConversationContext): Plugin {
  const load = () => import("./commands.ts");
  return {
    name: "session tree",
    attach(api) {
      const { session } = api;
      if (session.depth) return;
      api.addCommand({
        name: "tree",
        description: "Show every branch of the conversation, and move to one",
        argumentHint: "[number]",
        run: async (args, signal) => (await load()).treeCommand(session, args, signal),
      });
      api.addCommand({
        name: "fork",
        description: "Go on in a copy of this session",
        argumentHint: "[turn|name]",
        run: async (args) => (await load()).forkCommand(host, args),
      });
      api.addCommand({
        name: "name",
        description: "Name this session",
        argumentHint: "[text]",
        duringRun: true,
        run: async (args) => (await load()).nameCommand(session, args),
      });
    },
  };
}
