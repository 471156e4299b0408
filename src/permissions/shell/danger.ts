import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { homeDir, isInside, realPath } from "../../system/paths.ts";
import { withoutLeadingOptions } from "../command-match.ts";
import { UNKNOWN } from "../needs.ts";
import { DISK_DEVICE } from "./findings.ts";
import { deletionLoss, isScratch, restoreLoss } from "./losses.ts";
import { Options } from "./options.ts";
import type { ProgramCall } from "./program.ts";
import { type Arg, isKnown, literal } from "./scope.ts";

const DISCARDS_WORK = "can discard uncommitted work";

/** Why it is dangerous to change everything under a path, if it is. `whole` counts the workspace itself. */
function sweep(target: Arg, { scope, walker: { findings } }: ProgramCall, whole: boolean): string | undefined {
  const { roots, env } = findings.site;
  const everything = target.glob !== undefined && /(?:^|\/)\.?\*+\/?$/.test(target.glob);
  // What `find` lists in the workspace is there, though not which part of it.
  const folders = target.listing?.cwd === scope.cwd ? target.listing.folders : undefined;
  const fixed = target.glob && !isKnown(target) ? literal(`${target.text.replace(UNKNOWN, "")}x`) : target;
  const operands = folders?.map((folder) => literal(target.listing?.names ? join(folder, "x") : folder)) ?? [
    everything ? literal(dirname(target.glob ?? "")) : fixed,
  ];
  for (const place of operands.flatMap((operand) => findings.places(operand, scope))) {
    if (!place) return "a path that cannot be told beforehand";
    // Removing a link leaves its target alone.
    const path =
      whole && !everything && !/\/\.?$/.test(target.text) && !target.text.includes("..")
        ? join(realPath(dirname(place.given)), basename(place.given))
        : place.path;
    const home = homeDir(env);
    if (roots.some((root) => isInside(path, root) && (whole || path !== root))) return "the whole workspace";
    if (home && isInside(path, realPath(home))) return "the home folder";
    if (whole && basename(path) === ".git") return "the repository's history";
    if (!isScratch(path, findings.site) && !roots.some((root) => isInside(root, path)))
      return `${path}, outside the workspace`;
  }
  return undefined;
}

function sweeping(verb: string, targets: Arg[], invocation: ProgramCall, whole: boolean): string | undefined {
  for (const target of targets) {
    const what = sweep(target, invocation, whole);
    if (what) return `${verb} ${what}`;
  }
  return undefined;
}

