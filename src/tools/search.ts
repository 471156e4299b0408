import { dirname, join } from "node:path";
import type { Services } from "../agent/services.ts";
import type { ToolContext } from "../agent/tool.ts";
import { statIfExists } from "../system/files.ts";
import { LineSplitter } from "../system/line-splitter.ts";
import { withPlainParentheses } from "../system/wildcard.ts";
import { notFound, targetOf } from "./file-access.ts";

const TIMEOUT_MS = 60_000;
const MAX_ERROR_CHARS = 2000;

/** Hidden files are searched and ignored ones are not, in a repository or outside one. */
const COMMON_FLAGS = [
  "--no-config",
  "--hidden",
  "--no-require-git",
  "--no-messages",
  "--color=never",
  "--path-separator=/",
];

export interface SearchRoot {
  /** The folder that ripgrep runs in, and to which globs are relative. */
  folder: string;
  /** What it is given to search: the folder itself, or one file in it. */
  operand: string;
  /** A path that ripgrep printed, as the model is shown it. */
  shown(printed: string): string;
}

export function searchRoot(path: string | undefined, ctx: ToolContext): SearchRoot {
  const target = targetOf(path || ".", ctx);
  const stats = statIfExists(target.path);
  if (!stats) throw notFound(target);
  if (stats.isFile()) return { folder: dirname(target.path), operand: target.path, shown: () => target.shown };
  if (!stats.isDirectory()) throw new Error(`${target.shown} is neither a file nor a folder.`);
  return { folder: target.path, operand: ".", shown: (printed) => join(target.shown, printed) };
}

/** Whether a glob names paths outside the folder that is searched, where it can match nothing. */
const leavesFolder = (glob: string): boolean => /^(?:[/~]|\.\.\/)/.test(glob);

/**
 * Runs ripgrep and hands over each record of its output, until `onRecord` returns false.
 * True when the search ran to its end.
 */
export async function runRipgrep(
  services: Pick<Services, "processes" | "dataDir" | "scratch" | "env">,
  search: { args: string[]; root: SearchRoot; separator: string; signal: AbortSignal },
  onRecord: (record: string) => boolean,
): Promise<boolean> {
  const { locateRipgrep } = await import("../system/ripgrep.ts");
  const program = await locateRipgrep([
    () => services.dataDir && join(services.dataDir, "bin"),
    () => services.scratch.path,
  ]);
  const enough = new AbortController();
  const records = new LineSplitter(search.separator);
  let errors = "";
  const exit = await services.processes.run({
    argv: [program, ...COMMON_FLAGS, ...search.args, "--glob=!.git", "--", search.root.operand],
    cwd: search.root.folder,
    // HOME leads it to the user's global ignore file.
    env: { HOME: services.env.HOME, XDG_CONFIG_HOME: services.env.XDG_CONFIG_HOME },
    timeoutMs: TIMEOUT_MS,
    signal: AbortSignal.any([search.signal, enough.signal]),
    onStdout(chunk) {
      if (!enough.signal.aborted && !records.push(chunk).every(onRecord)) enough.abort();
    },
    onStderr(chunk) {
      if (errors.length < MAX_ERROR_CHARS) errors += Buffer.from(chunk).toString();
    },
  });
  search.signal.throwIfAborted();
  // Exit 2 with nothing said is a file that could not be read; "No files were searched" is an empty result.
  if (exit.exitCode === 2 && errors && !errors.includes("No files were searched"))
    throw new Error(errors.replace(/^rg: /, "").trim());
  return !exit.timedOut && !enough.signal.aborted;
}

/** Matches paths as a .gitignore does: a pattern with no slash matches a name at any depth. */
export async function globMatcher(glob: string): Promise<(printed: string) => boolean> {
  if (leavesFolder(glob))
    throw new Error("A glob is relative to the folder that is searched. Give that folder as path.");
  const { default: picomatch } = await import("picomatch");
  const negated = glob.startsWith("!");
  const pattern = withPlainParentheses(glob.slice(negated ? 1 : 0)).replace(/\/$/, "/**");
  const matches = picomatch(pattern.includes("/") ? pattern : `**/${pattern}`, { dot: true });
  return (printed) => matches(printed.replace(/^\.\//, "")) !== negated;
}
