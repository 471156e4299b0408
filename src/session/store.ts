import { rmSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { SHORT_ID_LENGTH } from "../protocol/vocabulary.ts";
import { AmaError, EXIT, messageOf } from "../system/errors.ts";
import { namesIn } from "../system/files.ts";
import { realPath, workspaceKey } from "../system/paths.ts";
import { didYouMean } from "../system/suggest.ts";
import { headerIfAny, standInHeader } from "./header.ts";
import { lockSession } from "./log-file.ts";
import { readName } from "./names.ts";

const EXTENSION = ".jsonl";

export interface SessionSummary {
  id: string;
  file: string;
  cwd: string;
  title: string;
  /** What the user has called it. */
  name?: string;
  createdAt: string;
  updatedAt: string;
  bytes: number;
}

/** The folder beside a log, for what else belongs to its session: spilled output, the logs of its subagents. */
export const sessionFolder = (file: string): string =>
  file.endsWith(EXTENSION) ? file.slice(0, -EXTENSION.length) : `${file}.d`;

/** The saved sessions: a folder for each workspace, and in it a log for each session. */
export class SessionStore {
  readonly root: string;
  readonly #wording: { noun: string; listCommand: string };

  constructor(root: string, wording = { noun: "session", listCommand: "ama sessions list --all" }) {
    this.root = root;
    this.#wording = wording;
  }

  pathFor(cwd: string, id: string): string {
    return join(this.root, workspaceKey(cwd), id + EXTENSION);
  }

  /** The logs of one workspace, or of all. */
  files(cwd?: string): string[] {
    return (cwd === undefined ? namesIn(this.root) : [workspaceKey(cwd)]).flatMap((key) =>
      namesIn(join(this.root, key))
        .filter((name) => name.endsWith(EXTENSION))
        .map((name) => join(this.root, key, name)),
    );
  }

  /** Newest first. Only the first line of each log is read. */
  list(workspace?: string, onUnreadable: (message: string) => void = () => {}): SessionSummary[] {
    const summaries = this.files(workspace).flatMap((file) => {
      try {
        const { size, mtime, mtimeMs } = statSync(file);
        // A process that died between making the file and writing to it has left no session.
        if (!size) return [];
        const { id, cwd, title, createdAt, damaged } = headerIfAny(file, workspace) ?? standInHeader(file, workspace);
        if (damaged) onUnreadable(`The start of ${file} is damaged.`);
        const name = readName(sessionFolder(file));
        return [
          { mtimeMs, summary: { id, file, cwd, title, name, createdAt, updatedAt: mtime.toISOString(), bytes: size } },
        ];
      } catch (error) {
        onUnreadable(messageOf(error));
        return [];
      }
    });
    return summaries.sort((a, b) => b.mtimeMs - a.mtimeMs).map(({ summary }) => summary);
  }

  /** The log that was last written in a workspace. A damaged one is not passed over for an older one. */
  latest(cwd: string, passesOver?: (file: string) => boolean): string {
    const newest = lastWritten(this.files(cwd), passesOver);
    if (newest) return newest;
    throw new AmaError(EXIT.session, `There is no session to continue in ${cwd}. See: ama sessions list --all`);
  }

  /** The log for an id, the start of an id, a name or a path. */
  find(reference: string, cwd: string): string {
    if (reference.endsWith(EXTENSION)) return resolve(cwd, reference);
    const files = this.files();
    const idOf = (file: string): string => basename(file, EXTENSION);
    const wanted = reference.toLowerCase();
    const named = (among: string[]): string[] =>
      among.filter((file) => readName(sessionFolder(file))?.toLowerCase() === wanted);
    const byId = reference ? files.filter((file) => idOf(file).startsWith(wanted)) : [];
    // A name such as "db" is also the start of some id, which the user does not mean.
    const here = byId.length && wanted.length >= SHORT_ID_LENGTH ? [] : named(this.files(realPath(cwd)));
    const latestHere = lastWritten(here);
    const matches = latestHere ? [latestHere] : byId.length ? byId : named(files);
    const [only, another] = matches;
    if (only && !another) return only;
    if (only) {
      const ids = matches.slice(0, 5).map(idOf).join(", ");
      throw new AmaError(
        EXIT.session,
        `Several ${this.#wording.noun}s match "${reference}": ${ids}. Give more of the id.`,
      );
    }
    const starts = files.map((file) => idOf(file).slice(0, Math.max(reference.length, SHORT_ID_LENGTH)));
    throw new AmaError(
      EXIT.session,
      `There is no ${this.#wording.noun} "${reference}".${didYouMean(reference, starts)} See: ${this.#wording.listCommand}`,
    );
  }

  delete(file: string): void {
    if (!this.files().includes(file))
      throw new AmaError(EXIT.session, `${file} is not one of the sessions in ${this.root}.`);
    const lock = lockSession(file);
    try {
      rmSync(sessionFolder(file), { recursive: true, force: true });
      rmSync(file);
    } finally {
      lock.release();
    }
  }
}

function lastWritten(files: string[], passesOver?: (file: string) => boolean): string | undefined {
  return files
    .map((file) => ({ file, stats: statSync(file, { throwIfNoEntry: false }) }))
    .filter(({ stats }) => stats?.size)
    .sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0))
    .find(({ file }) => !passesOver?.(file))?.file;
}
