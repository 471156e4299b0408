import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { isRemade } from "../../system/build-output.ts";

/** Runs git in a folder, and gives what it printed. */
export type Git = (at: string, args: string[], input?: string) => Promise<string>;

/** Something in a checkout that a commit must not, or cannot, take. */
export interface Uncommitted {
  path: string;
  reason: string;
}

const fields = (output: string): string[] => output.split("\0").filter(Boolean);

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

async function holdsWork(top: string, path: string): Promise<boolean> {
  if (canBeRemade(join(top, path))) return false;
  return !path.endsWith("/") || !(await contentsOf(top, path.slice(0, -1)).next()).done;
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
async function unfiltered(git: Git, top: string, paths: string[], runsFilters: boolean): Promise<Uncommitted[]> {
  if (!paths.length) return [];
  const answers = (await git(top, ["check-attr", "-z", "--stdin", "filter"], `${paths.join("\0")}\0`)).split("\0");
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
  { base, runsFilters }: { base: string; runsFilters: boolean },
): Promise<{ ignored: Uncommitted[]; heldBack: Uncommitted[] }> {
  const status = await statusOf(git, top);
  const ignored: Uncommitted[] = [];
  for (const { code, path } of status)
    if (code === "!!" && (await holdsWork(top, path))) ignored.push({ path, reason: "ignored" });
  const unstaged = status.flatMap(({ code, path }) => (/^.[^ D!]$/.test(code) && !path.endsWith("/") ? path : []));
  const repositories = (await repositoriesWithWork(git, top, base)).filter(
    ({ path }) => !ignored.some((folder) => folder.path.endsWith("/") && `${path}/`.startsWith(folder.path)),
  );
  return { ignored, heldBack: [...repositories, ...(await unfiltered(git, top, unstaged, runsFilters))] };
}
