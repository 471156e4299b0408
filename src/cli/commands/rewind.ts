import { basename, join, resolve } from "node:path";
import { isatty } from "node:tty";
import { hasWork, outcomeText, previewText } from "../../features/checkpoints/describe.ts";
import { workspacesOf } from "../../features/checkpoints/records.ts";
import { type RewindOptions, type RewindTarget, rewind } from "../../features/checkpoints/rewind.ts";
import { openWorkspace } from "../../features/checkpoints/site.ts";
import { sourceOf, workflowStore } from "../../features/workflow/saved-runs.ts";
import { SHORT_ID_LENGTH } from "../../protocol/vocabulary.ts";
import { SessionLog } from "../../session/log.ts";
import { userTurns } from "../../session/turns.ts";
import { userDirs } from "../../settings/dirs.ts";
import { type WorktreeFacts, worktreeOf } from "../../settings/worktree.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { statIfExists } from "../../system/files.ts";
import { realPath } from "../../system/paths.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import { oneLine } from "../../system/text.ts";
import { type Arguments, usageError } from "../arguments.ts";
import type { Command, Invocation } from "../command.ts";
import { confirm } from "../confirm.ts";
import { table } from "../console.ts";
import { sessionStore } from "../saved-sessions.ts";
import { settingsFor } from "../session-flags.ts";

function optionsFrom(args: Arguments): RewindOptions {
  for (const [one, other] of [
    ["files-only", "conversation-only"],
    ["undo", "turn"],
  ] as const) {
    if (args.has(one) && args.has(other)) throw usageError(`Give either --${one} or --${other}, not both.`);
  }
  return {
    turn: args.positive("turn", "whole number"),
    undo: args.has("undo"),
    restore: args.has("files-only") ? "files" : args.has("conversation-only") ? "conversation" : "both",
    overwrite: args.has("overwrite"),
  };
}

/** A session's log or, failing that, the journal of a run of `ama workflow`. */
function findLog(invocation: Invocation, reference: string): string {
  try {
    return sessionStore(invocation).find(reference, invocation.cwd);
  } catch (error) {
    const { data } = userDirs(invocation.env);
    const runs = data && reference.length >= SHORT_ID_LENGTH ? workflowStore(data).files() : [];
    const run = runs.find((file) => basename(file).startsWith(reference.toLowerCase()));
    if (run) return run;
    throw error;
  }
}

function listTurns({ args, console }: Invocation, log: SessionLog): void {
  const turns = userTurns(log);
  if (args.has("json"))
    console.json(
      turns.map(({ turn, prompt, time }) => ({ turn, prompt, time })),
      2,
    );
  else
    console.print(table([["TURN", "PROMPT"], ...turns.map(({ turn, prompt }) => [String(turn), oneLine(prompt, 90)])]));
}

async function previewAndApply(
  { args, console }: Invocation,
  target: RewindTarget,
  options: RewindOptions,
  commit?: (message: string) => Promise<void>,
): Promise<number> {
  const json = args.has("json");
  const preview = await rewind(target, { ...options, dryRun: true });
  if (!json) console.print(previewText(preview));
  if (!json && preview.conflicts.length && !options.overwrite)
    console.print("To restore conflicts too, add --overwrite.");
  if (args.has("dry-run") || !hasWork(preview)) {
    if (json) console.json(preview, 2);
    return args.has("dry-run") || preview.complete ? EXIT.ok : EXIT.failed;
  }
  if (!args.has("yes")) {
    if (json || !isatty(0)) throw usageError("Nothing was changed. Add --yes to go ahead.");
    await console.stdout.flush();
    if (!(await confirm("Go ahead?"))) throw new AmaError(EXIT.failed, "Nothing was changed.");
  }
  const result = await rewind(target, options);
  await commit?.(args.has("undo") ? "Take back a rewind" : "Rewind");
  if (json) console.json(result, 2);
  else console.print(outcomeText(result, `ama rewind ${target.log.header.id.slice(0, SHORT_ID_LENGTH)} --undo`));
  return result.complete ? EXIT.ok : EXIT.failed;
}

