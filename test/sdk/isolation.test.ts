import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { HookManager, PermissionManager, TelemetryManager } from "ama-agent";
import { readText, tempDir } from "../support/files.ts";
import { ask, codingTools, sdkWorld } from "../support/sdk.ts";
import { until } from "../support/wait.ts";
import { call, toolResults } from "../support/wire.ts";

const RUNS = 100;

test("100 runs at once, each with its own folder, rules and key, see nothing of each other", async () => {
  const tag = (i: number) => `tenant${String(i % RUNS).padStart(3, "0")}`;
  const tags = Array.from({ length: RUNS }, (_, i) => tag(i));
  const root = tempDir(Object.fromEntries(tags.map((own) => [`${own}/own.txt`, `secret of ${own}`])));
  const [allStarted, started] = [Promise.withResolvers<void>(), new Set()];
  const world = await sdkWorld({
    async script(request) {
      const i = Number(request.body.model);
      if (toolResults(request).length) return { text: tag(i) };
      if (started.add(i).size === RUNS) allStarted.resolve();
      await allStarted.promise;
      const calls = [
        ["read", { path: "own.txt" }],
        ["write", { path: `${tag(i)}.out`, content: tag(i) }],
        ["bash", { command: `touch ${tag(i)}.ran` }],
        ["write", { path: `${tag(i + 1)}.out`, content: "" }],
        ["bash", { command: `touch ${tag(i + 1)}.ran` }],
        ["read", { path: `../${tag(i + 1)}/own.txt` }],
      ] as const;
      return { toolCalls: calls.map(([name, args]) => ({ name, args })) };
    },
  });
  const [toolManager, hooks] = [codingTools(), new HookManager()];
  hooks.on("ChatHeaders", ({ sessionId }) => ({ payload: { headers: { session: sessionId } } }));
  const results = await Promise.all(
    tags.map((own, i) =>
      world
        .agent({
          gatewayConfig: { ...world.base.gatewayConfig, apiKey: `sk-key-of-${own}` },
          modelConfig: { model: `${i}` },
          workdir: join(root, own),
          permissionManager: new PermissionManager({ rules: [`write(${own}.out)`] }),
          toolManager,
          hooks,
        })
        .run({ messages: ask(own), sessionId: own, allowedRules: [`bash(touch ${own}.ran)`] }),
    ),
  );
  for (const [i, own] of tags.entries()) {
    expect(results[i]).toMatchObject({ text: own, stopReason: "completed", deniedTools: { length: 3 } });
    expect(readdirSync(join(root, own)).sort()).toEqual(["own.txt", `${own}.out`, `${own}.ran`]);
    expect(readText(root, own, `${own}.out`)).toBe(own);
  }
  expect(world.requests).toHaveLength(2 * RUNS);
  for (const { body, headers } of world.requests) {
    const own = tag(Number(body.model));
    expect([headers.authorization, headers.session]).toEqual([`Bearer sk-key-of-${own}`, own]);
    const expected = body.messages.length > 2 ? [`secret of ${own}`] : null;
    expect<unknown>(JSON.stringify(body).match(/secret of \w+|sk-key/g)).toEqual(expected);
  }
});

test("what outlives a run, such as a manager or a signal, keeps nothing of it", async () => {
  const world = await sdkWorld({
    script: (request) => (toolResults(request).length ? { text: "Done." } : call("glob", { pattern: "*" })),
  });
  const hooks = new HookManager();
  hooks.on("PreToolUse", () => {});
  const agent = world.agent({
    hooks,
    toolManager: codingTools(),
    telemetry: new TelemetryManager(),
    permissionManager: new PermissionManager(),
  });
  const { signal: abortSignal } = new AbortController();
  const run = async () => {
    const held = {};
    await agent.run({ messages: ask(), abortSignal, toolContext: { held } });
    return new WeakRef(held);
  };
  const references = await Promise.all(Array.from({ length: 50 }, run));
  const alive = () => {
    Bun.gc(true);
    return references.filter((reference) => reference.deref()).length;
  };
  // The collector scans the stack conservatively, so a few may stay.
  expect(await until(() => alive() <= 5)).toBe(true);
  expect((await agent.run({ messages: ask(), abortSignal })).text).toBe("Done.");
});