function findDanger(invocation: ProgramCall): string | undefined {
  const words = invocation.args.map(({ text }) => text);
  if (!words.includes("-delete") && !words.some((word, i) => word === "rm" && words[i - 1]?.startsWith("-exec")))
    return undefined;
  const rest = invocation.args.filter(({ text }) => !/^-[HLP]$/.test(text));
  const given = rest.slice(
    0,
    rest.findIndex(({ text }) => /^[-(!]/.test(text)),
  );
  const selective = words.some((word) => /^-(?:i?(?:name|path|regex)|empty|[acm](?:time|min)|newer|size)$/.test(word));
  const folders = given.length ? given : [literal(".")];
  const names = words.filter(
    (_, i) => /^-i?name$/.test(words[i - 1] ?? "") && !/^(?:!|-not)$/.test(words[i - 2] ?? ""),
  );
  const loss = words.includes("-empty")
    ? undefined
    : deletionLoss(folders, invocation, names.length ? names : undefined);
  invocation.walker.findings.mark(invocation.need, "loss", loss);
  return sweeping("deletes", folders, invocation, !selective);
}

/** `rsync --delete` empties its target of whatever the source lacks. */
function mirrorDanger(invocation: ProgramCall): string | undefined {
  const options = new Options(
    invocation.args,
    "-e -f --rsh --filter --exclude --include --exclude-from --include-from",
  );
  const target = options.operands.at(-1);
  if (!target || options.hasExactly("-n --dry-run")) return undefined;
  if (/^[^/]*:/.test(target.text)) return "deletes data on another machine";
  invocation.walker.findings.mark(invocation.need, "loss", deletionLoss([target], invocation));
  return sweeping("deletes in", [target], invocation, true);
}

/** What no ordinary task needs, and no undo brings back. Each is matched against the command's words. */
const GRAVE: readonly [RegExp, string][] = [
  [
    /^(?:mkfs(?:\.\w+)?|mke2fs|mkswap|wipefs|blkdiscard|s?fdisk|sgdisk|parted|shred) |^diskutil (?:erase|partition)/,
    "destroys data for good",
  ],
  [
    /^(?:shutdown|reboot|halt|poweroff) |^(?:init|telinit) [06] |^systemctl (?:\S+ )?(?:poweroff|reboot|halt) /,
    "stops the machine",
  ],
  [/^kill (?:\S+ )+-1 |^killall5 /, "ends every process"],
  [/^crontab (?:\S+ )*-r /, "removes every scheduled job"],
  [
    /^(?!.* --dry-run(?:=true)? )(?:npm|pnpm|yarn(?: npm| workspace \S+)?|bun|cargo(?: \+\S+)?|poetry|uv) (?:un)?publish |^(?:python[\d.]* -m )?twine upload |^gem push /,
    "publishes a package",
  ],
  [
    /^(?:docker|podman) (?:system|volume) prune |^(?:terraform|tofu|pulumi) (?:destroy|apply (?:\S+ )*--?destroy) |^kubectl delete (?:ns|namespaces?)[ /]|^gh repo delete |^dropdb /,
    "deletes data outside the workspace",
  ],
];

/** Why a command asks even in `full-auto`. Git's own are in `gitDanger`. */
export function dangerOf(invocation: ProgramCall): string | undefined {
  const { name, args, scope, walker } = invocation;
  if (name === "find") return findDanger(invocation);
  if (name === "rm" || name === "chmod" || name === "chown" || name === "chgrp") {
    const options = new Options(args);
    if (name === "rm") {
      const recursive = options.has("-r -R --recursive");
      // Without -r, only a star can take much.
      const targets = options.operands.filter(({ glob }) => recursive || (glob && /(?:^|\/)\*$/.test(glob)));
      return sweeping("deletes", targets, invocation, true);
    }
    return options.has("-R --recursive")
      ? sweeping(
          "changes who may use",
          options.operands.slice(options.operands.length > 1 ? 1 : 0),
          invocation,
          options.operands[0]?.text.endsWith("777") ?? false,
        )
      : undefined;
  }
  if (name === "dd" && args.some(({ text }) => DISK_DEVICE.test(text.replace(/^of=/, "")) && text.startsWith("of=")))
    return "overwrites a disk";
  const takesScriptFromInput =
    /^(?:python[\d.]*|node|perl|ruby|php)$/.test(name) && args.every(({ text }) => text === "-");
  if (
    takesScriptFromInput &&
    (!scope.input || scope.input.mayName) &&
    walker.findings.needs.some(
      (need) => need.kind === "command" && /^(?:curl|wget)$/.test(basename(need.words[0] ?? "")),
    )
  ) {
    return "runs a script from the network";
  }
  if (name === "rsync" && args.some(({ text }) => /^--del(?:ete|$)/.test(text))) return mirrorDanger(invocation);
  const words = args.slice(0, 16).map((arg) => arg.text.slice(0, 40).replace(/\s/g, "_"));
  const texts = withoutLeadingOptions(words).map(
    (rest) => `${[name, ...rest, ...words.filter((word) => word === "--dry-run")].join(" ")} `,
  );
  return GRAVE.find(([pattern]) => texts.some((text) => pattern.test(text)))?.[1];
}

/** Putting named files back is an edit, which rewind undoes where it has a snapshot. Putting all back is dangerous. */
function restoreDanger(paths: Arg[], invocation: ProgramCall): string | undefined {
  const { need, scope, walker } = invocation;
  const isEverything = (arg: Arg): boolean =>
    /^:|^[./]*\*+$/.test(arg.glob ?? arg.text) ||
    walker.findings
      .places(arg, scope)
      .some((place) => place && walker.findings.site.roots.some((root) => isInside(place.path, root)));
  if (!paths.length || paths.some(isEverything)) return DISCARDS_WORK;
  walker.findings.mark(need, "loss", restoreLoss(paths, invocation));
  return undefined;
}

const VALUED: Readonly<Record<string, string>> = { checkout: "-b -B", clean: "-e", restore: "-s --source" };

export function gitDanger(subcommand: string, args: Arg[], invocation: ProgramCall): string | undefined {
  const { scope, walker } = invocation;
  const options = new Options(args, Object.hasOwn(VALUED, subcommand) ? VALUED[subcommand] : "");
  const words = options.operands.map(({ text }) => text);
  const when = (condition: boolean, why = DISCARDS_WORK): string | undefined => (condition ? why : undefined);
  const unsure = words.some((word) => word.startsWith(UNKNOWN));
  switch (subcommand) {
    case "reset":
      return when(options.has("--hard --merge") || unsure);
    case "restore":
      if (options.hasExactly("-S --staged") && !options.has("-W --worktree")) return undefined;
      return restoreDanger(options.operands, invocation);
    case "checkout": {
      const isPath = (arg: Arg): boolean =>
        /^:|[*?]/.test(arg.text) ||
        walker.findings.places(arg, scope).some((place) => !place || existsSync(place.path));
      const paths =
        args.some(({ text }) => text === "--") ||
        words.length > 1 ||
        (!options.has("-b -B") && options.operands.some(isPath));
      if (options.has("-f --force --pathspec-from-file")) return DISCARDS_WORK;
      return paths ? restoreDanger(options.operands, invocation) : undefined;
    }
    case "switch":
      return when(options.has("-f --force --discard-changes"));
    case "rm":
      if (!options.has("-f --force") || options.hasExactly("--cached")) return undefined;
      return restoreDanger(options.operands, invocation);
    case "checkout-index":
      return when(options.has("-f --force"));
    case "read-tree":
      return when(options.has("-u"));
    case "clean":
      return when(!options.hasExactly("-n --dry-run"), "deletes untracked files");
    case "stash":
      return when(words[0] === "drop" || words[0] === "clear", "deletes stashed work");
    case "worktree":
    case "submodule":
      return when(/^(?:remove|deinit|update)$/.test(words[0] ?? "") && options.has("-f --force"));
    case "branch":
      return when(
        options.has("-D") || (options.has("-d --delete") && options.has("-f --force")),
        "deletes a branch that may not be merged",
      );
    case "update-ref":
      return when(options.has("-d"), "deletes a branch that may not be merged");
    case "push":
      return when(
        options.has("-f --force --force-with-lease --mirror -d --delete --prune") ||
          words.some((word) => /^[+:]/.test(word)),
        "rewrites or deletes history on the remote",
      );
    case "reflog":
      return when(words[0] === "expire" || words[0] === "delete", "removes the way back to lost commits");
    case "filter-branch":
    case "filter-repo":
      return "rewrites all history";
    default:
      return undefined;
  }
}
