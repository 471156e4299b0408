import pLimit from "p-limit";
import * as z from "zod/mini";
import type { AgentOutcome, RunAgent } from "../../agent/agent-call.ts";
import { type Ending, errorKindOf, failed } from "../../agent/ending.ts";
import type { PluginServices } from "../../agent/services.ts";
import { Warnings } from "../../agent/warnings.ts";
import { addSpend, NO_USAGE, type Spend, totalTokens } from "../../model/usage.ts";
import type { Usage } from "../../protocol/shapes.ts";
import { scriptLineIn } from "../../sandbox/protocol.ts";
import { describeScriptError, runScript } from "../../sandbox/script.ts";
import { MAX_TIMER_MS, within } from "../../system/abort.ts";
import { checked } from "../../system/formats/schema.ts";
import type { ProcessRunner } from "../../system/processes/process.ts";
import { isRecord } from "../../system/records.ts";
import { count, head, oneLine } from "../../system/text.ts";
import prelude from "./globals.guest.js" with { type: "text" };
import { isFinished, Journal, type JournalEntry } from "./journal.ts";
import { type Phase, Phases } from "./phases.ts";
import { asFunctionBody, syntaxHint } from "./source.ts";

const DEFAULT_CONCURRENCY = 8;
export const MAX_CONCURRENCY = 100;
/** For agents that run on other machines. */
export const REMOTE_CONCURRENCY = { byDefault: 256, atMost: 5000 };
const MAX_CALLS = 10_000;
const MAX_LOG_CHARS = 10_000;
/** A script that goes this long with no agent at work is in an endless loop. */
const DEFAULT_MAX_IDLE_MS = 60_000;
const WIND_UP_MS = 5000;

const text = z.optional(z.string());
const callSchema = z.strictObject({
  prompt: z.string().check(z.minLength(1)),
  agent: text,
  model: text,
  schema: z.optional(z.record(z.string(), z.unknown())),
  worktree: z.optional(z.boolean()),
  label: text,
  phase: text,
});
const metaSchema = z.object({
  name: text,
  description: text,
  maxConcurrency: z.optional(z.int().check(z.minimum(1), z.maximum(REMOTE_CONCURRENCY.atMost))),
});
const failureSchema = z.object({ message: z.string(), stack: text });

export type WorkflowProgress =
  | { type: "phase"; phase: Phase }
  | { type: "agent_start"; label: string; phase?: string }
  /** By now, the call is in the journal if it is finished. */
  | { type: "agent_end"; id: string; label: string; phase?: string; reused: boolean; outcome: AgentOutcome };

export interface WorkflowOptions {
  script: string;
  args?: unknown;
  /** In place of the script's own `meta.maxConcurrency`. */
  maxConcurrency?: number;
  isRemote?: boolean;
  resumeFrom?: Iterable<JournalEntry>;
  /** Told of each finished call before the script is. */
  onCheckpoint?(entry: JournalEntry): unknown;
  onProgress?(event: WorkflowProgress): void;
  onLog?(message: string): void;
  runAgent: RunAgent;
  budget: PluginServices["budget"];
  processes: ProcessRunner;
  signal: AbortSignal;
  maxIdleMs?: number;
}

export interface WorkflowBudget {
  /** The limit in tokens, and what is left of it. Null without a limit. */
  total: number | null;
  remaining: number | null;
  /** By this run. A call that comes from the journal costs nothing. */
  spent: number;
  usage: Usage;
  costUsd?: number;
}

export interface WorkflowResult extends Ending {
  name?: string;
  /** What the script returned. */
  result: unknown;
  phases: Phase[];
  budget: WorkflowBudget;
  /** Whether an agent's call needed an approval that nobody gave or refused. */
  unanswered: boolean;
  /** The agents and branches that failed. */
  warnings: string[];
}

