import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { statIfExists } from "../../../system/files.ts";
import { repositoryRoot } from "../../../system/paths.ts";
import { runGit } from "../../../system/processes/git.ts";
import type { SnapshotSite } from "../site.ts";

/** Ignored even where no .gitignore says so. One that says `!node_modules/` wins. */
export const ALWAYS_IGNORED = ["node_modules", ".venv", "__pycache__"];
const MAX_PATHSPECS = 100;

async function checkIgnore(
  workspace: SnapshotSite,
  top: string,
  paths: string[],
  signal?: AbortSignal,
): Promise<Set<string>> {
  const { processes, env, store } = workspace;
  // The "./" keeps a name that starts with a colon from being read as an option.
  const input = paths.map((path) => `./${path}\0`).join("");
  const options = { cwd: top, env, gitDir: store.gitDir, input, signal, accept: [0, 1] };
  const { stdout } = await runGit(processes, ["check-ignore", "--no-index", "-z", "--stdin"], options);
  return new Set(stdout.split("\0").map((path) => path.slice(2)));
}

/** Asks git which of the workspace's paths are ignored, by the repository's rules if it lies in one. */
export function ignoreOracle(workspace: SnapshotSite, signal?: AbortSignal): (paths: string[]) => Promise<Set<string>> {
  let top = repositoryRoot(workspace.path) ?? workspace.path;
  const exclude = join(top, ".git", "info", "exclude");
  const excludes = [
    ...ALWAYS_IGNORED.map((name) => `${name}/`),
    statIfExists(exclude)?.isFile() ? readFileSync(exclude, "utf8") : "",
  ];
  writeFileSync(join(workspace.store.gitDir, "info", "exclude"), `${excludes.join("\n")}\n`);

  return async function ask(paths) {
    const base = relative(top, workspace.path).replaceAll("\\", "/");
    const fromTop = (path: string): string => (base ? `${base}/${path}` : path);
    const ignored = await checkIgnore(workspace, top, [...(base ? [base] : []), ...paths.map(fromTop)], signal);
    if (!base || !ignored.has(base)) return new Set(paths.filter((path) => ignored.has(fromTop(path))));
    // The repository above, such as one of dotfiles, ignores the whole workspace. Its rules do not apply.
    top = workspace.path;
    return ask(paths);
  };
}

/** What git tracks at or below these ignored paths, with the folders that lead there. */
export async function trackedAmong(
  workspace: SnapshotSite,
  paths: string[],
  signal?: AbortSignal,
): Promise<Set<string>> {
  const { processes, env } = workspace;
  const tracked = new Set<string>();
  const absolute = paths.map((path) => join(workspace.path, path));
  for (const [top, ignored] of Map.groupBy(absolute, (path) => repositoryRoot(dirname(path)))) {
    if (!top) continue;
    const wanted = ignored.length > MAX_PATHSPECS ? [] : ignored.map((path) => `:(literal)${relative(top, path)}`);
    // A repository that git refuses to open tracks nothing that could be learned.
    const options = { cwd: top, env, signal, accept: [0, 128] };
    const { stdout } = await runGit(processes, ["ls-files", "-z", "--", ...wanted], options);
    for (const file of stdout.split("\0").filter(Boolean)) {
      let path = relative(workspace.path, join(top, file)).replaceAll("\\", "/");
      for (; path !== "." && !tracked.has(path); path = dirname(path)) tracked.add(path);
    }
  }
  return tracked;
}
