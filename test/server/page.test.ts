import { expect, setSystemTime, test } from "bun:test";
import { join } from "node:path";
import { Client } from "../../src/protocol/client.ts";
import { ServerConnection } from "../../src/protocol/server-link.ts";
import { CODE_LIFE_MS, Site } from "../../src/server/page/site.ts";
import { afterTest } from "../support/cleanup.ts";
import { byPrompt, serverWorld, startReceiver } from "../support/server.ts";
import { until } from "../support/wait.ts";
import { call } from "../support/wire.ts";
import { startRelay } from "../web/relay.ts";

test("from source, the page is built on first use, and only its own files are served, under a policy", async () => {
  const site = new Site();
  const get = (path: string) =>
    site.answer(new Request(`http://127.0.0.1${path}`), [new URL("https://ama.example/ama")], "token");
  const page = await get("/");
  const [script] = /assets\/main-\w+\.js/.exec(await page.text())!;
  expect(page.headers.get("content-security-policy")).toMatch(
    /^default-src 'none'; script-src 'self' 'sha256-[\w+/=]+';/,
  );
  const paths = [
    `/${script}`,
    `/ama/${script}`,
    "/ama/",
    "/ama",
    "/assets/main-old.js",
    "/assets/..%2F..%2Fpackage.json",
    "/constructor",
  ];
  expect(await Promise.all(paths.map(async (path) => (await get(path)).status))).toEqual([
    200, 200, 200, 308, 404, 404, 404,
  ]);
});

test("a code gives the token once, and not after ten minutes", async () => {
  const site = new Site();
  const signIn = async (body: string) =>
    (await site.answer(new Request("http://127.0.0.1/api/sign-in", { method: "POST", body }), [], "secret")).text();
  const [code, late] = [site.newCode(), site.newCode()];
  expect([await signIn(""), await signIn(code), await signIn(code)]).toEqual([
    expect.stringContaining("ama web"),
    '{"token":"secret"}',
    expect.stringContaining("ama web"),
  ]);
  afterTest(() => setSystemTime());
  setSystemTime(Date.now() + CODE_LIFE_MS + 1);
  expect(await signIn(late)).toContain("expired");
});

test("ama web keeps its port until --off, opens the browser, and lends its environment to the page's jobs", async () => {
  const world = await serverWorld({
    script: byPrompt({ Go: [call("bash", { command: "echo $WHO > who" })] }),
    files: { opener: '#!/bin/sh\necho "$1" > "$0.got"\n' },
  });
  Bun.spawnSync(["chmod", "+x", join(world.cwd, "opener")]);
  await world.ama(["serve", "start"], { env: { WHO: "serve" } });
  const { pid } = world.address();
  const link = await world.ama(["web"], { env: { WHO: "web", BROWSER: join(world.cwd, "opener") } });
  await until(
    async () =>
      (
        await Bun.file(join(world.cwd, "opener.got"))
          .text()
          .catch(() => "")
      ).trim() === link,
  );
  const { sessionId } = await world.connect().request("start", { cwd: world.cwd, message: "Go", mode: "full-auto" });
  await world.jobIn("done", sessionId);
  expect([world.read("who"), world.address().pid]).toEqual(["web\n", pid]);
  await world.kill();
  await world.ama(["serve", "start"]);
  expect(link).toStartWith(`${world.address().url}/#/`);
  const taken = await world.run(["web", "--print", "--listen", new URL(startReceiver().url).port]);
  expect([taken.stderr, (await fetch(link)).status]).toEqual([expect.stringContaining("the port is in use"), 200]);
  await world.ama(["web", "--off"]);
  expect(world.address().url).toBeUndefined();
});

test("a job's plan waits for its review without a process, and across a restart", async () => {
  const world = await serverWorld({
    script: byPrompt({ Plan: [{ text: "The plan." }, call("write", { path: "a", content: "A" })] }),
  });
  const id = await world.detach("Plan", "--permission-mode", "plan");
  expect(await world.ama(["jobs", "wait", id])).toBe("The plan.");
  await world.unloaded();
  await world.kill();
  const [{ requests }] = await world.jobs();
  expect(requests).toMatchObject([{ kind: "plan" }]);
  await world.ama(["serve", "start"]);
  const client = world.connect(id);
  await client.request("question_response", { requestId: requests[0].requestId, answer: "mode:auto-edit" });
  await until(() => world.requests.length === 3);
  expect([(await world.jobIn("done", id)).requests, world.read("a")]).toEqual([[], "A"]);
});

test("one socket carries several jobs apart, and a heartbeat finds out that it has died", async () => {
  const world = await serverWorld({ script: byPrompt({}) });
  await world.ama(["serve", "start", "--listen", "0"]);
  const relay = await startRelay(() => world.address().url);
  const address = `http://127.0.0.1:${relay.port}`;
  await world.ama(["config", "set", "server.publicUrls", JSON.stringify([address])]);
  const statuses: string[] = [];
  const connection = new ServerConnection({
    address,
    token: await world.ama(["serve", "token"]),
    heartbeatMs: 300,
    onStatus: (status) => statuses.push(status),
  });
  afterTest(() => connection.close());
  const ids = [await world.detach("A"), await world.detach("B")];
  const clients = ids.map((id) => new Client(connection.link(id)));
  await Promise.all(clients.map((client) => client.request("subscribe")));
  relay.lose("all");
  await clients[0]!.request("follow_up", { message: "More" });
  const prompts = () =>
    clients.map(({ view }) => view.items.flatMap((item) => (item.kind === "prompt" ? item.text : [])));
  await until(() => prompts()[0]!.length === 2);
  expect([prompts(), statuses.slice(-2)]).toEqual([
    [["A", "More"], ["B"]],
    ["lost", "back"],
  ]);
});

test("a snapshot is kept small enough to arrive, and the history has the rest", async () => {
  const reply = (mark: string) => ({
    text: mark + Array.from({ length: 150_000 }, (_, at) => at).join(" "),
    chunkSize: 500_000,
  });
  const world = await serverWorld({
    script: byPrompt({ Go: ["a", "b", "c"].map(reply) }),
    model: { contextWindow: 9_000_000 },
  });
  const sessionId = await world.detach("Go");
  const client = world.connect(sessionId);
  for (const message of ["2", "3"]) await client.request("prompt", { message, queue: "follow_up", wait: true });
  await client.request("settle");
  await client.request("subscribe");
  expect([client.view.earlier, client.view.items.length]).toEqual([2, 4]);
  const last = await client.request("get_history", { sessionId });
  const first = await client.request("get_history", { sessionId, before: last.before });
  expect([[...first.items, ...last.items].map(({ text }: any) => text[0]).join(""), first.before]).toEqual([
    "Ga2b3c",
    undefined,
  ]);
});
