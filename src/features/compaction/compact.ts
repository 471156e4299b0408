import { blocks } from "../../agent/hooks.ts";
import type { PluginSession } from "../../agent/plugin.ts";
import { noticeMessage } from "../../model/messages.ts";
import { ASSUMED_CONTEXT_WINDOW } from "../../model/providers.ts";
import type { Message } from "../../model/types.ts";
import { estimateMessages } from "../../model/usage.ts";
import { carry, compactedText } from "./carried.ts";
import { SUMMARY_REQUEST } from "./prompts.ts";
import { pruned } from "./prune.ts";
import { clippedToFit, type Room, roomIn } from "./room.ts";
import { CARRIED, windowOf } from "./state.ts";
import { summarise, summaryRoom } from "./summarise.ts";
import { groupsOf } from "./trim.ts";

const MAX_TAIL_TOKENS = 20_000;

export type CompactResult =
  | { compacted: true; tokensBefore: number; tokensAfter: number; summary: string }
  | { compacted: false; reason: string };

export interface CompactRequest {
  trigger: "auto" | "manual";
  room: Room;
  focus?: string;
  signal: AbortSignal;
}

/** The first tier. False, with nothing changed, when old tool results are not enough of the context. */
export async function pruneResults(session: PluginSession, room: Room): Promise<boolean> {
  const messages = pruned(session.messages, room, (name) => session.tools.get(name)?.instructs ?? false);
  if (!messages) return false;
  if (!session.state.get(CARRIED)) session.state.set(CARRIED, {});
  await session.context.rewrite("pruning", messages);
  return true;
}

/** Where the messages that stay begin. What the model has not answered yet always stays, if it can be made to fit. */
function split(history: readonly Message[], { room, trigger }: CompactRequest): { start: number; tail: Message[] } {
  const free = room.threshold - room.prefix;
  const lastReply = history.findLastIndex(({ role }) => role === "assistant");
  const awaitsResults = history[lastReply + 1]?.role === "tool";
  let start = awaitsResults ? lastReply : lastReply + 1;
  const pending = clippedToFit(history.slice(start), free / 2);
  if (awaitsResults && estimateMessages(pending.slice(0, 1)) > free / 2) {
    // The calls themselves are too large, so the summary has to speak for them.
    const next = history.findIndex((message, index) => index > lastReply && message.role === "user");
    start = next < 0 ? history.length : next;
    return { start, tail: history.slice(start) };
  }
  let budget =
    Math.min(MAX_TAIL_TOKENS, free / 5, trigger === "manual" ? estimateMessages(history) / 5 : free) -
    estimateMessages(pending);
  const tail = pending;
  for (const group of groupsOf(history.slice(0, start)).slice(1).reverse()) {
    budget -= estimateMessages(group);
    if (budget < 0) break;
    tail.unshift(...group);
    start -= group.length;
  }
  return { start, tail };
}

/** The second tier: replaces the conversation with its summary. It throws when that fails, and has changed nothing then. */
export async function summariseHistory(session: PluginSession, request: CompactRequest): Promise<CompactResult> {
  const { trigger, room, focus, signal } = request;
  const { hooks, log } = session;
  const history = [...session.messages];
  if (!history.some(({ role }) => role === "assistant"))
    return { compacted: false, reason: "there is nothing to compact yet" };
  const tokensBefore = log.state.contextTokens;
  const outcome = await hooks.decide("PreCompact", { tokensBefore, trigger });
  if (blocks(outcome) || outcome.continue === false)
    return { compacted: false, reason: `a hook cancelled it${outcome.reason ? `: ${outcome.reason}` : ""}` };

  const asked = [
    SUMMARY_REQUEST,
    `Use at most ${Math.max(100, Math.round(summaryRoom(room) / 400) * 100)} words.`,
    focus && `The user wants the summary to focus on: ${focus}`,
    outcome.customInstructions,
  ];
  const { context, prompt } = await hooks.transform("SessionCompacting", {
    context: [],
    prompt: asked.filter(Boolean).join("\n"),
  });
  session.emit({ type: "status", key: "compaction", text: "Compacting…" });
  const summary = await summarise(session, history, { prompt, room, signal }).finally(() =>
    session.emit({ type: "status", key: "compaction" }),
  );

  const { start, tail } = split(history, request);
  const carried = carry(session, history.slice(0, start), room);
  session.state.set(CARRIED, carried);
  const opening = noticeMessage(compactedText(session, carried, context, summary), "compaction");
  await session.context.rewrite("compaction", [opening, ...tail, ...session.messages.slice(history.length)]);
  const tokensAfter = log.state.contextTokens;
  session.emit({ type: "session_compact", tokensBefore });
  await hooks.decide("PostCompact", { tokensBefore, tokensAfter, trigger });
  return { compacted: true, tokensBefore, tokensAfter, summary };
}

/** Compacts an idle session now, whatever its size. */
export function compactSession(
  session: PluginSession,
  options: { focus?: string; signal?: AbortSignal } = {},
): Promise<CompactResult> {
  const { focus, signal = new AbortController().signal } = options;
  const contextWindow = windowOf(session) ?? Math.max(ASSUMED_CONTEXT_WINDOW, session.log.state.contextTokens * 1.25);
  return session.exclusively(() =>
    summariseHistory(session, { trigger: "manual", room: roomIn(session, { contextWindow }), focus, signal }),
  );
}
