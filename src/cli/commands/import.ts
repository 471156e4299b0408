import { existsSync } from "node:fs";
import { join } from "node:path";
import { isatty } from "node:tty";
import { importLog } from "../../features/other-agents/import/importing.ts";
import { type TheirLog, theirLogs } from "../../features/other-agents/import/their-logs.ts";
import { SHORT_ID_LENGTH } from "../../protocol/vocabulary.ts";
import { SessionStore } from "../../session/store.ts";
import type { Site } from "../../settings/other-agents/adopted.ts";
import { AGENT_TITLES, siteOf } from "../../settings/other-agents/finding.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { resolvePath } from "../../system/paths.ts";
import { count, redact } from "../../system/text.ts";
import { usageError } from "../arguments.ts";
import type { Command, Invocation } from "../command.ts";
import { table } from "../console.ts";
import { settingsFor } from "../session-flags.ts";

const MAX_OFFERED = 20;

/** A path, or the start of the id of one of this folder's logs. */
function fileNamed(given: string, site: Site): string {
  const file = resolvePath(site.cwd, given, site.env);
  if (existsSync(file) || !/^[\da-f-]+$/i.test(given)) return file;
  const [only, another] = theirLogs(site)
    .filter(({ id }) => id.startsWith(given.toLowerCase()))
    .take(2);
  if (another) throw usageError(`Several logs match "${given}". Give more of the id.`);
  return only?.file ?? file;
}

/** Lists the logs and, at a terminal, asks for one. */
async function offer({ args, console }: Invocation, logs: TheirLog[]): Promise<string | undefined> {
  if (args.has("json")) return void console.json(logs, 2);
  if (!logs.length)
    return void console.print("Neither Claude Code nor Codex has a log of this folder. Name one: ama import FILE");
  const asks = isatty(0) && isatty(1);
  const rows = logs.map(({ agent, id, updatedAt, title }, index) => [
    asks ? `${index + 1}` : id,
    AGENT_TITLES[agent],
    updatedAt.slice(0, 16).replace("T", " "),
    title,
  ]);
  console.print(table([[asks ? "" : "ID", "AGENT", "UPDATED (UTC)", "FIRST PROMPT"], ...rows]));
  if (!asks) return void console.print("\nTo import one: ama import ID");
  await console.stdout.flush();
  const typed = prompt("\nIts number, or Enter for none:")?.trim();
  const chosen = logs[Number(typed) - 1];
  if (typed && !chosen) throw usageError(`"${typed}" is not a number from 1 to ${logs.length}.`);
  return chosen?.file;
}

export const command: Command = {
  about:
    "Turns a log of Claude Code or Codex into a session of this folder, and prints its id. The log is not changed.",
  usage: ["import             offers this folder's logs", "import FILE | ID"],
  flags: [["--json", "Print JSON"]],
  examples: ["ama import", "ama import ~/Downloads/rollout.jsonl --json"],
  async run(invocation) {
    const { args, console } = invocation;
    args.refuseWordsAfter("import", 1);
    const { cwd, env, dirs, credentials } = await settingsFor(invocation);
    if (!dirs.data) throw new AmaError(EXIT.session, "There is no folder for sessions. Set HOME or AMA_DATA_DIR.");
    const [site, [given]] = [siteOf(cwd, env, dirs), args.words];
    const offered = (): TheirLog[] =>
      [...theirLogs(site).take(MAX_OFFERED)].map((log) => ({ ...log, title: redact(log.title, credentials.secrets) }));
    const file = given === undefined ? await offer(invocation, offered()) : fileNamed(given, site);
    if (file === undefined) return EXIT.ok;
    const { sessionId, agent, prompts, damaged } = await importLog(
      file,
      cwd,
      new SessionStore(join(dirs.data, "sessions")),
      credentials.secrets,
    );
    if (damaged) console.note(`Passed over ${count(damaged, "line")} that could not be read.`);
    if (args.has("json")) return void console.json({ sessionId });
    console.print(sessionId);
    console.note(
      `Imported ${count(prompts, "prompt")} from ${AGENT_TITLES[agent]}. Go on with: ama -r ${sessionId.slice(0, SHORT_ID_LENGTH)}`,
    );
    return EXIT.ok;
  },
};