/** A worktree's files may be only on its branch by now, and what is restored belongs there too. */
async function inWorktree(
  invocation: Invocation,
  facts: WorktreeFacts,
  target: RewindTarget,
  options: RewindOptions,
): Promise<number> {
  const { SessionWorktree } = await import("../../features/worktree/session-worktree.ts");
  const settings = await settingsFor(invocation, {}, resolve(facts.repository, facts.prefix));
  const holder = { settings, isTrusted: () => settings.trusted, warn: (text: string) => invocation.console.note(text) };
  return SessionWorktree.visit(holder, facts, (commit) => previewAndApply(invocation, target, options, commit));
}

export const command: Command = {
  about:
    "Takes a session's files and conversation back to before a turn, after a preview.\n" +
    "What you have changed since stays, and a rewind can itself be undone.",
  usage: ["rewind SESSION"],
  flags: [
    ["--profile <file>", "Use the sessionDir of this profile"],
    ["--turn <n>", "Go back to before this turn (default: the last)"],
    ["--list", "Show the turns and their numbers"],
    ["--files-only", "Leave the conversation as it is"],
    ["--conversation-only", "Leave the files as they are"],
    ["--overwrite", "Also restore files that you have changed since"],
    ["--undo", "Take back the last rewind"],
    ["--dry-run", "Only show the preview"],
    ["-y, --yes", "Do not ask"],
    ["--json", "Print JSON"],
  ],
  examples: ["ama rewind 3f2a9c1e --dry-run", "ama rewind 3f2a9c1e --turn 2 --files-only --yes"],
  async run(invocation) {
    const { args, console, env } = invocation;
    const [reference, surplus] = args.words;
    if (!reference) throw usageError("Name the session to rewind. See: ama sessions list");
    if (surplus !== undefined) throw usageError(`ama rewind takes one session. For a turn, write --turn ${surplus}.`);
    const options = optionsFrom(args);
    const readOnly = args.has("dry-run") || args.has("list");
    const log = SessionLog.open(findLog(invocation, reference), {
      readOnly,
      onWarning: (text) => console.note(text),
    });
    const processes = new ProcessRunner();
    try {
      if (args.has("list")) return void listTurns(invocation, log);
      options.wholeRun = sourceOf(log) !== undefined;
      if (options.wholeRun && (options.turn || options.restore === "conversation"))
        throw usageError(
          "A workflow run has no turns and no conversation. All of its changes are taken back together.",
        );
      const [here, folders] = [realPath(invocation.cwd), workspacesOf(log)];
      const worktree = options.restore === "conversation" ? undefined : worktreeOf(log);
      const elsewhere = worktree ? resolve(worktree.folder, worktree.prefix) : (folders.at(-1) ?? log.header.cwd);
      const cwd = !worktree && folders.includes(here) ? here : elsewhere;
      if (options.restore !== "conversation" && !worktree && !statIfExists(cwd)?.isDirectory())
        console.note(`The session's folder, ${cwd}, is gone. Files are restored to where they were.`);
      const dataDir = userDirs(env).data;
      if (!dataDir) throw new AmaError(EXIT.session, "There is no folder for snapshots. Set HOME or AMA_DATA_DIR.");
      const workspace = openWorkspace(join(dataDir, "checkpoints"), {
        path: cwd,
        own: [realPath(dataDir)],
        env,
        processes,
      });
      const branchFrom = (entryId: number | null, cause: string): void => log.branchFrom(entryId, cause);
      const target = { log, workspace, branchFrom };
      // A preview takes nothing from a session that is running.
      const entersWorktree = worktree && !(readOnly && statIfExists(cwd));
      return await (entersWorktree
        ? inWorktree(invocation, worktree, target, options)
        : previewAndApply(invocation, target, options));
    } finally {
      log.close();
      await processes.dispose();
    }
  },
};
