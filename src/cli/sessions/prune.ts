import { isatty } from "node:tty";
import { isUnfinishedJob } from "../../session/jobs/unfinished.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { count } from "../../system/text.ts";
import { usageError } from "../arguments.ts";
import type { Invocation } from "../command.ts";
import { confirm } from "../confirm.ts";
import { sessionStore } from "../saved-sessions.ts";
import { noneText, sessionsInScope, sessionTable } from "./browse.ts";

const DEFAULT_DAYS = 30;
const DAY_MS = 24 * 60 * 60 * 1000;

function ageInDays({ args }: Invocation): number {
  const given = args.text("older-than") ?? String(DEFAULT_DAYS);
  const days = /^(\d+(?:\.\d+)?) ?(?:d|days?)?$/i.exec(given)?.[1];
  if (days === undefined) throw usageError(`--older-than must be a number of days, not "${given}".`);
  return Number(days);
}

/** Deletes the sessions that have long been unused. One that has a name, is open or is an unfinished job stays. */
export async function prune(invocation: Invocation): Promise<void> {
  const { args, console } = invocation;
  const json = args.has("json");
  const days = ageInDays(invocation);
  const old = sessionsInScope(invocation).filter(
    ({ name, updatedAt, file }) =>
      !name && Date.parse(updatedAt) <= Date.now() - days * DAY_MS && !isUnfinishedJob(file),
  );
  if (!json)
    console.print(
      old.length
        ? sessionTable(invocation, old)
        : noneText(invocation, `unnamed sessions older than ${count(days, "day")}`),
    );
  if (!old.length || args.has("dry-run")) {
    if (json) console.json(old, 2);
    return;
  }
  if (!args.has("yes")) {
    if (json || !isatty(0))
      throw usageError(`Nothing was deleted. Add --yes to delete ${count(old.length, "session")}.`);
    await console.stdout.flush();
    if (!(await confirm(`Delete ${count(old.length, "session")}?`)))
      throw new AmaError(EXIT.failed, "Nothing was deleted.");
  }
  const store = sessionStore(invocation);
  const deleted = old.filter(({ file }) => {
    try {
      store.delete(file);
      return true;
    } catch (error) {
      if (!(error instanceof AmaError)) throw error;
      console.note(`${file} is in use, and stays.`);
      return false;
    }
  });
  if (json) console.json(deleted, 2);
  else console.print(`Deleted ${count(deleted.length, "session")}.`);
}
