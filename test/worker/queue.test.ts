import { expect } from "bun:test";
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { promptOf, turnOf } from "../support/agents.ts";
import { readText, writeFiles } from "../support/files.ts";
import { eachOf, PASSWORD, queueTest, queueWorld, writesItsPrompt } from "../support/queue.ts";
import { byPrompt } from "../support/server.ts";
import { isAlive, until } from "../support/wait.ts";
import { call, toolNames, toolResults } from "../support/wire.ts";

const bash = (command: string) => call("bash", { command });
const write = (path: string) => call("write", { path, content: path });

queueTest("a workflow gives the same result and the same trees here and on three workers", async () => {
  const script = byPrompt({
    edit: [call("edit", { path: "a.txt", oldText: "one", newText: "two" })],
    shell: [
      bash(
        "git rm -q gone.txt; printf '\\0\\1' >bin; chmod +x a.txt; ln -s a.txt link; touch out.log; rm out.log; git -c user.name=a -c user.email=a@example.com commit -qam Mine; echo 3 >'许 可'",
      ),
    ],
    look: [
      call("read", { path: "a.txt" }),
      (request: any) => call("StructuredOutput", { saw: toolResults(request)[0] }),
    ],
    named: [
      (request: any) => ({ text: `${toolNames(request)} ${request.body.messages[0].content.includes("Be terse")}` }),
    ],
  });
  const config = { agents: { terse: { systemPrompt: "Be terse", tools: ["read"] } } };
  const world = await queueWorld({
    script,
    config,
    files: { "a.txt": "one\r\n", "gone.txt": "x", ".gitignore": "*.log" },
  });
  const flow = `phase("All");
    const options = { look: { schema: { type: "object", required: ["saw"] } }, named: { agent: "terse" } };
    const all = await parallel(["edit", "shell", "look", "named"].map((name) => () => agent(name, { worktree: true, ...options[name] })));
    log("Over");
    return all.map(({ result, diagnostics: { branch, toolNames } }) => ({ result, branch, toolNames }));`;
  const withTrees = ({ result }: any) =>
    Promise.all(
      result.map(async (each: any) => ({
        ...each,
        branch: each.branch && (await world.git("rev-parse", `${each.branch}^{tree}`)),
      })),
    );
  const here = await world.workflow(flow, [], []).ended;

  // The workers know no such agent.
  const { agents: _agents, ...theirs } = JSON.parse(readText(world.configDir, "config.json"));
  writeFiles(world.root, { "theirs/config.json": theirs });
  const env = { AMA_CONFIG_DIR: join(world.root, "theirs") };
  await Promise.all(
    [1, 2, 3].map(() => world.worker(["--permission-mode", "full-auto", "--concurrency", "1"], { env })),
  );
  const there = await world.workflow(flow).ended;
  expect([there.code, there.warnings, await withTrees(there)]).toEqual([0, [], await withTrees(here)]);
  expect(there.result.map(({ branch }: any) => branch?.replace(/\w{8}$/, ""))).toEqual([
    "ama/agent-",
    "ama/agent-",
    undefined,
    undefined,
  ]);
  expect(there.result[3].result).toBe("read true");
  expect(there.stderr).toMatch(/Queue: 3 workers; \d waiting, \d running, \d done\n.*Over\n/s);
  expect(await world.git("rev-parse", `${there.result[0].branch}^`)).toBe(await world.git("rev-parse", "HEAD"));

  const logs = join(
    world
      .journals()
      .find((file) => file.includes(there.runId))!
      .replace(/\.jsonl$/, ""),
    "agents",
  );
  expect(readdirSync(logs).sort()).toEqual(there.agents.map(({ sessionId }: any) => `${sessionId}.jsonl`).sort());
  expect((await world.queue.send("KEYS", "*")).filter((key: string) => /:run:|:call-/.test(key))).toEqual([]);
});

