import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { AmaError, EXIT, messageOf } from "../system/errors.ts";
import { workspaceKey } from "../system/paths.ts";
import { parseEntry, parseHeader, SESSION_FORMAT_VERSION, type SessionHeader } from "./entries.ts";
import { linesForward } from "./lines.ts";

const MAX_LINES_SEARCHED = 100;

/** What can be told of a log from its name and place. `likelyCwd` is taken if the log lies in that folder's place. */
export function standInHeader(file: string, likelyCwd: string | undefined, createdAt?: string): SessionHeader {
  return {
    type: "session",
    version: SESSION_FORMAT_VERSION,
    id: basename(file, ".jsonl"),
    cwd: likelyCwd && workspaceKey(likelyCwd) === basename(dirname(file)) ? likelyCwd : "",
    createdAt: createdAt ?? statSync(file).mtime.toISOString(),
    agent: { name: "ama", version: "" },
    title: "(damaged)",
    damaged: true,
  };
}

function findHeader(file: string, likelyCwd: string | undefined): SessionHeader | undefined {
  for (const line of linesForward(file, 2048).take(MAX_LINES_SEARCHED)) {
    const header = parseHeader(line);
    if (header) return header;
    const entry = parseEntry(line);
    if (entry) return standInHeader(file, likelyCwd, entry.time);
  }
  return undefined;
}

/** A log's first line or, where that is damaged and entries follow, a stand-in. Undefined when nothing can be read. */
export function headerIfAny(file: string, likelyCwd?: string): SessionHeader | undefined {
  let header: SessionHeader | undefined;
  try {
    header = findHeader(file, likelyCwd);
  } catch (error) {
    throw new AmaError(EXIT.session, `Cannot read the session ${file}: ${messageOf(error)}`);
  }
  if (!header || header.version <= SESSION_FORMAT_VERSION) return header;
  throw new AmaError(
    EXIT.session,
    `${file} has format version ${header.version}, which needs a newer ama. Update ama.`,
  );
}

export function readHeader(file: string, likelyCwd?: string): SessionHeader {
  const header = headerIfAny(file, likelyCwd);
  if (header) return header;
  throw new AmaError(
    EXIT.session,
    `${file} is damaged, or is no session: it has no header, and no entry to go on from.`,
  );
}
