import type { Agent } from "../agent/agent.ts";
import type { AgentRunInput, AgentRunResult } from "../agent/types.ts";

const MAX_FINISHED = 1000;

export type SubagentStatus = "running" | "completed" | "cancelled" | "failed";

export interface SubagentHandle {
  id: string;
  sessionId: string;
}

interface Entry extends SubagentHandle {
  status: SubagentStatus;
  stop: AbortController;
  result: Promise<AgentRunResult>;
}

/** Runs agents in the background, by id. Each counts as a subagent, and so has the Actor hooks in place of `Stop`. */
export class SubagentManager {
  readonly #entries = new Map<string, Entry>();
  readonly #finished: string[] = [];

  spawn({ agent, ...input }: AgentRunInput & { agent: Agent }): SubagentHandle {
    const id = crypto.randomUUID();
    const { sessionId = id, recursionDepth = 0 } = input;
    const stop = new AbortController();
    const abortSignal = input.abortSignal ? AbortSignal.any([input.abortSignal, stop.signal]) : stop.signal;
    const result = agent.run({ ...input, sessionId, abortSignal, recursionDepth: recursionDepth + 1 });
    const entry: Entry = { id, sessionId, status: "running", stop, result };
    this.#entries.set(id, entry);
    result.then(
      ({ stopReason }) =>
        this.#finish(
          entry,
          stopReason === "completed" ? stopReason : stopReason === "aborted" ? "cancelled" : "failed",
        ),
      () => this.#finish(entry, "failed"),
    );
    return { id, sessionId };
  }

  /** Undefined for an id that it does not know. */
  status(id: string): SubagentStatus | undefined {
    return this.#entries.get(id)?.status;
  }

  async wait(id: string): Promise<AgentRunResult> {
    const entry = this.#entries.get(id);
    if (!entry) throw new Error(`There is no subagent ${id}. Only the last ${MAX_FINISHED} that have ended are kept.`);
    return entry.result;
  }

  /** False when it was not running. */
  cancel(id: string): boolean {
    const entry = this.#entries.get(id);
    if (entry?.status !== "running") return false;
    entry.status = "cancelled";
    entry.stop.abort();
    return true;
  }

  list(): (SubagentHandle & { status: SubagentStatus })[] {
    return [...this.#entries.values()].map(({ id, sessionId, status }) => ({ id, sessionId, status }));
  }

  #finish(entry: Entry, status: SubagentStatus): void {
    entry.status = status;
    this.#finished.push(entry.id);
    if (this.#finished.length > MAX_FINISHED) this.#entries.delete(this.#finished.shift() ?? "");
  }
}
