// A worker's repositories: each snapshot once, and a copy of it for each call.
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { namesIn, statIfExists } from "../system/files.ts";
import { isLocked, type Lock, tryLock } from "../system/lock.ts";
import { type Env, realPath } from "../system/paths.ts";
import { type GitOptions, runGit } from "../system/processes/git.ts";
import type { ProcessRunner } from "../system/processes/process.ts";
import { IDENTITY, listed } from "../system/worktrees/checkout.ts";
import { fields } from "../system/worktrees/work.ts";
import { type CallResult, MAX_BUNDLE_BYTES, type Snapshot } from "./messages.ts";

const FOLDER = "ama-worker-";
const MAX_IDLE_SNAPSHOTS = 3;
/** A folder that is younger may be that of a worker which is about to lock it. */
const STARTING_MS = 5000;

export interface Copy {
  /** The top of the checkout, and the call's working directory in it. */
  top: string;
  cwd: string;
  /** For the call's own use. */
  scratch: string;
  /** What the checkout now holds that the snapshot did not. Undefined when nothing has changed. */
  changes(message: string): Promise<CallResult["changes"]>;
  dispose(): Promise<void>;
}

interface Kept {
  gitDir: string;
  ready: Promise<void>;
  users: number;
}

function removeFoldersOfTheDead(): void {
  for (const name of namesIn(tmpdir()).filter((each) => each.startsWith(FOLDER))) {
    const folder = join(tmpdir(), name);
    const { uid, mtimeMs = 0 } = statIfExists(folder) ?? {};
    if (uid === process.getuid?.() && Date.now() - mtimeMs > STARTING_MS && !isLocked(join(folder, "lock")))
      rmSync(folder, { recursive: true, force: true });
  }
}

export class Copies {
  readonly #processes: ProcessRunner;
  readonly #env: Env;
  readonly #folder: string;
  readonly #lock: Lock | undefined;
  readonly #kept = new Map<string, Kept>();

  constructor(processes: ProcessRunner, env: Env) {
    removeFoldersOfTheDead();
    this.#processes = processes;
    // The machine's own filters and line ends would change files on their way through.
    this.#env = { ...env, ...IDENTITY, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1", XDG_CONFIG_HOME: devNull };
    this.#folder = realPath(mkdtempSync(join(tmpdir(), FOLDER)));
    this.#lock = tryLock(join(this.#folder, "lock"));
  }

  async open({ commit, prefix }: Snapshot, fetchBundle: () => Promise<Uint8Array>): Promise<Copy> {
    const kept = this.#keep(commit, fetchBundle);
    const scratch = mkdtempSync(join(this.#folder, "call-"));
    const [top, indexFile] = [join(scratch, "repository"), join(scratch, "index")];
    // The agent's own .git is never asked: it could name a program for git to run.
    const git = (...args: string[]): Promise<string> => this.#git(args, { cwd: top, gitDir: kept.gitDir, indexFile });
    const dispose = async (): Promise<void> => {
      kept.users--;
      await rm(scratch, { recursive: true, force: true }).catch(() => {});
    };
    try {
      await kept.ready;
      mkdirSync(top);
      await git("read-tree", "-u", "--reset", commit);
      mkdirSync(join(top, prefix), { recursive: true });
      makeRepository(join(top, ".git"), commit, join(kept.gitDir, "objects"));
      copyFileSync(indexFile, join(top, ".git", "index"));
    } catch (error) {
      await dispose();
      throw error;
    }
    const changes: Copy["changes"] = async (message) => {
      await git("add", "--all");
      const lines = fields(await git("diff-index", "--cached", "-z", commit));
      if (!lines.length) return undefined;
      const nested = lines.filter((_path, at) => at % 2 && lines[at - 1]?.includes(" 160000 "));
      if (nested.length)
        throw new Error(`It made a repository of its own, which cannot travel back: ${listed(nested)}`);
      const tip = (await git("commit-tree", "-p", commit, "-m", message, (await git("write-tree")).trim())).trim();
      const [file, ref] = [join(scratch, "changes.bundle"), `refs/ama/${crypto.randomUUID()}`];
      await git("update-ref", ref, tip);
      await git("bundle", "create", "--quiet", file, `${commit}..${ref}`);
      if (statSync(file).size > MAX_BUNDLE_BYTES)
        throw new Error(`Its changes are over ${MAX_BUNDLE_BYTES / 2 ** 20} MiB, and cannot travel back.`);
      return { commit: tip, bundle: (await Bun.file(file).bytes()).toBase64() };
    };
    return { top, cwd: realPath(join(top, prefix)), scratch, changes, dispose };
  }

  dispose(): void {
    this.#lock?.release();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #keep(commit: string, fetchBundle: () => Promise<Uint8Array>): Kept {
    const kept = this.#kept.get(commit) ?? this.#unpack(commit, fetchBundle);
    kept.users++;
    this.#kept.delete(commit);
    this.#kept.set(commit, kept);
    for (const [each, { gitDir }] of [...this.#kept].filter(([, { users }]) => !users).slice(0, -MAX_IDLE_SNAPSHOTS)) {
      this.#kept.delete(each);
      rmSync(gitDir, { recursive: true, force: true });
    }
    return kept;
  }

  #unpack(commit: string, fetchBundle: () => Promise<Uint8Array>): Kept {
    const gitDir = mkdtempSync(join(this.#folder, "snapshot-"));
    const unpack = async (): Promise<void> => {
      const file = join(gitDir, "bundle");
      makeRepository(gitDir, commit);
      await Bun.write(file, await fetchBundle());
      await this.#git(["bundle", "unbundle", file], { cwd: gitDir, gitDir });
      rmSync(file);
    };
    const ready = unpack().catch((error: unknown) => {
      this.#kept.delete(commit);
      rmSync(gitDir, { recursive: true, force: true });
      throw error;
    });
    return { gitDir, ready, users: 0 };
  }

  async #git(args: string[], options: Omit<GitOptions, "env">): Promise<string> {
    return (await runGit(this.#processes, args, { ...options, env: this.#env })).stdout;
  }
}

/** What `git init` and a first commit would leave, without the cost of their processes for every call. */
function makeRepository(gitDir: string, head: string, sharedObjects?: string): void {
  for (const folder of ["objects/info", "refs/heads"]) mkdirSync(join(gitDir, folder), { recursive: true });
  const format = head.length > 40 ? "1\n[extensions]\n\tobjectformat = sha256" : "0";
  writeFileSync(join(gitDir, "config"), `[core]\n\trepositoryformatversion = ${format}\n`);
  writeFileSync(join(gitDir, "HEAD"), "ref: refs/heads/main\n");
  if (!sharedObjects) return;
  writeFileSync(join(gitDir, "refs/heads/main"), `${head}\n`);
  writeFileSync(join(gitDir, "objects/info/alternates"), `${sharedObjects}\n`);
}
