// Workers in network namespaces, one of them cut off and let back. It needs root and iproute2, and runs in a namespace
// of its own: scripts/bun run check:partition
import { expect, test } from "bun:test";
import { readlinkSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { afterTest } from "../test/support/cleanup.ts";
import { readText, writeFiles } from "../test/support/files.ts";
import { eachOf, expectEachOnce, queueWorld, writesItsPrompt } from "../test/support/queue.ts";
import { until } from "../test/support/wait.ts";

const [CALLS, HUB] = [200, "10.77.0.1"];

test("of 200 calls, each is recorded once when a worker is cut off", async () => {
  if ((await $`ip -o link`.text()).trim().includes("\n")) throw new Error("Run this in an empty network namespace.");
  await $`ip link set lo up && ip link add hub type bridge && ip addr add ${HUB}/24 dev hub && ip link set hub up`;
  const world = await queueWorld({ script: writesItsPrompt({ delayMs: 20 }), queue: ["--bind", "127.0.0.1", HUB] });
  const relay = Bun.serve({
    hostname: HUB,
    port: 0,
    fetch: (request) => fetch(world.server.url + new URL(request.url).pathname, request),
  });
  afterTest(() => relay.stop(true));
  writeFiles(world.root, {
    "theirs/config.json": readText(world.configDir, "config.json").replace(world.server.url, relay.url.origin),
  });
  const env = { AMA_CONFIG_DIR: join(world.root, "theirs"), AMA_QUEUE_URL: world.queue.url.replace("127.0.0.1", HUB) };

  async function machine(n: number) {
    const holder = Bun.spawn(["unshare", "--net", "sleep", "600"]);
    afterTest(() => holder.kill());
    await until(() => readlinkSync(`/proc/${holder.pid}/ns/net`) !== readlinkSync("/proc/self/ns/net"));
    const wrapper = ["nsenter", "--net", "--target", `${holder.pid}`];
    await $`ip link add wire${n} type veth peer name eth0 netns ${holder.pid} && ip link set wire${n} master hub up`;
    await $`${wrapper} ip addr add 10.77.0.${n}/24 dev eth0 && ${wrapper} ip link set eth0 up`;
    return world.worker(undefined, { wrapper, env });
  }
  const [cutOff] = [await machine(2), await machine(3), await machine(4)];
  const run = world.workflow(eachOf(CALLS));
  await until(() => world.requests.length > 60, 90_000);
  await $`ip link set wire2 nomaster`;
  await until(() => cutOff.output.stderr.includes("its lock was lost"));
  await until(() => world.requests.length > 200, 90_000);
  await $`ip link set wire2 master hub`;
  await expectEachOnce(world, await run.ended, CALLS);
  console.log(`${world.requests.length} requests for ${2 * CALLS} turns.`);

  // It works again.
  const since = cutOff.output.stderr.length;
  await until(
    async () => (await world.workflow(eachOf(12)).ended) && cutOff.output.stderr.slice(since).includes("Finished"),
    120_000,
  );
  expect(cutOff.child.exitCode).toBeNull();
}, 400_000);
