import { messageOf } from "../system/errors.ts";
import type { DecisionEvents, HookOutcome, TransformEvents } from "./hook-events.ts";
import type { Dispose } from "./tool-registry.ts";

// biome-ignore lint/suspicious/noConfusingVoidType: a handler that only observes returns nothing
type Answer<T> = T | undefined | void | Promise<T | undefined | void>;

export type HookName = keyof DecisionEvents | keyof TransformEvents;

export type HookHandler<N extends HookName> = N extends keyof DecisionEvents
  ? (event: DecisionEvents[N]) => Answer<HookOutcome | HookOutcome[]>
  : N extends keyof TransformEvents
    ? (payload: TransformEvents[N]) => Answer<TransformEvents[N]>
    : never;

interface Registration {
  owner: string;
  handler: (payload: never) => unknown;
}

const STRICTNESS = ["allow", "ask", "block", "deny"] as const;

export const blocks = ({ decision }: HookOutcome): boolean => decision === "block" || decision === "deny";

/** The one place where a session asks its hooks. A handler that throws is reported, and counts as silent. */
export class HookBus {
  readonly #registrations = new Map<HookName, readonly Registration[]>();
  readonly #warn: (message: string) => void;
  readonly #endRun: (reason: string | undefined) => void;

  constructor(warn: (message: string) => void, endRun: (reason: string | undefined) => void) {
    this.#warn = warn;
    this.#endRun = endRun;
  }

  on<N extends HookName>(name: N, handler: HookHandler<N>, owner: string): Dispose {
    const registration = { owner, handler };
    this.#registrations.set(name, [...this.#of(name), registration]);
    return () =>
      this.#registrations.set(
        name,
        this.#of(name).filter((other) => other !== registration),
      );
  }

  has(name: HookName): boolean {
    return this.#of(name).length > 0;
  }

  /** `revise` gives the event that the handlers after an outcome are to see. */
  async decide<N extends keyof DecisionEvents>(
    name: N,
    event: DecisionEvents[N],
    revise?: (event: DecisionEvents[N], outcome: HookOutcome) => DecisionEvents[N],
  ): Promise<HookOutcome> {
    const outcomes: HookOutcome[] = [];
    for (const registration of this.#of(name)) {
      const answer = await this.#call(name, registration, revise ? outcomes.reduce(revise, event) : event);
      if (answer) outcomes.push(...([answer].flat() as HookOutcome[]));
    }
    if (!outcomes.length) return {};
    const ending = outcomes.find((outcome) => outcome.continue === false);
    if (ending) this.#endRun(ending.reason);
    return this.#merge(name, outcomes);
  }

  /** `changedBy` is given the owner of each handler that returned another payload. */
  async transform<N extends keyof TransformEvents>(
    name: N,
    payload: TransformEvents[N],
    changedBy?: Set<string>,
  ): Promise<TransformEvents[N]> {
    let current = payload;
    for (const registration of this.#of(name)) {
      const answer = await this.#call(name, registration, current);
      if (!answer || answer === current) continue;
      changedBy?.add(`${name} (${registration.owner})`);
      current = answer as TransformEvents[N];
    }
    return current;
  }

  #of(name: HookName): readonly Registration[] {
    return this.#registrations.get(name) ?? [];
  }

  async #call(name: HookName, { owner, handler }: Registration, payload: unknown): Promise<unknown> {
    try {
      return await handler(payload as never);
    } catch (error) {
      this.#warn(`The ${name} hook of ${owner} failed: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** The strictest decision wins, texts are joined in order, and a replacement counts only if it is the only one. */
  #merge(name: HookName, outcomes: HookOutcome[]): HookOutcome {
    const strictness = ({ decision }: HookOutcome): number => (decision ? STRICTNESS.indexOf(decision) : -1);
    const deciding = outcomes.reduce((best, outcome) => (strictness(outcome) > strictness(best) ? outcome : best));
    const given = <K extends keyof HookOutcome>(key: K): HookOutcome[K][] =>
      outcomes.map((outcome) => outcome[key]).filter((value) => value !== undefined);
    const sole = <K extends "updatedInput" | "updatedPrompt">(key: K): HookOutcome[K] => {
      const values = given(key);
      if (values.length > 1) this.#warn(`${values.length} ${name} hooks returned ${key}, so none of them is used.`);
      return values.length === 1 ? values[0] : undefined;
    };
    const [input, ...rivals] = given("updatedInput");
    const insisted = given("insists").includes(true);
    if (insisted && !blocks(deciding) && rivals.some((rival) => !Bun.deepEquals(rival, input)))
      return { decision: "deny", reason: "Several handlers changed this call, each in another way." };
    return {
      decision: deciding.decision,
      reason: deciding.decision ? deciding.reason : given("reason")[0],
      updatedInput: insisted ? input : sole("updatedInput"),
      updatedPrompt: sole("updatedPrompt"),
      updatedOutput: given("updatedOutput").at(-1),
      additionalContext: given("additionalContext").filter(Boolean).join("\n") || undefined,
      customInstructions: given("customInstructions").filter(Boolean).join("\n") || undefined,
      continue: given("continue").includes(false) ? false : undefined,
    };
  }
}
