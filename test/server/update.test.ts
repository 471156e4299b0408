import { expect, test } from "bun:test";
import { copyFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { AMA_VERSION } from "../../src/system/version.ts";
import { afterTest } from "../support/cleanup.ts";
import { readText, tempDir, writeFiles } from "../support/files.ts";
import { SHIP, withModules } from "../support/modules.ts";
import { releaseOf } from "../support/release.ts";
import { byPrompt, serverWorld } from "../support/server.ts";
import { isAlive, until } from "../support/wait.ts";
import { call, toolResults } from "../support/wire.ts";
import { AMA } from "../support/world.ts";

const NEWER = AMA_VERSION.replace(/\d/g, "9");
const newerProgram = () => Buffer.from(readFileSync(AMA).toString("latin1").replaceAll(AMA_VERSION, NEWER), "latin1");

/** An installed ama whose server is running, and a release of `program` to update it to. */
async function installed(program: string | Uint8Array, plans: Record<string, any[]> = {}) {
  const world = await serverWorld({ script: byPrompt(plans), files: { hold: "" } });
  const files: Record<string, string | Uint8Array> = await releaseOf(program, NEWER);
  const host = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: ({ url }) => new Response(files[new URL(url).pathname.slice(1)]),
  });
  afterTest(() => void host.stop(true));
  const path = join(tempDir(), "ama");
  copyFileSync(AMA, path);
  const env = { ...world.env, AMA_RELEASE_URL: host.url.origin };
  const start = (...args: string[]) => Bun.spawn([path, ...args], { cwd: world.cwd, env, stderr: "pipe" });
  const finish = async (child: ReturnType<typeof start>) => {
    const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    return { stdout, stderr, code };
  };
  const own = (...args: string[]) => finish(start(...args));
  await own("serve", "start");
  const log = () => readText(world.dataDir, "server/server.log");
  return { ...world, path, start, finish, own, log, pid: world.address().pid };
}

test("a running call, a waiting approval and the page's port all reach the new server, in spite of Ctrl+C", async () => {
  const world = await installed(newerProgram(), {
    Work: [call("bash", { command: "echo x >> ran; until [ -e go ]; do sleep 0.02; done; echo finished" })],
    Ask: [call("bash", { command: "touch approved" })],
  });
  const [working, asking] = [await world.detach("Work", "--permission-mode=full-auto"), await world.detach("Ask")];
  const { requests } = await world.jobIn("waiting", asking);
  await world.ama(["web", "--print"]);
  const { url } = world.address();
  await until(() => existsSync(join(world.cwd, "ran")));

  const update = world.start("update");
  await until(() => world.log().includes("stopping"));
  update.kill("SIGINT");
  writeFiles(world.cwd, { go: "" });
  expect(await world.finish(update)).toMatchObject({ code: 0, stdout: expect.stringContaining("handed over") });
  expect([isAlive(world.pid), readdirSync(dirname(world.path))]).toEqual([false, ["ama"]]);
  expect(world.address()).toMatchObject({ amaVersion: NEWER, url });

  await world.ama(["jobs", "approve", asking, "--request", requests[0].requestId]);
  for (const id of [working, asking]) await world.jobIn("done", id);
  expect([world.read("ran"), world.read("approved")]).toEqual(["x\n", ""]);
  expect(await world.ama(["jobs", "logs", working])).toContain("finished");
});

test("a module's task holds the old server until it is given up by name", async () => {
  const program = newerProgram();
  const world = withModules(await installed(program, { Ship: [call("ship_slowly", { to: "prod" })] }));
  await world.install("ship", SHIP);
  await world.jobIn("done", await world.detach("Ship"));
  const named = expect.stringContaining(`Ship to prod (${world.cwd})`);
  const { ino } = statSync(world.path);
  expect(await world.own("update")).toMatchObject({ code: 1, stderr: named });
  expect([statSync(world.path).ino, readdirSync(dirname(world.path))]).toEqual([ino, ["ama"]]);

  // As when install.sh or a package manager has replaced the program.
  writeFileSync(`${world.path}.new`, program, { mode: 0o755 });
  await Bun.$`mv ${world.path}.new ${world.path}`;
  await world.jobIn("done", (await world.own("--detach", "Hi")).stdout.trim());
  expect([(await world.own("update")).code, world.address().pid]).toEqual([1, world.pid]);

  expect(await world.own("update", "--stop-tasks")).toMatchObject({ code: 0, stderr: named });
  expect([world.address().amaVersion, world.log()]).toEqual([NEWER, named]);
  const { cards } = await world.connect().request("get_panel", { cwd: world.cwd });
  expect(cards[0]!.tasks).toMatchObject([{ label: "Ship to prod", state: "stopped" }]);
});

test("when the new server does not come up, the old program and its server are back", async () => {
  const world = await installed(`[ "$1" != serve ] || { echo No luck. >&2; exit 1; }; echo ${NEWER}`, {
    Ask: [call("bash", { command: "touch approved" })],
  });
  const id = await world.detach("Ask");
  await world.jobIn("waiting", id);
  expect(await world.own("update")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/is back\. No luck\.\nThe server is running again/),
  });
  expect([(await world.own("--version")).stdout.trim(), isAlive(world.address().pid)]).toEqual([AMA_VERSION, true]);
  await world.ama(["jobs", "approve", id]);
  await world.jobIn("done", id);
});

test("a server is not stopped for settings that the next one would refuse, nor by one of its own jobs", async () => {
  const world: any = await installed(`[ "$1" = --version ] && echo ${NEWER} || exec '${AMA}' "$@"`, {
    Update: [() => call("bash", { command: `'${world.path}' update` })],
  });
  const id = (await world.own("--detach", "Update", "--permission-mode=bypass")).stdout.trim();
  await world.jobIn("done", id);
  expect(toolResults(world.requests.at(-1)!)[0]).toMatch(/A job's own commands.*Nothing was changed/s);
  writeFiles(world.configDir, { "config.json": '{"verison": 1}' });
  expect(await world.own("update")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/verison.*Nothing was changed/s),
  });
  expect([(await world.own("--version")).stdout.trim(), isAlive(world.pid)]).toEqual([AMA_VERSION, true]);
});
