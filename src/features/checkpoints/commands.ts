import type { PluginSession } from "../../agent/plugin.ts";
import type { CommandResult } from "../../protocol/shapes.ts";
import { userTurns } from "../../session/turns.ts";
import { didYouMean } from "../../system/suggest.ts";
import { oneLine } from "../../system/text.ts";
import { hasWork, outcomeText, previewText } from "./describe.ts";
import { ENDED_LATE } from "./history.ts";
import { backgroundAgentsOf, requireNoBackgroundAgents, rewindSession, workspaceOf } from "./live.ts";
import type { RewindOptions, RewindResult } from "./rewind.ts";
import { sessionDiff } from "./session-diff.ts";

const MAX_TURNS_OFFERED = 100;
const WORDS = new Map<string, RewindOptions & { confirmed?: boolean }>([
  ["undo", { undo: true }],
  ["both", { restore: "both" }],
  ["files", { restore: "files" }],
  ["conversation", { restore: "conversation" }],
  ["overwrite", { overwrite: true }],
  ["yes", { confirmed: true }],
]);

function parseWords(args: string): RewindOptions & { confirmed?: boolean } {
  const parsed = args
    .toLowerCase()
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => {
      const meaning = /^\d+$/.test(word) ? { turn: Number(word) } : WORDS.get(word);
      if (meaning) return meaning;
      throw new Error(
        `/rewind takes a turn's number or one of ${[...WORDS.keys()].join(", ")}.${didYouMean(word, WORDS.keys())}`,
      );
    });
  return Object.assign({}, ...parsed);
}

async function pickTurn(session: PluginSession, signal: AbortSignal): Promise<number | undefined> {
  const turns = userTurns(session.log).slice(-MAX_TURNS_OFFERED).reverse();
  if (turns.length < 2) return 1;
  const options = turns.map(({ turn, prompt }) => ({
    value: String(turn),
    label: `Turn ${turn}: ${oneLine(prompt, 64)}`,
  }));
  const answer = await session.services.attendant.ask({ title: "Go back to before which turn?", options }, signal);
  return answer === undefined ? undefined : Number(answer);
}

async function confirm(
  session: PluginSession,
  wanted: RewindOptions,
  preview: RewindResult,
  signal: AbortSignal,
): Promise<RewindOptions | undefined> {
  const both = preview.conversation && preview.files.length > 0;
  const choices: [label: string, options: RewindOptions, offered: boolean][] = [
    [both ? "Files and conversation" : preview.conversation ? "The conversation" : "Files", {}, hasWork(preview)],
    ["Files only", { restore: "files" }, both],
    ["The conversation only", { restore: "conversation" }, both],
    ["Overwrite the conflicts too", { overwrite: true }, preview.conflicts.length > 0 && !wanted.overwrite],
  ];
  const offered = choices.flatMap(([label, more, isOffered]) => {
    const value = more.overwrite ? "overwrite" : (more.restore ?? wanted.restore ?? "both");
    return isOffered ? [{ value, label, more }] : [];
  });
  const options = [...offered.map(({ value, label }) => ({ value, label })), { value: "cancel", label: "Cancel" }];
  const body = previewText(preview).replace(/^/gm, "    ");
  const answer = await session.services.attendant.ask({ title: "Restore what?", body, options }, signal);
  const chosen = offered.find(({ value }) => value === answer);
  return chosen && { ...wanted, ...chosen.more };
}

export async function rewindCommand(session: PluginSession, args: string, signal: AbortSignal): Promise<CommandResult> {
  const { confirmed, ...wanted } = parseWords(args);
  requireNoBackgroundAgents(session);
  const { present } = session.services.attendant;
  if (present && !confirmed && !wanted.undo && wanted.turn === undefined) {
    wanted.turn = await pickTurn(session, signal);
    if (wanted.turn === undefined) return { text: "Nothing was changed." };
  }
  const preview = await rewindSession(session, { ...wanted, dryRun: true });
  if (!hasWork(preview) && !preview.conflicts.length) return { text: previewText(preview) };
  if (!confirmed && !present) return { text: `${previewText(preview)}\nNothing was changed. Add "yes" to go ahead.` };
  const chosen = confirmed ? wanted : await confirm(session, wanted, preview, signal);
  if (!chosen) return { text: "Nothing was changed." };
  const result = await rewindSession(session, chosen);
  const text = [...(confirmed ? [previewText(result)] : []), outcomeText(result, "/rewind undo")].join("\n");
  return { text, draft: result.conversation ? result.prompt : undefined };
}

export async function diffCommand(session: PluginSession): Promise<CommandResult> {
  const { diff, rows, gaps } = await sessionDiff(session.log, workspaceOf(session));
  // During a run, the call has simply not ended yet.
  const atWork = session.run || backgroundAgentsOf(session).length;
  const remarks = gaps.filter((gap) => !atWork || gap !== ENDED_LATE);
  if (!diff) return { text: ["This session has changed no file.", ...remarks].join("\n") };
  // The list and a file's own header say as much.
  const brief = diff.replace(/^# .*: (?:changed|added|deleted)\n(?=--- )/gm, "");
  return {
    text: [...rows, brief, ...remarks.map((gap) => `# ${gap}`)].join("\n"),
    format: "diff",
  };
}
