import { expect, test } from "bun:test";
import { byPrompt, serverWorld, startReceiver } from "../support/server.ts";
import { until } from "../support/wait.ts";
import { call } from "../support/wire.ts";

test("each format says which job asks what, and none has a file's content, a key or live markup", async () => {
  const phone = startReceiver();
  const notify = ["json", "slack", "ntfy"].map((format) => ({
    url: `${phone.url}/${format}`,
    format,
    headers: { authorization: "Bearer phone" },
  }));
  const world = await serverWorld({
    env: { GITHUB_TOKEN: "ghp_0123456789abcdefghij" },
    config: { notify },
    script: () => call("write", { path: "ghp_0123456789abcdefghij/a.txt", content: "private words" }),
  });
  const id = await world.detach("Tell <!channel>\r\nX-Injected: 1");
  await until(() => phone.received.length === 3);
  const [json, ntfy, slack] = phone.received.toSorted((a, b) => a.path.localeCompare(b.path));
  expect(JSON.parse(json!.text).requests).toEqual([
    { requestId: expect.any(String), type: "permission_request", toolName: "write", subject: "[redacted]/a.txt" },
  ]);
  expect(JSON.parse(slack!.text).text).toMatch(
    new RegExp(`&lt;!channel&gt;.*waiting for you.\\nAllow write .*\\nama jobs approve ${id.slice(0, 8)} --request`),
  );
  expect([ntfy!.headers.get("title"), ntfy!.headers.get("authorization"), ntfy!.headers.get("x-injected")]).toEqual([
    "ama: job waiting",
    "Bearer phone",
    null,
  ]);
  expect(phone.received.map(({ text }) => text).join()).not.toMatch(/private words|ghp_/);
});

test("a webhook that hangs or refuses holds up no job, is tried again, and is named without its secret", async () => {
  const hanging = startReceiver(() => new Promise(() => {}));
  const busy = startReceiver((count) => new Response("", { status: count === 1 ? 429 : 200 }));
  const world = await serverWorld({
    config: { notify: [{ url: hanging.url }, { url: `${busy.url}/secret-path` }] },
    script: byPrompt({ Go: [call("task", { prompt: "Look" })] }),
  });
  expect(await world.ama(["jobs", "wait", await world.detach("Go")])).toBe("Done.");
  await until(() => busy.received.length === 2);
  const status = await world.ama(["serve", "status"]);
  expect([status, status.includes("secret-path"), hanging.jobs().map(({ state }) => state)]).toEqual([
    expect.stringContaining("HTTP 429"),
    false,
    ["done"],
  ]);
});

test("a client that is there and answers spares the notice", async () => {
  const phone = startReceiver();
  const world = await serverWorld({
    config: { notify: [{ url: phone.url }] },
    script: byPrompt({ Go: [call("bash", { command: "touch a" })] }),
  });
  await world.ama(["serve", "start"]);
  const client = world.connect();
  await client.request("start", { cwd: world.cwd });
  await client.request("subscribe");
  await client.request("prompt", { message: "Go" });
  await client.request("permission_response", {
    requestId: (await until(() => client.view.requests[0])).requestId,
    decision: "allow",
  });
  await client.request("settle");
  // What was still being held back goes out at the end.
  await world.ama(["serve", "stop"]);
  expect(phone.jobs().map(({ state }) => state)).toEqual(["done"]);
});
