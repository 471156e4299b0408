import { totalTokens } from "../../model/usage.ts";
import { SHORT_ID_LENGTH } from "../../protocol/vocabulary.ts";
import { formatCost } from "../../protocol/wording.ts";
import { parseEntry } from "../../session/entries.ts";
import { linesForward } from "../../session/lines.ts";
import { lastRunIsOpen } from "../../session/run-record.ts";
import { describeMatch, searchEntries } from "../../session/search.ts";
import { localTime } from "../../session/stats.ts";
import type { SessionSummary } from "../../session/store.ts";
import { realPath } from "../../system/paths.ts";
import { count, oneLine } from "../../system/text.ts";
import { usageError } from "../arguments.ts";
import type { Invocation } from "../command.ts";
import { table } from "../console.ts";
import { readSession, sessionStore } from "../saved-sessions.ts";
import { entryText } from "../transcript-text.ts";

const MATCHES_PER_SESSION = 3;

/** The sessions of this folder or, with `--all`, of every one. */
export function sessionsInScope(invocation: Invocation): SessionSummary[] {
  const { args, console, cwd } = invocation;
  return sessionStore(invocation).list(args.has("all") ? undefined : realPath(cwd), (problem) => console.note(problem));
}

export const noneText = ({ args }: Invocation, what: string): string =>
  args.has("all") ? `There are no ${what}.` : `There are no ${what} in this folder. Try --all.`;

const cellsOf = ({ id, updatedAt, cwd, name, title }: SessionSummary, all: boolean): string[] => [
  id.slice(0, SHORT_ID_LENGTH),
  localTime(updatedAt),
  ...(all ? [cwd] : []),
  oneLine(name ? `[${name}] ${title}` : title, 70),
];

export function sessionTable({ args }: Invocation, sessions: SessionSummary[]): string {
  const all = args.has("all");
  return table([["ID", "UPDATED", ...(all ? ["FOLDER"] : []), "TITLE"], ...sessions.map((each) => cellsOf(each, all))]);
}

export function list(invocation: Invocation): void {
  const { args, console } = invocation;
  const sessions = sessionsInScope(invocation);
  if (args.has("json")) console.json(sessions, 2);
  else console.print(sessions.length ? sessionTable(invocation, sessions) : noneText(invocation, "sessions"));
}

export async function show(invocation: Invocation, [reference]: string[]): Promise<void> {
  const { args, console } = invocation;
  const log = readSession(invocation, reference);
  const { header, state } = log;
  if (args.has("json")) console.json(header);
  else console.print(`Session ${header.id}\n${header.cwd}\n${log.file}`);
  for (const entry of log.branchForward()) {
    const text = args.has("json") ? undefined : entryText(entry, args.has("full"));
    if (args.has("json")) console.json(entry);
    else if (text) console.print(text);
    if (console.stdout.backlog > 1_000_000) await console.stdout.flush();
  }
  if (!args.has("json") && lastRunIsOpen(log)) console.print("\n[run has not ended: it is going on, or was killed]");
  const { costUsd, estimated } = state.spent;
  const cost = costUsd === undefined ? "" : `, ${formatCost(costUsd)}`;
  if (!args.has("json")) console.print(`\n${estimated ? "About " : ""}${totalTokens(state.spent)} tokens${cost}`);
}

export function search(invocation: Invocation, words: string[]): void {
  const { args, console } = invocation;
  const query = words.join(" ").trim();
  if (!query) throw usageError("Give the words to look for, as in: ama sessions search migration");
  const found = sessionsInScope(invocation).flatMap((session) => {
    const entries = linesForward(session.file).flatMap((line) =>
      [parseEntry(line)].filter((entry) => entry !== undefined),
    );
    const { matches, total } = searchEntries(entries, query, { limit: MATCHES_PER_SESSION, snippetChars: 100 });
    return total || session.name?.toLowerCase().includes(query.toLowerCase()) ? [{ ...session, matches, total }] : [];
  });
  if (args.has("json")) console.json(found, 2);
  else if (!found.length) console.print(noneText(invocation, "matches"));
  else {
    for (const { matches, total, ...session } of found) {
      const more = total > matches.length ? [`and ${count(total - matches.length, "more message")}`] : [];
      console.print(
        [cellsOf(session, args.has("all")).join("  "), ...matches.map(describeMatch), ...more].join("\n    "),
      );
    }
  }
}
