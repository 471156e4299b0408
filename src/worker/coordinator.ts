// The runner that has a workflow's calls done by workers. The journal stays the one record: the server holds a result
// only until the journal has it.

import { join } from "node:path";
import type { Job, Queue } from "bullmq";
import pLimit from "p-limit";
import { type AgentCall, type AgentOutcome, type AgentWatch, labelOf } from "../agent/agent-call.ts";
import type { Ending } from "../agent/ending.ts";
import type { Session } from "../agent/session.ts";
import { isFinished } from "../features/workflow/journal.ts";
import { addSpend, NO_USAGE, type Spend, totalTokens } from "../model/usage.ts";
import { sessionFolder } from "../session/store.ts";
import { pause, untilAborted, within } from "../system/abort.ts";
import { AmaError, EXIT, messageOf } from "../system/errors.ts";
import { writeFileSafely } from "../system/files.ts";
import { checked } from "../system/formats/schema.ts";
import { type CallJob, jobSchema, type Note, resultSchema } from "./messages.ts";
import type { Origin } from "./origin.ts";
import { comesAfter, keepBundle, NOTES_AT_ONCE, RunRecord, statesOf } from "./run-record.ts";
import { KEPT_SECONDS, QueueServer } from "./server.ts";

const SWEEP_MS = 2000;
const QUEUE_MS = 60_000;
/** How long a cancelled call has to hand in what it got done. */
const CANCEL_MS = 3500;
const MAX_RERUNS = 3;
const KEPT = { age: KEPT_SECONDS };

interface OpenCall {
  isRunning: boolean;
  /** By all attempts at it. */
  spent: Spend;
  onSpend: AgentWatch["onSpend"];
  /** Has it look at its job again. */
  wake(): void;
}

export interface Departure {
  origin: Origin;
  /** The file of the snapshot's bundle. */
  bundle: string;
  common: Omit<CallJob, "call">;
}

const outcomeOf = ({ stopReason, error, errorKind }: Ending): AgentOutcome => ({
  result: null,
  diagnostics: {
    ...{ stopReason, error, errorKind, sessionId: "", turnCount: 0, toolCallCount: 0, toolNames: [], deniedTools: [] },
    unanswered: false,
    usage: { ...NO_USAGE, totalTokens: 0 },
  },
});

export class Coordinator {
  readonly #server: QueueServer;
  readonly #reader: QueueServer;
  readonly #queue: Queue;
  readonly #run: RunRecord;
  readonly #session: Session;
  readonly #departure: Departure;
  readonly #open = new Map<string, OpenCall>();
  readonly #journalled: string[] = [];
  readonly #closing = new AbortController();
  readonly #readings = pLimit(1);
  #nextReading: Promise<void> | undefined;
  #cursor = "0";
  #done = 0;
  /** Jobs whose results are still to be had by a resume. */
  readonly #leftBehind = new Set<string>();
  #loops: Promise<unknown> = Promise.resolve();

  constructor(server: QueueServer, session: Session, departure: Departure) {
    this.#server = server;
    this.#reader = new QueueServer(server.address);
    this.#queue = server.openQueue(server.forBullMq());
    this.#run = new RunRecord(server, departure.common.runId);
    this.#session = session;
    this.#departure = departure;
  }

