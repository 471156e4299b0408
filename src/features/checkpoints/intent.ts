import { basename, dirname, join } from "node:path";
import type { ToolUse } from "../../agent/hook-events.ts";
import type { PluginSession } from "../../agent/plugin.ts";
import { isFileNeed } from "../../permissions/needs.ts";
import { isInside, realPath, repositoryRoot, resolvePath } from "../../system/paths.ts";

/** What can be told beforehand of the changes that a call will make. */
export interface Intent {
  /** "exact" changes `writes` alone, and needs no snapshot. "watched" is the same call, with reason to look around. */
  kind: "exact" | "watched" | "command";
  /** Files that it will write, whether or not they exist. */
  writes: string[];
  /** Paths that a command seems about to change. */
  touches: string[];
  /** Those of them of which all that is inside may go: by `rm`, by `mv`, or under a copied folder. */
  folders: string[];
  /** What it copies or packs. */
  sources: string[];
  /** It runs `mv` or speaks of moving, which may copy from another disk and delete the original. */
  moves: boolean;
  /** It leaves something running. */
  lingers: boolean;
}

export const ANYTHING: Intent = {
  kind: "command",
  writes: [],
  touches: [],
  folders: [],
  sources: [],
  moves: false,
  lingers: false,
};

const NO_FILES_HERE = /^\/(?:dev\/(?!shm\/)|proc\/|sys\/)/;
/** As in `cp -r src/. dest` and `rsync src/ dest`. */
const COPIES_CONTENTS = /\/\.?["']? /;
/** As in `shutil.move(…)`, `zip -m` and `tar --remove-files`. */
const MOVES = /\bmove|--remove-(?:source-)?files|\bzip .*-[a-z]*m/i;
const COPIES = /^(?:cp|rsync|install|dd|cat|tar|zip|gzip)$/;
const ENDS_IN_BACKGROUND = /(?<![&|<>])&(?![&>])/;

async function commandIntent(command: string, { cwd, permissions, services }: PluginSession): Promise<Intent> {
  const { shellNeeds } = await import("../../permissions/shell/analyze.ts");
  const needs = shellNeeds(command, { cwd, env: services.env, roots: permissions.roots, tracksReads: true });
  const programs = new Map(
    needs.flatMap((need) => (need.kind === "command" ? [[need.shown, basename(need.words[0] ?? "")]] : [])),
  );
  const files = needs.filter(isFileNeed);
  const read = new Set(files.flatMap(({ kind, shown, given }) => (kind === "read" ? `${shown}\0${given}` : [])));
  const sourceNames = new Set(files.flatMap(({ kind, given }) => (kind === "read" && given ? basename(given) : [])));
  const intent: Intent = { ...ANYTHING, touches: [], folders: [], lingers: ENDS_IN_BACKGROUND.test(command) };
  for (const { kind, path, given, shown } of files) {
    if (kind !== "write" || !path || !given || NO_FILES_HERE.test(path)) continue;
    // `rm` and `mv` act on a link itself, and a redirect on what it leads to.
    const itself = join(realPath(dirname(given)), basename(given));
    const program = programs.get(shown);
    intent.touches.push(itself, path);
    const isSource = read.has(`${shown}\0${given}`);
    const isCopiedOver = sourceNames.has(basename(given)) || COPIES_CONTENTS.test(shown);
    if (program === "rm" || (isSource && (program === "mv" || MOVES.test(shown)))) intent.folders.push(itself);
    if ((program === "cp" || program === "rsync") && isCopiedOver) intent.folders.push(path);
  }
  const sources = files.flatMap(({ kind, path, shown, searched }) =>
    kind === "read" && path && !searched && !NO_FILES_HERE.test(path) && COPIES.test(programs.get(shown) ?? "")
      ? path
      : [],
  );
  return { ...intent, sources, moves: [...programs.values()].includes("mv") || MOVES.test(command) };
}

export async function intentOf({ effects }: ToolUse, session: PluginSession): Promise<Intent> {
  const { cwd, root, services } = session;
  const { writes = [], onlyFiles, command } = effects;
  // What a subagent does in its worktree ends up on a branch.
  const isOurs = (path: string): boolean => cwd === root.cwd || !isInside(repositoryRoot(cwd) ?? cwd, path);
  const files = writes.map((path) => realPath(resolvePath(cwd, path, services.env)));
  if (onlyFiles && files.length) {
    // A hook may format other files too. And what is about to be ignored has to be seen while it is not.
    const exact = !session.hooks.has("PostToolUse") && files.every((file) => basename(file) !== ".gitignore");
    return { ...ANYTHING, kind: exact ? "exact" : "watched", writes: files.filter(isOurs) };
  }
  if (command === undefined) return { ...ANYTHING, touches: files.filter(isOurs) };
  const { touches, folders, lingers, ...intent } = await commandIntent(command, session);
  return {
    ...intent,
    touches: touches.filter(isOurs),
    folders: folders.filter(isOurs),
    lingers: lingers || effects.lingers === true,
  };
}
