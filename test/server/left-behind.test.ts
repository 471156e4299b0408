import { expect, test } from "bun:test";
import { lastMessage } from "../support/agents.ts";
import { readText } from "../support/files.ts";
import { byPrompt, serverWorld } from "../support/server.ts";
import { until } from "../support/wait.ts";
import { call } from "../support/wire.ts";

test.each(["killed", "restarted"])(
  "a job that waits for a background command when the server is %s is not done until the model has heard of the loss",
  async (end) => {
    const world = await serverWorld({
      script: byPrompt({
        Go: [
          call("bash", { command: "sleep 20", background: true }),
          { text: "It is building." },
          { text: "It was lost." },
        ],
      }),
    });
    const id = await world.detach("Go", "--permission-mode", "full-auto");
    await until(() => readText(world.sessionFiles()[0]!).includes("It is building."));
    if (end === "killed") await world.kill();
    await world.ama(["serve", "restart"]);
    const { stdout, stderr } = await world.run(["jobs", "wait", id]);
    expect([stdout.trim(), stderr]).toEqual(["It was lost.", expect.stringContaining("sleep 20")]);
    expect(lastMessage(world.requests.at(-1)!)).toContain("no longer running");
  },
);

test("a job that waits is neither pruned nor deleted as an old session", async () => {
  const world = await serverWorld({ script: byPrompt({ Go: [call("bash", { command: "touch a" })] }) });
  const id = await world.detach("Go");
  await world.jobIn("waiting", id);
  await world.unloaded();
  await world.ama(["sessions", "prune", "--older-than", "0", "--yes"]);
  expect(world.sessionFiles()).toHaveLength(1);
  const deleting = await world.run(["sessions", "delete", id]);
  expect([deleting.code, deleting.stderr]).toEqual([5, expect.stringContaining("ama jobs stop")]);
  await world.ama(["jobs", "stop", id]);
  await world.ama(["sessions", "delete", id]);
  expect([world.sessionFiles(), world.keptFiles()]).toEqual([[], []]);
});
