import * as z from "zod/mini";
import { defineTool } from "../../agent/define-tool.ts";
import type { Feature } from "../feature.ts";

export const webSearchFeature: Feature = {
  perConversation: ({ settings }) => ({
    name: "web_search",
    attach(api) {
      const { session } = api;
      const { engine = "provider", model } = settings.config.webSearch ?? {};
      const tool = defineTool({
        name: "web_search",
        yields: true,
        category: "fetch",
        description: "Search the web. Gives what was found, with the sources' addresses, which web_fetch can read.",
        permission: "read",
        annotations: { readOnly: true, openWorld: true },
        deferred: true,
        schema: () => z.strictObject({ query: z.string().check(z.trim(), z.minLength(1), z.maxLength(1000)) }),
        effects: () => ({ consent: "needed", reason: "`web_search` sends this query to a search engine" }),
        execute: async ({ query }, ctx) => (await import("./search.ts")).search(query, session, settings, ctx.signal),
      });
      api.addTool(tool);
      api.addGate((each) =>
        each === tool && engine === "provider" && !model && session.model.api === "openai-completions"
          ? { reason: "This provider has no web search. The user can set webSearch.engine or webSearch.model." }
          : undefined,
      );
    },
  }),
};
