import { existsSync } from "node:fs";
import { lstat, readdir, readlink } from "node:fs/promises";
import { basename, join } from "node:path";
import { isRemade } from "../build-output.ts";
import { type Env, realPath } from "../paths.ts";

/** Runs git in a folder, and gives what it printed. */
export type Git = (
  at: string,
  args: string[],
  more?: { input?: string; accept?: number[]; env?: Env },
) => Promise<string>;

/** Something in a checkout that a commit must not, or cannot, take. */
export interface Uncommitted {
  path: string;
  reason: string;
}

export const fields = (output: string): string[] => output.split("\0").filter(Boolean);

/** CACHEDIR.TAG is how tools such as cargo mark a folder that they can make again. */
const canBeRemade = (path: string): boolean => isRemade(basename(path)) || existsSync(join(path, "CACHEDIR.TAG"));

/** The files and `.git` entries at or below a folder, from `top`, without what a build makes again. */
async function* contentsOf(top: string, folder: string): AsyncGenerator<string> {
  for (const entry of await readdir(join(top, folder), { withFileTypes: true })) {
    const path = folder ? `${folder}/${entry.name}` : entry.name;
    if (canBeRemade(join(top, path))) continue;
    if (entry.isDirectory() && entry.name !== ".git") yield* contentsOf(top, path);
    else yield path;
  }
}

async function hashOf(file: string): Promise<string> {
  const hasher = new Bun.CryptoHasher("sha256");
  for await (const chunk of Bun.file(file).stream()) hasher.update(chunk);
  return hasher.digest("hex");
}

async function isCopy(path: string, original: string): Promise<boolean> {
  const [one, other] = await Promise.all([path, original].map((each) => lstat(each).catch(() => undefined)));
  if (one?.isSymbolicLink() && realPath(path) === realPath(original)) return true;
  if (one?.isSymbolicLink() && other?.isSymbolicLink()) return (await readlink(path)) === (await readlink(original));
  if (!one?.isFile() || !other?.isFile() || one.size !== other.size) return false;
  return (await hashOf(path)) === (await hashOf(original));
}

async function holdsWork(top: string, path: string, original?: string): Promise<boolean> {
  if (canBeRemade(join(top, path))) return false;
  for await (const file of path.endsWith("/") ? contentsOf(top, path.slice(0, -1)) : [path])
    if (!original || !(await isCopy(join(top, file), join(original, file)))) return true;
  return false;
}

async function statusOf(git: Git, top: string): Promise<{ code: string; path: string }[]> {
  const args = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching"];
  return fields(await git(top, args)).map((line) => ({ code: line.slice(0, 2), path: line.slice(3) }));
}

/** A submodule's history is stored with the worktree, and goes with it. */
async function submoduleHoldsWork(git: Git, folder: string, recorded: string): Promise<boolean> {
  if (!existsSync(join(folder, ".git"))) return existsSync(folder) && holdsWork(folder, "./");
  if ((await git(folder, ["rev-parse", "HEAD"])).trim() !== recorded) return true;
  if (await git(folder, ["rev-list", "-1", "--all", "--not", "--remotes", recorded])) return true;
  for (const { code, path } of await statusOf(git, folder))
    if (code !== "!!" || (await holdsWork(folder, path))) return true;
  return false;
}

async function repositoriesWithWork(git: Git, top: string, base: string): Promise<Uncommitted[]> {
  const entries = fields(await git(top, ["ls-tree", "-r", "-z", base]));
  const links = entries.map((line) => /^160000 commit (\w+)\t(.*)$/s.exec(line)).filter((match) => match !== null);
  const submodules = new Map(links.map(([, commit = "", path = ""]) => [path, commit]));
  const found: Uncommitted[] = [];
  for (const [path, commit] of submodules)
    if (await submoduleHoldsWork(git, join(top, path), commit)) found.push({ path, reason: "a changed submodule" });
  for await (const entry of contentsOf(top, "")) {
    const path = entry.slice(0, -"/.git".length);
    if (entry.endsWith("/.git") && !submodules.has(path)) found.push({ path, reason: "a repository of its own" });
  }
  return found;
}

/** Committed without its filter, a file that git-crypt should encrypt would be stored as plain text. */
export async function unfiltered(git: Git, top: string, paths: string[], runsFilters: boolean): Promise<Uncommitted[]> {
  if (!paths.length) return [];
  const answers = (await git(top, ["check-attr", "-z", "--stdin", "filter"], { input: `${paths.join("\0")}\0` })).split(
    "\0",
  );
  const settings = new Set(runsFilters ? fields(await git(top, ["config", "-z", "--name-only", "--list"])) : []);
  return paths.flatMap((path, index) => {
    const filter = answers[index * 3 + 2] ?? "";
    const runs = settings.has(`filter.${filter}.clean`) || settings.has(`filter.${filter}.process`);
    if (runs || ["unspecified", "unset", "set"].includes(filter)) return [];
    return { path, reason: `its filter ${filter} ${runsFilters ? "is not set up" : "runs only in a trusted folder"}` };
  });
}

/** What would be lost, or stored wrongly, if a checkout of `base` were committed and then removed. */
export async function workBeyondCommit(
  git: Git,
  top: string,
  { base, runsFilters, original }: { base: string; runsFilters: boolean; original?: string },
): Promise<{ ignored: Uncommitted[]; heldBack: Uncommitted[]; changed: string[] }> {
  const status = await statusOf(git, top);
  const ignored: Uncommitted[] = [];
  for (const { code, path } of status)
    if (code === "!!" && (await holdsWork(top, path, original))) ignored.push({ path, reason: "ignored" });
  const unstaged = status.flatMap(({ code, path }) => (/^.[^ D!]$/.test(code) && !path.endsWith("/") ? path : []));
  const repositories = (await repositoriesWithWork(git, top, base)).filter(
    ({ path }) => !ignored.some((folder) => folder.path.endsWith("/") && `${path}/`.startsWith(folder.path)),
  );
  const changed = status.flatMap(({ code, path }) => (code === "!!" ? [] : path));
  return { ignored, changed, heldBack: [...repositories, ...(await unfiltered(git, top, unstaged, runsFilters))] };
}
