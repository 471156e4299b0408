import type { ToolResult } from "../../agent/tool.ts";
import type { PluginLog } from "../../session/log.ts";
import { describeMatch, searchableText, searchEntries } from "../../session/search.ts";
import { count } from "../../system/text.ts";

const MAX_HITS = 10;
const SNIPPET_CHARS = 400;

export interface HistoryQuery {
  query?: string;
  entry?: number;
}

export function searchHistory(log: PluginLog, { query, entry: wanted }: HistoryQuery, ownCallId: string): ToolResult {
  if (wanted !== undefined) {
    const entry = log.branch().find(({ id }) => id <= wanted);
    const text = entry?.id === wanted ? searchableText(entry) : undefined;
    return text === undefined ? { content: `There is no message ${wanted}.`, isError: true } : { content: text };
  }
  if (!query?.trim()) return { content: "Give a query, or an entry.", isError: true };
  // Searches would otherwise find themselves and each other.
  const others = log.branch().filter((entry) => {
    if (entry.type !== "message") return false;
    const { message } = entry;
    if (message.role === "tool") return message.toolName !== "history_search";
    return !message.content.some(
      (block) => block.type === "toolCall" && (block.id === ownCallId || block.name === "history_search"),
    );
  });
  const { matches, total } = searchEntries(others, query, {
    limit: MAX_HITS,
    snippetChars: SNIPPET_CHARS,
    partial: true,
  });
  if (!total) return { content: "Nothing in this conversation matches." };
  const lines = matches.map((match) => `[entry ${match.entryId}] ${describeMatch(match)}`);
  const more = total > matches.length ? ` ${count(total - matches.length, "more message")} matched.` : "";
  return { content: `${lines.join("\n")}\n\nGive an entry's number to read all of it.${more}` };
}
