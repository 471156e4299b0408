import { isUnfinishedJob } from "../../session/jobs/unfinished.ts";
import { markdownPieces } from "../../session/markdown.ts";
import { writeName } from "../../session/names.ts";
import { sessionFolder } from "../../session/store.ts";
import { trajectoryPieces } from "../../session/trajectory.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { usageError } from "../arguments.ts";
import type { Command, Invocation } from "../command.ts";
import { readSession, sessionStore } from "../saved-sessions.ts";
import { list, search, show } from "../sessions/browse.ts";
import { prune } from "../sessions/prune.ts";
import { stats } from "../sessions/stats.ts";

const ACTIONS = ["list", "show", "search", "export", "name", "stats", "delete", "prune"] as const;
const MAX_BACKLOG_CHARS = 1_000_000;

async function exportSession(invocation: Invocation, [reference, surplus]: string[]): Promise<void> {
  const { stdout } = invocation.console;
  if (surplus !== undefined) throw usageError(`export prints one session. To save it, add: > ${surplus}`);
  const piecesOf =
    invocation.args.choice("format", ["markdown", "atif"]) === "atif" ? trajectoryPieces : markdownPieces;
  for (const piece of piecesOf(readSession(invocation, reference))) {
    stdout.write(piece);
    if (stdout.backlog > MAX_BACKLOG_CHARS) await stdout.flush();
  }
}

function name(invocation: Invocation, [reference, ...words]: string[]): void {
  const log = readSession(invocation, reference);
  if (words.length && log.path) {
    log.rename(words.join(" ") === "-" ? "" : words.join(" "));
    writeName(sessionFolder(log.path), log.name);
  }
  invocation.console.print(log.name ?? "The session has no name.");
}

function remove(invocation: Invocation, references: string[]): void {
  if (!references.length) throw usageError("Name the sessions to delete. See: ama sessions list");
  const store = sessionStore(invocation);
  for (const file of new Set(references.map((reference) => store.find(reference, invocation.cwd)))) {
    if (isUnfinishedJob(file))
      throw new AmaError(EXIT.session, `${file} is an unfinished job. End it first, with: ama jobs stop ID`);
    store.delete(file);
    invocation.console.print(`Deleted ${file}`);
  }
}

export const command: Command = {
  about: "Works with saved sessions. SESSION is an id, the start of one, a name, or a log's path.",
  usage: [
    "sessions [list]",
    "sessions show SESSION",
    "sessions search WORDS...",
    "sessions export SESSION       as Markdown, or as a trajectory",
    "sessions name SESSION [NAME]",
    "sessions stats                tokens, cost and cache, by day and model",
    "sessions delete SESSION...",
    "sessions prune                delete old sessions that have no name",
  ],
  flags: [
    ["--all", "list, search, stats, prune: the sessions of every folder"],
    ["--full", "show: whole tool calls and results"],
    ["--format <format>", "export: markdown (the default), or atif for Harbor"],
    ["--days <n>", "stats: only the last n days"],
    ["--older-than <days>", "prune: unused for this long (default: 30)"],
    ["--dry-run", "prune: only list them"],
    ["-y, --yes", "prune: do not ask"],
    ["--json", "Print JSON; for show, an entry a line"],
    ["--profile <file>", "Use the sessionDir of this profile"],
  ],
  examples: [
    "ama sessions search migration --all",
    "ama sessions export 3f2a9c1e > session.md",
    "ama sessions export 3f2a9c1e --format atif > trajectory.json",
    "ama sessions stats --all --days 7",
    "ama sessions show 3f2a9c1e --full",
    "ama sessions name 3f2a9c1e billing-fix",
    "ama sessions delete billing-fix",
    "ama sessions prune --older-than 90 --dry-run",
  ],
  async run(invocation) {
    const [action, ...words] = invocation.args.action("sessions", ACTIONS, "list");
    if (words.length && ["list", "stats", "prune"].includes(action))
      throw usageError(`ama sessions ${action} takes no "${words[0]}". See --help.`);
    const handlers = { list, show, search, export: exportSession, name, stats, delete: remove, prune };
    await handlers[action](invocation, words);
  },
};
