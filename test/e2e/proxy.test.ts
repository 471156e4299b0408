import { describe, expect, test } from "bun:test";
import { networkInterfaces } from "node:os";
import { afterTest } from "../support/cleanup.ts";
import { serve, worldWith } from "../support/mcp.ts";
import { moduleWorld, reader } from "../support/modules.ts";
import { call, toolResults } from "../support/wire.ts";

/** An address of this machine that is not loopback, to stand for a host beyond the proxy. */
const OUTER = Object.values(networkInterfaces())
  .flat()
  .find((each) => each?.family === "IPv4" && !each.internal)?.address;

function recorder(
  hostname: string,
  answer: (request: Request) => Response | Promise<Response> = () => new Response("0.0.1"),
) {
  const seen: string[] = [];
  const server = Bun.serve({
    hostname,
    port: 0,
    fetch(request) {
      seen.push(request.url);
      return answer(request);
    },
  });
  afterTest(() => server.stop(true));
  const paths = () => [...new Set(seen.map((url) => new URL(url).pathname.split("/")[1]))].sort();
  return { url: server.url.origin, seen, paths };
}

const CLIENTS = ["mcp", "model", "npm", "otlp", "page", "release"];

/** Has each client that ama has ask `url` for a path of its own, and gives what was said. */
async function askWithEveryClient(url: string, proxies: Record<string, string>): Promise<string[]> {
  const env = { ...proxies, AMA_RELEASE_URL: `${url}/release` };
  const script = [call("tool_call", { name: "web_fetch", input: { url: `${url}/page` } }), { text: "Done" }];
  const providers = { far: { baseUrl: `${url}/model`, maxRetries: 0 } };
  const world = await worldWith({ s: { url: `${url}/mcp` } }, { env, script, config: { providers } });
  const traced = await world.print("Go", [], { env: { OTEL_EXPORTER_OTLP_ENDPOINT: `${url}/otlp` } });
  expect(traced.code).toBe(0);
  const modules = await moduleWorld({ env });
  const libs = [{ name: "x", registryEnv: "NONE", registryDefault: `${url}/npm`, purpose: "None" }];
  await modules.install("a", reader("a", "1", { ama: { env: { libs } } }));
  return [
    ...traced.stderr.split("\n").filter((line) => /MCP|Telemetry/.test(line)),
    ...toolResults(world.requests[1]!),
    (await world.print("Go", ["--model", "far/m"])).result.error,
    (await world.run(["update", "--check"])).stderr,
    (await modules.module("install", "a", "--needs")).stdout,
  ];
}

test("no client takes a proxy to this machine", async () => {
  const [proxy, local] = [recorder("127.0.0.1"), recorder("127.0.0.1")];
  await askWithEveryClient(local.url.replace("127.0.0.1", "localhost"), {
    HTTP_PROXY: proxy.url,
    NO_PROXY: "127.0.0.1",
  });
  expect([proxy.seen, local.paths()]).toEqual([[], CLIENTS]);
});

describe.if(Boolean(OUTER))("a host beyond this machine", () => {
  test.each(["HTTP_PROXY", "all_proxy"])("is reached through %s by every client", async (name) => {
    const [proxy, far] = [recorder("127.0.0.1"), recorder(OUTER!)];
    await askWithEveryClient(far.url, { [name]: proxy.url, NO_PROXY: "127.0.0.1" });
    expect([proxy.paths(), far.seen]).toEqual([CLIENTS, []]);
  });

  test("is reached directly by every client when a range in NO_PROXY holds it", async () => {
    const [proxy, far] = [recorder("127.0.0.1"), recorder(OUTER!)];
    await askWithEveryClient(far.url, { HTTP_PROXY: proxy.url, NO_PROXY: `127.0.0.1, ${OUTER}/30` });
    expect([proxy.seen, far.paths()]).toEqual([[], CLIENTS]);
  });

  test("is not reached round a SOCKS proxy, and each client names the variable", async () => {
    const [proxy, far] = [recorder("127.0.0.1"), recorder(OUTER!)];
    const ALL_PROXY = proxy.url.replace("http://", "socks5://me:pw-of-proxy@");
    const said = await askWithEveryClient(far.url, { ALL_PROXY });
    expect([far.seen, said]).toEqual([[], CLIENTS.map(() => expect.stringContaining("ALL_PROXY"))]);
    expect(said.join()).not.toContain("pw-of-proxy");
    const { stdout } = await (await worldWith({}, { env: { ALL_PROXY } })).run(["doctor"]);
    expect(stdout).toMatch(/! ALL_PROXY/);
  });

  test("is reached through the proxy after a redirect from this machine, and by OAuth", async () => {
    const [proxy, far] = [recorder("127.0.0.1"), recorder(OUTER!)];
    const challenge = { "www-authenticate": `Bearer resource_metadata="${far.url}/oauth"` };
    const local = serve((_request, { pathname }) =>
      pathname === "/mcp"
        ? new Response(null, { status: 401, headers: challenge })
        : Response.redirect(`${far.url}/moved`),
    );
    const env = { HTTP_PROXY: proxy.url, AMA_RELEASE_URL: local.url };
    const world = await worldWith({ s: { url: `${local.url}/mcp` } }, { env });
    expect((await world.run(["update", "--check"])).stdout).toContain("the release is 0.0.1");
    await world.run(["mcp", "login", "s"]);
    expect([proxy.paths(), far.seen]).toEqual([["moved", "oauth"], []]);
  });
});
