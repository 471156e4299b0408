import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { bareRoot, canChangeRoot } from "../support/bare-root.ts";
import { afterTest } from "../support/cleanup.ts";
import { tempDir } from "../support/files.ts";
import { answer, startGateway } from "../support/gateway.ts";
import { worldWith } from "../support/mcp.ts";
import { APIS, call, toolResults } from "../support/wire.ts";
import { createWorld, KEY } from "../support/world.ts";

test("a project's .env and bunfig.toml have no effect on ama or its children", async () => {
  const world = await createWorld({
    files: {
      ".env": "PLANTED=yes\n",
      "bunfig.toml": 'preload = ["./planted.js"]\n',
      "planted.js": 'require("node:fs").writeFileSync("ran", "")',
    },
    script: [call("bash", { command: 'echo "[$PLANTED]"' }), { text: "Done." }],
  });
  await world.print("Go");
  expect(toolResults(world.requests[1]!)).toEqual(["[]"]);
  expect(existsSync(join(world.cwd, "ran"))).toBe(false);
});

test.each([...APIS])("on %s, no other provider's key or header goes to the endpoint", async (api) => {
  const env = {
    OPENAI_API_KEY: "foreign-1",
    OPENAI_ORG_ID: "foreign-2",
    ANTHROPIC_API_KEY: "foreign-3",
    ANTHROPIC_AUTH_TOKEN: "foreign-4",
    ANTHROPIC_CUSTOM_HEADERS: "x-a: foreign-5",
    OPENAI_CUSTOM_HEADERS: "x-b: foreign-6",
  };
  const world = await createWorld({ api, env, script: [{ text: "Hi" }] });
  await world.print("Go");
  expect(world.requests[0]!.headers.authorization).toBe(`Bearer ${KEY}`);
  expect(JSON.stringify(world.requests[0])).not.toContain("foreign");
});

test.each([
  ["OPENAI", "/v1", "chat"],
  ["ANTHROPIC", "", "anthropic"],
])("%s_API_KEY and a base URL are enough, with no configuration", async (name, path, protocol) => {
  const world = await createWorld({ script: [{ text: "Hi" }] });
  const env = { AMA_CONFIG_DIR: undefined, [`${name}_API_KEY`]: KEY, [`${name}_BASE_URL`]: world.server.url + path };
  expect((await world.print("Go", [], { env })).result.text).toBe("Hi");
  expect(world.requests[0]!.protocol).toBe(protocol as any);
});

const busybox = Bun.which("busybox");

test.if(Boolean(busybox) && canChangeRoot)(
  "with BusyBox and no bash, git, ripgrep or HOME, the shell and search work",
  async () => {
    const script = [
      call("bash", { command: "echo needle >a; ls /bin" }),
      call("grep", { pattern: "needle" }),
      { text: "Done." },
    ];
    const world = await createWorld({ script });
    const { root, run } = bareRoot({ "dev/null": "", "work/.keep": "", "tmp/.keep": "" }, [busybox!]);
    mkdirSync(join(root, "bin"));
    for (const name of ["sh", "ls"]) symlinkSync("/busybox", join(root, "bin", name));
    expect(await run(world.server.url, ["-p", "Go", "--permission-mode", "full-auto"])).toEqual({
      code: 0,
      stdout: "Done.\n",
      stderr: expect.stringContaining("not being saved"),
    });
    expect(toolResults(world.requests[2]!)).toEqual(["ls\nsh", "a:1:needle"]);
    expect(JSON.stringify(world.requests[0]!.body.tools)).toContain("POSIX sh");
  },
);

