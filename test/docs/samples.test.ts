// Every fenced block of the README and the manual is run, unless not-run.ts says why not. A block of `sh` is typed at a
// terminal and one of JSON is loaded as config.json. A section that needs more, or has another language, needs a scene.
import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { mergeRecords } from "../../src/system/records.ts";
import { lastMessage, promptOf } from "../support/agents.ts";
import { git, readText, writeFiles } from "../support/files.ts";
import { officialHandler, serve } from "../support/mcp.ts";
import { freePort, QUEUE_SERVER, startQueue } from "../support/queue.ts";
import { byPrompt, startReceiver } from "../support/server.ts";
import { KEYS, startInTerminal } from "../support/terminal.ts";
import { until } from "../support/wait.ts";
import { call, toolResults } from "../support/wire.ts";
import { blocks, commandsIn, root, sections } from "./manual.ts";
import { isRunHere, NOT_RUN_HERE, NOT_SAMPLES } from "./not-run.ts";
import { createReader } from "./reader.ts";

/** `take` gives the section's next block of a language, which is then the scene's to run. */
type Scene = (take: (language: string) => string) => Promise<unknown>;

const jsonc = (text: string): any => Bun.JSONC.parse(text);

/** A model that makes one call for each prompt. */
const each = (turn: (prompt: string) => object) => (request: any) =>
  request.body.messages.at(-1).role === "tool" ? { text: "Done." } : turn(lastMessage(request));
const writesAFile = each((prompt) => call("write", { path: `${/\w+/.exec(prompt)}.txt`, content: prompt }));
const answers = (value: object) => each(() => call("StructuredOutput", value));

/** The block is a file of the configuration folder, which `ama doctor` accepts. */
async function installed(name: string, text: string, options = {}) {
  const reader = await createReader(options);
  writeFiles(reader.configDir, { [name]: text.replaceAll("/home/me/app", reader.cwd) });
  return { ...reader, doctor: await reader.ama(["doctor"]) };
}

async function loadAsConfig(text: string) {
  const reader = await createReader();
  const file = join(reader.configDir, "config.json");
  writeFiles(reader.configDir, { "config.json": mergeRecords(jsonc(readText(file)), jsonc(text)) });
  await reader.ama(["doctor"]);
}

/** Sends the lines with → to `ama --mode rpc`, and waits for each with ←. An ellipsis stands for anything. */
async function converse(reader: Awaited<ReturnType<typeof createReader>>, dialogue: string) {
  const { child, output } = reader.spawn(["--mode", "rpc"], { stdin: "pipe" });
  let [seen, requestId] = [0, ""];
  for (const line of dialogue.trim().split("\n")) {
    const json = line.slice(2);
    if (line.startsWith("→")) {
      (child.stdin as Bun.FileSink).write(`${json.replace("…", requestId)}\n`);
      continue;
    }
    const parts = json.replace("/project", reader.cwd).split(/,?…,?/);
    const pattern = new RegExp(parts.map((part) => RegExp.escape(part.replace(/\}$/, ""))).join(".*"));
    const found = () => output.stdout.split("\n").findIndex((text, index) => index >= seen && pattern.test(text)) + 1;
    seen = await until(found).catch(() => Promise.reject(new Error(`Never saw ${json} in:\n${output.stdout}`)));
    requestId = /"requestId":"(.*?)"/.exec(output.stdout.split("\n")[seen - 1]!)?.[1] ?? requestId;
  }
}

/** An MCP server behind OAuth, whose user agrees at once. */
function serverWithLogin() {
  const mcp = officialHandler();
  return serve(async (request, { origin, pathname, searchParams }) => {
    if (pathname.includes("oauth-protected-resource"))
      return Response.json({ resource: `${origin}/mcp`, authorization_servers: [origin] });
    if (pathname.includes("oauth-authorization-server"))
      return Response.json({
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
      });
    if (pathname === "/register") return Response.json({ ...((await request.json()) as object), client_id: "c" });
    if (pathname === "/authorize")
      return Response.redirect(`${searchParams.get("redirect_uri")}?code=c&state=${searchParams.get("state")}`);
    if (pathname === "/token") return Response.json({ access_token: "granted", token_type: "Bearer" });
    if (request.headers.get("authorization") === "Bearer granted") return mcp.fetch(request);
    return new Response(null, { status: 401, headers: { "www-authenticate": "Bearer" } });
  });
}

