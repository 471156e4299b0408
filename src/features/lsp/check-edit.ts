import { within } from "../../system/abort.ts";
import { sourceAt, tellOfEdit } from "./project.ts";
import type { LanguageServer, Problem } from "./server.ts";

/** What the files around an edit may take when the edit's result has gone without waiting. */
const LATE_MS = 2000;
const MARGIN_MS = 50;

export interface EditedSource {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

export interface Finding extends Problem {
  path: string;
}

export interface EditCheck {
  caused: Finding[];
  fixed: number;
  checked: string[];
  /** Files that may use what was edited, and for which there was no time. */
  unchecked: number;
}

type Located = Finding & { source: string };

async function errorsIn(server: LanguageServer, path: string, text: string | undefined): Promise<Located[]> {
  if (text === undefined) return [];
  server.sync(path, text);
  const lines = text.split(/\r\n?|\n/);
  return (await server.errorsIn(path)).map((each) => ({ ...each, path, source: lines[each.line - 1]?.trim() ?? "" }));
}

async function errorsInTime(
  server: LanguageServer,
  paths: string[],
  share: number,
  deadline: number,
): Promise<Map<string, Located[]>> {
  const found = new Map<string, Located[]>();
  const ask = async (path: string): Promise<unknown> => found.set(path, await errorsIn(server, path, sourceAt(path)));
  const left = deadline - performance.now();
  await within(left > 0 ? left * share - MARGIN_MS : LATE_MS, Promise.allSettled(paths.map(ask)));
  return new Map(found);
}

/**
 * Lines move, so an old error is known by its message and the text of its line, or else by its message alone. One in a
 * file that has gone may have moved to a new one.
 */
function newAmong(after: Located[], before: Located[], edited: EditedSource[]): Located[] {
  const moved = new Set(
    edited.flatMap((each) => (each.before === undefined || each.after === undefined ? each.path : [])),
  );
  const kindOf = ({ path, message }: Located): string => `${moved.has(path) ? "" : path}\0${message}`;
  let [open, old] = [after, before];
  for (const keyOf of [(each: Located) => `${kindOf(each)}\0${each.source}`, kindOf]) {
    const byKey = Map.groupBy(old, keyOf);
    open = open.filter((each) => !byKey.get(keyOf(each))?.pop());
    old = [...byKey.values()].flat();
  }
  return open;
}

/**
 * Shows the server the files as they were and then as they are, and gives the errors that only the second has.
 * Related files that would take it past the deadline go unchecked.
 */
export async function checkEdit(
  server: LanguageServer,
  edited: EditedSource[],
  related: string[],
  deadline: number,
): Promise<EditCheck> {
  const [before, after]: [Located[], Located[]] = [[], []];
  let around = new Map<string, Located[]>();
  try {
    for (const { path, before } of edited) server.sync(path, before);
    for (const each of edited) before.push(...(await errorsIn(server, each.path, each.before)));
    if (server.answersRequests) around = await errorsInTime(server, related, 0.4, deadline);
  } finally {
    for (const each of edited) tellOfEdit(server, each.path, each.before, each.after);
  }
  for (const each of edited) after.push(...(await errorsIn(server, each.path, each.after)));
  const checked = edited.flatMap((each) => (each.after === undefined ? [] : each.path));
  const aroundNow = await errorsInTime(server, [...around.keys()], 1, deadline);
  for (const [path, errors] of aroundNow) {
    before.push(...(around.get(path) ?? []));
    after.push(...errors);
    checked.push(path);
  }
  const caused = newAmong(after, before, edited);
  return {
    caused,
    fixed: before.length - (after.length - caused.length),
    checked,
    unchecked: related.length - aroundNow.size,
  };
}
