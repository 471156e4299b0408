// The workers that are alive. Each renews its entry, and one that falls silent drops out.
import * as z from "zod/mini";
import { NOW } from "./run-record.ts";
import { PREFIX, type QueueServer } from "./server.ts";

const KEY = `${PREFIX}:workers`;

const entrySchema = z.object({ id: z.string(), version: z.string(), concurrency: z.number() });
export type WorkerEntry = z.infer<typeof entrySchema>;

const ENROL = `${NOW}
redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now)
redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])`;
const LIST = `${NOW}
return redis.call('ZRANGEBYSCORE', KEYS[1], now, '+inf')`;

export const enrol = (server: QueueServer, entry: WorkerEntry, forMs: number): Promise<unknown> =>
  server.script(ENROL, [KEY], [JSON.stringify(entry), forMs]);

export const leave = (server: QueueServer, entry: WorkerEntry): Promise<unknown> =>
  server.send("ZREM", [KEY, JSON.stringify(entry)], 1000);

export async function livingWorkers(server: QueueServer): Promise<WorkerEntry[]> {
  const entries = await server.script<string[]>(LIST, [KEY]);
  return entries.flatMap((json) => entrySchema.safeParse(JSON.parse(json)).data ?? []);
}
