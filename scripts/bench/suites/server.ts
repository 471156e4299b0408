// What the server costs while nothing happens, and whether it gets slower with more stored. It reads /proc, so it needs Linux.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runCleanups } from "../../../test/support/cleanup.ts";
import { IDLE, startAma } from "../../../test/support/interface.ts";
import { until } from "../../../test/support/wait.ts";
import type { Figure } from "../figure.ts";
import { jobOfTurns, newWorld, ratio, timed, type World } from "../long-jobs.ts";

const WAITING = 1000;
const REST_MS = 15_000;
const IDLE_MINUTES = 2;

const residentMiB = (pid: number): number =>
  Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "latin1"))![1]) / 1024;

async function waitingJobs(): Promise<Figure[]> {
  const world = await newWorld();
  await world.ama(["serve", "start"]);
  const client = world.connect();
  async function memoryAfter(more: number): Promise<number> {
    for (let i = 0; i < more; i++) await client.request("start", { cwd: world.cwd, message: "Ask" });
    await world.unloaded();
    await Bun.sleep(REST_MS);
    return residentMiB(world.address().pid);
  }
  // The first loads the code that every job needs.
  const [before, after] = [await memoryAfter(1), await memoryAfter(WAITING)];
  const waiting = (await world.jobs()).filter(({ state }) => state === "waiting").length;
  if (waiting !== WAITING + 1) throw new Error(`${waiting} of ${WAITING + 1} jobs are waiting.`);
  return [
    {
      name: "Memory for each of 1,000 jobs that wait for approval",
      value: ((after - before) * 1024) / WAITING,
      unit: "KiB",
      atMost: 50,
      detail: `${after.toFixed(0)} MiB; ${before.toFixed(0)} MiB with one`,
    },
  ];
}

async function idleTimers(): Promise<Figure[]> {
  const world = await newWorld();
  const log = join(world.root, "timers");
  const fired = () => readFileSync(log, "utf8").split("\n").length - 1;
  const env = { BUN_OPTIONS: `--preload ${join(import.meta.dir, "../count-timers.ts")}`, TIMER_LOG: log };
  const { output } = world.spawn(["serve", "--listen", "0"], { env });
  await until(() => output.stderr.includes("The server is ready"));
  await world.ama(["schedule", "add", `0 0 1 ${((new Date().getMonth() + 6) % 12) + 1} *`, "Read"]);
  await world.jobIn("waiting", await world.detach("Ask"));
  await world.jobIn("done", await world.detach("Read", "--permission-mode", "full-auto"));
  await Bun.sleep(REST_MS);
  const working = fired();
  if (!working) throw new Error("The timers are not being counted.");
  await Bun.sleep(IDLE_MINUTES * 60_000);
  return [
    {
      name: "Timers that fire in a minute, in an idle server with a schedule",
      value: (fired() - working) / IDLE_MINUTES,
      unit: "",
      atMost: 1,
      detail: `over ${IDLE_MINUTES} minutes; ${working} while it worked`,
    },
  ];
}

async function worldWithSessions(sessions: number): Promise<World> {
  const world = await newWorld();
  const { sessionId } = (await world.print("Read")).result;
  const [file] = world.sessionFiles() as [string];
  const text = readFileSync(file, "utf8");
  for (let i = 1; i < sessions; i++) {
    const id = crypto.randomUUID();
    writeFileSync(file.replace(sessionId, id), text.replaceAll(sessionId, id));
  }
  rmSync(join(world.dataDir, "jobs"), { recursive: true, force: true });
  return world;
}

async function listing(): Promise<Figure[]> {
  const [few, many] = [await worldWithSessions(100), await worldWithSessions(10_000)];
  const list = (world: World) => () => timed(() => world.ama(["jobs"]));
  await list(few)();
  const rebuilding = await list(many)();
  for (const world of [few, many]) if ((await world.jobs()).length !== 50) throw new Error("Jobs are not listed.");
  return [
    await ratio("ama jobs, 10,000 sessions over 100", 3, list(few), list(many)),
    { name: "Rebuilding the index of those 10,000", value: rebuilding, unit: "ms" },
  ];
}

async function attaching(): Promise<Figure[]> {
  const world = await newWorld();
  const [short, long] = [await jobOfTurns(world, 20), await jobOfTurns(world, 2000)];
  const whole = await jobOfTurns(world, 2000, Infinity);
  const attach = (id: string, before?: () => Promise<void>) => async () => {
    await before?.();
    const startedAt = performance.now();
    const terminal = startAma(world as never, ["attach", id]);
    await terminal.waitUntil(() => terminal.visible().includes("The last has") && IDLE.test(terminal.visible()));
    const elapsed = performance.now() - startedAt;
    terminal.child.kill("SIGKILL");
    await terminal.child.exited;
    return elapsed;
  };
  const fromDisk = await ratio(
    "Attaching to a job on the disk, 2,000 turns over 20",
    2,
    attach(short, world.unloaded),
    attach(long, world.unloaded),
  );
  const neverCompacted = await ratio(
    "The same, if it was never compacted",
    undefined,
    attach(short, world.unloaded),
    attach(whole, world.unloaded),
  );
  for (const id of [short, long]) await world.connect(id).request("subscribe");
  return [
    fromDisk,
    neverCompacted,
    await ratio("Attaching to a job in memory, 2,000 turns over 20", 2, attach(short), attach(long)),
  ];
}

export async function measure(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const part of [waitingJobs, idleTimers, listing, attaching])
    figures.push(...(await part().finally(runCleanups)));
  return figures;
}
