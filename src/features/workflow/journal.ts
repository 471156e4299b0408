import type { AgentCall, AgentOutcome } from "../../agent/agent-call.ts";
import { canonicalJson } from "../../system/records.ts";

/** One finished agent call. */
export interface JournalEntry {
  version: 1;
  /** A hash of what was asked. */
  key: string;
  /** How many calls with the same key the run had made before it. */
  occurrence: number;
  label: string;
  phase?: string;
  outcome: AgentOutcome;
}

export function keyOf({ prompt, agent, model, schema, worktree }: AgentCall): string {
  return Bun.CryptoHasher.hash("sha256", canonicalJson({ prompt, agent, model, schema, worktree }), "hex");
}

/** Whether a resumed run may take this outcome as it is. One that lacked an approval is tried again. */
export const isFinished = ({ diagnostics }: AgentOutcome): boolean =>
  diagnostics.stopReason === "completed" && !diagnostics.unanswered;

/** Matches the calls of a run against those that earlier runs have finished. */
export class Journal {
  readonly #finished = new Map<string, AgentOutcome>();
  readonly #occurrences = new Map<string, number>();

  constructor(entries: Iterable<JournalEntry>) {
    for (const { version, key, occurrence, outcome } of entries) {
      if (version !== 1)
        throw new Error(`A journal entry has version ${version}, which this ama cannot read. Update ama.`);
      this.#finished.set(`${key} ${occurrence}`, outcome);
    }
  }

  /** Counts a call, and gives its outcome if it is known. */
  next(call: AgentCall): { key: string; occurrence: number; outcome?: AgentOutcome } {
    const key = keyOf(call);
    const occurrence = this.#occurrences.get(key) ?? 0;
    this.#occurrences.set(key, occurrence + 1);
    return { key, occurrence, outcome: this.#finished.get(`${key} ${occurrence}`) };
  }
}
