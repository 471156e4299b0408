// What the server keeps for one run beside its jobs: the budget, cancellations, workers' notes and the repository.
import { Budget } from "../agent/budget.ts";
import type { Ending } from "../agent/ending.ts";
import { NO_USAGE, type Spend, totalTokens } from "../model/usage.ts";
import type { Allowance } from "../session/standing-schema.ts";
import { AmaError, EXIT } from "../system/errors.ts";
import { type Note, noteSchema } from "./messages.ts";
import { KEPT_SECONDS, PREFIX, QUEUE_NAME, type QueueServer } from "./server.ts";

const TRANSFER_MS = 600_000;
export const NOTES_AT_ONCE = 500;

/** By the server's clock, which is the one that all machines share. */
export const NOW = "local time = redis.call('TIME'); local now = time[1] * 1000 + math.floor(time[2] / 1000)";

const BEGIN = `${NOW}
redis.call('HSET', KEYS[1], 'limits', ARGV[1], 'cost', ARGV[2], 'tokens', ARGV[3], 'turns', ARGV[4], 'since', now - ARGV[5])
redis.call('EXPIRE', KEYS[1], ${KEPT_SECONDS})`;

// A request that is reported again, after a lost answer, counts once.
const TELL = `
if ARGV[2] ~= '' then
  if redis.call('SADD', KEYS[3], ARGV[2]) == 0 then return end
  redis.call('HINCRBYFLOAT', KEYS[1], 'cost', ARGV[3])
  redis.call('HINCRBY', KEYS[1], 'tokens', ARGV[4])
end
redis.call('XADD', KEYS[2], '*', 'note', ARGV[1])
for _, key in ipairs(KEYS) do redis.call('EXPIRE', key, ${KEPT_SECONDS}) end`;

const LOOK = `${NOW}
if redis.call('GET', KEYS[2]) ~= ARGV[2] then return {'lost'} end
local run = redis.call('HMGET', KEYS[1], 'limits', 'cost', 'tokens', 'turns', 'since', 'cancel:' .. ARGV[1])
if run[6] or not run[1] then return {'cancelled'} end
if ARGV[3] == 'turn' then redis.call('HINCRBY', KEYS[1], 'turns', 1) end
return {'held', run[1], run[2], run[3], run[4], tostring(now - run[5])}`;

/** BullMQ's layout, which is why its version is pinned. */
const jobKey = (jobId: string): string => `${PREFIX}:${QUEUE_NAME}:${jobId}`;

export type Standing = { state: "lost" | "cancelled" } | { state: "held"; limit?: Ending };

export class RunRecord {
  readonly #server: QueueServer;
  readonly #key: string;

  constructor(server: QueueServer, runId: string) {
    this.#server = server;
    this.#key = `${PREFIX}:run:${runId}`;
  }

  /** Sets the budget to the coordinator's. */
  async begin(allowance: Allowance | undefined): Promise<void> {
    const { limits = {}, used } = allowance ?? {};
    const { turns = 0, elapsedMs = 0 } = used ?? {};
    const spent: Spend = used?.spent ?? NO_USAGE;
    const values = [JSON.stringify(limits), spent.costUsd ?? 0, totalTokens(spent), turns, elapsedMs];
    await this.#server.script(BEGIN, [this.#key], values);
  }

