import type { DecisionEvents, HookOutcome, TransformEvents } from "../../agent/hook-events.ts";
import { HookBus } from "../../agent/hooks.ts";
import type { Plugin, PluginApi, PluginSession } from "../../agent/plugin.ts";
import type { Dispose } from "../../agent/tool-registry.ts";
import { isRecord } from "../../system/records.ts";
import { didYouMean } from "../../system/suggest.ts";
import { AS_PLUGIN, printWarning, unlessAbandoned } from "../internal.ts";
import { FIELDS, outcomeOf, TRANSFORMS } from "./hook-translation.ts";
import type { AgentHookEvent, AgentHookEventName, AgentHookHandler, HookFields, HookPayloads } from "./hook-types.ts";

const OWNER = "the program";
const NAMES = [...Object.keys(FIELDS), ...Object.keys(TRANSFORMS)];
/** A subagent has the Actor events instead, and a call outside a run has no session to speak of. */
const ABOUT_THE_SESSION = ["SessionStart", "SessionStop", "SessionEnd"];

type Handler = (event: object) => unknown;
/** `signal` is the caller's, for the events that come outside a run. */
type Use = { toolsOnly?: boolean; signal?: AbortSignal };
type Registration = { name: AgentHookEventName; handler: Handler };

const transforms = (name: AgentHookEventName): name is keyof HookPayloads => Object.hasOwn(TRANSFORMS, name);

/** The payload as a handler leaves it, or undefined when that is as it was. */
async function edit<P extends object>(handler: Handler, base: object, payload: P): Promise<P | undefined> {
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
    const base = { type: name, sessionId: session.id, depth: session.depth };
    const outcome = outcomeOf(name, await handler({ ...base, ...FIELDS[name](event) }));
    if (outcome?.continue !== false) return outcome;
    // The model has answered, so this is no abort.
    session.run?.end({ stopReason: "completed" });
    return undefined;
  };
}

/** A program's handlers for the 24 events. They run on each session's own bus, subagents' included. */
export class HookManager {
  /** Each with what takes it off the sessions that are open. */
  readonly #registrations = new Map<Registration, Map<PluginSession, Dispose>>();
  readonly #sessions = new Map<PluginSession, Use & { api: PluginApi }>();

  /** Gives the function that removes the handler. */
  on<N extends AgentHookEventName>(name: N, handler: AgentHookHandler<N>): () => void {
    if (!NAMES.includes(name))
      throw new TypeError(`There is no hook event "${name}".${didYouMean(String(name), NAMES)}`);
    if (typeof handler !== "function") throw new TypeError(`The handler for ${name} is not a function.`);
    const registration = { name, handler: handler as Handler };
    this.#registrations.set(registration, new Map());
    for (const session of this.#sessions.keys()) this.#connect(registration, session);
    return () => {
      for (const disconnect of this.#registrations.get(registration)?.values() ?? []) disconnect();
      this.#registrations.delete(registration);
    };
  }

  /** Calls an event's handlers outside any run. Gives the final `payload`, or the decision that the answers add up to. */
  async emit<N extends AgentHookEventName>(
    name: N,
    event: Partial<AgentHookEvent<N>> = {},
  ): Promise<N extends keyof HookPayloads ? { payload: HookPayloads[N] } : HookOutcome> {
    const bus = new HookBus(printWarning, () => {});
    const whole: { payload?: object } & object = { sessionId: "", depth: 0, ...event, type: name };
    const known: AgentHookEventName = name;
    for (const { handler } of [...this.#registrations.keys()].filter((each) => each.name === name)) {
      const call = transforms(known)
        ? (payload: object) => edit(handler, whole, payload)
        : async () => outcomeOf(known, await handler(whole));
      bus.on(known, call as never, OWNER);
    }
    const answer = transforms(known)
      ? { payload: await bus.transform(known, (whole.payload ?? {}) as never) }
      : await bus.decide(known, whole as never);
    return answer as never;
  }

  [AS_PLUGIN](use: Use = {}): Plugin {
    return {
      name: OWNER,
      attach: (api) => {
        const { session } = api;
        this.#sessions.set(session, { ...use, api });
        for (const registration of this.#registrations.keys()) this.#connect(registration, session);
        api.onDetach(() => {
          this.#sessions.delete(session);
          for (const connected of this.#registrations.values()) connected.delete(session);
        });
      },
    };
  }

  #connect(registration: Registration, session: PluginSession): void {
    const { name } = registration;
    const { toolsOnly, signal, api } = this.#sessions.get(session) ?? {};
    if (!api) return;
    const handler: Handler = (event) => unlessAbandoned(registration.handler(event), session.run?.signal ?? signal);
    if (ABOUT_THE_SESSION.includes(name) && (session.parent || toolsOnly)) return;
    const translated = transforms(name) ? transformer(name, handler, session) : decider(name, handler, session);
    this.#registrations.get(registration)?.set(session, api.hook(name, translated as never));
  }
}