queueTest(
  "uncommitted changes travel once for each worker, secrets do not, and the checkout stays as it is",
  async () => {
    const world = await queueWorld({
      script: (request) =>
        turnOf(request)
          ? { text: toolResults(request)[0] }
          : bash("ls -A | tr '\\n' ' '; cat kept; git status --short; env | grep -c QUEUE; touch made"),
      files: {
        large: randomBytes(750_000).toString("base64"),
        "pkg/kept": "old",
        "pkg/gone": "",
        ".gitignore": "ignored",
      },
    });
    writeFiles(world.cwd, { "pkg/kept": "new ", "pkg/added": "", "pkg/ignored": "", "pkg/.env": "KEY=1" });
    await Bun.$`rm pkg/gone`.cwd(world.cwd);
    const before = await world.git("status", "--short");
    const { output } = await world.worker();
    await world.queue.send("CONFIG", "RESETSTAT");
    writeFiles(world.root, { "w.js": eachOf(3) });
    const args = ["workflow", "run", join(world.root, "w.js"), "--permission-mode", "full-auto", "--queue"];
    const ran = await world.run(args, { cwd: join(world.cwd, "pkg"), env: { AMA_QUEUE_URL: world.queue.url } });
    expect(JSON.parse(ran.stdout)).toEqual(Array(3).fill(expect.stringMatching(/^added kept new 0\s*$/)));
    expect(ran.stderr).toContain("pkg/.env (a secret");
    expect(Number(/total_net_output_bytes:(\d+)/.exec(await world.queue.send("INFO", "stats"))![1])).toBeWithin(
      1e6,
      2e6,
    );
    expect(await world.git("status", "--short")).toBe(before);
    const [branch] = await world.branches();
    expect(await world.git("log", "--format=%s", "--name-only", "--no-renames", `HEAD..${branch}`)).toMatch(
      /^job\d\s+pkg\/made\s+Uncommitted.*\s+pkg\/added\s+pkg\/gone\s+pkg\/kept$/,
    );
    expect(JSON.stringify([ran, output, world.journals().map((file) => readText(file))])).not.toContain(
      PASSWORD.slice(5),
    );
  },
);

queueTest("a call needs the leave of both sides", async () => {
  const script = byPrompt({
    Go: [write("a"), write("ours"), write("theirs"), bash("touch both"), bash("touch worker"), bash("touch run")],
  });
  const world = await queueWorld({ script });
  const allowing = (...names: string[]) => names.flatMap((name) => ["--allow", `bash(touch ${name})`]);
  await world.worker(["--permission-mode", "auto-edit", "--deny", "write(theirs)", ...allowing("both", "worker")]);
  const filesUnder = async (...args: string[]) => {
    const { result, code } = await world.workflow('return (await agent("Go")).diagnostics.branch ?? null', [
      "--permission-mode",
      ...args,
    ]).ended;
    return [code, result && (await world.git("ls-tree", "--name-only", result)).split("\n")];
  };
  expect(await filesUnder("bypass", "--deny", `write(${world.cwd}/ours)`)).toEqual([7, ["a", "both", "worker"]]);
  expect(await filesUnder("default", ...allowing("both", "run"))).toEqual([7, ["both"]]);
  expect(await filesUnder("plan")).toEqual([0, null]);
  expect(await filesUnder("bypass", "--tools", "write")).toEqual([0, ["a", "ours"]]);
});

queueTest("a repository's hooks run only where both sides trust it", async () => {
  const hooks = { hooks: { PreToolUse: [{ hooks: [{ type: "command", command: "touch hooked" }] }] } };
  const world = await queueWorld({ script: writesItsPrompt(), files: { ".ama/hooks.json": hooks } });
  const run = async (flag: string) => {
    const { result, warnings } = await world.workflow('return (await agent("a")).diagnostics.branch', [flag]).ended;
    return [(await world.git("ls-tree", "--name-only", result)).includes("hooked"), warnings.join()];
  };
  const wary = await world.worker();
  expect(await run("--trust")).toEqual([false, expect.stringContaining("not started with --trust")]);
  wary.child.kill();
  await wary.done;
  await world.worker(["--permission-mode", "full-auto", "--trust"]);
  expect([await run("--no-trust"), await run("--trust")]).toEqual([
    [false, ""],
    [true, ""],
  ]);
});

