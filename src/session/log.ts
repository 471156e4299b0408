import { noticeMessage } from "../model/messages.ts";
import type { Message } from "../model/types.ts";
import { textOf } from "../protocol/content.ts";
import { AmaError, codeOf, EXIT, messageOf } from "../system/errors.ts";
import { statIfExists } from "../system/files.ts";
import { inert, oneLine, wellFormedJson } from "../system/text.ts";
import { AMA_VERSION } from "../system/version.ts";
import { type Entry, type EntryBody, parseEntry, SESSION_FORMAT_VERSION, type SessionHeader } from "./entries.ts";
import { readHeader } from "./header.ts";
import { linesBackward, linesForward } from "./lines.ts";
import { LogFile } from "./log-file.ts";
import { readName, writeName } from "./names.ts";
import { branchBackward, SessionState, stateOf } from "./state.ts";
import { sessionFolder } from "./store.ts";

const TITLE_LENGTH = 120;
const MAX_GAPS_NAMED = 5;
/** A data folder that is read-only, as in many containers, is a choice. A disk that is full is a fault. */
const NO_PLACE_TO_SAVE = /^(?:EROFS|EACCES|EPERM|ENOTDIR|ENOENT|EEXIST|SQLITE_CANTOPEN|SQLITE_READONLY)/;

export class UnsavedError extends Error {
  constructor(path: string | undefined, cause: unknown) {
    super(`The session cannot be saved in ${path} (${messageOf(cause)}). Make room there, and then continue it.`);
  }
}

function firstMessageOf(entry: Entry): Message | undefined {
  if (entry.type === "queued") return entry.prompt.message;
  return entry.type === "message" ? entry.message : entry.type === "rewrite" ? entry.snapshot.messages[0] : undefined;
}

export interface OpenOptions {
  /** It is not locked, and what is appended stays in memory. */
  readOnly?: boolean;
  /** Where it is being opened, which stands in for a folder that a damaged header no longer names. */
  cwd?: string;
  onWarning?(message: string): void;
  /** An opening of the same file that is done with. What it read is taken over, unless the file has changed. */
  readBefore?: SessionLog;
}

export interface NewLog {
  id: string;
  cwd: string;
  /** Without it, the log is kept in memory. */
  path?: string;
  parentSession?: string;
}

/** A log for those who may add records of their own to it, and nothing that the loop relies on. */
export type PluginLog = Pick<
  SessionLog,
  | "header"
  | "path"
  | "file"
  | "name"
  | "rename"
  | "state"
  | "leafId"
  | "branch"
  | "branchForward"
  | "entries"
  | "stillHolds"
  | "appendCustom"
  | "appendNotice"
>;

/** A session's append-only record, and the state of its active branch. The format is in docs/formats.md. */
export class SessionLog {
  readonly header: SessionHeader;
  /** Where the log is, or will be once it has a message. */
  readonly path: string | undefined;
  /** Told when there is no place for the log, or it has a damaged entry. */
  onWarning: (message: string) => void = () => {};
  #state = new SessionState();
  #file: LogFile | undefined;
  #headerWritten = false;
  #wasOnDisk = false;
  /** Lines that are not on disk: there is no message yet, there is no disk, or it has refused them so far. */
  readonly #unwritten: string[] = [];
  #started = false;
  /** Why the last write failed. */
  #failure: unknown;
  #closed = false;
  #lastId = 0;
  #leafId: number | null = null;
  /** The last entry that had been written when this process last moved to another branch. */
  #movedAfter = 0;
  #name: string | undefined;
  /** The size of the file that the state was read from, while that is all there is to the state. */
  #sizeRead: number | undefined;

  private constructor(header: SessionHeader, path: string | undefined) {
    this.header = header;
    this.path = path;
  }

  static create({ id, cwd, path, parentSession }: NewLog): SessionLog {
    const agent = { name: "ama", version: AMA_VERSION } as const;
    const createdAt = new Date().toISOString();
    return new SessionLog(
      { type: "session", version: SESSION_FORMAT_VERSION, id, cwd, createdAt, agent, title: "", parentSession },
      path,
    );
  }

