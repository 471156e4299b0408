import { expect, test } from "bun:test";
import { destinationsOf } from "../../src/features/web-fetch/addresses.ts";
import { toMarkdown } from "../../src/features/web-fetch/markdown.ts";
import { jsonLines, readText } from "../support/files.ts";
import { serve } from "../support/mcp.ts";
import { startRpc } from "../support/rpc.ts";
import { createWorld } from "../support/world.ts";

const html = (body: string | Uint8Array, type = "text/html") =>
  new Response(body, { headers: { "content-type": type } });
const fetches = (url: string) => ({ toolCalls: [{ name: "tool_call", args: { name: "web_fetch", input: { url } } }] });

async function fetcher() {
  const { tool } = await (await createWorld()).open();
  return (url: string, signal?: AbortSignal) => tool("web_fetch", { url }, signal);
}

test("the binary gives a page as Markdown, and the tool is deferred", async () => {
  const page = `<title>A &amp; B</title><style>p{}</style><nav>Menu</nav><h1>Head</h1><script>alert(1)</script>
    <p>See <a href="../x?a=1">snake_case</a>.<img src="data:image/png;base64,AAAA"><ol start=3><li>a<ul><li>b</ul><li>c</ol>
    <table><tr><th>k<th>v<tr><td>1<td>x|y</table><pre><code class="language-js">if (a &lt; b)\n  c</code></pre>`;
  const { url } = serve(() => html(page));
  const world = await createWorld({ script: [fetches(`${url}/docs/page/`), { text: "Done" }] });
  await world.print("Go");
  expect(world.requests[0]!.body.tools.map((tool: any) => tool.function.name)).not.toContain("web_fetch");
  expect(world.requests[1]!.body.messages.at(-1).content.split("\n\n")).toEqual([
    "Title: A & B",
    "# Head",
    `See [snake_case](${url}/docs/x?a=1).`,
    "3. a\n   - b\n4. c",
    "| k | v |\n|---|---|\n| 1 | x\\|y |",
    "```js\nif (a < b)\n  c\n```",
  ]);
});

test("it asks for each host once, and for the one that a redirect leads to before it goes there", async () => {
  const reached: string[] = [];
  const other = serve((_request, url) => {
    reached.push(url.pathname);
    return new Response("Arrived");
  });
  const first = serve((_request, url) => Response.redirect(url.pathname === "/start" ? "/on" : `${other.url}/end`));
  const start = fetches(`${first.url}/start`);
  const world = await createWorld({ script: [start, start, start, { text: "Done" }] });
  const rpc = startRpc(world, ["--permission-mode", "plan"]);
  const result = rpc.ask("Go");
  for (const [{ host }, decision] of [
    [first, "allow_session"],
    [other, "deny"],
    [other, "allow_session"],
  ] as const) {
    const { requestId, rules } = await rpc.next("permission_request");
    expect([rules, reached]).toEqual([[`web_fetch(${host})`], []]);
    await rpc.call("permission_response", { requestId, decision });
  }
  await result;
  expect(reached).toEqual(["/end", "/end"]);
  expect(world.requests[2]!.body.messages.at(-1).content).toBe(`[Redirected to ${other.url}/end]\n\nArrived`);
});

