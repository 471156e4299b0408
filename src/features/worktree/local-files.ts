// What the main checkout has and git does not: some of it is copied, and the rest is named.
import { existsSync } from "node:fs";
import { cp, lstat, readlink } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { INCLUDE_FILE } from "../../settings/worktree.ts";
import { isRemade } from "../../system/build-output.ts";
import { isInside, realPath } from "../../system/paths.ts";
import { type Checkout, listed } from "../../system/worktrees/checkout.ts";
import { fields, type Uncommitted } from "../../system/worktrees/work.ts";

async function ignoredAmong({ git }: Checkout, at: string, paths: string[]): Promise<string[]> {
  if (!paths.length) return [];
  // Each is read as a pathspec, in which a leading colon has a meaning.
  const input = paths.map((path) => `./${path}\0`).join("");
  return fields(await git(at, ["check-ignore", "-z", "--stdin"], { input, accept: [0, 1] })).map((path) =>
    path.slice(2),
  );
}

/** The untracked files that `.worktreeinclude` lists. */
async function includedIn({ git, facts: { repository } }: Checkout, at: string, ...more: string[]): Promise<string[]> {
  const list = join(repository, INCLUDE_FILE);
  if (!existsSync(list)) return [];
  const paths = fields(await git(at, ["ls-files", "-z", "--others", "--ignored", `--exclude-from=${list}`, ...more]));
  return paths.filter((path) => !path.endsWith("/"));
}

/** Only what the worktree ignores is copied, since the rest would be committed. */
export async function copyIncluded(checkout: Checkout): Promise<void> {
  const { repository, folder } = checkout.facts;
  // The branch may have a link where the main checkout has a folder.
  const direct = (await includedIn(checkout, repository)).filter(
    (path) => realPath(join(folder, path)) === join(folder, path) && !existsSync(join(folder, path)),
  );
  for (const path of await ignoredAmong(checkout, folder, direct)) {
    const source = join(repository, path);
    const target = (await lstat(source)).isSymbolicLink() ? resolve(dirname(source), await readlink(source)) : source;
    await cp(source, join(folder, path), { verbatimSymlinks: isInside(repository, target) });
  }
}

/** Copies of ignored files, such as `.env`, that the worktree has stopped ignoring. */
export async function exposedCopies(checkout: Checkout): Promise<Uncommitted[]> {
  const { repository, folder } = checkout.facts;
  if (!existsSync(join(repository, INCLUDE_FILE))) return [];
  const untracked = new Set(fields(await checkout.git(folder, ["ls-files", "-z", "--others", "--exclude-standard"])));
  const copies = untracked.size ? (await includedIn(checkout, repository)).filter((path) => untracked.has(path)) : [];
  return (await ignoredAmong(checkout, repository, copies)).map((path) => ({
    path,
    reason: "ignored in the main checkout",
  }));
}

/** What someone who knows the main checkout would look for in vain. */
export async function whatIsAbsent(checkout: Checkout, runsFilters: boolean): Promise<string[]> {
  const { git, facts } = checkout;
  const { repository, folder } = facts;
  const [status, index, filtered] = await Promise.all([
    git(repository, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignored=matching"]),
    git(folder, ["ls-files", "-z", "--stage"]),
    runsFilters ? "" : git(folder, ["ls-files", "-z", ":(exclude,attr:!filter)", ":(exclude,attr:-filter)"]),
  ]);
  const local = Map.groupBy(fields(status), (line) => line.startsWith("!!"));
  const pathsOf = (isIgnored: boolean): string[] => (local.get(isIgnored) ?? []).map((line) => line.slice(3));
  const submodules = fields(index).flatMap((line) => /^160000 [^\t]*\t(.*)$/s.exec(line)?.[1] ?? []);
  // Caches come last, so that they do not crowd out what matters.
  const rank = (path: string): number => Number(isRemade(basename(path)));
  const ignored = pathsOf(true).filter((path) => !existsSync(join(folder, path)));
  const kinds: [string, string[]][] = [
    // Without its filter, git cannot tell whether a file has changed.
    ["uncommitted changes", [...new Set(pathsOf(false)).difference(new Set(fields(filtered)))]],
    ["ignored files", ignored.sort((a, b) => rank(a) - rank(b))],
    ["the contents of submodules", submodules.filter((path) => !existsSync(join(folder, path, ".git")))],
    ["the real contents of filtered files, as the repository is not trusted", fields(filtered)],
  ];
  return kinds.flatMap(([kind, paths]) => (paths.length ? `${kind} (${listed(paths)})` : []));
}