  get counts(): { waiting: number; running: number; done: number } {
    const running = this.#open.values().reduce((sum, { isRunning }) => sum + Number(isRunning), 0);
    return { waiting: this.#open.size - running, running, done: this.#done };
  }

  /** Throws when the server will not take the run. */
  async start(): Promise<void> {
    const { bundle, common } = this.#departure;
    this.#session.services.budget.remainingMs();
    await Promise.all([
      keepBundle(this.#server, common.snapshot.commit, bundle),
      this.#run.begin(this.#session.services.budget.allowance),
    ]).catch((error: unknown) =>
      Promise.reject(new AmaError(EXIT.config, `The queue refused the run: ${messageOf(error)}`)),
    );
    const { signal } = this.#closing;
    const repeat = async (step: () => Promise<unknown>, restMs: number): Promise<void> => {
      while (!signal.aborted) {
        await this.#server.persistently(step, signal).catch(() => {});
        if (restMs) await pause(restMs, signal);
      }
    };
    this.#loops = Promise.all([
      repeat(() => this.#readNotes(this.#reader, SWEEP_MS), 0),
      repeat(() => this.#sweep(), SWEEP_MS),
    ]);
  }

  /** Never rejects. */
  async run(call: AgentCall & { id: string }, { signal, onSpend }: AgentWatch): Promise<AgentOutcome> {
    const id = this.#jobId(call.id);
    const open: OpenCall = { isRunning: false, spent: NO_USAGE, onSpend, wake() {} };
    this.#open.set(id, open);
    const outcome = await this.#see(id, call, open, signal).catch((error: unknown) =>
      outcomeOf(
        signal.aborted
          ? { stopReason: "aborted" }
          : { stopReason: "error", errorKind: "other", error: messageOf(error) },
      ),
    );
    this.#open.delete(id);
    this.#done++;
    const { costUsd, ...usage } = open.spent;
    // An earlier coordinator may have booked a part of what its last attempt spent.
    if (totalTokens(usage) <= outcome.diagnostics.usage.totalTokens) return outcome;
    return {
      ...outcome,
      diagnostics: { ...outcome.diagnostics, usage: { ...usage, totalTokens: totalTokens(usage) }, costUsd },
    };
  }

  /** Says that the journal has had its chance at a call, so that its job may go. */
  release(callId: string): void {
    const id = this.#jobId(callId);
    if (!this.#leftBehind.has(id)) this.#journalled.push(id);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.#reader.close();
    const tidy = async (): Promise<void> => {
      await this.#loops;
      await this.#readNotes(this.#server, 0);
      await this.#removeJournalled();
      if (!this.#leftBehind.size && !this.#open.size) await this.#run.remove();
    };
    await within(
      CANCEL_MS,
      tidy().catch(() => {}),
    );
    void this.#queue.close().catch(() => {});
    this.#server.close();
  }

  #jobId(callId: string): string {
    return `call-${this.#departure.common.runId}-${callId}`;
  }

  async #see(
    id: string,
    { prompt, agent, model, schema, label }: AgentCall,
    open: OpenCall,
    signal: AbortSignal,
  ): Promise<AgentOutcome> {
    const definition = agent === undefined ? undefined : this.#session.services.agentNamed?.(agent);
    const data: CallJob = { ...this.#departure.common, call: { prompt, agent, definition, model, schema, label } };
    // A job that was there already is an earlier coordinator's, and counts only if it finishes.
    let [isOurs, reruns] = [false, 0];
    while (!signal.aborted) {
      const woken = new Promise<void>((resolve) => (open.wake = resolve));
      const job = await this.#insist(() => this.#queue.getJob(id), signal).catch(() => undefined);
      if (signal.aborted) break;
      if (job?.finishedOn) {
        const outcome = await this.#accept(job, signal).catch((error: unknown) => {
          // What kept it out, such as a full disk, may be gone by then.
          if (!(error instanceof AmaError || error instanceof TypeError)) this.#leftBehind.add(id);
          throw error;
        });
        const isStale = !isFinished(outcome) && (!isOurs || outcome.diagnostics.stopReason === "aborted");
        if (!isStale || ++reruns > MAX_RERUNS) return outcome;
        await this.#insist(() => this.#queue.remove(id), signal);
      }
      if (!job || job.finishedOn) {
        await this.#insist(() => this.#add(id, data), signal).catch(
          (error: unknown) => signal.aborted || Promise.reject(error),
        );
        [isOurs, open.isRunning] = [true, false];
      } else open.isRunning ||= job.processedOn !== undefined;
      await untilAborted(woken, signal);
    }
    return this.#cancel(id, open);
  }

  async #add(id: string, data: CallJob): Promise<void> {
    await this.#run.setCancelled(id, false);
    await this.#queue.add("call", data, { jobId: id, removeOnComplete: KEPT, removeOnFail: KEPT });
  }

  /** A call that is at work still hands in what it has changed, as a local one does. */
  async #cancel(id: string, open: OpenCall): Promise<AgentOutcome> {
    const deadline = AbortSignal.timeout(CANCEL_MS);
    const handedIn = async (): Promise<AgentOutcome | undefined> => {
      await this.#run.setCancelled(id, true);
      while (!deadline.aborted) {
        const woken = new Promise<void>((resolve) => (open.wake = resolve));
        const job = await this.#queue.getJob(id);
        if (job?.finishedOn) return this.#accept(job, deadline);
        if (!job || (!job.processedOn && (await this.#queue.remove(id)))) return outcomeOf({ stopReason: "aborted" });
        await untilAborted(woken, deadline);
      }
      return undefined;
    };
    const outcome = await untilAborted(
      handedIn().catch(() => undefined),
      deadline,
    );
    if (!outcome) this.#leftBehind.add(id);
    return outcome ?? outcomeOf({ stopReason: "aborted" });
  }

  async #accept(job: Job, signal: AbortSignal): Promise<AgentOutcome> {
    // All that it spent was told before it ended, and has to be booked before the script goes on.
    await this.#server.persistently(() => this.#catchUp(), signal);
    if (!job.returnvalue) return outcomeOf({ stopReason: "error", errorKind: "other", error: job.failedReason });
    const { outcome, changes, logs } = checked(resultSchema, job.returnvalue, "A worker's result is malformed");
    const { call, snapshot } = checked(jobSchema, job.data, "The job is malformed");
    const { file } = this.#session.log;
    for (const [sessionId, packed] of Object.entries(file ? logs : {}))
      writeFileSafely(
        join(sessionFolder(file ?? ""), "agents", `${sessionId}.jsonl`),
        Bun.gunzipSync(Uint8Array.fromBase64(packed)),
        0o600,
      );
    const branch =
      changes && (await this.#departure.origin.receive(changes, snapshot, call.agent ?? "agent", labelOf(call)));
    return { result: outcome.result, diagnostics: { ...outcome.diagnostics, branch } };
  }

  /** BullMQ's commands have no deadline of their own. */
  #insist<T>(command: () => Promise<T>, signal: AbortSignal): Promise<T> {
    return this.#server.persistently(async () => {
      const answer = await within(
        QUEUE_MS,
        untilAborted(
          command().then((value) => ({ value })),
          signal,
        ),
      );
      if (!answer) throw new Error("no answer");
      return answer.value;
    }, signal);
  }

  /** Reads the notes that there are by now. Calls that end together share one reading. */
  #catchUp(): Promise<void> {
    this.#nextReading ??= this.#readings(() => {
      this.#nextReading = undefined;
      return this.#readNotes(this.#server, 0);
    });
    return this.#nextReading;
  }

  /** Reads all that there is, after waiting up to `waitMs` for the first. Two may read at once. */
  async #readNotes(reader: QueueServer, waitMs: number): Promise<void> {
    const entries = await this.#run.notesAfter(reader, this.#cursor, waitMs);
    for (const { cursor, note } of entries) {
      if (!comesAfter(cursor, this.#cursor)) continue;
      this.#cursor = cursor;
      if (note) this.#hear(note);
    }
    await this.#run.dropNotes(entries.map(({ cursor }) => cursor));
    if (entries.length >= NOTES_AT_ONCE) await this.#readNotes(reader, 0);
  }

  #hear(note: Note): void {
    const open = this.#open.get(note.id);
    if (note.type === "warning") this.#session.warnOnce(note.message);
    else if (note.type === "spent") {
      const { spending, isTurn } = note;
      if (isTurn) this.#session.services.budget.countTurn();
      if (!open) return void this.#session.book(spending);
      open.spent = addSpend(open.spent, spending.usage, spending.costUsd);
      open.onSpend(spending);
    } else if (open && note.type === "began") open.isRunning = true;
    else open?.wake();
  }

  /** Mends what a restart of the server, or a lost note, has left undone. */
  async #sweep(): Promise<void> {
    const { bundle, common } = this.#departure;
    await keepBundle(this.#server, common.snapshot.commit, bundle);
    if (!(await this.#run.keep())) await this.#run.begin(this.#session.services.budget.allowance);
    const ids = [...this.#open.keys()];
    const states = await statesOf(this.#server, ids);
    for (const [index, id] of ids.entries()) {
      const open = this.#open.get(id);
      if (open) open.isRunning = states[index] === "running";
      if (states[index] === "over") open?.wake();
    }
    await this.#removeJournalled();
  }

  async #removeJournalled(): Promise<void> {
    const ids = this.#journalled.slice();
    if (!ids.length) return;
    // A result that the journal could not take is still there for a resume.
    const isSaved = await this.#session.log.sync().then(
      () => true,
      () => false,
    );
    if (isSaved) await within(QUEUE_MS, Promise.all(ids.map((id) => this.#queue.remove(id))));
    this.#journalled.splice(0, ids.length);
  }
}