const SCENES: Record<string, Scene> = {
  async "README.md"(take) {
    const reader = await createReader();
    const [demo] = await reader.follow(take("sh"), { "scripts/bun": join(root, "scripts/bun") });
    expect(demo).toContain("The tests pass.");
    writeFiles(reader.cwd, { "src/main.ts": "two\n" });
    expect((await reader.follow(take("sh"))).at(-1)).toContain("flaky");
    expect(promptOf(reader.requests[0]!)).toContain("+two");
  },

  async "start.md#install"(take) {
    const reader = await createReader();
    await reader.follow(take("sh"), { "dist/ama": join(root, "dist/ama") });
    expect(await reader.follow("~/.local/bin/ama --version")).toEqual([await reader.ama(["--version"])]);
  },

  async "start.md#a-task-that-you-leave-alone"(take) {
    const reader = await createReader({ script: writesAFile });
    await reader.follow(take("sh"));
    expect(reader.read("Fix.txt")).toBe("Fix the failing test");
  },

  async "start.md#completions"(take) {
    const reader = await createReader();
    writeFiles(reader.home, { ".config/fish/config.fish": "" });
    await reader.follow(take("sh"));
    expect(await reader.follow(". ~/.bashrc && complete -p ama")).toEqual([expect.stringContaining("complete ")]);
  },

  async "providers.md"(take) {
    const reader = await createReader();
    await reader.ama(["config", "set", "providers.ollama.baseUrl", `${reader.server.url}/v1`]);
    const shown = await reader.follow(take("sh"), { "ollama/qwen3": "ollama/qwen3" });
    expect(shown[1]).toContain(await reader.ama(["config", "get", "defaultModel"]));
  },

  async "terminal.md#keys"(take) {
    const reader = await installed("keybindings.json", take("jsonc"));
    const terminal = startInTerminal(["ama"], reader);
    await terminal.see("Ask anything");
    terminal.press("one");
    await terminal.see("one");
    terminal.press(KEYS.ctrl("s"));
    await terminal.see("Done.");
  },

  async "terminal.md#line-mode"(take) {
    const reader = await createReader();
    await reader.follow(take("sh"));
    expect(reader.read("notes.md")).toContain("Explain src/main.ts");
  },

  async "terminal.md#in-an-editor"(take) {
    const { args } = jsonc(take("json")).agent_servers.ama;
    const { child, output } = (await createReader()).spawn(args, { stdin: "pipe" });
    const hello = { jsonrpc: "2.0", id: 1, method: "initialize", params: { protocolVersion: 1 } };
    (child.stdin as Bun.FileSink).write(`${JSON.stringify(hello)}\n`);
    await until(() => output.stdout.includes('"agentCapabilities"'));
  },

  async "permissions.md#approvals"(take) {
    const reader = await installed("permissions.json", take("json"));
    expect(await reader.ama(["permissions", "check", "bash(npm test a)"])).toContain("allow");
  },

  async "permissions.md#ama-permissions-check"(take) {
    const [command, printed] = take("console").split("\n");
    expect(await (await createReader()).follow(command!.slice(2))).toEqual([printed!]);
  },

  async "permissions.md#who-decides"(take) {
    expect((await installed("trust.json", take("json"))).doctor).toMatch(/project is trusted/);
  },

  async "sessions.md#rewind"(take) {
    const reader = await createReader({ script: writesAFile });
    await reader.ama(["--permission-mode", "auto-edit", "--name", "three"], { stdin: "One\nTwo\nThree\n" });
    const isThere: boolean[] = [];
    for (const line of commandsIn(take("sh"))) {
      await reader.follow(line, { SESSION: "three" });
      isThere.push(existsSync(join(reader.cwd, "Three.txt")));
    }
    expect(isThere).toEqual([true, true, false, true]);
  },

  async "context.md#skillmd"(take) {
    const reader = await installed("skills/release/SKILL.md", take("markdown"));
    await reader.ama(["-p", "/release v1"]);
    expect(lastMessage(reader.requests[0]!)).toContain("then tag v1.");
  },

  async "context.md#templates"(take) {
    const reader = await installed("prompts/audit.md", take("markdown"));
    await reader.ama(["-p", '/audit a.ts "lost data"']);
    expect(lastMessage(reader.requests[0]!)).toContain("Review a.ts for lost data,");
  },

  async "context.md#memory"(take) {
    const shown = await (await createReader({ env: { EDITOR: "ls" } })).follow(take("sh"));
    expect(shown.slice(2)).toEqual([expect.stringContaining("Redis"), expect.stringContaining(".md")]);
  },

  async "context.md#memory-files"(take) {
    const reader = await createReader();
    writeFiles(await reader.ama(["memory", "path"]), { "redis.md": take("markdown") });
    await reader.ama(["-p", "Hello"]);
    expect(JSON.stringify(reader.requests[0]!.body)).toContain("port 6380");
  },

  async "server.md"(take) {
    const reader = await createReader({
      script: byPrompt({
        "Fix the flaky tests": [call("write", { path: "a", content: "" })],
        "Upgrade the database driver": [call("bash", { command: "npm run migrate" })],
      }),
    });
    reader.standIn("systemctl", '[ "$2" != start ]');
    reader.standIn("loginctl", "echo Linger=yes");
    const [, flaky, driver] = await reader.follow(take("sh"));
    await reader.jobIn("done", flaky!.split("\n")[0]!);
    await reader.jobIn("waiting", driver!.split("\n")[0]!);
    const shape = (table: string) =>
      table
        .replace(/\b[\da-f]{8}[\da-f-]*\b|5b0f…|\b\d+[smh]\b|\bnow\b|\S*\/(?:shop|project)|<?\$[\d.]+/g, "_")
        .replace(/ +/g, " ");
    const [command, ...table] = take("console").trim().split("\n");
    expect(shape((await reader.follow(command!.slice(2)))[0]!)).toBe(shape(table.join("\n")));
  },

  async "server.md#notices"(take) {
    const phone = startReceiver();
    const config = jsonc(take("jsonc").replace("https://ntfy.example", phone.url));
    const reader = await createReader({ config, script: [call("bash", { command: "touch a" })] });
    await reader.detach("Touch it");
    expect(await until(() => phone.received[0])).toMatchObject({ path: "/my-topic" });
  },

  async "server.md#over-ssh"(take) {
    const port = `${freePort()}`;
    const [shown] = await (await createReader()).follow(take("sh"), { "7777": port });
    expect((await fetch(new RegExp(`http://127.0.0.1:${port}/`).exec(shown!)![0])).status).toBe(200);
  },

  async "isolation.md#worktrees"(take) {
    const reader = await createReader({ script: writesAFile });
    const shown = await reader.follow(take("sh"));
    expect([shown[1], reader.read("Add.txt")]).toEqual([expect.stringContaining("Fix.txt"), expect.any(String)]);
  },

  async "isolation.md#what-a-worktree-lacks"(take) {
    const reader = await createReader({ config: jsonc(take("json")) });
    reader.standIn("npm", 'echo "$1" >"$AMA_REPOSITORY/ran"');
    await reader.ama(["-p", "Hello", "--worktree", "--trust"]);
    expect(reader.read("ran")).toBe("ci\n");
  },

  async "isolation.md#sandbox"(take) {
    const [reader, sample] = [await createReader(), take("sh")];
    if ((await reader.ama(["doctor"])).includes("--sandbox works here")) await reader.follow(sample);
    else console.warn("The manual's sandbox sample is skipped: this kernel has no sandbox.");
  },

  async "automation.md"(take) {
    const reader = await createReader();
    reader.standIn("npm", 'echo "$1" >ran');
    const shown = await reader.follow(take("sh"));
    expect([reader.read("ran"), shown[1]]).toEqual(["test\n", expect.stringContaining('"completed"')]);
  },

  async "automation.md#structured-output"(take) {
    const files = { "licence.schema.json": { type: "object", properties: { id: { type: "string" } } } };
    const reader = await createReader({ files, script: answers({ id: "MIT" }) });
    expect((await reader.follow(take("sh")))[0]).toContain('"MIT"');
  },

  async "automation.md#review"(take) {
    const finding = { file: "src/main.ts", line: 1, severity: "low", message: "It is two." };
    const reader = await createReader({ script: answers({ findings: [finding] }) });
    writeFiles(reader.cwd, { "src/main.ts": "two\n" });
    expect((await reader.follow(take("sh")))[0]).toContain("It is two.");
  },

  async "automation.md#the-github-action"(take) {
    const [step] = Bun.YAML.parse(take("yaml")) as any[];
    const example: any = Bun.YAML.parse(readText(root, "integrations/github-action/example.yml"));
    expect(Object.values<any>(example.jobs).flatMap(({ steps }) => steps)).toContainEqual(
      expect.objectContaining(step),
    );
  },

  async "automation.md#telemetry"(take) {
    const collector = startReceiver();
    await (await createReader()).follow(take("sh"), { "http://localhost:4318": collector.url });
    expect(collector.received).toMatchObject([{ path: "/v1/traces", text: expect.stringContaining("invoke_agent") }]);
  },

  async "automation.md#in-a-program"(take) {
    const collector = startReceiver();
    const reader = await createReader({ env: { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url } });
    await reader.follow(`bun ${reader.program("a.ts", take("ts"), { "http://127.0.0.1:8080": reader.server.url })}`);
    expect(collector.received.map(({ text }) => text).join()).toMatch(/chat qwen.*review\.posted/s);
  },

  async "agents.md#named-agents"(take) {
    const { ama } = await installed("agents/reviewer.md", take("markdown"));
    expect(await ama([], { stdin: "/agents\n" })).toContain("Reviews a change for faults");
  },

  async "agents.md#workflows"(take) {
    const reader = await createReader({ files: { "research.js": take("js") } });
    const [run, resume] = commandsIn(take("sh"));
    const [shown] = await reader.follow(run!);
    const [again] = await reader.follow(resume!, { "3f2a9c1e": /run: (\S+)/.exec(shown!)![1]! });
    expect([again, reader.requests.length]).toEqual([expect.stringContaining("Done."), 3]);
  },

  async "agents.md#workers"(take) {
    const sample = take("sh");
    const reader = await createReader({ script: writesAFile, files: { "migrate.js": 'await agent("Migrate")' } });
    if (!QUEUE_SERVER || !(await reader.ama(["doctor"])).includes("--sandbox works here"))
      return console.warn("The manual's worker sample is skipped: it needs a queue server and the sandbox.");
    await reader.follow(sample, { "redis://queue.internal": (await startQueue()).url });
    expect(git(reader.cwd, "log", "--branches=ama/*", "--name-only")).toContain("Migrate.txt");
  },

  async "hooks.md"(take) {
    const script = [call("bash", { command: "terraform plan" }), call("write", { path: "a.go", content: "" })];
    const reader = await installed("hooks.json", take("json"), { script: [...script, { text: "Done." }] });
    reader.standIn("terraform", "exit 1");
    reader.standIn("gofmt", 'echo formatted >"$2"');
    await reader.print("Go");
    expect(toolResults(reader.requests[1]!)[0]).toContain("Use the pipeline.");
    expect(reader.read("a.go")).toBe("formatted\n");
  },

  async "mcp.md"(take) {
    const reader = await createReader({
      script: each(() => call("tool_call", { name: "mcp__everything__get-sum", input: { a: 2, b: 40 } })),
      env: { BROWSER: "browser" },
    });
    reader.standIn("npx", `exec bun "${root}/node_modules/$2/dist/index.js"`);
    reader.standIn("browser", `exec bun -e 'await fetch(process.argv[1])' "$1"`);
    const shown = await reader.follow(take("sh"), { "https://mcp.example.com": serverWithLogin().url });
    expect(shown[2]).toMatch(/tracker.*1 tool/);
    expect(toolResults(reader.requests[1]!)[0]).toContain("42");
  },

  async "mcp.md#mcpjson"(take) {
    expect((await installed("mcp.json", take("jsonc"))).doctor).toMatch(/db-server.*DOCS_TOKEN/s);
  },

  async "modules.md"(take) {
    const reader = await createReader();
    await reader.follow(take("sh"));
    expect(JSON.stringify(reader.requests[0]!.body)).toMatch(/module-diy/);
  },

  async "modules.md#the-manifest"(take) {
    const [host, client] = ["the-code", "the-client"].map((name) => sections.get(`modules.md#${name}`)![0]!.code);
    const reader = await createReader();
    reader.standIn("make", 'echo "$1" >made');
    writeFiles(join(reader.cwd, "deploys"), {
      "package.json": take("json"),
      "src/host.ts": host!,
      "src/client.tsx": client!,
    });
    for (const action of ["sync", "install"]) await reader.ama(["module", action, "deploys"]);
    expect(await reader.ama(["module", "call", "deploys_start", '{"confirm": true}', "--yes"])).toContain("Deployed.");
    expect(reader.read("made")).toBe("deploy\n");
  },

  async "host.md"(take) {
    const script = each(() => call("ticket_get", { id: "T-1" }));
    const reader = await createReader({ script, files: { "tickets.mjs": take("js") } });
    await reader.follow(take("sh"), { examples: join(root, "examples") });
    expect(reader.requests.flatMap(toolResults)).toEqual(["T-1 is open.", expect.stringContaining("README")]);
  },

  async "sdk.md"(take) {
    const reader = await createReader({ script: answers({ files: ["retry.ts"] }) });
    // The sample reads none of the user's files, and so takes the default provider of its environment.
    const [shown] = await reader.follow(`node ${reader.program("a.mjs", take("ts"))}`);
    expect(shown).toContain("[ 'retry.ts' ]");
  },

  async "rpc.md"(take) {
    const script = [call("edit", { path: "src/main.ts", oldText: "one", newText: "two" }), { text: "Fixed." }];
    await converse(await createReader({ script }), take("text"));
  },

  async "rpc.md#cards"(take) {
    const reader = await createReader();
    for (const action of ["new", "install"]) await reader.ama(["module", action, "notes"]);
    await reader.ama(["module", "call", "notes_note", '{"text": "milk", "confirm": true}', "--yes"]);
    await converse(reader, take("text"));
  },

  async "rpc.md#the-server"(take) {
    const [reader, port] = [await createReader(), freePort()];
    await reader.ama(["serve", "start", "--listen", `${port}`]);
    const file = reader.program("a.mjs", take("js"), { "http://127.0.0.1:7777": `http://127.0.0.1:${port}` });
    expect((await reader.follow(`AMA_TOKEN=$(ama serve token) bun ${file}`))[0]).toContain("Done.");
  },

  async "tui.md"(take) {
    const reader = await createReader();
    const terminal = startInTerminal(["bun", reader.program("a.ts", take("ts"))], reader);
    await terminal.see("Write Markdown");
    terminal.enter("a **bold** word");
    await terminal.see("a bold word");
    terminal.press(KEYS.ctrl("c"));
    expect(await terminal.child.exited).toBe(0);
  },

  async "tui.md#the-renderer"(take) {
    const reader = await createReader();
    expect(await reader.follow(`bun ${reader.program("a.ts", take("ts"))}`)).toEqual(["Hello"]);
  },

  async "configuration.md#authjson"(take) {
    expect(await (await installed("auth.json", take("json"))).ama(["auth"])).toMatch(/anthropic .*auth\.json/);
  },

  async "tools.md#patches"(take) {
    const reader = await createReader({ files: { "src/a.py": "def total():\n    return 1\n", "old.txt": "" } });
    await (await reader.open()).tool("apply_patch", { input: take("text") });
    expect([reader.read("src/b.py"), git(reader.cwd, "status", "--short")]).toEqual([
      "def total():\n    return 2\n",
      " D old.txt\n D src/a.py\n?? notes.txt\n?? src/b.py\n",
    ]);
  },

  async "tools.md#language-servers"(take) {
    const reader = await createReader({
      env: { PATH: `${join(root, "node_modules/.bin")}:${process.env.PATH}` },
      files: {
        "tsconfig.json": { compilerOptions: { types: [], lib: ["es5"] } },
        "src/price.ts": "export const price = 1;\n",
        "src/cart.ts": 'import { price } from "./price";\nexport const total: number = price;\n',
      },
    });
    await reader.follow(take("sh"));
    const { tool } = await reader.open();
    await tool("lsp", { action: "errors", path: "src/cart.ts" });
    // On a busy machine, the server may miss an edit's deadline.
    const inTime = await until(async () => {
      const { text } = await tool("edit", { path: "src/price.ts", oldText: "1", newText: '"1"' });
      await tool("edit", { path: "src/price.ts", oldText: '"1"', newText: "1" });
      return text.includes("2 files") && text;
    });
    expect(inTime).toBe(take("text").trim());
  },

  async "tools.md#scripts"(take) {
    const reader = await createReader({ files: { "a.md": "TODO", "b.md": "" } });
    const { tool } = await reader.open({ codemode: "on" });
    expect((await tool("codemode", { code: take("js") })).text).toEndWith('\n["a.md"]');
  },
};

