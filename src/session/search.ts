import { oneLine } from "../system/text.ts";
import type { Entry } from "./entries.ts";

const MAX_WORDS = 32;

export interface Match {
  entryId: number;
  time: string;
  /** `user`, `assistant`, an origin or a tool's name. */
  from: string;
  snippet: string;
}

export const describeMatch = ({ from, snippet }: Match): string => `${from}: ${snippet}`;

/** A message's text, with the calls that it makes. Undefined for any other entry. */
export function searchableText(entry: Entry): string | undefined {
  if (entry.type !== "message") return undefined;
  const valueText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  const parts = entry.message.content.flatMap((block) => {
    if (block.type === "toolCall") return [block.name, ...Object.values(block.input).map(valueText)].join(" ");
    return block.type === "text" ? block.text : [];
  });
  return parts.join("\n");
}

/**
 * The messages that hold every word of a query, in any letter case; with `partial`, any word. The best come first: the
 * query as it was typed, then the most words, then the order given. Only `limit` of them are held at a time.
 */
export function searchEntries(
  entries: Iterable<Entry>,
  query: string,
  { limit, snippetChars, partial = false }: { limit: number; snippetChars: number; partial?: boolean },
): { matches: Match[]; total: number } {
  const words = [...new Set(query.split(/\s+/).filter(Boolean))].slice(0, MAX_WORDS);
  const patternFor = (text: string): RegExp => new RegExp(RegExp.escape(text), "iu");
  const [phrase, patterns] = [patternFor(query.trim()), words.map(patternFor)];
  let best: (Match & { score: number })[] = [];
  let total = 0;
  for (const entry of entries) {
    const text = searchableText(entry);
    if (!text || entry.type !== "message") continue;
    const places = patterns.map((pattern) => text.search(pattern)).filter((place) => place >= 0);
    if (places.length < Math.max(1, partial ? 1 : patterns.length)) continue;
    total++;
    const exact = text.search(phrase);
    const score = places.length + Number(exact >= 0);
    if (best.length === limit && score <= (best.at(-1)?.score ?? 0)) continue;
    const start = Math.max(0, (exact >= 0 ? exact : (places[0] ?? 0)) - Math.floor(snippetChars / 4));
    const snippet = (start ? "…" : "") + oneLine(text.slice(start), snippetChars).toWellFormed();
    const { message } = entry;
    const from =
      message.role === "tool" ? message.toolName : message.role === "user" ? (message.origin ?? "user") : "assistant";
    best = [...best, { entryId: entry.id, time: entry.time, from, snippet, score }]
      .sort((a, b) => b.score - a.score)
      .slice(0, limit);
  }
  return { matches: best.map(({ score: _score, ...match }) => match), total };
}
