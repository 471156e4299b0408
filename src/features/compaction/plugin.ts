import * as z from "zod/mini";
import { defineTool, described } from "../../agent/define-tool.ts";
import type { Plugin, PluginSession } from "../../agent/plugin.ts";
import type { ToolDefinition } from "../../agent/tool.ts";
import type { AutoCompactor } from "./automatic.ts";
import type { HistoryQuery } from "./history-search.ts";
import { CARRIED, windowOf } from "./state.ts";
import { type AutoCompactOptions, compactionThreshold } from "./threshold.ts";

const NOTHING_DROPPED = { reason: "Nothing has been dropped yet: the whole conversation is in view." };

export interface CompactionOptions extends Partial<AutoCompactOptions> {
  /** False leaves only `/compact`. */
  auto?: boolean;
}

function historySearchTool(session: PluginSession): ToolDefinition<HistoryQuery> {
  return defineTool({
    name: "history_search",
    category: "search",
    description: "Search all of this conversation, with what compaction has dropped or cleared.",
    permission: "read",
    schema() {
      const entry = described(z.int(), "A hit's number, to read it whole");
      return z.strictObject({ query: z.optional(z.string()), entry: z.optional(entry) });
    },
    execute: async (input, ctx) =>
      (await import("./history-search.ts")).searchHistory(session.log, input, ctx.toolCallId),
  });
}

/** Keeps a conversation inside the window: by itself, after an overflow, and on `/compact`. */
export function compaction({ auto = true, contextWindow, compactBuffer }: CompactionOptions = {}): Plugin {
  return {
    name: "compaction",
    attach(api) {
      const { session } = api;
      let compactor: AutoCompactor | undefined;
      const load = async (): Promise<AutoCompactor> => {
        compactor ??= new (await import("./automatic.ts")).AutoCompactor(session);
        return compactor;
      };

      api.addTool(historySearchTool(session));
      // The first rewrite that drops anything also declares the tool, so it costs no tokens before and no miss then.
      api.addGate(({ name }) =>
        name === "history_search" && !session.state.get(CARRIED) ? NOTHING_DROPPED : undefined,
      );
      api.addCommand({
        name: "compact",
        description: "Replace the conversation so far with a summary",
        argumentHint: "[focus]",
        async run(args, signal) {
          const result = await (await import("./compact.ts")).compactSession(session, { focus: args.trim(), signal });
          if (!result.compacted) return { text: `Not compacted: ${result.reason}.` };
          return { text: `Compacted from ${result.tokensBefore} to about ${result.tokensAfter} tokens.` };
        },
      });
      if (!auto) return;

      api.hook("StepStart", async ({ step }) => {
        if (step === 1) compactor?.reset();
        const window = Math.min(
          contextWindow ?? Number.POSITIVE_INFINITY,
          windowOf(session) ?? Number.POSITIVE_INFINITY,
        );
        const limits = { contextWindow: window, compactBuffer };
        if (session.log.state.contextTokens >= compactionThreshold(limits)) await (await load()).onThreshold(limits);
      });
      api.hook("ContextOverflow", async ({ error, attempt }) => (await load()).onOverflow(error, attempt));
    },
  };
}
