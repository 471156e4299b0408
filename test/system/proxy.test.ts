import { expect, test } from "bun:test";
import { routedFetch, routeTo } from "../../src/system/network/routing.ts";
import { serve } from "../support/mcp.ts";

const PROXY = "http://proxy.test:3128/";
const route = (address: string, env: Record<string, string>) => routeTo(new URL(address), env);

test("this machine is reached directly, however it is spelt", async () => {
  for (const host of ["LOCALHOST.", "a.localhost", "127.8.0.1:1", "0x7f.1", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"])
    expect([host, await route(`http://${host}`, { ALL_PROXY: "socks5://p.test" })]).toEqual([host, false]);
  for (const host of ["127.0.0.1.test", "notlocalhost", "[::2]"])
    expect(await route(`http://${host}`, { ALL_PROXY: PROXY })).toBe(PROXY);
});

test("the scheme's own variable comes first, and is read as people write it", async () => {
  const cases: [Record<string, string>, string | false][] = [
    [{ HTTPS_PROXY: " proxy.test:3128\r", ALL_PROXY: "socks5://p.test" }, PROXY],
    [{ https_proxy: `"${PROXY}"`, HTTPS_PROXY: "http://other.test" }, PROXY],
    [{ https_proxy: '""', ALL_PROXY: PROXY }, PROXY],
    [{ HTTP_PROXY: PROXY }, false],
  ];
  for (const [env, expected] of cases) expect(await route("https://a.test", env)).toBe(expected);
  for (const https_proxy of ["socks5h://p.test", "http://", "two words"])
    await expect(route("https://a.test", { https_proxy })).rejects.toThrow(/^https_proxy /);
});

test("NO_PROXY takes domains, ports, addresses and ranges", async () => {
  const NO_PROXY =
    "A.test, .b.test *.c.test,,d.test:8080,e.test:80,10.0.0.0/8,192.168.1.7,fd12::/16,[fd13::1]:81,fd14::1,1.1.1.1/99";
  const direct = ["a.test", "x.a.test.", "b.test", "x.c.test", "d.test:8080", "e.test", "10.9.9.9", "192.168.1.7"];
  const proxied = ["xa.test", "d.test", "11.0.0.1", "192.168.1.70", "[fd13::1]", "1.1.1.1"];
  for (const host of [...direct, "[fd12::5]", "[fd13::1]:81", "[fd14::1]", ...proxied])
    expect([host, await route(`http://${host}`, { ALL_PROXY: PROXY, NO_PROXY })]).toEqual([
      host,
      proxied.includes(host) && PROXY,
    ]);
  expect(await route("http://a.test", { ALL_PROXY: "socks5://p.test", no_proxy: "*" })).toBe(false);
});

test("a redirect takes no login to another host, and leads to no file", async () => {
  const other = serve(async (request) =>
    Response.json([request.method, request.headers.get("authorization"), await request.text()]),
  );
  const { url } = serve(
    (_request, { searchParams }) =>
      new Response(null, {
        status: Number(searchParams.get("status")),
        headers: { location: searchParams.get("to") ?? "" },
      }),
  );
  const post = (query: string) =>
    routedFetch({}, `${url}?${query}`, { method: "POST", body: "b", headers: { authorization: "x" } });
  expect(await (await post(`status=307&to=${other.url}`)).json()).toEqual(["POST", null, "b"]);
  expect(await (await post(`status=302&to=${other.url}`)).json()).toEqual(["GET", null, ""]);
  await expect(post(`status=302&to=file://${import.meta.path}`)).rejects.toThrow("cannot be followed");
});
