import * as z from "zod/mini";
import { userTurns } from "../../session/turns.ts";
import { defineCommand, requireIdle } from "../command.ts";
import { filled, flag, maybe, number, text, turnNumber } from "../shapes.ts";
import { state, stateOf } from "./state.ts";

const pathNotes = z.array(z.object({ path: text, reason: text }));

export const sessionCommands = {
  get_sessions: defineCommand({
    about: "This folder's saved sessions, the latest first.",
    input: {},
    output: z.object({
      sessions: z.array(
        z.object({ id: text, file: text, title: text, name: maybe(text), createdAt: text, updatedAt: text }),
      ),
    }),
    run: (_input, { runtime }) => ({ sessions: runtime.store?.list(runtime.settings.cwd) ?? [] }),
  }),

  new_session: defineCommand({
    about: "Goes on in an empty session.",
    input: {},
    output: state,
    async run(_input, { runtime }) {
      requireIdle(runtime);
      await runtime.open("new");
      return stateOf(runtime);
    },
  }),

  resume: defineCommand({
    about: "Goes on in a saved session, given by id, name or path. Without one, in this folder's latest.",
    input: { sessionId: maybe(filled) },
    output: state,
    async run({ sessionId }, { runtime }) {
      requireIdle(runtime);
      await runtime.open(sessionId ? { resume: sessionId } : "latest");
      return stateOf(runtime);
    },
  }),

  fork: defineCommand({
    about: "Goes on in a copy of the session: all of it, or what came before a turn.",
    input: { turn: maybe(turnNumber), name: maybe(filled) },
    output: z.extend(state, { parentSession: text, prompt: maybe(text) }),
    async run(input, { runtime }) {
      requireIdle(runtime);
      const forked = await (await import("../../features/session-tree/fork.ts")).forkSession(runtime, input);
      return { ...stateOf(runtime), ...forked };
    },
  }),

  compact: defineCommand({
    about: "Replaces the conversation so far with a summary.",
    input: { focus: maybe(text) },
    output: z.union([
      z.object({ compacted: z.literal(true), tokensBefore: number, tokensAfter: number, summary: text }),
      z.object({ compacted: z.literal(false), reason: text }),
    ]),
    run: async ({ focus }, { runtime, signal }) =>
      (await import("../../features/compaction/compact.ts")).compactSession(runtime.session, { focus, signal }),
  }),

  get_turns: defineCommand({
    about: "The user's turns, with the numbers that fork and rewind take.",
    input: {},
    output: z.object({ turns: z.array(z.object({ turn: number, prompt: text, time: text })) }),
    run: (_input, { runtime }) => ({
      turns: userTurns(runtime.session.log).map(({ turn, prompt, time }) => ({ turn, prompt, time })),
    }),
  }),

  rewind: defineCommand({
    about: "Takes files, the conversation or both back to before a turn, by default the last.",
    input: {
      turn: maybe(turnNumber),
      restore: maybe(z.enum(["both", "files", "conversation"])),
      overwrite: maybe(flag),
      dryRun: maybe(flag),
      undo: maybe(flag),
    },
    output: z.object({
      applied: flag,
      turn: maybe(number),
      prompt: maybe(text),
      conversation: flag,
      files: z.array(
        z.object({ path: text, action: z.enum(["restore", "recreate", "delete", "chmod"]), folder: flag }),
      ),
      conflicts: pathNotes,
      unrecoverable: pathNotes,
      leftOut: pathNotes,
      failed: pathNotes,
      complete: flag,
      commits: z.array(z.object({ id: text, subject: text })),
      gaps: z.array(text),
    }),
    run: async (input, { runtime }) =>
      (await import("../../features/checkpoints/live.ts")).rewindSession(runtime.session, input),
  }),

  get_diff: defineCommand({
    about: "What this session has changed in files, as a unified diff.",
    input: {},
    output: z.object({ diff: text, gaps: z.array(text) }),
    async run(_input, { runtime: { session } }) {
      const { workspaceOf } = await import("../../features/checkpoints/live.ts");
      const { sessionDiff } = await import("../../features/checkpoints/session-diff.ts");
      return sessionDiff(session.log, workspaceOf(session));
    },
  }),

  get_tree: defineCommand({
    about: "The turns of every branch.",
    input: {},
    output: z.object({
      turns: z.array(z.object({ number, parent: maybe(number), prompt: text, time: text, active: flag })),
    }),
    async run(_input, { runtime }) {
      const turns = (await import("../../features/session-tree/tree.ts")).sessionTree(runtime.session.log);
      return { turns: turns.map(({ endId: _endId, ...turn }) => turn) };
    },
  }),

  go_to_turn: defineCommand({
    about: "Goes on from the end of a turn of get_tree. Files stay as they are.",
    input: { number: turnNumber },
    output: state,
    async run(input, { runtime }) {
      await (await import("../../features/session-tree/tree.ts")).goToTurn(runtime.session, input.number);
      return stateOf(runtime);
    },
  }),
};
