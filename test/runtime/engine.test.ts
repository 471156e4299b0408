import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Engine } from "../../src/runtime/engine.ts";
import { afterTest } from "../support/cleanup.ts";
import { readText } from "../support/files.ts";
import { isAlive, until } from "../support/wait.ts";
import { toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const MODES = ["full-auto", "plan", "dont-ask", "bypass"];

test.skipIf(process.platform !== "linux")(
  "100 conversations in 10 workspaces share nothing, and leave nothing",
  async () => {
    const tenants = Array.from({ length: 100 }, (_, i) => ({
      tag: `tenant${String(i).padStart(3, "0")}`,
      folder: `w${Math.floor(i / 10)}`,
      mode: MODES[i % 4]!,
      maxTurns: i % 3 ? 5 : 1,
    }));
    const [allAsked, asked] = [Promise.withResolvers<void>(), new Set()];
    const world = await createWorld({
      provider: { apiKey: "$MOCK_KEY" },
      async script(request) {
        const tag = request.body.model;
        if (toolResults(request).length) return { text: tag };
        if (asked.add(tag).size === tenants.length) allAsked.resolve();
        await allAsked.promise;
        const commands = [
          { command: `echo "$TENANT [$MOCK_KEY]" > ${tag}.out` },
          { command: `touch ${tag}.on; exec sleep 600`, background: true },
        ];
        return { toolCalls: commands.map((args) => ({ name: "bash", args })) };
      },
    });
    for (const { folder } of tenants) mkdirSync(join(world.root, folder), { recursive: true });
    const argv = [
      process.execPath,
      join(import.meta.dir, "hundred-conversations.ts"),
      JSON.stringify({ root: world.root, tenants }),
    ];
    const child = Bun.spawn(argv, { env: world.env, stderr: "inherit" });
    afterTest(() => child.kill("SIGKILL"));
    const { reports, childrenAtWork, left } = await new Response(child.stdout).json();
    // It ends by itself: nothing keeps it alive.
    expect(await child.exited).toBe(0);

    for (const [i, { tag, folder, mode, maxTurns }] of tenants.entries()) {
      const mayRun = mode === "full-auto" || mode === "bypass";
      const turnCount = Math.min(2, maxTurns);
      expect(reports[i]).toMatchObject({
        tags: [tag],
        state: { mode, limits: { maxTurns }, cwd: join(world.root, folder) },
        result: {
          stopReason: maxTurns === 1 ? "max-turns" : "completed",
          turnCount,
          deniedTools: { length: mayRun ? 0 : 2 },
        },
      });
      expect(reports[i].state.usage).toEqual(reports[i].result.usage);
      const out = join(world.root, folder, `${tag}.out`);
      expect(existsSync(out) && readText(out)).toBe(mayRun && `${tag} []\n`);
    }
    for (const { body, headers } of world.requests) {
      expect(headers.authorization).toBe(`Bearer sk-key-of-${body.model}-0123456789`);
      expect([...new Set(JSON.stringify(body).match(/tenant\d+|sk-key/g))]).toEqual([body.model]);
    }
    expect(childrenAtWork).toBeGreaterThanOrEqual(50);
    expect(left).toEqual({ children: [], timers: [], listeners: [], files: [] });
    expect(readdirSync(world.env.TMPDIR).filter((name) => name.startsWith("ama-"))).toEqual([]);
  },
  120_000,
);

async function twoInOneWorkspace(options: Parameters<typeof createWorld>[0] = {}, overrides = {}) {
  const world = await createWorld(options);
  const engine = new Engine({ env: world.env });
  return { world, engine, a: await world.open(overrides, { engine }), b: await world.open(overrides, { engine }) };
}

test("closing one conversation ends its own children, and no other's", async () => {
  const { world, a, b } = await twoInOneWorkspace();
  for (const [name, { tool }] of Object.entries({ a, b }))
    await tool("bash", { command: `echo $$ > ${name}; exec sleep 600`, background: true });
  const pidOf = (name: string) => until(() => existsSync(join(world.cwd, name)) && Number(world.read(name)));
  const pids = [await pidOf("a"), await pidOf("b")];
  await a.conversation.dispose();
  expect(pids.map((pid) => isAlive(Number(pid)))).toEqual([false, true]);
  expect(b.warnings()).toEqual([]);
});

test("a task is the workspace's, and shows no key of its owner's to another conversation", async () => {
  const { a, b } = await twoInOneWorkspace({ script: [{ text: "Noted." }] });
  (a.session.services.secrets as Set<string>).add("only-known-to-a-123");
  const { details } = await a.tool("bash", { command: "echo only-known-to-a-$((123))", background: true });
  const { text } = await b.tool("long_tasks_output", { id: (details as any).taskId, wait: true });
  expect(text).toContain("[redacted]");
  expect(text).not.toContain("only-known-to-a-123");
});

test("trust that one conversation withdraws is withdrawn for all in the workspace", async () => {
  const hooks = {
    version: 1,
    hooks: { PreToolUse: [{ hooks: [{ type: "command", command: "echo ran >> hook.log" }] }] },
  };
  const { world, a, b } = await twoInOneWorkspace({ files: { ".ama/hooks.json": hooks } }, { trust: true });
  await b.tool("glob", { pattern: "*" });
  const trustAgain = a.conversation.withdrawTrust();
  await b.tool("glob", { pattern: "*" });
  expect(world.read("hook.log")).toBe("ran\n");
  trustAgain();
  await b.tool("glob", { pattern: "*" });
  expect(world.read("hook.log")).toBe("ran\nran\n");
});

test("a rate limit holds back those with the same address and key, and no others", async () => {
  const { engine, a } = await twoInOneWorkspace();
  const { model } = a.session;
  const stop = new AbortController();
  afterTest(() => stop.abort());
  engine.limiter.hold(model, 600_000);
  const waits = [
    { ...model, provider: "renamed" },
    { ...model, apiKey: "another" },
    { ...model, baseUrl: `${model.baseUrl}/other` },
  ].map((each) => engine.limiter.wait(each, stop.signal));
  await Promise.all(waits.slice(1));
  expect(waits.map((wait) => Bun.peek.status(wait))).toEqual(["pending", "fulfilled", "fulfilled"]);
});

test("an error that is nobody's shows no conversation's keys to another", async () => {
  const { engine, a, b } = await twoInOneWorkspace();
  (a.session.services.secrets as Set<string>).add("only-known-to-a-123");
  engine.warn("It failed with only-known-to-a-123");
  expect([a.warnings(), b.warnings()]).toEqual([["It failed with [redacted]"], ["It failed with [redacted]"]]);
});
