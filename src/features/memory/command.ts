import type { PluginSession } from "../../agent/plugin.ts";
import { textOf } from "../../protocol/content.ts";
import type { MemoryStore } from "../../protocol/program/memory.ts";
import type { CommandResult } from "../../protocol/shapes.ts";
import { oneLine } from "../../system/text.ts";
import { type MemoryInput, runMemoryTool } from "./tool.ts";

const USAGE = "/memory add TEXT, /memory search WORDS, /memory delete ID";

export async function memoryCommand(session: PluginSession, store: MemoryStore, args: string): Promise<CommandResult> {
  const [, word = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(args.trim()) ?? [];
  if (!word || word.toLowerCase() === "list") {
    const notes = (await store.search("")).map(({ id, content }) => `[${id}] ${oneLine(content, 200)}`);
    const { sections } = await session.context.currentPrefix();
    const files = sections.flatMap(({ text }) => text.match(/(?<=^Instructions from ).+(?=:$)/gm) ?? []);
    const instructions = files.length
      ? `Instructions: ${files.join(", ")}`
      : "There is no AGENTS.md. /init writes one.";
    return {
      text: [instructions, "", ...(notes.length ? notes : ["This project has no memories."]), "", USAGE].join("\n"),
    };
  }
  const inputs = new Map<string, MemoryInput>([
    ["add", { action: "save", content: rest }],
    ["search", { action: "search", query: rest }],
    ["delete", { action: "delete", id: rest }],
  ]);
  const input = inputs.get(word.toLowerCase());
  if (!input || !rest) throw new Error(`Write it as: ${USAGE}`);
  return { text: textOf((await runMemoryTool(store, input, session.services.secrets)).content) };
}
