import { toolCallsOf } from "../model/messages.ts";
import { addSpend, NO_USAGE, type Spend, totalTokens } from "../model/usage.ts";
import { modelName } from "../protocol/content.ts";
import type { AgentReport, Denial, ModelRef, Result, Usage } from "../protocol/shapes.ts";
import type { Entry } from "../session/entries.ts";
import { type Ending, errorKindOf } from "./ending.ts";

const MAX_DENIALS_KEPT = 1000;
export const MAX_AGENT_REPORTS = 1000;

export interface RunResult extends Result {
  /** A call was denied because nobody answered its approval. */
  unanswered: boolean;
}

/** A result as programs are given it. */
export const publicResult = ({ unanswered: _unanswered, ...result }: RunResult): Result => result;

/** One stretch of work, from a prompt until the agent settles. */
export class Run {
  readonly #controller = new AbortController();
  readonly #denials: Denial[] = [];
  readonly #agents: AgentReport[] = [];
  readonly #startedAt = performance.now();
  #ending: Ending | undefined;
  #unanswered = false;
  #spent: Spend = NO_USAGE;
  text = "";
  structured: unknown;
  changedFiles: string[] | undefined;
  branch: string | undefined;
  turnCount = 0;
  toolCallCount = 0;

  /** Aborted when the run is ended early. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get ending(): Ending | undefined {
    return this.#ending;
  }

  get unanswered(): boolean {
    return this.#unanswered;
  }

  /** Ends the run wherever it is. The first reason given is the one that counts. */
  end(ending: Ending): void {
    this.#ending ??= ending;
    this.#controller.abort();
  }

  charge(usage: Usage, costUsd: number | undefined): void {
    this.#spent = addSpend(this.#spent, usage, costUsd);
  }

  /** Takes in an entry that an earlier process logged for the same run. */
  recount(entry: Entry): void {
    if (entry.type === "usage") this.charge(entry.usage, entry.costUsd);
    if (entry.type !== "message" || entry.message.role !== "assistant") return;
    this.charge(entry.message.usage, entry.message.costUsd);
    this.turnCount++;
    this.toolCallCount += toolCallsOf(entry.message).length;
  }

  recordDenial(denial: Denial, unanswered: boolean): void {
    this.#unanswered ||= unanswered;
    if (this.#denials.length < MAX_DENIALS_KEPT) this.#denials.push(denial);
  }

  recordAgent(report: AgentReport): void {
    if (this.#agents.length < MAX_AGENT_REPORTS) this.#agents.push(report);
  }

  result(ending: Ending, sessionId: string, model: ModelRef, warnings: string[] = []): RunResult {
    const { costUsd, ...usage } = this.#spent;
    const { text, turnCount, toolCallCount, structured } = this;
    return {
      sessionId,
      model: modelName(model),
      text,
      stopReason: ending.stopReason,
      error: ending.error,
      errorKind: errorKindOf(ending),
      warnings: ending.warning ? [...warnings, ending.warning] : warnings,
      durationMs: Math.round(performance.now() - this.#startedAt),
      changedFiles: this.changedFiles,
      branch: this.branch,
      turnCount,
      toolCallCount,
      deniedTools: this.#denials,
      unanswered: this.#unanswered,
      usage: { ...usage, totalTokens: totalTokens(usage) },
      costUsd,
      structured,
      agents: this.#agents.length ? this.#agents : undefined,
    };
  }
}
