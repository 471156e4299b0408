import { describe, expect, test } from "bun:test";
import { statSync } from "node:fs";
import { join } from "node:path";
import { loadServers } from "../../../src/features/mcp/config.ts";
import { toToolResult } from "../../../src/features/mcp/content.ts";
import { TokenStore } from "../../../src/features/mcp/token-store.ts";
import { jsonLines, readText, tempDir, writeFiles } from "../../support/files.ts";
import { officialHandler, serve, stdioServer, worldWith } from "../../support/mcp.ts";
import { until } from "../../support/wait.ts";
import { createWorld } from "../../support/world.ts";

const FIXTURES = join(import.meta.dir, "../../fixtures");

describe("ama mcp", () => {
  test("add, list and remove keep a file's comments, and refuse what cannot work", async () => {
    const { entry } = stdioServer();
    const world = await createWorld();
    writeFiles(world.configDir, { "mcp.json": '\ufeff{\r\n  // mine\r\n  "mcpServers": {},\r\n}' });
    const mcp = (...args: string[]) => world.run(["mcp", ...args]);
    expect((await mcp("add", "s", "-e", "A=b=c", "--", entry.command, ...entry.args, "--json")).code).toBe(0);
    expect(Bun.JSONC.parse(readText(world.configDir, "mcp.json"))).toEqual({
      mcpServers: { s: { ...entry, args: [...entry.args, "--json"], env: { A: "b=c" } } },
    });
    expect((await mcp()).stdout).toMatch(/^s +user .* ready, 6 tools\n$/);
    const refused = [
      ["add", "s", "x"],
      ["add", "a b", "x"],
      ["add", "t"],
      ["add", "t", "-e", "A", "x"],
      ["add", "t", "-H", "A: b", "x"],
      ["add", "t", "docker", "run", "-e", "A=b", "image"],
      ["add", "t", "localhost:3000/mcp"],
      ["add", "t", "mcp.example.com/mcp"],
      ["remove", "ss"],
      ["login"],
    ];
    for (const args of refused) expect((await mcp(...args)).code).toBe(2);
    expect((await mcp("remove", "s")).code).toBe(0);
    expect(readText(world.configDir, "mcp.json")).toContain("// mine");
    expect((await mcp("list")).stdout).toContain("No MCP server");

    await mcp("add", "--project", "r", "https://mcp.example.com/?key=1", "-H", "X-Team: a");
    expect(JSON.parse(world.read(".mcp.json"))).toEqual({
      mcpServers: { r: { type: "http", url: "https://mcp.example.com/?key=1", headers: { "X-Team": "a" } } },
    });
    expect(JSON.parse((await mcp("list", "--json")).stdout)).toMatchObject([
      { state: "untrusted", target: "https://mcp.example.com/?…" },
    ]);
    await mcp("remove", "r");
    expect(JSON.parse(world.read(".mcp.json"))).toEqual({ mcpServers: {} });
  });

  test("a misspelt key stops the start in the user's file, and is only named in a project's", async () => {
    const world = await worldWith({ s: { command: "x", arg: [] } }, { script: [{ text: "Hi" }] });
    expect(await world.print("Hi")).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(/mcp\.json.*"mcpServers.s.arg".*args/),
    });
    writeFiles(world.configDir, { "mcp.json": { mcpServers: { s: {} } } });
    expect((await world.print("Hi")).stderr).toContain('needs either "command" or "url"');
    writeFiles(world.configDir, { "mcp.json": "" });
    writeFiles(world.cwd, {
      ".mcp.json": {
        mcpServers: { s: { ...stdioServer().entry, type: "STDIO", autoApprove: [] }, w: { type: "ws", url: "ws://x" } },
      },
    });
    expect(await world.print("Hi", ["--trust"])).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/unknown key "mcpServers.s.autoApprove".*skipped the server w: "type"/s),
    });
    expect(JSON.stringify(world.requests[0]!.body.tools)).toContain("mcp__s__");
  });

  test("doctor names what a server lacks, and permissions check knows its tools", async () => {
    const world = await worldWith({ a: { command: "no-such-program" }, b: { url: "${WHERE}" }, c: { command: "sh" } });
    const { stdout } = await world.run(["doctor"]);
    expect(stdout.match(/! \w cannot start: [^.]*/g)).toEqual([
      '! a cannot start: the program "no-such-program" was not found',
      "! b cannot start: it needs the variable WHERE, which is not set",
    ]);
    const checked = await world.run(["permissions", "check", "--allow", "mcp__a", "mcp__a__x", "mcp__ab__x"]);
    expect(jsonLines(checked.stdout).map(({ verdict }) => verdict)).toEqual(["allow", "ask"]);
  });
});