queueTest("one cost limit holds for all workers, but for a request of each running agent", async () => {
  let turn = 0;
  const world = await queueWorld({
    script: () => call("glob", { pattern: `${turn++}` }),
    model: { cost: { input: 100, output: 100, cacheRead: 100 } },
  });
  await Promise.all([1, 2].map(() => world.worker(["--concurrency", "3"])));
  const { code, budget, error } = await world.workflow(eachOf(20), ["--max-cost", "5"]).ended;
  expect([code, error, budget.usage.inputTokens]).toEqual([
    8,
    expect.stringContaining("--max-cost"),
    world.requests.reduce((sum, { promptTokens }) => sum + promptTokens, 0),
  ]);
  const dearest = (Math.max(...world.requests.map(({ promptTokens }) => promptTokens)) + 50) / 1e4;
  expect(budget.costUsd).toBeWithin(5, 5 + 6 * dearest);

  const before = world.requests.length;
  expect([(await world.workflow(eachOf(20), ["--max-turns", "7"]).ended).code, world.requests.length - before]).toEqual(
    [8, 7],
  );
});

/** A first attempt that waits in a command, and any later one that does not. */
async function stuckWorld(args: string[] = []) {
  let attempts = 0;
  const world = await queueWorld({
    script: (request): any =>
      turnOf(request)
        ? { text: "Done." }
        : attempts++
          ? write("second")
          : bash(`touch first; echo $$ >${world.root}/pid; exec sleep 100`),
  });
  const first = await world.worker(["--permission-mode", "full-auto", ...args]);
  const run = world.workflow('return (await agent("Go")).diagnostics');
  const pid = await until(() => existsSync(join(world.root, "pid")) && Number(readText(world.root, "pid")));
  return { ...world, first, run, pid };
}

queueTest("SIGTERM has a worker hand its call back, and the lost attempt still counts", async () => {
  const { first, run, pid, worker, git, requests, root } = await stuckWorld(["--grace", "0.1"]);
  first.child.kill();
  expect(await first.done).toMatchObject({ code: 0, stderr: expect.stringContaining("Handed back: Go") });
  expect([isAlive(pid), readdirSync(join(root, "tmp")).filter((name) => name.startsWith("ama-worker"))]).toEqual([
    false,
    [],
  ]);
  await until(() => run.output.stderr.includes("No worker is connected"));
  await worker();
  const { result, budget } = await run.ended;
  const spent = requests.reduce((sum, { promptTokens }) => sum + promptTokens, 0);
  expect([
    await git("ls-tree", "--name-only", result.branch),
    result.usage.inputTokens,
    budget.usage.inputTokens,
  ]).toEqual(["second", spent, spent]);
});

queueTest("SIGTERM lets a call finish that can", async () => {
  const { first, run, pid } = await stuckWorld(["--grace", "30"]);
  first.child.kill();
  await until(() => first.output.stderr.includes("Stopping"));
  process.kill(pid);
  expect([(await run.ended).result.stopReason, (await first.done).code]).toEqual(["completed", 0]);
});

queueTest("a worker that wakes without its lock stops, and its result is not taken", async () => {
  const { first, run, pid, worker, branches, requests } = await stuckWorld();
  first.child.kill("SIGSTOP");
  await worker();
  const { result } = await run.ended;
  first.child.kill("SIGCONT");
  await until(() => first.output.stderr.includes("its lock was lost"));
  expect([isAlive(pid), await branches(), requests.length]).toEqual([false, [result.branch], 3]);
});

queueTest(
  "an interrupted run stops its workers' calls and keeps their changes, and a resume does them again",
  async () => {
    const { run, pid, workflow, branches, git } = await stuckWorld();
    run.child.kill("SIGINT");
    const { code, runId, stderr } = await run.ended;
    expect([code, isAlive(pid), await git("ls-tree", "--name-only", (await branches())[0]!)]).toEqual([
      130,
      false,
      "first",
    ]);
    expect(stderr).toContain(`--resume ${runId} --queue`);
    expect((await workflow('return (await agent("Go")).result', ["--resume", runId]).ended).result).toBe("Done.");
  },
);

queueTest("a server that comes back empty is given the run again", async () => {
  const world = await queueWorld({ script: writesItsPrompt(), queue: ["--appendonly", "no", "--save", ""] });
  const run = world.workflow(eachOf(2));
  await until(async () => (await world.queue.send("KEYS", "*:call-*")).length === 2);
  await world.queue.kill();
  await until(() => run.output.stderr.includes("cannot be reached"));
  await world.queue.start();
  await world.worker();
  expect(await run.ended).toMatchObject({ code: 0, result: ["Did job0", "Did job1"] });
  expect(world.requests.map(promptOf).sort()).toEqual(["job0", "job0", "job1", "job1"]);
});
