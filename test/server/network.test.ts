import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { RpcClient, serverLink } from "../../src/rpc/index.ts";
import { afterTest } from "../support/cleanup.ts";
import { byPrompt, serverWorld, startReceiver } from "../support/server.ts";
import { until } from "../support/wait.ts";
import { call } from "../support/wire.ts";

async function listening(options: Parameters<typeof serverWorld>[0] = {}) {
  const world = await serverWorld({ script: byPrompt({}), ...options });
  await world.ama(["serve", "start", "--listen", "0"]);
  const [{ url }, token] = [
    JSON.parse(await world.ama(["serve", "status", "--json"])),
    await world.ama(["serve", "token"]),
  ];
  const post = (body: unknown, headers: object = { authorization: `Bearer ${token}` }) =>
    fetch(`${url}/api/rpc`, {
      method: "POST",
      headers: headers as any,
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
  const send = async (command: unknown): Promise<any> => (await post(command)).json();
  return { ...world, url, token, post, send };
}

test("without the token, or with a foreign Host or Origin, nothing can be read or done", async () => {
  const { url, token, post, cwd, jobs, address, configDir } = await listening({
    config: { server: { publicUrls: ["https://ama.example"] } },
  });
  const authorization = `Bearer ${token}`;
  const cases: [object, number][] = [
    [{}, 401],
    [{ authorization: "Bearer " }, 401],
    [{ authorization: `${authorization}x` }, 401],
    [{ cookie: `token=${token}` }, 401],
    [{ authorization, host: "rebound.example" }, 403],
    [{ authorization, origin: "http://elsewhere.example" }, 403],
    [{ authorization, origin: "null" }, 403],
    [{ authorization, origin: "http://127.0.0.1:1" }, 403],
    [{ authorization, origin: "http://ama.example" }, 403],
  ];
  for (const [headers, status] of cases) {
    const upgrade = {
      ...headers,
      connection: "Upgrade",
      upgrade: "websocket",
      "sec-websocket-version": "13",
      "sec-websocket-key": "dGhlIHNhbXBsZSBub25jZQ==",
    };
    const answers = [
      await post({ type: "start", cwd, message: "Go" }, headers),
      await fetch(`${url}/api/rpc?token=${token}`, { headers: upgrade }),
      await fetch(`${url}${status === 403 ? "/" : "/api/rpc"}`, { headers: headers as any }),
    ];
    expect(answers.map((answer) => [answer.status, answer.headers.get("access-control-allow-origin")])).toEqual(
      Array(3).fill([status, null]),
    );
    if (status === 403) expect(await answers[0]!.text()).toContain("server.publicUrls");
  }
  expect(await jobs()).toEqual([]);
  for (const more of [{ origin: url }, { host: "ama.example", origin: "https://ama.example" }])
    expect((await post({ type: "get_jobs" }, { authorization, ...more })).status).toBe(200);
  expect(url).toStartWith("http://127.0.0.1:");
  expect(
    [dirname(address().socket), join(configDir, "server-token")].map((path) => statSync(path).mode & 0o777),
  ).toEqual([0o700, 0o600]);
});

test("a prompt that is sent again with its key runs once, also after a restart", async () => {
  const world = await listening();
  const start = { type: "start", cwd: world.cwd, message: "First", key: "one" };
  const [{ data }, again] = await Promise.all([world.send(start), world.send(start)]);
  const { sessionId } = data;
  const prompt = { type: "prompt", sessionId, message: "Second", key: "two", queue: "follow_up", wait: true };
  expect((await world.send(prompt)).data.result.stopReason).toBe("completed");
  await world.ama(["serve", "restart"]);
  expect([again.data.sessionId, (await world.send(start)).data.sessionId, (await world.send(prompt)).success]).toEqual([
    sessionId,
    sessionId,
    true,
  ]);
  await world.send({ type: "settle", sessionId });
  expect(world.requests).toHaveLength(2);
});

test("a bad command, or a client that reads nothing, costs only itself", async () => {
  const world = await listening({ script: byPrompt({ Talk: [{ text: "word ".repeat(20_000), chunkSize: 20 }] }) });
  const { sessionId } = (await world.send({ type: "start", cwd: world.cwd })).data;
  const bad = [
    "{",
    { type: "promt" },
    { type: "prompt", message: "Go" },
    { type: "get_state", sessionId: "../../x.jsonl" },
    { type: "start", cwd: "here" },
    { type: "start", cwd: world.cwd, flags: ["--no-such"] },
    { type: "new_session", sessionId },
  ];
  expect((await Promise.all(bad.map(world.send))).map(({ code }) => code)).toEqual([
    "parse",
    "unknown_command",
    "invalid",
    "invalid",
    "invalid",
    "failed",
    "failed",
  ]);

  const stalled = connect(world.address().socket).pause();
  afterTest(() => stalled.destroy());
  const subscribe = JSON.stringify({ type: "subscribe", sessionId });
  stalled.write(
    "GET /api/rpc HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n",
  );
  await until(() => stalled.readableLength || stalled.read(0) || stalled.bytesRead);
  stalled.write(Buffer.concat([Buffer.from([0x81, 0x80 | subscribe.length, 0, 0, 0, 0]), Buffer.from(subscribe)]));
  expect((await world.send({ type: "prompt", sessionId, message: "Talk", wait: true })).data.result.text).toHaveLength(
    100_000,
  );
});

test("the typed client comes back by itself, and of two answers to one request the first wins", async () => {
  const world = await listening({
    script: byPrompt({ Go: [call("bash", { command: "touch a" }), call("bash", { command: "touch b" })] }),
  });
  const connectTo = (sessionId?: string) => {
    const client = new RpcClient(serverLink({ address: world.url, token: world.token, sessionId }));
    afterTest(() => client.close());
    return client;
  };
  const first = connectTo();
  const second = connectTo((await first.request("start", { cwd: world.cwd, message: "Go" })).sessionId);
  await Promise.all([first.request("subscribe"), second.request("subscribe")]);
  const { requestId } = await until(() => first.view.requests[0]);
  await world.ama(["serve", "restart"]);

  await first.request("permission_response", { requestId, decision: "allow" });
  await until(() => second.view.requests.some((request) => request.requestId !== requestId));
  await expect(second.request("permission_response", { requestId, decision: "allow" })).rejects.toThrow("No request");
  expect(second.view.requests).toMatchObject([{ input: { command: "touch b" } }]);
  const refused = new RpcClient(serverLink({ address: world.url, token: "wrong" }));
  await expect(refused.request("get_jobs")).rejects.toThrow("refused the token");
});

test("a start that fails says why at once", async () => {
  const world = await serverWorld();
  const { code, stderr } = await world.run(["serve", "start", "--listen", new URL(startReceiver().url).port]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("the port is in use")]);
  expect(JSON.parse(await world.ama(["serve", "status", "--json"]))).toEqual({ running: false });
});
