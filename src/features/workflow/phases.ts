import type { AgentOutcome } from "../../agent/agent-call.ts";
import { oneLine } from "../../system/text.ts";

const MAX_PHASES = 1000;
/** For agents that are started before any `phase()`. */
const UNNAMED = "Agents";

export interface Phase {
  title: string;
  status: "running" | "completed" | "failed";
  /** The calls made in it. The next three count those that have ended. */
  agents: number;
  completed: number;
  failed: number;
  /** Of the completed ones, those that came from the journal. */
  reused: number;
  totalTokens: number;
}

export function describePhase({ title, status, agents, completed, failed, reused, totalTokens }: Phase): string {
  const details = [
    failed && `${failed} failed`,
    reused && `${reused} from the journal`,
    totalTokens && `${totalTokens} tokens`,
  ];
  return [`${title}: ${status}`, agents && `${completed} of ${agents} done`, ...details].filter(Boolean).join(", ");
}

/** A phase is over when the script has moved on and its agents have ended. */
export class Phases {
  readonly #phases = new Map<string, Phase>();
  readonly #changed: (phase: Phase) => void;
  #current: Phase | undefined;

  constructor(changed: (phase: Phase) => void) {
    this.#changed = changed;
  }

  get all(): Phase[] {
    return [...this.#phases.values()].map((phase) => ({ ...phase }));
  }

  enter(title: string): void {
    const previous = this.#current;
    this.#current = this.#named(title);
    if (previous) this.#update(previous);
    this.#update(this.#current);
  }

  addCall(title = UNNAMED): void {
    const phase = this.#named(title);
    this.#current ??= phase;
    phase.agents++;
    this.#update(phase);
  }

  endCall(title = UNNAMED, outcome?: AgentOutcome, reused = false): void {
    const phase = this.#named(title);
    phase[outcome?.diagnostics.stopReason === "completed" ? "completed" : "failed"]++;
    if (reused) phase.reused++;
    else phase.totalTokens += outcome?.diagnostics.usage.totalTokens ?? 0;
    this.#update(phase);
  }

  finish(succeeded: boolean): void {
    for (const phase of this.#phases.values()) {
      if (phase.status !== "running") continue;
      phase.status = succeeded ? "completed" : "failed";
      this.#changed({ ...phase });
    }
  }

  #named(given: string): Phase {
    const title = oneLine(given, 100);
    if (!this.#phases.has(title) && this.#phases.size >= MAX_PHASES)
      throw new RangeError(`A workflow may have ${MAX_PHASES} phases.`);
    const phase = this.#phases.get(title) ?? {
      title,
      status: "running",
      agents: 0,
      completed: 0,
      failed: 0,
      reused: 0,
      totalTokens: 0,
    };
    this.#phases.set(title, phase);
    return phase;
  }

  #update(phase: Phase): void {
    phase.status = phase === this.#current || phase.completed + phase.failed < phase.agents ? "running" : "completed";
    this.#changed({ ...phase });
  }
}