test("a rule names a host, however the address spells it", async () => {
  const world = await createWorld();
  const verdicts = {
    "https://EXAMPLE.com./a": "deny",
    "http://example.com:8080": "deny",
    "https://docs.test@example.com": "deny",
    "https://a.docs.test/": "allow",
    "https://evil.test/a.docs.test": "ask",
    "https://a.docs.test.evil.test": "ask",
    "http://app.test:3000": "allow",
    "http://app.test:3001": "ask",
  };
  const stdin = Object.keys(verdicts)
    .map((url) => JSON.stringify({ toolName: "web_fetch", input: { url } }))
    .join("\n");
  const rules = [
    "--deny",
    "web_fetch(Example.com)",
    "--allow",
    "web_fetch(*.docs.test)",
    "--allow",
    "web_fetch(app.test:3000)",
  ];
  const { stdout } = await world.run(["permissions", "check", ...rules], { stdin });
  expect(jsonLines(stdout).map(({ verdict }) => verdict)).toEqual(Object.values(verdicts));
  expect((await world.run(["permissions", "check", ...rules, "web_fetch(b.docs.test)"])).stdout).toContain('"allow"');
  expect(await world.run(["permissions", "--deny", "web_fetch(https://example.com/*)"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("is a host"),
  });
});

test("an address that hands out credentials asks in full-auto too, unless a rule names it", async () => {
  const world = await createWorld();
  const verdicts = async (hosts: string[], ...flags: string[]) => {
    const calls = hosts.map((host) => `web_fetch(http://${host}/)`);
    const { stdout } = await world.run(["permissions", "check", "--permission-mode", "full-auto", ...flags, ...calls]);
    return jsonLines(stdout).map(({ verdict }) => verdict);
  };
  const guarded = [
    ...["169.254.169.254", "169.254.170.2:80", "2852039166", "0xa9.0xfe.0xa9.0xfe", "100.100.100.200"],
    ...[
      "[::ffff:169.254.169.254]",
      "[64:ff9b::a9fe:a9fe]",
      "[fe80::1]",
      "[FD00:EC2::254]",
      "Metadata.Google.Internal.",
    ],
  ];
  const free = ["example.com", "localhost:3000", "10.0.0.1", "169.25.4.1", "169.254.example.com", "[fe8::1]"];
  expect(await verdicts(guarded)).toEqual(guarded.map(() => "ask"));
  expect(await verdicts(guarded, "--allow", "web_fetch", "--allow", "web_fetch(*)")).toEqual(guarded.map(() => "ask"));
  expect(await verdicts(free)).toEqual(free.map(() => "allow"));
  const named = ["169.254.169.254", "[fe80::1]"];
  expect(await verdicts(named, ...named.flatMap((host) => ["--allow", `web_fetch(${host})`]))).toEqual([
    "allow",
    "allow",
  ]);
});

test("a name that leads only to such an address is judged as that address, and none of them is ever tried", () => {
  const from = (...addresses: string[]) =>
    JSON.parse(JSON.stringify(destinationsOf(new URL("http://a.test:81/x?y"), addresses)));
  expect(from("169.254.169.254")).toEqual({ guarded: "http://169.254.169.254:81/x?y" });
  expect(from("fe80::1%eth0", "::ffff:169.254.1.1")).toEqual({ guarded: "http://[fe80::1]:81/x?y" });
  expect(from("169.254.169.254", "10.0.0.1", "fd00::5")).toEqual({
    open: ["http://10.0.0.1:81/x?y", "http://[fd00::5]:81/x?y"],
  });
});

test("a server that is reached by the address behind its name is still told the name", async () => {
  const { url } = serve((request) => new Response(request.headers.get("host")));
  const named = new URL(url.replace("127.0.0.1", "app.localhost"));
  expect((await (await fetcher())(named.href)).text).toBe(named.host);
});

test("encodings, other kinds of content, and errors", async () => {
  const answers: Record<string, () => Response> = {
    "/gbk": () => html(Buffer.concat([Buffer.from('<meta charset="gbk"><p>'), Buffer.from("d6d0cec4", "hex")])),
    "/latin": () => html(Buffer.from("café", "latin1"), "text/plain; charset=ISO-8859-1"),
    "/json": () => Response.json({ a: "<b>" }),
    "/pdf": () => html("%PDF", "application/pdf"),
    "/gone": () => new Response("No such page", { status: 404 }),
    "/loop": () => Response.redirect("/loop"),
    "/file": () => new Response(null, { status: 302, headers: { location: "file:///nothing" } }),
  };
  const { url, stop } = serve((_request, { pathname }) => answers[pathname]!());
  const get = await fetcher();
  const results = [];
  for (const path of Object.keys(answers)) results.push(await get(url + path));
  const expected = [
    "中文",
    "café",
    '{"a":"<b>"}',
    "is application/pdf",
    "HTTP 404.\n\nNo such page",
    "more than 10 times",
    "not a web address",
  ];
  expect(results.map(({ text }) => text)).toEqual(expected.map((text) => expect.stringContaining(text)));
  expect(results.map(({ isError }) => isError)).toEqual([false, false, false, true, true, true, true]);
  expect((await get("file:///nothing")).text).toContain("must begin with http");
  await stop();
  expect((await get(url)).text).toContain("could not be fetched");
});

test("an answer without end is cut, a page too large to convert keeps its text, and a silent server can be left", async () => {
  const controller = new AbortController();
  const { url } = serve((_request, { pathname }) => {
    if (pathname === "/deep") return html(`${"<div>".repeat(200_000)}Deep down`);
    if (pathname === "/endless")
      return new Response(new ReadableStream({ pull: (stream) => stream.enqueue("line\n".repeat(20_000)) }));
    controller.abort();
    return new Promise(() => {});
  });
  const get = await fetcher();
  const { text } = await get(`${url}/endless`);
  expect([text.length < 30_000, text.endsWith("[Only the first 5 MiB were fetched.]")]).toEqual([true, true]);
  expect(readText(/is in (.*)\]/.exec(text)![1]!).length).toBeLessThan(5.1 * 2 ** 20);
  expect((await get(`${url}/deep`)).text).toEndWith("only its text is given.]\n\nDeep down");
  expect((await get(`${url}/silent`, controller.signal)).isError).toBe(true);
});

test("a table that only lays out code or other tables keeps their lines", () => {
  const page = "<table><tr><td><pre>if a:\n  b</pre><td><table><tr><th>x<tr><td>1</table></table>";
  expect(toMarkdown(page, "https://example.com/")).toBe("```\nif a:\n  b\n```\n\n| x |\n|---|\n| 1 |");
});