  /** False when the server has lost it. */
  async keep(): Promise<boolean> {
    await this.#server.send("EXPIRE", [this.#key, KEPT_SECONDS]);
    return (await this.#server.send("HGET", [this.#key, "limits"])) !== null;
  }

  async setCancelled(jobId: string, isCancelled: boolean): Promise<void> {
    const field = [this.#key, `cancel:${jobId}`];
    await (isCancelled ? this.#server.send("HSET", [...field, 1]) : this.#server.send("HDEL", field));
  }

  async tell(note: Note): Promise<void> {
    const { requestId = "", usage = NO_USAGE, costUsd = 0 } = note.type === "spent" ? note.spending : {};
    const keys = [this.#key, `${this.#key}:notes`, `${this.#key}:requests`];
    await this.#server.script(TELL, keys, [JSON.stringify(note), requestId, costUsd, totalTokens(usage)]);
  }

  /** Whether the holder of `token` may go on with a job. With `startsTurn`, that turn is counted. */
  async look(jobId: string, token: string, startsTurn: boolean): Promise<Standing> {
    const keys = [this.#key, `${jobKey(jobId)}:lock`];
    const [state, limits = "{}", ...counts] = await this.#server.script<string[]>(LOOK, keys, [
      jobId,
      token,
      startsTurn ? "turn" : "",
    ]);
    if (state === "lost" || state === "cancelled") return { state };
    const [costUsd, inputTokens = 0, turns = 0, elapsedMs = 0] = counts.map(Number);
    const budget = new Budget();
    const used = { spent: { ...NO_USAGE, inputTokens, costUsd }, turns, elapsedMs };
    budget.restore({ limits: JSON.parse(limits), used, at: 0 }, 0);
    return { state: "held", limit: startsTurn ? budget.exhausted() : budget.overspent() };
  }

  /** The notes after `cursor`, for which it waits up to `waitMs`. It takes a connection of its own. */
  async notesAfter(reader: QueueServer, cursor: string, waitMs: number): Promise<{ cursor: string; note?: Note }[]> {
    const key = `${this.#key}:notes`;
    const args = ["COUNT", NOTES_AT_ONCE, ...(waitMs ? ["BLOCK", waitMs] : []), "STREAMS", key, cursor];
    const streams = await reader.send<Record<string, [string, string[]][]> | null>("XREAD", args);
    return (streams?.[key] ?? []).map(([id, [, json = ""]]) => ({ cursor: id, note: readNote(json) }));
  }

  async dropNotes(cursors: string[]): Promise<void> {
    if (cursors.length) await this.#server.send("XDEL", [`${this.#key}:notes`, ...cursors]);
  }

  async remove(): Promise<void> {
    await this.#server.send("DEL", [this.#key, `${this.#key}:notes`, `${this.#key}:requests`]);
  }
}

/** A cursor is a time and a number, with a dash between them. */
export function comesAfter(cursor: string, other: string): boolean {
  const [time = 0, number = 0] = cursor.split("-").map(Number);
  const [otherTime = 0, otherNumber = 0] = other.split("-").map(Number);
  return time === otherTime ? number > otherNumber : time > otherTime;
}

function readNote(json: string): Note | undefined {
  try {
    return noteSchema.parse(JSON.parse(json));
  } catch {
    return undefined; // The sweep finds what a note would have told.
  }
}

const STATES = `local states = {}
for at, key in ipairs(KEYS) do
  local over = redis.call('EXISTS', key) == 0 or redis.call('HEXISTS', key, 'finishedOn') == 1
  states[at] = over and 'over' or redis.call('EXISTS', key .. ':lock') == 1 and 'running' or 'waiting'
end
return states`;

/** In one command, where BullMQ would take one for each job. A job that has gone is over too. */
export const statesOf = (server: QueueServer, jobIds: string[]): Promise<("waiting" | "running" | "over")[]> =>
  server.script(STATES, jobIds.map(jobKey));

const bundleKey = (commit: string): string => `${PREFIX}:repository:${commit}`;
/** A run's coordinator renews it while it lives. */
const BUNDLE_SECONDS = 24 * 3600;

/** Stores a snapshot's bundle, unless the server has it. */
export async function keepBundle(server: QueueServer, commit: string, file: string): Promise<void> {
  if (await server.send("EXPIRE", [bundleKey(commit), BUNDLE_SECONDS])) return;
  const bundle = (await Bun.file(file).bytes()).toBase64();
  await server.send("SET", [bundleKey(commit), bundle, "EX", BUNDLE_SECONDS], TRANSFER_MS);
}

export async function fetchBundle(server: QueueServer, commit: string): Promise<Uint8Array> {
  const bundle = await server.send<string | null>("GET", [bundleKey(commit)], TRANSFER_MS);
  if (bundle === null) throw new AmaError(EXIT.failed, "The queue no longer has the repository of this call.");
  return Uint8Array.fromBase64(bundle);
}
