import { lstatSync, type Stats } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { isBuildOutput } from "../../system/build-output.ts";
import { namesIn, readTextFile } from "../../system/files.ts";
import { ancestors, type Env, homeDir, isInside, repositoryRoot } from "../../system/paths.ts";
import { MAX_FILE_BYTES, MAX_IGNORED_FILE_BYTES } from "../../system/snapshot-limits.ts";
import { matchesWildcard } from "../../system/wildcard.ts";

const MAX_ENTRIES = 20_000;

/** Besides what builds write: other tools' output, and what is temporary by its name. */
const DISPOSABLE_FOLDER =
  /^(?:vendor|\.?venv[\w.-]+|dist-\w+|[._]build|cmake-build-.*|bin|Pods|DerivedData|htmlcov|_site|storybook-static|playwright-report|test-results|zig-out|(?:__)?generated_*|\.?te?mp|.*cache_*|\.(?:output|astro|docusaurus|expo|nx|eggs|terraform|npm))$/;
const DISPOSABLE_FILE = /\.(?:pyo|[oa]|so|dylib|dll|exe|class|wasm|map|log|tmp|lock|pid|orig|rej|swp)$/;

/** Whether a build, an install or a test run makes a file or folder of this name again. */
export const isMadeAgain = (name: string): boolean =>
  isBuildOutput(name) || DISPOSABLE_FOLDER.test(name) || DISPOSABLE_FILE.test(name);

function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Which paths a repository's ignore files cover. The nearest file that speaks of a path decides. */
function ignoreOracle(top: string, env: Env): (path: string, isFolder: boolean) => boolean {
  const rules = new Map<string, Ignore>();
  const global = join(env.XDG_CONFIG_HOME ?? join(homeDir(env) ?? top, ".config"), "git", "ignore");
  const rulesIn = (folder: string): Ignore => {
    const files = [
      ...(folder === top ? [global, join(top, ".git", "info", "exclude")] : []),
      join(folder, ".gitignore"),
    ];
    const found =
      rules.get(folder) ??
      ignore({ ignorecase: false, allowRelativePaths: true }).add(
        files.map((file) => (statsOf(file)?.isFile() ? readTextFile(file) : "")).join("\n"),
      );
    rules.set(folder, found);
    return found;
  };
  return (path, isFolder) => {
    for (const folder of ancestors(dirname(path)).filter((each) => isInside(top, each))) {
      const name = relative(folder, path).replaceAll(sep, "/") + (isFolder ? "/" : "");
      const { ignored, unignored } = rulesIn(folder).test(name);
      if (ignored || unignored) return ignored;
    }
    return false;
  };
}

/**
 * Something at or under `target` that no snapshot of `root` holds and no build makes again. With `names`, only what
 * fits one of them counts. `saved` is false where no snapshots are taken.
 */
export function unsavedAt(
  target: string,
  { root, saved, env }: { root: string; saved: boolean; env: Env },
  names?: readonly string[],
): string | undefined {
  const above = ancestors(target).filter((path) => path !== root && isInside(root, path));
  if (above.some((path) => isMadeAgain(basename(path)))) return undefined;
  const repository = repositoryRoot(root) ?? root;
  const byRepository = ignoreOracle(repository, env);
  // A repository of dotfiles may ignore the whole workspace, and then its rules do not apply.
  const isIgnored = repository !== root && byRepository(root, true) ? ignoreOracle(root, env) : byRepository;
  const isLeftOut = (folder: string): boolean => basename(folder) === ".git" || isIgnored(folder, true);
  const pending = [{ path: target, leftOut: !saved || above.slice(1).some(isLeftOut), chosen: !names }];
  for (const { path, ...from } of pending) {
    const [name, stats] = [basename(path), statsOf(path)];
    if (!stats || stats.isSymbolicLink() || (path !== root && isMadeAgain(name))) continue;
    const chosen = from.chosen || (names?.some((pattern) => matchesWildcard(pattern, name)) ?? false);
    if (!stats.isDirectory()) {
      const tooLarge = stats.size > MAX_FILE_BYTES || (stats.size > MAX_IGNORED_FILE_BYTES && isIgnored(path, false));
      if (chosen && (from.leftOut || tooLarge)) return path;
    } else if (pending.length < MAX_ENTRIES && !(name === ".git" && path !== target && dirname(path) === root)) {
      const leftOut = from.leftOut || (path !== root && isLeftOut(path));
      for (const inner of namesIn(path)) pending.push({ path: join(path, inner), leftOut, chosen });
    }
  }
  return undefined;
}
