import type { Data } from "../../protocol/responses.ts";
import { parseEntry } from "../../session/entries.ts";
import type { JobList } from "../../session/jobs/job-list.ts";
import { linesForward } from "../../session/lines.ts";
import { searchEntries } from "../../session/search.ts";
import { Pace } from "../../system/pace.ts";

const MAX_MATCHES = 50;
const SNIPPET_CHARS = 140;

async function snippetIn(file: string, query: string, words: string[], pace: Pace): Promise<string | undefined> {
  // Most lines are passed over without being parsed.
  const asLogged = words.map((word) => new RegExp(RegExp.escape(JSON.stringify(word).slice(1, -1)), "iu"));
  for (const line of linesForward(file)) {
    if (pace.isDue) await pace.breathe();
    const entry = asLogged.every((pattern) => pattern.test(line)) ? parseEntry(line) : undefined;
    const [match] = entry ? searchEntries([entry], query, { limit: 1, snippetChars: SNIPPET_CHARS }).matches : [];
    if (match) return match.snippet;
  }
  return undefined;
}

export async function matchesFor(list: JobList, query: string, gone: AbortSignal): Promise<Data<"get_matches">> {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const matches: Data<"get_matches">["matches"] = [];
  const pace = new Pace();
  for (const { id, file, name, title, cwd } of list.store.list()) {
    gone.throwIfAborted();
    const known = [name, title, cwd].join("\n").toLowerCase();
    const isNamed = words.every((word) => known.includes(word) || id.startsWith(word));
    // A log may be deleted meanwhile.
    const snippet = isNamed ? undefined : await snippetIn(file, query, words, pace).catch(() => undefined);
    const job = isNamed || snippet ? list.readable(file) : undefined;
    if (job && matches.push({ job, snippet }) === MAX_MATCHES) break;
  }
  return { matches };
}
