import { expect, test } from "bun:test";
import { chmodSync, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterTest } from "../support/cleanup.ts";
import { commitAll, git, readText, tempDir } from "../support/files.ts";
import { byPrompt, serverWorld, startReceiver } from "../support/server.ts";
import { until } from "../support/wait.ts";
import { call, toolResults } from "../support/wire.ts";

const KEY = "sk-only-in-the-shell-0123456789";

test("three tasks outlive the terminal, an outage and a reboot, and the morning view tells what came of them", async () => {
  const phone = startReceiver();
  let isDown = false;
  const unlessDown = (turn: object) => () => (isDown ? { fault: { type: "http", status: 503 } } : turn);
  const world = await serverWorld({
    files: { "a.txt": "a\n" },
    provider: { apiKey: "$EVENING_KEY" },
    model: { cost: { input: 3, output: 15 } },
    config: { notify: [{ url: phone.url }] },
    script: byPrompt({
      Build: [call("bash", { command: "echo once >> built; sleep 600" }), unlessDown({ text: "Built." })],
      Deploy: [call("bash", { command: "touch deployed" }), { text: "Deployed." }],
      Write: [unlessDown(call("write", { path: "notes.txt", content: "Notes\n" })), { text: "Written." }],
    }),
  });
  commitAll(world.cwd);
  const tools = tempDir({ systemctl: '#!/bin/sh\n[ "$2" != start ]\n', loginctl: "#!/bin/sh\necho Linger=yes\n" });
  for (const name of ["systemctl", "loginctl"]) chmodSync(join(tools, name), 0o755);
  world.env.PATH = `${tools}:${world.env.PATH}`;
  await world.ama(["serve", "install"]);
  const unitFile = join(world.home, ".config/systemd/user/ama.service");
  if (Bun.which("systemd-analyze")) {
    const { exitCode, stderr } = Bun.spawnSync(["systemd-analyze", "verify", unitFile], { env: world.env });
    expect([exitCode, stderr.toString()]).toEqual([0, ""]);
  }

  // Six in the evening.
  const evening = (...args: string[]) => world.ama(["--detach", ...args], { env: { EVENING_KEY: KEY } });
  const build = await evening("Build", "--permission-mode", "full-auto");
  const deploy = await evening("Deploy");
  await until(() => existsSync(join(world.cwd, "built")) && phone.received.length);
  isDown = true;
  const write = await evening("Write", "--permission-mode", "auto-edit", "--worktree", "--name", "notes");
  expect(await world.jobIn("retrying", write)).toMatchObject({
    error: expect.stringContaining("503"),
    retryAt: expect.any(String),
  });
  const [asked] = phone.jobs();
  expect(asked).toMatchObject({
    sessionId: deploy,
    state: "waiting",
    requests: [{ toolName: "bash", subject: "touch deployed" }],
  });
  expect(world.keptFiles().map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600, 0o600]);

  // The machine goes down.
  await world.kill();
  const down = await world.run(["jobs"]);
  expect(down.stdout).toMatch(/waiting .*Deploy.*\n +asks: bash touch deployed\n.*\n.*interrupted[\s\S]*interrupted/);
  expect(down.stderr).toContain("The server is not running, and nothing happens for 2 jobs");

  // It comes back, and with it the service, which has none of the evening's environment.
  const unit = readText(unitFile);
  const env = Object.fromEntries(
    [...unit.matchAll(/^Environment="(\w+)=(.*)"$/gm)].map(([, name, value]) => [name, value]),
  );
  const service = Bun.spawn(/^ExecStart=(.*)$/m.exec(unit)![1]!.split(" "), { cwd: world.home, env, stderr: "ignore" });
  afterTest(() => {
    service.kill();
    return service.exited;
  });
  await world.jobIn("retrying", build);
  isDown = false;
  await world.ama(["jobs", "approve", deploy, "--request", asked.requests[0].requestId]);

  // The morning.
  expect(await Promise.all([build, deploy, write].map((id) => world.ama(["jobs", "wait", id])))).toEqual([
    "Built.",
    "Deployed.",
    "Written.",
  ]);
  expect(await world.ama(["jobs"])).toMatch(/done +now +notes .*\$0\.\d+ +ama\/notes/);
  expect([world.read("built"), world.read("deployed"), git(world.cwd, "show", "ama/notes:notes.txt").trim()]).toEqual([
    "once\n",
    "",
    "Notes",
  ]);
  expect(world.requests.flatMap(toolResults)).toContainEqual(expect.stringContaining("partly"));
  expect(new Set(world.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([`Bearer ${KEY}`]));
  await until(() => phone.received.length === 4 && !world.keptFiles().length);
  expect(phone.jobs().map(({ state }) => state)).toEqual(["waiting", "done", "done", "done"]);
  expect(Bun.spawnSync(["grep", "-rl", KEY, world.dataDir, world.configDir, world.home]).stdout.toString()).toBe("");
});
