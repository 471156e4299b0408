import { eachOf, expectEachOnce, queueTest, queueWorld, writesItsPrompt } from "../support/queue.ts";
import { until } from "../support/wait.ts";

const CALLS = 200;

queueTest(
  "of 200 calls, each is recorded once, whoever is killed or frozen meanwhile",
  async () => {
    const world = await queueWorld({ script: writesItsPrompt() });
    const after = (calls: number) => until(() => world.requests.length >= 2 * calls, 90_000);
    const [killed, frozen, stopped] = await Promise.all([world.worker(), world.worker(), world.worker()]);
    const first = world.workflow(eachOf(CALLS));
    await after(20);
    killed.child.kill("SIGKILL");
    await world.worker();
    await after(50);
    frozen.child.kill("SIGSTOP");
    await after(80);
    await world.queue.kill();
    await world.queue.start();
    await after(110);
    frozen.child.kill("SIGCONT");
    first.child.kill("SIGKILL");
    await after(130);
    const second = world.workflow(eachOf(CALLS), ["--resume", await first.runId()]);
    await after(160);
    stopped.child.kill("SIGTERM");
    await expectEachOnce(world, await second.ended, CALLS);
  },
  240_000,
);