  /** Opens a log to go on with it. */
  static open(path: string, options: OpenOptions = {}): SessionLog {
    const log = new SessionLog(readHeader(path, options.cwd), path);
    log.onWarning = options.onWarning ?? log.onWarning;
    log.#headerWritten = true;
    log.#wasOnDisk = true;
    log.#started = true;
    log.#closed = options.readOnly ?? false;
    try {
      if (!options.readOnly) log.#file = new LogFile(path);
    } catch (error) {
      if (error instanceof AmaError) throw error;
      const way = "Make it writable, or add --no-session to go on without saving.";
      throw new AmaError(EXIT.session, `${path} cannot be added to (${messageOf(error)}). ${way}`);
    }
    log.#name = readName(sessionFolder(path));
    const { readBefore } = options;
    log.#sizeRead = statIfExists(path)?.size;
    if (readBefore && readBefore.#sizeRead !== undefined && readBefore.#sizeRead === log.#sizeRead)
      [log.#state, log.#leafId] = [readBefore.#state, readBefore.#leafId];
    else log.#load(undefined);
    log.#lastId = log.#leafId ?? 0;
    return log;
  }

  get state(): SessionState {
    return this.#state;
  }

  /** The file, once there is one. */
  get file(): string | undefined {
    return this.#headerWritten ? this.path : undefined;
  }

  /** Whether the file says all that it does. */
  get isSaved(): boolean {
    return this.#headerWritten && !this.#unwritten.length;
  }

  /** The newest entry of the active branch. */
  get leafId(): number | null {
    return this.#leafId;
  }

  /** What the user has called the session. */
  get name(): string | undefined {
    return this.#name;
  }

  /** Blank text removes the name. */
  rename(name: string): void {
    this.#name = oneLine(inert(name), TITLE_LENGTH).toWellFormed() || undefined;
    if (this.file && !this.#closed) writeName(sessionFolder(this.file), this.#name);
  }

  append(body: EntryBody): number {
    const id = this.#lastId + 1;
    this.#state.apply(body);
    this.#write({ id, parentId: this.#leafId, time: new Date().toISOString(), ...body });
    return id;
  }

  appendCustom(customType: string, data: unknown): void {
    this.append({ type: "custom", customType, data });
  }

  /** For an idle session, or one that is not open: the model reads it before the next prompt. */
  appendNotice(text: string): void {
    this.append({ type: "message", message: noticeMessage(text) });
  }

  /** Fills an empty log with another's entries as far as `lastId`. They keep their ids, times and branches. */
  copyFrom(source: PluginLog, lastId: number): void {
    for (const entry of source.entries()) {
      if (entry.id > lastId) break;
      this.#write(entry);
    }
    this.#load(undefined);
  }

  /** Goes on from an earlier entry, or from nothing. What came after it stays in the log, as another branch. */
  branchFrom(entryId: number | null, cause: string): void {
    const { standing } = this.#state;
    this.#movedAfter = this.#lastId;
    if (entryId === null) this.#state = new SessionState();
    else this.#load(entryId);
    this.#leafId = entryId;
    this.append({ type: "branch", cause, standing });
  }

  /** The branch that ends at `leafId` (by default the active one), newest first and through every rewrite. */
  branch(leafId: number | undefined = this.#leafId ?? undefined): Generator<Entry> {
    return branchBackward(this.#linesNewestFirst(), leafId);
  }

  /** Whether the active branch holds an entry that has been its leaf in this process. */
  stillHolds(entryId: number): boolean {
    return entryId > this.#movedAfter || this.branch().find(({ id }) => id <= entryId)?.id === entryId;
  }

  /** The active branch, oldest first. Only its ids are held in memory. */
  *branchForward(): Generator<Entry> {
    const onBranch = new Set(this.branch().map((entry) => entry.id));
    for (const entry of this.entries()) if (onBranch.has(entry.id)) yield entry;
  }

  /** Every entry of every branch, oldest first. */
  *entries(): Generator<Entry> {
    for (const lines of [this.file ? linesForward(this.file) : [], this.#unwritten]) {
      for (const line of lines) {
        const entry = parseEntry(line);
        if (entry) yield entry;
      }
    }
  }

  /** Throws an UnsavedError unless all that was appended is in the file. A log that has no file passes. */
  ensureSaved(): void {
    this.#recoverIfDeleted();
    if (this.#unwritten.length) this.#flush();
    if (this.#failure) throw new UnsavedError(this.path, this.#failure);
  }

  /** The same, and it resolves only when that would outlast a power cut. */
  async sync(): Promise<void> {
    this.ensureSaved();
    await this.#file?.sync().catch((error: unknown) => Promise.reject(new UnsavedError(this.path, error)));
  }

  close(): void {
    this.#recoverIfDeleted();
    this.#flush();
    this.#closed = true;
    this.#file?.close();
    this.#file = undefined;
  }

  #write(entry: Entry): void {
    this.#sizeRead = undefined;
    this.#unwritten.push(wellFormedJson(JSON.stringify(entry)));
    this.#lastId = entry.id;
    this.#leafId = entry.id;
    const first = firstMessageOf(entry);
    if (first && !this.#started) {
      this.#started = true;
      this.header.title = oneLine(textOf(first.content), TITLE_LENGTH).toWellFormed();
    }
    this.#flush();
  }

  #load(leafId: number | undefined): void {
    const gaps = new Set(this.header.damaged ? ["its first line"] : []);
    const onGap = (id: number | undefined): void => void gaps.add(id ? `entry ${id}` : "its last entry");
    const loaded = stateOf(branchBackward(this.#linesNewestFirst(), leafId, onGap));
    this.#state = loaded.state;
    // What is lost may have said that a call began.
    if (gaps.size) this.#state.unbegun.clear();
    this.#leafId = loaded.leafId;
    if (!gaps.size) return;
    this.#sizeRead = undefined;
    const named = [...gaps].slice(0, MAX_GAPS_NAMED).join(", ") + (gaps.size > MAX_GAPS_NAMED ? " and more" : "");
    this.onWarning(`${this.path} is damaged (${named}). The session goes on with all that could be read.`);
  }

  /** A command may have removed the data folder. The open file still has everything, and is written anew. */
  #recoverIfDeleted(): void {
    const content = this.#file?.contentIfDeleted();
    if (content === undefined) return;
    const unwritten = this.#unwritten.splice(0);
    for (const line of content.split("\n").slice(1).filter(Boolean).concat(unwritten)) this.#unwritten.push(line);
    this.#file?.close();
    this.#file = undefined;
    this.#headerWritten = false;
    this.onWarning(`${this.path} was deleted while it was in use, and is written again.`);
  }

  *#linesNewestFirst(): Generator<string> {
    yield* this.#unwritten.toReversed();
    if (this.file) yield* linesBackward(this.file);
  }

  #flush(): void {
    if (!this.path || !this.#started || this.#closed) return;
    let written = 0;
    this.#failure = undefined;
    try {
      this.#file ??= new LogFile(this.path);
      if (!this.#headerWritten) {
        this.#file.append(JSON.stringify(this.header));
        this.#headerWritten = true;
        if (this.#name) this.rename(this.#name);
      }
      for (const line of this.#unwritten) {
        this.#file.append(line);
        written++;
      }
    } catch (error) {
      if (this.#wasOnDisk || !NO_PLACE_TO_SAVE.test(codeOf(error) ?? "")) this.#failure = error;
      else this.#goOnUnsaved(error);
    }
    this.#wasOnDisk ||= this.#headerWritten;
    this.#unwritten.splice(0, written);
  }

  #goOnUnsaved(error: unknown): void {
    this.#closed = true;
    this.onWarning(
      `This session is not being saved, and cannot be undone (${messageOf(error)}). Set AMA_DATA_DIR to a writable folder.`,
    );
  }
}
