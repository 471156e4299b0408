import { formatCost, totalTokens } from "../../model/usage.ts";
import { SHORT_ID_LENGTH } from "../../session/store.ts";
import { realPath } from "../../system/paths.ts";
import { oneLine } from "../../system/text.ts";
import { usageError } from "../arguments.ts";
import type { Command, Invocation } from "../command.ts";
import { table } from "../console.ts";
import { readSession, sessionStore } from "../saved-sessions.ts";
import { entryText } from "../transcript-text.ts";

function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

function list(invocation: Invocation): void {
  const { args, console, cwd } = invocation;
  const all = args.has("all");
  const sessions = sessionStore(invocation).list(all ? undefined : realPath(cwd), (problem) => console.note(problem));
  if (args.has("json")) console.json(sessions, 2);
  else if (!sessions.length)
    console.print(all ? "There are no sessions." : "There are no sessions in this folder. Try --all.");
  else {
    const rows = sessions.map((each) => [
      each.id.slice(0, SHORT_ID_LENGTH),
      localTime(each.updatedAt),
      ...(all ? [each.cwd] : []),
      oneLine(each.title, 70),
    ]);
    console.print(table([["ID", "UPDATED", ...(all ? ["FOLDER"] : []), "TITLE"], ...rows]));
  }
}

async function show(invocation: Invocation, reference: string | undefined): Promise<void> {
  const { args, console } = invocation;
  const log = readSession(invocation, reference);
  const { header, state } = log;
  const onBranch = new Set(log.branch().map((entry) => entry.id));
  if (args.has("json")) console.json(header);
  else console.print(`Session ${header.id}\n${header.cwd}\n${log.file}`);
  for (const entry of log.entries()) {
    if (!onBranch.has(entry.id)) continue;
    const text = args.has("json") ? undefined : entryText(entry, args.has("full"));
    if (args.has("json")) console.json(entry);
    else if (text) console.print(text);
    if (console.stdout.backlog > 1_000_000) await console.stdout.flush();
  }
  const { costUsd, estimated } = state.spent;
  const cost = costUsd === undefined ? "" : `, ${formatCost(costUsd)}`;
  if (!args.has("json")) console.print(`\n${estimated ? "About " : ""}${totalTokens(state.spent)} tokens${cost}`);
}

export const command: Command = {
  about: "Works with saved sessions. SESSION is an id, the start of one, or a log's path.",
  usage: ["sessions [list]", "sessions show SESSION", "sessions delete SESSION..."],
  flags: [
    ["--all", "list: the sessions of every folder"],
    ["--full", "show: whole tool calls and results"],
    ["--json", "Print JSON; for show, an entry a line"],
  ],
  examples: ["ama sessions list --all", "ama sessions show 3f2a9c1e"],
  async run(invocation) {
    const [action, ...references] = invocation.args.action("sessions", ["list", "show", "delete"], "list");
    if (action === "list") return void list(invocation);
    if (action === "show") return void (await show(invocation, references[0]));
    if (!references.length) throw usageError("Name the sessions to delete. See: ama sessions list");
    const store = sessionStore(invocation);
    for (const file of new Set(references.map((reference) => store.find(reference, invocation.cwd)))) {
      store.delete(file);
      invocation.console.print(`Deleted ${file}`);
    }
  },
};