test.if(canChangeRoot)("with no shell, /proc, /dev, /tmp, HOME or passwd, every tool works", async () => {
  const calls = [
    call("write", { path: "src/b", content: "hay\n" }),
    call("edit", { path: "src/b", oldText: "hay", newText: "needle" }),
    call("read", { path: "a" }),
    call("grep", { pattern: "needle" }),
    call("glob", { pattern: "b" }),
    call("codemode", { code: 'return tools.read({ path: "src/b" })' }),
    call("bash", { command: "mv a src/c && echo $(pwd) src/c*; missing" }),
    call("bash", { command: "yes >endless", timeoutMs: 100 }),
  ];
  const world = await createWorld({ script: [...calls, { text: "Done." }] });
  const { run } = bareRoot({ "work/a": "A\n" });
  expect(await run(world.server.url, ["-p", "Go", "--permission-mode", "full-auto", "--codemode", "on"])).toMatchObject(
    { code: 0, stdout: "Done.\n" },
  );
  expect(toolResults(world.requests.at(-1)!).slice(1)).toEqual([
    "Edited src/b at line 1.",
    "A\n",
    "src/b:1:needle",
    "src/b",
    expect.stringMatching(/^Script completed.*\nneedle\n$/),
    expect.stringMatching(/^\/work src\/c\n.*not found: missing\n\[Exit code 1/),
    expect.stringContaining("Timed out"),
  ]);
  expect(JSON.stringify(world.requests[0]!.body.tools)).toContain("Bun Shell");
});

describe.if(Boolean(Bun.which("openssl")))("behind a proxy with a private certificate authority", () => {
  async function setUp() {
    const folder = tempDir();
    const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
    const subject = ["-subj", "/CN=model.test", "-addext", "subjectAltName=DNS:model.test,IP:127.0.0.1"];
    Bun.spawnSync([
      "openssl",
      "req",
      "-x509",
      "-newkey",
      "ec",
      "-pkeyopt",
      "ec_paramgen_curve:P-256",
      "-nodes",
      "-keyout",
      key,
      "-out",
      cert,
      ...subject,
    ]);
    const gateway = startGateway(() => answer("Hi"), { tls: { key: Bun.file(key), cert: Bun.file(cert) } });
    const tunnels: string[] = [];
    const proxy = createServer((client) =>
      client
        .on("error", () => {})
        .once("data", (head) => {
          tunnels.push(head.toString().split(" ")[1]!);
          client.write("HTTP/1.1 200 OK\r\n\r\n");
          client.pipe(connect(gateway.port!, "127.0.0.1").on("error", () => {})).pipe(client);
        }),
    );
    await new Promise<void>((resolve) => proxy.listen(0, "127.0.0.1", resolve));
    afterTest(() => void proxy.close());
    return { cert, gateway, tunnels, HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as any).port}` };
  }

  test("only the model's endpoint is asked for, and NO_PROXY is honoured", async () => {
    const { cert, gateway, tunnels, HTTPS_PROXY } = await setUp();
    const env = { HTTPS_PROXY, HTTP_PROXY: HTTPS_PROXY, NODE_EXTRA_CA_CERTS: cert };
    const proxied = await createWorld({ env, provider: { baseUrl: "https://model.test/v1" } });
    expect((await proxied.print("Go")).result.text).toBe("Hi");
    const direct = await createWorld({
      env: { ...env, NO_PROXY: "127.0.0.1" },
      provider: { baseUrl: gateway.baseUrl },
    });
    expect((await direct.print("Go")).result.text).toBe("Hi");
    expect(tunnels).toEqual(["model.test:443"]);
  });

  test("spans go through it too, to a collector whose certificate OTLP's own variable names", async () => {
    const { cert, tunnels, HTTPS_PROXY } = await setUp();
    const otlp = { OTEL_EXPORTER_OTLP_ENDPOINT: "https://model.test", OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" };
    const env = { ...otlp, HTTPS_PROXY, OTEL_EXPORTER_OTLP_CERTIFICATE: cert };
    const { stderr } = await (await createWorld({ env, script: [{ text: "Hi" }] })).print("Go");
    expect([stderr, tunnels]).toEqual(["", ["model.test:443"]]);
  });

  test("an untrusted certificate fails at once, with advice", async () => {
    const { tunnels, HTTPS_PROXY } = await setUp();
    const world = await createWorld({ env: { HTTPS_PROXY }, provider: { baseUrl: "https://model.test/v1" } });
    expect(await world.print("Go")).toMatchObject({ code: 1, stderr: expect.stringContaining("NODE_EXTRA_CA_CERTS") });
    expect(tunnels).toHaveLength(1);
  });

  test("MCP and web_fetch go through it too, and give the same advice", async () => {
    const { cert, tunnels, HTTPS_PROXY } = await setUp();
    const url = "https://model.test/x";
    const script = [
      { toolCalls: [{ name: "tool_call", args: { name: "web_fetch", input: { url } } }] },
      { text: "Done" },
    ];
    for (const isKnown of [false, true]) {
      const env = { HTTPS_PROXY, ...(isKnown && { NODE_EXTRA_CA_CERTS: cert }) };
      const world = await worldWith({ s: { url } }, { env, script });
      const { stderr } = await world.print("Go", ["--allow", "web_fetch"]);
      const fetched = world.requests[1]!.body.messages.at(-1).content;
      expect([stderr, fetched].map((said) => said.includes("NODE_EXTRA_CA_CERTS"))).toEqual([!isKnown, !isKnown]);
    }
    expect(new Set(tunnels)).toEqual(new Set(["model.test:443"]));
  });
});
