// A program's handlers for the 24 events, on a session's one bus.
import type { DecisionEvents, HookOutcome, TransformEvents } from "../../agent/hook-events.ts";
import type { PluginApi, PluginSession } from "../../agent/plugin.ts";
import type { Dispose } from "../../agent/tool-registry.ts";
import type { AgentHookEventName, HookFields, HookPayloads } from "../../protocol/program/hook-types.ts";
import { isRecord } from "../../system/records.ts";
import { didYouMean } from "../../system/suggest.ts";
import { unlessAbandoned } from "./abandon.ts";
import { answerProblem, FIELDS, outcomeOf, TRANSFORMS } from "./hook-translation.ts";

export const PROGRAM = "the program";
const NAMES = [...Object.keys(FIELDS), ...Object.keys(TRANSFORMS)];
/** A subagent has the Actor events instead, and a call outside a run has no session to speak of. */
const ABOUT_THE_SESSION = ["SessionStart", "SessionStop", "SessionEnd"];

export type Handler = (event: object) => unknown;

export interface HookUse {
  toolsOnly?: boolean;
  /** The caller's, for the events that come outside a run. */
  signal?: AbortSignal;
}

export function hookNamed(name: string): AgentHookEventName {
  if (NAMES.includes(name)) return name as AgentHookEventName;
  throw new TypeError(`There is no hook event "${name}".${didYouMean(String(name), NAMES)}`);
}

export const transforms = (name: AgentHookEventName): name is keyof HookPayloads => Object.hasOwn(TRANSFORMS, name);

/** The payload as a handler leaves it, or undefined when that is as it was. */
export async function edit<P extends object>(handler: Handler, base: object, payload: P): Promise<P | undefined> {
  const answer = await handler({ ...base, payload: structuredClone(payload) });
  const edited = isRecord(answer) && isRecord(answer.payload) ? { ...payload, ...answer.payload } : payload;
  return Bun.deepEquals(edited, payload) ? undefined : edited;
}

function transformer<N extends keyof HookPayloads>(name: N, handler: Handler, session: PluginSession) {
  const { show, take } = TRANSFORMS[name];
  return async (payload: TransformEvents[N]): Promise<TransformEvents[N] | undefined> => {
    const edited = await edit(handler, { type: name, sessionId: session.id, depth: session.depth }, show(payload));
    return edited && take(edited, payload, session.model);
  };
}

function decider<N extends keyof HookFields>(name: N, handler: Handler, session: PluginSession) {
  return async (event: DecisionEvents[N]): Promise<HookOutcome | undefined> => {
    const shown = { type: name, sessionId: session.id, depth: session.depth, ...FIELDS[name](event) };
    const outcome = outcomeOf(name, await handler(shown), "toolInput" in event ? event.toolInput : undefined);
    if (outcome?.continue !== false) return outcome;
    // The model has answered, so this is no abort.
    session.run?.end({ stopReason: "completed" });
    return undefined;
  };
}

/** Undefined for an event that this session does not have. */
export function connectHook(
  api: PluginApi,
  name: AgentHookEventName,
  given: Handler,
  { toolsOnly, signal }: HookUse = {},
): Dispose | undefined {
  const { session } = api;
  if (ABOUT_THE_SESSION.includes(name) && (session.parent || toolsOnly)) return undefined;
  const handler: Handler = async (event) => {
    const answer = await unlessAbandoned(given(event), session.run?.signal ?? signal);
    const problem = answerProblem(name, answer);
    if (problem) session.warnOnce(`The ${name} hook of ${PROGRAM} ${problem}`);
    return answer;
  };
  const translated = transforms(name) ? transformer(name, handler, session) : decider(name, handler, session);
  return api.hook(name, translated as never);
}
