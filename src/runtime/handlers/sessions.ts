import { stateOf } from "../../agent/session-state.ts";
import type { SessionChoice } from "../../features/feature.ts";
import { CodedError } from "../../protocol/errors.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import type { Conversation } from "../conversation.ts";
import { type Handlers, requireIdle } from "./handler.ts";

/** With no model or key, the user is led through setting one up. */
async function openGuided(conversation: Conversation, choice: SessionChoice, signal: AbortSignal): Promise<void> {
  try {
    await conversation.open(choice);
  } catch (error) {
    const lacksModel = error instanceof AmaError && error.exitCode === EXIT.noModel;
    if (!lacksModel || !conversation.services.attendant.present || conversation.openSession) throw error;
    const { overrides, config } = conversation.settings;
    const notice =
      (overrides.model ?? config.defaultModel) || choice !== "new"
        ? ({ level: "warn", message: error.message } as const)
        : ({ level: "info", message: 'No model is set up yet. To see ama work without one, run "ama demo".' } as const);
    conversation.events.emit({ type: "notification", ...notice });
    const model = await (await import("../../features/commands/login.ts")).setUpProvider(conversation, signal);
    if (!model) throw error;
    await conversation.open(choice, model);
  }
}

export const sessionHandlers = {
  async open({ resume, latest, pick, guided, pickUp }, { conversation, signal }) {
    if (conversation.openSession)
      throw new CodedError("invalid", "A session is open already. Use new_session or resume.");
    const named = pick
      ? await (await import("../../features/commands/sessions.ts")).pickSession(conversation, signal)
      : resume;
    const choice: SessionChoice = named ? { resume: named, pickUp } : latest ? "latest" : "new";
    if (pickUp && !named) throw new CodedError("invalid", '"pickUp" needs "resume".');
    await (guided ? openGuided(conversation, choice, signal) : conversation.open(choice));
    return stateOf(conversation.session);
  },

  get_sessions: ({ all }, { conversation: { store, settings } }) => ({
    sessions: store?.list(all ? undefined : settings.cwd) ?? [],
  }),

  async new_session(_fields, { conversation }) {
    requireIdle(conversation);
    return stateOf(await conversation.open("new"));
  },

  async resume({ sessionId }, { conversation }) {
    requireIdle(conversation);
    return stateOf(await conversation.open(sessionId ? { resume: sessionId } : "latest"));
  },

  async fork(fields, { conversation }) {
    requireIdle(conversation);
    const forked = await (await import("../../features/session-tree/fork.ts")).forkSession(conversation, fields);
    return { ...stateOf(conversation.session), ...forked };
  },

  compact: async ({ focus }, { conversation, signal }) =>
    (await import("../../features/compaction/compact.ts")).compactSession(conversation.session, { focus, signal }),

  async get_turns(_fields, { conversation }) {
    const turns = (await import("../../session/turns.ts")).userTurns(conversation.session.log);
    return { turns: turns.map(({ turn, prompt, time }) => ({ turn, prompt, time })) };
  },

  async drop_turn(_fields, { conversation: { session } }) {
    const { findTurn } = await import("../../session/turns.ts");
    await session.exclusively(async () => session.context.branchFrom(findTurn(session.log).parentId, "rewind"));
    return stateOf(session);
  },

  rewind: async (fields, { conversation }) =>
    (await import("../../features/checkpoints/live.ts")).rewindSession(conversation.session, fields),

  async get_diff(_fields, { conversation: { session } }) {
    const { workspaceOf } = await import("../../features/checkpoints/live.ts");
    const { sessionDiff } = await import("../../features/checkpoints/session-diff.ts");
    return sessionDiff(session.log, workspaceOf(session));
  },

  async get_changes(fields, { conversation: { session }, release }) {
    release();
    return (await import("../../features/checkpoints/changed-files.ts")).changedFiles(session, fields);
  },

  async get_tree(_fields, { conversation }) {
    const turns = (await import("../../features/session-tree/tree.ts")).sessionTree(conversation.session.log);
    return { turns: turns.map(({ endId: _endId, ...turn }) => turn) };
  },

  async go_to_turn({ number }, { conversation }) {
    await (await import("../../features/session-tree/tree.ts")).goToTurn(conversation.session, number);
    return stateOf(conversation.session);
  },
} satisfies Partial<Handlers>;
