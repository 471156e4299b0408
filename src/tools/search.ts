import { dirname, join, relative, sep } from "node:path";
import type { PluginServices } from "../agent/services.ts";
import type { ToolContext } from "../agent/tool.ts";
import { statIfExists } from "../system/files.ts";
import { LineSplitter } from "../system/line-splitter.ts";
import { withPlainParentheses } from "../system/wildcard.ts";
import { notFound, targetOf } from "./file-access.ts";

const TIMEOUT_MS = 60_000;
const MAX_ERROR_CHARS = 2000;

const COMMON_FLAGS = ["--no-config", "--hidden", "--no-messages", "--color=never", "--path-separator=/"];

/** Only its debug log names the links that ripgrep passes over. With --follow it would walk out of the workspace. */
const SKIPPED_LINK = /^rg: DEBUG\|rg::haystack\|\S+ ignoring (.*): failed to pass haystack filter: .*is_symlink: true/;

const IGNORED = /^rg: DEBUG\|ignore::walk\|\S+ ignoring \.\/(.*): Ignore\(/;
const MAX_SKIPPED_NAMED = 10;

export interface SearchPolicy {
  /** No ignore file counts. */
  lockedDown?: boolean;
}

export interface SearchRoot {
  /** The folder to which globs, and the paths that `runRipgrep` hands over, are relative. */
  folder: string;
  /** What it is given to search: the folder itself, or one file in it. */
  operand: string;
  /** Outside a repository, ignore files count as far up as this. By default, `folder`. */
  workspace?: string;
  /** A path that ripgrep printed, as the model is shown it. */
  shown(printed: string): string;
}

export function searchRoot(path: string | undefined, ctx: ToolContext): SearchRoot {
  const target = targetOf(path || ".", ctx);
  const stats = statIfExists(target.path);
  if (!stats) throw notFound(target);
  if (stats.isFile()) return { folder: dirname(target.path), operand: target.path, shown: () => target.shown };
  if (!stats.isDirectory()) throw new Error(`${target.shown} is neither a file nor a folder.`);
  return { folder: target.path, operand: ".", workspace: ctx.cwd, shown: (printed) => join(target.shown, printed) };
}

/** Whether a glob names paths outside the folder that is searched, where it can match nothing. */
const leavesFolder = (glob: string): boolean => /^(?:[/~]|\.\.\/)/.test(glob);

interface Search extends SearchPolicy {
  args: string[];
  root: SearchRoot;
  separator: string;
  signal: AbortSignal;
  /** Is given the symbolic links, which ripgrep passes over. */
  onLink?(path: string): void;
}

export interface SearchEnd {
  /** False when the caller had enough, or time ran out. */
  complete: boolean;
  /** Lines for the model, on what was not searched. */
  notes: string[];
}

function skippedNote(folders: string[]): string {
  const more = folders.length > MAX_SKIPPED_NAMED ? ` and ${folders.length - MAX_SKIPPED_NAMED} more` : "";
  return `[Skipped what git does not track in ${folders.slice(0, MAX_SKIPPED_NAMED).join(", ")}${more}. To search one, give it as path.]`;
}

/** Runs ripgrep and hands over each record of its output, until `onRecord` returns false. */
export async function runRipgrep(
  services: Pick<PluginServices, "processes" | "dataDir" | "scratch" | "env">,
  { args, root, separator, signal, onLink, lockedDown }: Search,
  onRecord: (record: string) => boolean,
): Promise<SearchEnd> {
  const [{ locateRipgrep }, { ignoreRules }] = await Promise.all([
    import("../system/processes/ripgrep.ts"),
    import("./ignoring/ignore-rules.ts"),
  ]);
  const program = await locateRipgrep([
    () => services.dataDir && join(services.dataDir, "bin"),
    () => services.scratch.path,
  ]);
  const fixed = lockedDown ? await import("./ignoring/fixed-rules.ts") : undefined;
  const { cwd, flags } =
    root.operand === "."
      ? await (fixed?.fixedRules(root.folder, services, signal) ??
          ignoreRules(root.folder, root.workspace ?? root.folder, services.scratch))
      : { cwd: root.folder, flags: [] };
  const operand = cwd === root.folder ? root.operand : `./${relative(cwd, root.folder).replaceAll(sep, "/")}`;
  const fromRoot = (printed: string): string =>
    printed.startsWith(operand) ? root.operand + printed.slice(operand.length) : printed;
  const enough = new AbortController();
  const [records, messages] = [new LineSplitter(separator), new LineSplitter()];
  const skipped = new Set<string>();
  let errors = "";
  const exit = await services.processes.run({
    argv: [
      program,
      ...COMMON_FLAGS,
      ...flags,
      ...(onLink || fixed ? ["--debug"] : []),
      ...args,
      "--glob=!.git",
      "--",
      operand,
    ],
    cwd,
    // HOME leads it to the user's global ignore file.
    env: { HOME: services.env.HOME, XDG_CONFIG_HOME: services.env.XDG_CONFIG_HOME },
    timeoutMs: TIMEOUT_MS,
    signal: AbortSignal.any([signal, enough.signal]),
    onStdout(chunk) {
      if (!enough.signal.aborted && !records.push(chunk).map(fromRoot).every(onRecord)) enough.abort();
    },
    onStderr(chunk) {
      for (const line of messages.push(chunk)) {
        const link = SKIPPED_LINK.exec(line)?.[1];
        const generated = fixed?.generatedFolderOf(IGNORED.exec(line)?.[1] ?? "");
        if (generated) skipped.add(root.shown(generated));
        else if (link) onLink?.(fromRoot(link));
        else if (!line.startsWith("rg: DEBUG|") && errors.length < MAX_ERROR_CHARS) errors += `${line}\n`;
      }
    },
  });
  signal.throwIfAborted();
  if (enough.signal.aborted) return { complete: false, notes: [] };
  if (exit.timedOut) return { complete: false, notes: [`[The search was stopped after ${TIMEOUT_MS / 1000} s.]`] };
  const notes = skipped.size ? [skippedNote([...skipped].sort())] : [];
  if (exit.exitCode === 0 || exit.exitCode === 1 || errors.includes("No files were searched"))
    return { complete: true, notes };
  if (exit.exitCode === 2 && !errors)
    return { complete: true, notes: [...notes, "[Some files could not be searched.]"] };
  const ending = exit.exitCode === null ? `was killed by ${exit.signal}` : `ended with exit code ${exit.exitCode}`;
  throw new Error(exit.exitCode === 2 ? errors.replace(/^rg: /, "").trim() : `The search failed: ripgrep ${ending}.`);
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
