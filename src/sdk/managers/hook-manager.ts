import type { HookOutcome } from "../../agent/hook-events.ts";
import { HookBus } from "../../agent/hooks.ts";
import type { Plugin, PluginApi, PluginSession } from "../../agent/plugin.ts";
import type { Dispose } from "../../agent/tool-registry.ts";
import { printWarning } from "../../protocol/program/arguments.ts";
import type {
  AgentHookEvent,
  AgentHookEventName,
  AgentHookHandler,
  HookHandlers,
  HookPayloads,
} from "../../protocol/program/hook-types.ts";
import { outcomeOf } from "../../runtime/program/hook-translation.ts";
import type { Handler, HookUse } from "../../runtime/program/hooks.ts";
import { connectHook, edit, hookNamed, PROGRAM, transforms } from "../../runtime/program/hooks.ts";
import { AS_PLUGIN } from "../internal.ts";

type Registration = { name: AgentHookEventName; handler: Handler };

/** A program's handlers for the 24 events. They run on each session's own bus, subagents' included. */
export class HookManager {
  /** Each with what takes it off the sessions that are open. */
  readonly #registrations = new Map<Registration, Map<PluginSession, Dispose>>();
  readonly #sessions = new Map<PluginSession, HookUse & { api: PluginApi }>();

  /** Gives the function that removes the handler. */
  on<N extends AgentHookEventName>(name: N, handler: AgentHookHandler<N>): () => void {
    hookNamed(name);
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
      bus.on(known, call as never, PROGRAM);
    }
    const answer = transforms(known)
      ? { payload: await bus.transform(known, (whole.payload ?? {}) as never) }
      : await bus.decide(known, whole as never);
    return answer as never;
  }

  /** @internal */
  [AS_PLUGIN](use: HookUse = {}): Plugin {
    return {
      name: PROGRAM,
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
    const use = this.#sessions.get(session);
    const disconnect = use && connectHook(use.api, registration.name, registration.handler, use);
    if (disconnect) this.#registrations.get(registration)?.set(session, disconnect);
  }
}

export function managerFor(hooks: HookManager | HookHandlers): HookManager {
  if (AS_PLUGIN in hooks) return hooks;
  const manager = new HookManager();
  for (const [name, handler] of Object.entries(hooks)) if (handler) manager.on(hookNamed(name), handler as never);
  return manager;
}