/** A server behind OAuth. Its refresh tokens are good for one use. */
function protectedServer() {
  const handler = officialHandler();
  const state = { valid: "", refresh: "", issued: 0, leaked: false, down: /^$/ };
  const { url: origin } = serve(async (request, url) => {
    if (url.pathname === "/mcp") {
      const isValid = request.headers.get("authorization") === `Bearer ${state.valid}`;
      return isValid
        ? handler.fetch(request)
        : new Response(null, { status: 401, headers: { "www-authenticate": 'Bearer scope="read"' } });
    }
    if (state.down.test(url.pathname)) return new Response("Back soon", { status: 503 });
    state.leaked ||= request.headers.has("x-team");
    if (url.pathname === "/.well-known/oauth-authorization-server") {
      const endpoints = Object.fromEntries(
        ["authorization", "token", "registration"].map((name) => [`${name}_endpoint`, `${url.origin}/${name}`]),
      );
      return Response.json({
        issuer: url.origin,
        ...endpoints,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
      });
    }
    if (url.pathname === "/registration")
      return Response.json({ ...((await request.json()) as object), client_id: "client" });
    if (url.pathname === "/authorization")
      return Response.redirect(
        `${url.searchParams.get("redirect_uri")}?code=code&state=${url.searchParams.get("state")}`,
      );
    if (url.pathname !== "/token") return new Response(null, { status: 404 });
    const form = new URLSearchParams(await request.text());
    if (form.get("code") !== "code" && form.get("refresh_token") !== state.refresh)
      return Response.json({ error: "invalid_grant" }, { status: 400 });
    state.valid = `access-token-${++state.issued}`;
    state.refresh = `refresh-token-${state.issued}`;
    return Response.json({ access_token: state.valid, refresh_token: state.refresh, token_type: "Bearer" });
  });
  return { state, entry: { url: `${origin}/mcp`, headers: { "X-Team": "a" } } };
}

describe("OAuth", () => {
  async function startLogin(world: Awaited<ReturnType<typeof worldWith>>) {
    const login = world.spawn(["mcp", "login", "s"], { stdin: "pipe" });
    const page = new URL(await until(() => /^http\S+(?=\n)/m.exec(login.output.stdout)?.[0]));
    return { ...login, page };
  }

  test("a login is stored privately, refreshed once by several processes, and forgotten", async () => {
    const { state, entry } = protectedServer();
    const world = await worldWith({ s: entry });
    const list = async () => (await world.run(["mcp", "list"])).stdout;
    expect(await list()).toContain("ama mcp login s");
    const { page, done } = await startLogin(world);
    expect(page.searchParams.get("scope")).toBe("read");
    expect((await fetch(`${page.searchParams.get("redirect_uri")}?code=code&state=wrong`)).status).toBe(400);
    expect(await (await fetch(page)).text()).toContain("go back to ama");
    expect((await done).code).toBe(0);
    expect(statSync(join(world.configDir, "mcp-auth.json")).mode & 0o777).toBe(0o600);

    state.valid = "expired";
    for (const output of await Promise.all([list(), list(), list()])) expect(output).toContain("ready, 1 tool");
    expect(state).toMatchObject({ issued: 2, leaked: false });
    const { tool, conversation } = await world.openReady();
    expect(conversation.services.secrets.has("access-token-2")).toBe(true);
    Object.assign(state, { valid: "revoked", refresh: "revoked" });
    expect((await tool("mcp__s__hello", {})).text).toContain("needs a login");
    await world.run(["mcp", "logout", "s"]);
    expect(JSON.parse(readText(world.configDir, "mcp-auth.json")).servers).toEqual({});
  });

  test("an outage during a refresh is named, and costs no login", async () => {
    const { state, entry } = protectedServer();
    const world = await worldWith({ s: entry });
    const { page, done } = await startLogin(world);
    await fetch(page);
    await done;
    const { tool } = await world.openReady();
    for (const down of [/token/, /./]) {
      Object.assign(state, { valid: "expired", down });
      for (const said of [(await tool("mcp__s__hello", {})).text, (await world.run(["mcp"])).stdout]) {
        expect(said).toMatch(/could not be renewed.*503/);
        expect(said).not.toContain("needs a login");
      }
    }
    state.down = /^$/;
    expect((await tool("mcp__s__hello", {})).text).toBe("Hello");
  });

  test("from another machine the last address is pasted, and a running session takes the login up", async () => {
    const world = await worldWith({ s: protectedServer().entry });
    const { mcp, status } = await world.openReady();
    expect(status).toContain("needs a login");
    for (const isRight of [false, true]) {
      const { page, child, done } = await startLogin(world);
      const address = (await fetch(page, { redirect: "manual" })).headers.get("location");
      (child.stdin as Bun.FileSink).write(`${address}${isRight ? "" : "x"}\r\n`);
      expect((await done).code).toBe(isRight ? 0 : 1);
    }
    expect(await mcp("reconnect s")).toBe("s: ready, 1 tool");
  });
});

test("the first formats open", async () => {
  const servers = await loadServers([{ scope: "user", file: join(FIXTURES, "mcp-v1.json") }], () => {});
  expect(servers.map(({ config }) => config)).toMatchObject([
    { args: ["--port", "80"], timeoutMs: 5000 },
    { oauth: { callbackPort: 8123 }, disabled: true },
  ]);
  const login = await new TokenStore(join(FIXTURES, "mcp-auth-v1.json"), new Set()).read("https://mcp.example.com/mcp");
  expect(login).toMatchObject({
    client: { client_id: "id" },
    tokens: { refresh_token: "refresh" },
    wantedScope: "read",
  });
});

test("what a model cannot read is saved, and structured content stands in for missing text", () => {
  const outputDir = tempDir();
  const { content }: any = toToolResult(
    { content: [{ type: "audio", mimeType: "audio/wav", data: btoa("RIFF") }] },
    { outputDir },
  );
  expect(readText(/saved in (.*\.wav)\]/.exec(content[0].text)![1]!)).toBe("RIFF");
  expect(toToolResult({ structuredContent: { n: 1 } }, {})).toMatchObject({
    content: [{ text: '{"n":1}' }],
    structured: { n: 1 },
  });
});