/** Runs a workflow script. It never rejects: how it ended is in the result. */
export async function runWorkflow(options: WorkflowOptions): Promise<WorkflowResult> {
  const { budget, runAgent, onProgress, maxIdleMs = DEFAULT_MAX_IDLE_MS } = options;
  const journal = new Journal(options.resumeFrom ?? []);
  const phases = new Phases((phase) => onProgress?.({ type: "phase", phase }));
  const { byDefault, atMost } = options.isRemote
    ? REMOTE_CONCURRENCY
    : { byDefault: DEFAULT_CONCURRENCY, atMost: MAX_CONCURRENCY };
  const slots = pLimit(Math.min(options.maxConcurrency ?? byDefault, atMost));
  const running = new Set<Promise<unknown>>();
  const stopper = new AbortController();
  const warnings = new Warnings();
  let [calls, succeeded, unanswered] = [0, 0, false];
  let firstFailure: Ending | undefined;
  let spent: Spend = NO_USAGE;
  let name: string | undefined;
  /** Set once a limit has kept a call from finishing. The script may still return what it has. */
  let limit: Ending | undefined;

  const log = (message: string): void => options.onLog?.(head(message, MAX_LOG_CHARS));
  const warn = (message: string): void => {
    warnings.add(message);
    log(message);
  };
  const fail = (error: string): void => stopper.abort(failed("other", error));
  const idleTimer = setTimeout(
    () => running.size || fail(`The script ran for ${maxIdleMs / 1000} s with no agent at work.`),
    maxIdleMs,
  );
  const remainingMs = budget.remainingMs();
  const deadline =
    remainingMs === undefined
      ? undefined
      : setTimeout(() => stopper.abort(budget.outOfTime), Math.min(remainingMs, MAX_TIMER_MS));

  function budgetNow(): WorkflowBudget {
    const { costUsd, ...usage } = spent;
    const total = budget.limits.maxTotalTokens ?? null;
    return {
      total,
      spent: totalTokens(spent),
      remaining: total && Math.max(0, total - totalTokens(budget.spent)),
      usage,
      costUsd,
    };
  }

  function readCall(argument: unknown): z.infer<typeof callSchema> {
    try {
      return checked(callSchema, argument, "agent()");
    } catch (error) {
      phases.endCall(isRecord(argument) && typeof argument.phase === "string" ? argument.phase : undefined);
      throw error;
    }
  }

  async function agent(argument: unknown, signal: AbortSignal): Promise<AgentOutcome> {
    signal.throwIfAborted();
    const { phase, ...call } = readCall(argument);
    const label = oneLine(call.label ?? call.prompt, 60);
    const { key, occurrence, outcome: known } = journal.next(call);
    const id = `${key.slice(0, 32)}-${occurrence}`;
    const outcome =
      known ??
      (await slots(async () => {
        if (signal.aborted || budget.exhausted()) return undefined;
        onProgress?.({ type: "agent_start", label, phase });
        const outcome = await runAgent({ ...call, id }, signal);
        spent = addSpend(spent, outcome.diagnostics.usage, outcome.diagnostics.costUsd);
        unanswered ||= outcome.diagnostics.unanswered;
        if (isFinished(outcome)) await options.onCheckpoint?.({ version: 1, key, occurrence, label, phase, outcome });
        return outcome;
      }));
    phases.endCall(phase, outcome, known !== undefined);
    if (outcome) onProgress?.({ type: "agent_end", id, label, phase, reused: known !== undefined, outcome });
    const { stopReason = "aborted", error = stopReason, errorKind = "other" } = outcome?.diagnostics ?? {};
    if (stopReason === "completed") succeeded++;
    else if (stopReason !== "error") limit ??= budget.exhausted();
    if (stopReason === "error" || (stopReason !== "completed" && !limit && !signal.aborted)) {
      firstFailure ??= failed(errorKind, error);
      warn(`The agent "${label}" failed: ${error}`);
    }
    if (!outcome) throw new Error(limit?.error ?? "The workflow was interrupted.");
    return outcome;
  }

  const ended = await runScript(options.processes, {
    code: asFunctionBody(options.script),
    prelude,
    signal: AbortSignal.any([options.signal, stopper.signal]),
    maxConcurrentCalls: MAX_CALLS + 1,
    functions: {
      // At once, while the call itself may wait in the sandbox.
      called(phase) {
        if (++calls > MAX_CALLS) fail(`A workflow may make ${MAX_CALLS} agent calls.`);
        else phases.addCall(phase === undefined ? undefined : String(phase));
      },
      agent(argument, signal) {
        const call = agent(argument, signal).finally(() => {
          running.delete(call);
          if (!signal.aborted) idleTimer.refresh();
        });
        running.add(call);
        return call;
      },
      meta(value) {
        const meta = checked(metaSchema, value, "meta");
        name = meta.name;
        if (meta.maxConcurrency && options.maxConcurrency === undefined)
          slots.concurrency = Math.min(meta.maxConcurrency, atMost);
      },
      branchFailed(value) {
        const { message, stack } = failureSchema.parse(value);
        const line = scriptLineIn(stack);
        if (limit) return;
        firstFailure ??= failed("other", message);
        warn(`A branch failed: ${message}${line ? ` (line ${line})` : ""}`);
      },
      phase: (title) => phases.enter(String(title)),
      log: (message) => log(String(message)),
      args: () => options.args ?? {},
      budget: budgetNow,
      maxConcurrency: () => slots.concurrency,
    },
  });
  clearTimeout(idleTimer);
  clearTimeout(deadline);
  await within(WIND_UP_MS, Promise.allSettled(running));
  if (ended.cancelledCalls && "value" in ended)
    warn("The script ended with agents still at work, and they were stopped. Await every call.");

  const problem = "error" in ended ? describeScriptError(ended.error) : undefined;
  const failure: Ending | undefined =
    problem === undefined
      ? firstFailure && calls && !succeeded
        ? {
            ...firstFailure,
            error: `No agent succeeded, of ${count(calls, "call")}. The first failure: ${firstFailure.error}`,
          }
        : undefined
      : failed("other", `Script error: ${problem}${syntaxHint(options.script, problem)}`);
  const ending: Ending = options.signal.aborted
    ? { stopReason: "aborted" }
    : stopper.signal.aborted
      ? (limit ?? stopper.signal.reason)
      : (limit ?? failure ?? { stopReason: "completed" });
  phases.finish(ending.stopReason === "completed");
  return {
    name,
    result: "value" in ended ? (ended.value ?? null) : null,
    ...ending,
    errorKind: errorKindOf(ending),
    warnings: warnings.take(),
    phases: phases.all,
    budget: budgetNow(),
    unanswered,
  };
}
