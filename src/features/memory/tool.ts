import { errorResult, type ToolResult } from "../../agent/tool.ts";
import type { MemoryStore } from "../../protocol/program/memory.ts";
import { redact } from "../../system/text.ts";
import { idFor } from "./format.ts";

const MAX_HITS = 10;

export interface MemoryInput {
  action: "save" | "search" | "delete";
  content?: string;
  query?: string;
  id?: string;
}

export async function runMemoryTool(
  store: MemoryStore,
  input: MemoryInput,
  secrets: Iterable<string>,
): Promise<ToolResult> {
  const { action, content, query, id } = input;
  if (action === "search") {
    const hits = (await store.search(query ?? "")).slice(0, MAX_HITS);
    return { content: hits.map((hit) => `[${hit.id}] ${hit.content}`).join("\n") || "No memory matches." };
  }
  const old = id === undefined ? undefined : (await store.search("")).find((record) => record.id === id);
  if (action === "delete") {
    if (id === undefined) return errorResult('To delete a memory, give its "id".');
    await store.delete(id);
    return { content: old ? `Deleted ${id}.` : `There is no memory ${id} now.` };
  }
  if (!content?.trim()) return errorResult('To save a memory, give its "content".');
  const text = redact(content, secrets);
  const record = { ...old, id: id ?? idFor(text), content: text };
  await store.save(record);
  return { content: `Saved as ${record.id}.` };
}
