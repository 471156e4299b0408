import { defineTool } from "../../agent/define-tool.ts";
import type { Plugin } from "../../agent/plugin.ts";
import type { ConversationContext } from "../feature.ts";
import type { LanguageService } from "./language-service.ts";
import { lookupSchema } from "./lookup-schema.ts";
import type { LspSetting } from "./servers.ts";

export const lspPlugin = (conversation: ConversationContext, setting: LspSetting): Plugin => ({
  name: "language servers",
  attach(api) {
    const { session } = api;
    let loading: Promise<LanguageService> | undefined;
    const service = (): Promise<LanguageService> => {
      loading ??= import("./language-service.ts").then(
        ({ LanguageService }) => new LanguageService(conversation, session, setting),
      );
      return loading;
    };
    api.addTool(
      defineTool({
        name: "lsp",
        yields: true,
        category: "search",
        description:
          "Ask the language server for a symbol's definition, references or type (hover), or for a file's symbols or errors (diagnostics).",
        permission: "read",
        deferred: true,
        schema: lookupSchema,
        effects: ({ path }) => ({ reads: [path], subject: path }),
        execute: async (input, ctx) => (await service()).lookUp(input, ctx),
      }),
    );
    api.hook("BeforeToolExecute", async (use) => {
      if (use.effects.onlyFiles && (use.effects.writes || use.effects.reads)) (await service()).before(use);
    });
    api.hook("PostToolUse", async (use) => {
      if (!loading || use.toolResult.isError) return undefined;
      return { additionalContext: await (await loading).afterEdit(use.toolCallId) };
    });
    api.hook("ToolSettled", async ({ toolCallId }) => void (await loading)?.forget(toolCallId));
    api.onDetach(async () => (await loading)?.dispose());
  },
});
