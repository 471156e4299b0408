import { mkdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { namesIn } from "../../system/files.ts";
import { type Lock, tryLock } from "../../system/lock.ts";
import { isInside } from "../../system/paths.ts";
import type { SnapshotSite } from "./site.ts";
import type { PathState } from "./store/nodes.ts";
import type { Trees } from "./store/trees.ts";

const VERSION = 1;
const HEARTBEAT_MS = 500;
/** A rewind needs the time of a crash for as long as it has the snapshots. */
const CRASH_KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/** What one session may be changing, as the others see it. */
export interface Claim {
  version: number;
  session: string;
  /** The workspace whose store has the trees. */
  workspace: string;
  startedAt: number;
  endedAt?: number;
  crashed?: true;
  /** A command runs, which could change anything in these folders. Set before its opening snapshot. */
  folders?: string[];
  /** In place of a command, `write` or `edit` runs with its hooks. What `paths` lists is surely their work. */
  onlyWrites?: boolean;
  /** Set once the command may start. */
  before?: Trees;
  after?: Trees;
  paths?: Record<string, { before: PathState; after?: PathState }>;
}

const folderFor = ({ store }: SnapshotSite): string => `${dirname(store.gitDir)}-activity`;

function write(file: string, claim: Claim): void {
  writeFileSync(`${file}.new`, JSON.stringify(claim), { mode: 0o600 });
  renameSync(`${file}.new`, file);
}

function parse(file: string): Claim | undefined {
  try {
    const claim: Claim = JSON.parse(readFileSync(file, "utf8"));
    return claim.version === VERSION ? claim : undefined;
  } catch {
    return undefined;
  }
}

/** A claim, which is given its end if its process has died. */
function readClaim(file: string): Claim | undefined {
  const seen = parse(file);
  const lock = seen && seen.endedAt === undefined ? tryLock(`${file}.lock`) : undefined;
  if (!lock) return seen;
  try {
    const claim = parse(file);
    if (!claim || claim.endedAt !== undefined) return claim;
    const endedAt = Math.min(statSync(file).mtimeMs + 2 * HEARTBEAT_MS, Date.now() - 1);
    write(file, { ...claim, endedAt, crashed: true });
    return { ...claim, endedAt, crashed: true };
  } finally {
    lock.release();
  }
}

function readClaims(folder: string): Map<string, Claim> {
  const files = namesIn(folder).flatMap((name) => (name.endsWith(".json") ? join(folder, name) : []));
  return new Map(files.map((file) => [file, readClaim(file)]).filter((pair): pair is [string, Claim] => !!pair[1]));
}

export const claimOf = (workspace: SnapshotSite, id: string): Claim | undefined =>
  readClaim(join(folderFor(workspace), `${id}.json`));

/** What other sessions did, or are still doing, at any time since `own` started. */
export const claimsBeside = (workspace: SnapshotSite, own: Claim): Claim[] =>
  [...readClaims(folderFor(workspace)).values()]
    .filter(({ session, endedAt = Number.POSITIVE_INFINITY }) => session !== own.session && endedAt >= own.startedAt)
    .sort((a, b) => a.startedAt - b.startedAt);

function concerns({ folders, paths = {} }: Claim, other: Claim): boolean {
  const own = [...(folders ?? []), ...Object.keys(paths)];
  const theirs = [...(other.folders ?? []), ...Object.keys(other.paths ?? {})];
  return !!folders && own.some((one) => theirs.some((each) => isInside(one, each) || isInside(each, one)));
}

/** Removes the claims that no running command will have to be compared with. */
function sweep(folder: string): void {
  const claims = readClaims(folder);
  const running = [...claims.values()].filter(({ endedAt }) => endedAt === undefined);
  for (const [file, claim] of claims) {
    const { endedAt, crashed } = claim;
    if (endedAt === undefined || (crashed && Date.now() - endedAt < CRASH_KEPT_MS)) continue;
    if (!running.some((other) => other.startedAt <= endedAt && concerns(other, claim))) rmSync(file, { force: true });
  }
}

/** Tells every session with the same data folder, in any process, that this one is changing files. */
export class Announcements {
  readonly id = crypto.randomUUID();
  readonly claim: Claim;
  /** When it began, by the clock that stamps files. That one runs a few milliseconds behind. */
  readonly stampedAt: number;
  readonly #file: string;
  readonly #lock: Lock | undefined;
  readonly #heartbeat: Timer;

  constructor(workspace: SnapshotSite, session: string, folders?: string[]) {
    mkdirSync(folderFor(workspace), { recursive: true, mode: 0o700 });
    this.#file = join(folderFor(workspace), `${this.id}.json`);
    // Calls that were killed are given their end before this one can change anything.
    readClaims(folderFor(workspace));
    this.claim = { version: VERSION, session, workspace: workspace.path, startedAt: Date.now(), folders };
    this.#lock = tryLock(`${this.#file}.lock`);
    try {
      write(this.#file, this.claim);
      this.stampedAt = statSync(this.#file).mtimeMs;
    } catch (error) {
      this.#lock?.release();
      throw error;
    }
    this.#heartbeat = setInterval(() => this.#beat(), HEARTBEAT_MS).unref();
  }

  announce(more: Partial<Claim>): void {
    write(this.#file, Object.assign(this.claim, more));
  }

  end(more: Partial<Claim> = {}): void {
    clearInterval(this.#heartbeat);
    try {
      this.announce({ ...more, endedAt: Date.now() });
      sweep(dirname(this.#file));
    } catch {
      // Without its lock, others take it for a call that was killed, which is the careful reading.
    } finally {
      this.#lock?.release();
    }
  }

  #beat(): void {
    try {
      utimesSync(this.#file, new Date(), new Date());
    } catch {
      // The data folder has been removed, and nobody is left to tell.
    }
  }
}
