import fs from "node:fs";

const FILES_AT_ONCE = 64;

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  session: number;
  isZombie: boolean;
}

/** Empty where the process has just exited, or is another user's. */
const procFile = (pid: number, name: string): Promise<string> =>
  fs.promises.readFile(`/proc/${pid}/${name}`, "latin1").catch(() => "");

async function inBatches<T, R>(items: T[], map: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let at = 0; at < items.length; at += FILES_AT_ONCE)
    results.push(...(await Promise.all(items.slice(at, at + FILES_AT_ONCE).map(map))));
  return results;
}

async function entryOf(pid: number): Promise<ProcessEntry & { startedAt: number }> {
  const stat = await procFile(pid, "stat");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const field = (index: number): number => Number(fields[index]);
  return {
    pid,
    isZombie: fields[0] === "Z",
    parent: field(1),
    group: field(2),
    session: field(3),
    startedAt: field(19),
  };
}

/** The processes that started after this one. None where there is no /proc, or it numbers them differently. */
export async function laterProcesses(): Promise<ProcessEntry[]> {
  if ((await fs.promises.readlink("/proc/self").catch(() => "")) !== String(process.pid)) return [];
  const pids = (await fs.promises.readdir("/proc").catch(() => [])).map(Number).filter((pid) => pid > 0);
  const entries = await inBatches(pids, entryOf);
  const ownStart = entries.find(({ pid }) => pid === process.pid)?.startedAt ?? 0;
  return entries.filter(({ pid, startedAt }) => pid !== process.pid && startedAt >= ownStart);
}

/** The session and the environment of each live process that started after this one. */
export async function liveProcesses(): Promise<{ session: number; environment: string }[]> {
  const live = (await laterProcesses()).filter(({ isZombie }) => !isZombie);
  return inBatches(live, async ({ pid, session }) => ({ session, environment: await procFile(pid, "environ") }));
}

/** The live processes that are in one of `sessions`, or whose environment holds `mark`. */
export async function findProcesses(sessions: number[], mark: string): Promise<ProcessEntry[]> {
  const live = (await laterProcesses()).filter(({ isZombie }) => !isZombie);
  const found = await inBatches(live, async (entry) =>
    sessions.includes(entry.session) || (await procFile(entry.pid, "environ")).includes(mark) ? [entry] : [],
  );
  return found.flat();
}