/** The parts of one sample, which the scene of another section puts together. */
const PARTS = ["modules.md#the-code", "modules.md#the-client"];

const toRun = (address: string) =>
  sections
    .get(address)!
    .filter(({ language }) => !NOT_SAMPLES[`${address} ${language}`] && !PARTS.includes(address))
    .filter(({ language, code }) => language !== "sh" || commandsIn(code).some(isRunHere));

test.each([...sections.keys()].filter((address) => toRun(address).length))("%s", async (address) => {
  const left = toRun(address);
  await SCENES[address]?.((wanted) => {
    const index = left.findIndex(({ language }) => language === wanted);
    if (index < 0) throw new Error(`${address} has no more blocks of ${wanted}.`);
    return left.splice(index, 1)[0]!.code;
  });
  for (const { language, code } of left) {
    if (language === "sh") await (await createReader()).follow(code);
    else if (/^jsonc?$/.test(language)) await loadAsConfig(code);
    else throw new Error(`Nothing runs this block of ${language}. Give ${address} a scene:\n${code}`);
  }
});

test("every scene and every exception is about a sample that is there", () => {
  const commands = blocks.flatMap(({ language, code }) => (language === "sh" ? commandsIn(code) : []));
  const named = [...sections].flatMap(([address, all]) => all.map(({ language }) => `${address} ${language}`));
  expect([
    ...Object.keys(SCENES).filter((address) => !sections.has(address)),
    ...PARTS.filter((address) => sections.get(address)?.length !== 1),
    ...Object.keys(NOT_SAMPLES).filter((name) => !named.includes(name)),
    ...NOT_RUN_HERE.filter(([start]) => !commands.some((command) => command.startsWith(start))),
  ]).toEqual([]);
});

test("the TypeScript samples fit the package's declarations", async () => {
  const reader = await createReader();
  const files = blocks.flatMap(({ language, code }, index) =>
    /^tsx?$/.test(language) ? reader.program(`${index}.${language}`, code, { "://": "://" }) : [],
  );
  reader.program("declared-tools.ts", 'export const DECLARED_TOOLS = { start: { name: "deploys_start" } };');
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: "preserve",
    moduleDetection: "force",
    allowImportingTsExtensions: true,
    jsx: "react-jsx",
    paths: { "react/*": [join(root, "node_modules/@types/react/*")] },
  };
  const project = reader.program("tsconfig.json", JSON.stringify({ compilerOptions, files }));
  expect(await reader.follow(`bun ${root}/node_modules/.bin/tsc -p ${project}`)).toEqual([""]);
});
