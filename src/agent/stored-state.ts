import type * as z from "zod/mini";
import type { SessionLog } from "../session/log.ts";
import { check } from "../system/formats/schema.ts";

/** A piece of a feature's state that lives in the log. The latest value on the active branch counts. */
export interface StateSlot<T> {
  /** The `customType` of its entries. */
  name: string;
  /** Built only when a value has to be checked, which a new session never needs. */
  schema(): z.core.$ZodType<T>;
}

export const stateSlot = <T>(name: string, schema: () => z.core.$ZodType<T>): StateSlot<T> => ({ name, schema });

/** Features' state in one log. What comes from disk is checked once, and counts as absent if it is damaged. */
export class StoredState {
  readonly #log: SessionLog;
  readonly #warn: (message: string) => void;
  readonly #checked = new Map<string, { stored: unknown; value: unknown }>();

  constructor(log: SessionLog, warn: (message: string) => void) {
    this.#log = log;
    this.#warn = warn;
  }

  get<T>(slot: StateSlot<T>): T | undefined {
    const stored = this.lastCustom(slot.name);
    if (stored === undefined) return undefined;
    const known = this.#checked.get(slot.name);
    if (known && known.stored === stored) return known.value as T | undefined;
    const result = check(slot.schema(), stored);
    if (!result.ok)
      this.#warn(`${this.#log.path} is damaged (${slot.name}), and that is left out. ${result.problems[0]}`);
    const value = result.ok ? result.value : undefined;
    this.#checked.set(slot.name, { stored, value });
    return value;
  }

  /** For a program's own types, which have no schema here. */
  lastCustom(customType: string): unknown {
    const { custom } = this.#log.state;
    return Object.hasOwn(custom, customType) ? custom[customType] : undefined;
  }

  set<T>(slot: StateSlot<T>, value: T): void {
    this.#checked.set(slot.name, { stored: value, value });
    this.#log.appendCustom(slot.name, value);
  }
}
