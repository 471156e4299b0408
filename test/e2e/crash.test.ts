import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { jsonLines } from "../support/files.ts";
import { isAlive, until } from "../support/wait.ts";
import { APIS, call, expectEachExtendsTheLast, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const FLAGS = ["--permission-mode", "bypass", "--output-format", "stream-json", "--thinking", "high"];
const HANG = "echo $$ >pid.tmp; mv pid.tmp pid; sleep 300";

test.each([...APIS])("on %s, kill -9 at 17 random moments loses nothing logged and runs nothing twice", async (api) => {
  let serial = 0;
  let finishing = false;
  const step = () => ({ name: "bash", args: { command: `echo ${++serial} | tee -a ran` } });
  const world = await createWorld({
    api,
    script: () =>
      finishing ? { text: "Done." } : { thinking: "On.", text: `Step ${serial}`, toolCalls: [step(), step(), step()] },
  });
  // A moment is a number of events, and then some microseconds.
  const moments = await fc.sample(fc.tuple(fc.nat(40), fc.nat(3000)), {
    seed: 7 + APIS.indexOf(api),
    numRuns: 17,
    unbiased: true,
  });
  const resume = () => (world.sessionFiles().some((file) => Bun.file(file).size) ? ["-c"] : []);
  const reported: string[] = [];
  for (const [events, micros] of moments) {
    const { child, output, done } = world.spawn(["-p", "Go", ...FLAGS, ...resume()]);
    await until(() => output.stdout.split("\n").length > events || child.exitCode !== null);
    for (const end = performance.now() + micros / 1000; performance.now() < end; );
    child.kill("SIGKILL");
    const { stdout, stderr } = await done;
    expect({ signal: child.signalCode, stderr }).toEqual({ signal: "SIGKILL", stderr: "" });
    const whole = jsonLines(stdout.slice(0, stdout.lastIndexOf("\n") + 1));
    reported.push(...whole.flatMap(({ type, text }) => (type === "message_end" ? text : [])));
  }
  finishing = true;
  expect((await world.run(["-p", "Finish", ...FLAGS, "-c"])).code).toBe(0);

  const ran = world.read("ran").trim().split("\n");
  expect(ran.length).toBeGreaterThan(10);
  expect(new Set(ran).size).toBe(ran.length);
  const last = world.requests.at(-1)!;
  const sent = JSON.stringify(last.body);
  for (const number of ran) expect(sent).toContain(`echo ${number} |`);
  for (const text of reported) expect(sent).toContain(`"${text}"`);
  expect(toolResults(last).some((text) => text.includes("may have partly run"))).toBe(true);
  expectEachExtendsTheLast(world.requests);
});

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGKILL", 137],
] as const)("%s in the second of three calls ends the child, and resume reruns nothing", async (signal, code) => {
  const toolCalls = ["echo 1 >>ran", `echo 2 >>ran; ${HANG}`, "echo 3 >>ran"].map((command) => ({
    name: "bash",
    args: { command },
  }));
  const world = await createWorld({ script: [{ toolCalls }, { text: "Resumed." }] });
  const { child, done } = world.spawn(["-p", "Go", ...FLAGS]);
  await until(() => existsSync(join(world.cwd, "pid")));
  child.kill(signal);
  const ended = await done;
  expect(ended.code).toBe(code);
  if (signal !== "SIGKILL")
    expect(jsonLines(ended.stdout).at(-1)).toMatchObject({ type: "result", stopReason: "aborted" });
  await until(() => !isAlive(Number(world.read("pid"))));

  expect((await world.print("On", ["-c"])).result.text).toBe("Resumed.");
  expect(world.read("ran")).toBe("1\n2\n");
  expect(toolResults(world.requests[1]!)).toEqual([
    "(no output)",
    expect.stringContaining("may have partly run"),
    expect.stringMatching(/Not run|may have partly run/),
  ]);
});

const asInit = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc", "--kill-child"];
const canBeInit = Bun.which("unshare") && Bun.spawnSync([...asInit, "true"]).success;

test.if(Boolean(canBeInit))("as PID 1, SIGTERM in a call still ends with 143 and a saved result", async () => {
  const world = await createWorld({ script: [call("bash", { command: "kill -TERM 1; sleep 300" })] });
  expect((await world.run(["-p", "Go", ...FLAGS], { wrapper: asInit })).code).toBe(143);
  expect(await Bun.file(world.sessionFiles()[0]!).text()).toContain("may have partly run");
});
