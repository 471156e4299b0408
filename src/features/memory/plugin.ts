import * as z from "zod/mini";
import { defineTool, described } from "../../agent/define-tool.ts";
import type { Plugin, PluginSession } from "../../agent/plugin.ts";
import type { ToolDefinition } from "../../agent/tool.ts";
import type { Message } from "../../model/types.ts";
import { textOf } from "../../protocol/content.ts";
import type { MemoryStore } from "../../protocol/program/memory.ts";
import { type MemoryOptions, RECALLED, recalledSoFar } from "./recalled.ts";
import type { MemoryInput } from "./tool.ts";

function lastPrompt(messages: readonly Message[]): string | undefined {
  const prompt = messages.findLast(
    (message) => message.role === "user" && !textOf(message.content).startsWith("<notice>"),
  );
  return prompt && textOf(prompt.content);
}

function memoryTool(session: PluginSession, store: MemoryStore, chosen: boolean): ToolDefinition<MemoryInput> {
  return defineTool({
    name: "memory",
    description:
      "Save, search or delete notes that last across sessions of this project. Save a fact that the user asks you to " +
      "remember, or one that was hard to find: one fact a note, and never a secret. Fitting notes are recalled for you.",
    permission: "write",
    effects: ({ action }) => (action === "search" ? { permission: "read" } : chosen ? { consent: "given" } : undefined),
    deferred: !chosen,
    chosen,
    schema: () =>
      z.strictObject({
        action: z.enum(["save", "search", "delete"]),
        content: z.optional(z.string()),
        query: z.optional(z.string()),
        id: z.optional(described(z.string(), "The note to delete, or to replace")),
      }),
    execute: async (input) => (await import("./tool.ts")).runMemoryTool(store, input, session.services.secrets),
  });
}

/** Recalls what fits each prompt, and offers the `memory` tool. An empty store adds no text to a request. */
export function memory({ store, recallQuery = lastPrompt, format, tool = true }: MemoryOptions): Plugin {
  return {
    name: "memory",
    attach(api) {
      const { session } = api;
      let lastQuery: string | undefined;
      let prompted = true;
      if (tool) api.addTool(memoryTool(session, store, tool === "chosen"));
      api.addInstructions({ section: "memory", text: () => recalledSoFar(session).system, silent: true });

      api.addCommand({
        name: "memory",
        argumentHint: "[add|search|delete …]",
        description: "Show and change what is remembered of this project",
        yields: true,
        run: async (args) => (await import("./command.ts")).memoryCommand(session, store, args),
      });
      api.on("user_message", () => {
        prompted = true;
      });
      api.hook("StepStart", async ({ step }) => {
        if (!prompted && recallQuery === lastPrompt) return;
        prompted = false;
        const query = recallQuery(session.messages) ?? lastQuery;
        if (query === undefined || (query === lastQuery && step > 1)) return;
        lastQuery = query;
        // A program's history has had its system prompt, which has to come out the same for the cache.
        const firstReply = session.log.state.prefix
          ? -1
          : session.messages.findIndex(({ role }) => role === "assistant");
        const firstQuery = firstReply > 0 ? recallQuery(session.messages.slice(0, firstReply)) : undefined;
        const earlier = firstQuery === undefined ? [] : await store.recall(firstQuery);
        if (earlier.length) (await import("./recall.ts")).showRecalled(session, earlier, format);
        const hits = query === firstQuery ? [] : await store.recall(query);
        if (hits.length) (await import("./recall.ts")).showRecalled(session, hits, format, firstReply > 0);
      });
      // What came as a notice has gone with the conversation, and may be recalled again.
      api.hook("PostCompact", async () => {
        const recalled = recalledSoFar(session);
        if (recalled.shown.length <= (recalled.inSystem ?? 0)) return;
        session.state.set(RECALLED, { ...recalled, shown: recalled.shown.slice(0, recalled.inSystem ?? 0) });
        if (session.run && lastQuery !== undefined)
          (await import("./recall.ts")).showRecalled(session, await store.recall(lastQuery), format);
      });
    },
  };
}
