// The coordinator's repository: what goes out of it as a snapshot, and what comes back as branches.
import { copyFileSync, existsSync, rmSync, statSync, utimesSync } from "node:fs";
import { join, resolve } from "node:path";
import { secretName } from "../permissions/secrets.ts";
import { AmaError, EXIT, messageOf } from "../system/errors.ts";
import { runGit } from "../system/processes/git.ts";
import { describeWork, type GitAccess, IDENTITY, newBranchId, startingPoint } from "../system/worktrees/checkout.ts";
import { fields, type Git, type Uncommitted, unfiltered } from "../system/worktrees/work.ts";
import { type CallResult, MAX_BUNDLE_BYTES, type Snapshot } from "./messages.ts";

/** The same tree then gives the same commit, which workers and the server have only once. */
export const TIMELESS = { ...IDENTITY, GIT_AUTHOR_DATE: "1000000000 +0000", GIT_COMMITTER_DATE: "1000000000 +0000" };
/** No tree of this size fits the limit once packed, and packing it would take long. */
const MAX_TREE_BYTES = 16 * MAX_BUNDLE_BYTES;

const mebibytes = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MiB`;

export class Origin {
  readonly repository: string;
  readonly #access: GitAccess;
  readonly #scratch: string;
  readonly #start: { prefix: string; base: string };

  private constructor(
    access: GitAccess,
    scratch: string,
    { repository, ...start }: Awaited<ReturnType<typeof startingPoint>>,
  ) {
    this.repository = repository;
    this.#access = access;
    this.#scratch = scratch;
    this.#start = start;
  }

  static async open(access: GitAccess, cwd: string, scratch: string): Promise<Origin> {
    const start = await startingPoint(access, cwd, undefined, "--queue needs a git repository with a commit.").catch(
      (error: unknown) => Promise.reject(new AmaError(EXIT.usage, messageOf(error))),
    );
    return new Origin(access, scratch, start);
  }

  /** The files as they are now, and a bundle of them. The index and the branches stay as they are. */
  async snapshot(warn: (message: string) => void): Promise<{ snapshot: Snapshot; bundle: string }> {
    const { prefix, base: head } = this.#start;
    const tree = await this.#treeNow(warn);
    const commit = await this.#run(["commit-tree", "-m", "The repository as the workflow found it", tree], {
      env: TIMELESS,
    });
    const isClean = tree === (await this.#run(["rev-parse", `${head}^{tree}`]));
    const base = isClean ? head : await this.#commit(tree, head, "Uncommitted changes at the start of a workflow");
    const [bundle, ref] = [join(this.#scratch, "repository.bundle"), `refs/ama/${crypto.randomUUID()}`];
    await this.#run(["update-ref", ref, commit]);
    try {
      await this.#run(["bundle", "create", "--quiet", bundle, ref]);
    } finally {
      await this.#run(["update-ref", "-d", ref]);
    }
    this.#refuseOver(MAX_BUNDLE_BYTES, statSync(bundle).size, "packed");
    return { snapshot: { commit, base, prefix }, bundle };
  }

  /** Puts a worker's changes on a branch, and gives its name. The same changes give the same branch. */
  async receive(
    { commit, bundle }: NonNullable<CallResult["changes"]>,
    { base }: Snapshot,
    name: string,
    message: string,
  ): Promise<string> {
    const branch = `ama/${newBranchId(name, commit)}`;
    if (await this.#run(["rev-parse", "--verify", "--quiet", `refs/heads/${branch}`], { accept: [0, 1] }))
      return branch;
    const file = join(this.#scratch, `${commit}.bundle`);
    await Bun.write(file, Uint8Array.fromBase64(bundle));
    await this.#run(["bundle", "unbundle", file]).finally(() => rmSync(file, { force: true }));
    const written = fields(
      await this.#git(this.repository, ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", base, commit]),
    );
    const filtered = await unfiltered(this.#git, this.repository, written, false);
    if (filtered.length) {
      const paths = filtered.map(({ path }) => ({ path, reason: "it needs a git filter, which workers do not run" }));
      throw new AmaError(
        EXIT.failed,
        `No branch was made, for ${describeWork(paths)}. The changes are in the commit ${commit}.`,
      );
    }
    const tip = await this.#commit(`${commit}^{tree}`, base, message);
    await this.#run(["update-ref", "-m", "branch: Created by ama", `refs/heads/${branch}`, tip, ""]);
    return branch;
  }

  async #treeNow(warn: (message: string) => void): Promise<string> {
    const [own, indexFile] = [
      resolve(this.repository, await this.#run(["rev-parse", "--git-path", "index"])),
      join(this.#scratch, "index"),
    ];
    if (existsSync(own)) {
      copyFileSync(own, indexFile);
      // Git distrusts what it knows of any file that is as new as its index.
      const { atime, mtime } = statSync(own);
      utimesSync(indexFile, atime, mtime);
    }
    const listed = async (...args: string[]): Promise<string[]> =>
      fields(await this.#git(this.repository, ["ls-files", "-z", ...args]));
    const [untracked, modified] = [await listed("--others", "--exclude-standard"), await listed("--modified")];
    const changed = [...new Set([...untracked, ...modified])];
    const leftOut: Uncommitted[] = [
      ...untracked.flatMap((path) => (path.endsWith("/") ? { path, reason: "a repository of its own" } : [])),
      ...untracked.flatMap((path) => (secretName(path) ? { path, reason: "a secret that is not committed" } : [])),
      ...(await unfiltered(this.#git, this.repository, changed, this.#access.runsFilters())),
    ];
    if (leftOut.length) warn(`The workers do not get: ${describeWork(leftOut)}.`);
    const withheld = new Set(leftOut.map(({ path }) => path));
    const taken = changed.filter((path) => !withheld.has(path));
    const sizeOf = (path: string): number =>
      statSync(join(this.repository, path), { throwIfNoEntry: false })?.size ?? 0;
    this.#refuseOver(
      MAX_TREE_BYTES,
      taken.reduce((sum, path) => sum + sizeOf(path), 0),
      "of uncommitted files",
    );
    const input = taken.map((path) => `${path}\0`).join("");
    await this.#run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { indexFile, input });
    const tree = await this.#run(["write-tree"], { indexFile });
    const entries = fields(await this.#git(this.repository, ["ls-tree", "-r", "-l", "-z", tree])).map((line) =>
      line.split(/\s+/, 4),
    );
    this.#refuseOver(
      MAX_TREE_BYTES,
      entries.reduce((sum, [, , , size]) => sum + (Number(size) || 0), 0),
      "of files",
    );
    if (entries.some(([, kind]) => kind === "commit")) warn("The workers do not get the contents of submodules.");
    return tree;
  }

  #refuseOver(limit: number, bytes: number, what: string): void {
    if (bytes <= limit) return;
    const size = `${mebibytes(bytes)} ${what}, and at most ${mebibytes(limit)} can travel`;
    throw new AmaError(
      EXIT.usage,
      `The repository is too large for the queue: ${size}. Ignore or remove its large files.`,
    );
  }

  async #commit(tree: string, parent: string, message: string): Promise<string> {
    const named = await this.#run(["var", "GIT_COMMITTER_IDENT"]).catch(() => "");
    return this.#run(["commit-tree", "-p", parent, tree], { input: message, env: named ? {} : IDENTITY });
  }

  readonly #git: Git = (_at, args, more) => this.#output(args, more);

  async #run(args: string[], more?: Parameters<Git>[2] & { indexFile?: string }): Promise<string> {
    return (await this.#output(args, more)).trim();
  }

  async #output(args: string[], { env, ...more }: Parameters<Git>[2] & { indexFile?: string } = {}): Promise<string> {
    const { processes, env: given, runsFilters } = this.#access;
    const options = { ...more, cwd: this.repository, env: { ...given, ...env }, filters: runsFilters() };
    return (await runGit(processes, args, options)).stdout;
  }
}
