import { expect, test } from "bun:test";
import { join } from "node:path";
import { slotAfter } from "../../src/server/schedules/schedule-store.ts";
import { readText } from "../support/files.ts";
import { byPrompt, serverWorld, startReceiver } from "../support/server.ts";
import { until } from "../support/wait.ts";
import { call } from "../support/wire.ts";

const EVERY_SECOND = "* * * * * *";
const schedulesIn = async (world: any) => JSON.parse(await world.ama(["schedule", "list", "--json"]));

test.each([
  ["back", "30 1 * * *", "2026-10-31T12:00:00Z", ["2026-11-01", "2026-11-02"]],
  ["forward", "30 2 * * *", "2027-03-13T12:00:00Z", ["2027-03-14", "2027-03-15"]],
])("when the clocks go %s, a fixed time runs once that day", (_way, cron, from, days) => {
  const schedule = { cron, timeZone: "America/New_York" };
  const first = slotAfter(schedule, new Date(from))!;
  const second = slotAfter(schedule, new Date(first.getTime() + 20))!;
  expect([first, second].map((slot) => slot.toISOString().slice(0, 10))).toEqual(days);
});

test("what is no schedule is refused with its cause, and starts nothing", async () => {
  const world = await serverWorld();
  for (const args of [
    ["61 * * * *", "Go"],
    ["0", "3", "Go"],
    ["0 3 30 2 *", "Go"],
    ["0 3 * * *"],
    ["0 3 * * *", "Go", "--time-zone", "Mars/Base"],
    ["0 3 * * *", "Go", "--permission-mode", "nope"],
  ])
    expect((await world.run(["schedule", "add", ...args])).code).toBe(2);
  expect([await schedulesIn(world), world.address()]).toEqual([[], undefined]);
});

test("ten missed slots give one run, in the zone and the environment of whoever added it, and -c passes over it", async () => {
  const world = await serverWorld({ script: byPrompt({ Nightly: [call("bash", { command: "echo $WHO >> ran" })] }) });
  const own = (await world.print("Mine")).result.sessionId;
  const added = await world.run(["schedule", "add", "0 3 * * *", "Nightly", "--permission-mode", "full-auto"], {
    env: { TZ: "Asia/Tokyo", WHO: "adder" },
  });
  expect(added.stderr).toMatch(/03:00:00 Asia\/Tokyo[\s\S]*ama serve install/);
  await world.ama(["serve", "stop"]);
  const file = join(world.dataDir, `server/schedules/${added.stdout.trim()}.json`);
  await Bun.write(
    file,
    JSON.stringify({
      ...JSON.parse(readText(file)),
      claimedUntil: new Date(Date.now() - 10 * 86_400_000).toISOString(),
    }),
  );
  await world.ama(["serve", "start"]);
  await until(async () => (await schedulesIn(world))[0].lastRun?.state === "done");
  await world.ama(["serve", "restart"]);
  await world.connect().request("reload_schedules");
  expect([
    world.read("ran"),
    world.sessionFiles().length,
    (await world.print("Again", ["-c"])).result.sessionId,
  ]).toEqual(["adder\n", 2, own]);
  await world.ama(["schedule", "remove", added.stdout.trim()]);
  expect([await schedulesIn(world), world.keptFiles()]).toEqual([[], []]);
});

test("a run that waits has the next ones skipped, with one notice", async () => {
  const phone = startReceiver();
  const world = await serverWorld({
    config: { notify: [{ url: phone.url }] },
    script: byPrompt({ Go: [call("bash", { command: "touch a" })] }),
  });
  const id = await world.ama(["schedule", "add", EVERY_SECOND, "Go"]);
  const { blockedBy, problem } = await until(async () =>
    (await schedulesIn(world)).find((each: any) => each.problem?.includes("waiting")),
  );
  const claimed = () => JSON.parse(readText(world.dataDir, `server/schedules/${id}.json`)).claimedUntil;
  const before = claimed();
  await until(() => claimed() !== before);
  expect([problem, world.sessionFiles().length]).toEqual([expect.stringContaining(blockedBy.slice(0, 8)), 1]);
  expect(phone.jobs().map(({ error }) => error)).toEqual([undefined, expect.stringContaining("skips its runs")]);
});

test("five failures in a row pause it, the list shows only its last run, and a run that succeeds lets it go on", async () => {
  const phone = startReceiver();
  let isMended = false;
  const world = await serverWorld({
    config: { notify: [{ url: phone.url, on: ["failed"] }] },
    script: () => (isMended ? { text: "Done." } : { fault: { type: "http", status: 401 } }),
  });
  const id = await world.ama(["schedule", "add", EVERY_SECOND, "Go"]);
  await until(() => phone.jobs().some(({ error }) => error.includes("is paused")));
  expect([world.sessionFiles().length, (await world.jobs()).length, (await schedulesIn(world))[0].paused]).toEqual([
    5,
    1,
    true,
  ]);
  isMended = true;
  await world.ama(["jobs", "wait", await world.ama(["schedule", "run", id])]);
  await until(async () => !(await schedulesIn(world))[0].paused);
});
