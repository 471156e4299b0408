import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../../src/features/lsp/project.ts";
import { Engine } from "../../src/runtime/engine.ts";
import { ProcessRunner } from "../../src/system/processes/process.ts";
import { afterTest } from "../support/cleanup.ts";
import { tempDir } from "../support/files.ts";
import { startAma } from "../support/interface.ts";
import { isAlive, until } from "../support/wait.ts";
import { call, toolResults } from "../support/wire.ts";
import { createWorld, type WorldOptions } from "../support/world.ts";

const PATH = `${join(import.meta.dir, "../../node_modules/.bin")}:${process.env.PATH}`;
const lspWorld = (options: WorldOptions) =>
  createWorld({
    config: { lsp: true },
    ...options,
    env: { PATH, GOPROXY: "off", GOTOOLCHAIN: "local", ...options.env },
  });

const TYPESCRIPT = {
  "tsconfig.json": { compilerOptions: { strict: true, types: [], lib: ["es5"] } },
  "price.ts": 'export const price = () => 1;\nexport const old: number = "old";\n',
  "cart.ts": 'import { price } from "./price";\nexport const total: number = price();\n',
};

const LANGUAGES = [
  { server: "tsc", files: TYPESCRIPT, path: "price.ts", good: "() => 1", bad: '() =>\n"1"', at: "cart.ts:2:14" },
  {
    server: "pyright-langserver",
    files: {
      "price.py": 'def price():\n    return 1\nold: int = "old"\n',
      "cart.py": "from price import price\ntotal: int = price()\n",
    },
    path: "price.py",
    good: "    return 1",
    bad: '\n    return "1"',
    at: "cart.py:2:14",
  },
  {
    server: "gopls",
    files: {
      "go.mod": "module shop\n\ngo 1.19\n",
      "price.go": 'package shop\nfunc price() int { return 1 }\nvar old int = "old"\n',
      "cart.go": "package shop\nvar total int = price()\n",
    },
    path: "price.go",
    good: "int { return 1 }",
    bad: 'string {\nreturn "1" }',
    at: "cart.go:2:17",
  },
];

for (const { server, files, path, good, bad, at } of LANGUAGES)
  test.skipIf(!Bun.which(server, { PATH }))(
    `with ${server}, an edit's result names what it broke, and the fix clears it`,
    async () => {
      const user = path.replace("price", "cart");
      const world = await lspWorld({
        files,
        script: [
          // These wait for the server's start, as a model's own slowness would.
          call("lsp", { action: "errors", path }),
          call("lsp", { action: "errors", path: user }),
          call("edit", { path, oldText: good, newText: bad }),
          call("edit", { path, oldText: bad, newText: good }),
          call("lsp", { action: "references", path, symbol: "price" }),
          call("lsp", { action: "definition", path: user, symbol: "price", line: 2 }),
          call("lsp", { action: "symbols", path }),
          { text: "Done." },
        ],
      });
      await world.print("Go", ["--trust"]);
      const [old, , broken, mended, references, definition, symbols] = toolResults(world.requests.at(-1)!);
      expect(old).toStartWith(`${path}:`);
      expect(broken).toContain(`Diagnostics: 1 new error in 2 files.\n${at}: `);
      expect(mended).toEndWith("Diagnostics: nothing new in 2 files; 1 fixed.");
      expect(references).toContain(`${user}:2: `);
      expect(definition).toStartWith(`${path}:`);
      expect(symbols).toMatch(/^\d: \w+ price$/m);
    },
  );

test("what a command changed is no edit's fault, a move brings no new error, and rules hold", async () => {
  const world = await lspWorld({
    files: { ...TYPESCRIPT, "hidden.ts": 'import { price } from "./price";\nprice();\n' },
  });
  const { tool } = await world.open({ trust: true, rules: { deny: ["read(hidden.ts)"] } });
  expect((await tool("lsp", { action: "references", path: "price.ts", symbol: "price" })).text).not.toContain("hidden");
  expect((await tool("lsp", { action: "symbols", path: "hidden.ts" })).text).toStartWith("Denied");
  await tool("bash", {
    command: "echo 'export const tax = 1;' > tax.ts; echo 'export const price = () => true;' > price.ts",
  });
  const edit = { path: "cart.ts", oldText: "import", newText: 'import { tax } from "./tax";\nimport' };
  expect((await tool("edit", edit)).text).toEndWith("nothing new in 1 file.");
  const input = "*** Begin Patch\n*** Update File: cart.ts\n*** Move to: basket.ts\n*** End Patch";
  expect((await tool("apply_patch", { input })).text).toEndWith("nothing new in 1 file.");
  expect((await tool("write", { path: "new.ts", content: "export const a: string = 1;" })).text).toContain(
    "new.ts:1:14",
  );
  const denied = await world.open({ trust: true, rules: { deny: ["lsp"] } });
  expect((await denied.tool("lsp", { action: "symbols", path: "price.ts" })).text).toStartWith("Denied");
});

const serverThat = (script: string) => ({ lsp: { x: { command: ["sh", "-c", script], extensions: ["txt"] } } });
const WRITE = { path: "a.txt", content: "a" };

test.each([
  ["missing", { lsp: { x: { command: ["no-such-server"], extensions: [".txt"] } } }, "no x server is installed"],
  ["dead", serverThat("echo broken >&2; exit 3"), "ended with code 3: broken"],
  ["silent", serverThat("sleep 100"), "has not answered yet"],
])("a %s server makes diagnostics unknown", async (_, config, why) => {
  const world = await lspWorld({ config });
  const { text, isError } = await (await world.open({ trust: true })).tool("write", WRITE);
  expect([text, isError]).toEqual([expect.stringMatching(new RegExp(`Diagnostics: unknown, since .*${why}`)), false]);
});

test("no server starts in a folder that is not trusted, and doctor says so", async () => {
  const world = await lspWorld({ config: serverThat("touch ran") });
  expect((await (await world.open()).tool("write", WRITE)).text).toContain("unknown, since language servers run");
  expect(existsSync(join(world.cwd, "ran"))).toBe(false);
  expect((await world.run(["doctor"])).stdout).toMatch(/Language servers\n.*not trusted.*\n {2}x: \S+sh -c/);
});

const NOTING_TSC = {
  lsp: { ts: { command: ["sh", "-c", "echo $$ >> pids; exec tsc --lsp --stdio"], extensions: [".ts"] } },
};
const ERRORS = { action: "errors", path: "price.ts" };

test("conversations in one workspace share a server, which is started again after a crash", async () => {
  const world = await lspWorld({ files: TYPESCRIPT, config: NOTING_TSC });
  const engine = new Engine({ env: world.env });
  const both = [await world.open({ trust: true }, { engine }), await world.open({ trust: true }, { engine })];
  for (const { text } of await Promise.all(both.map(({ tool }) => tool("lsp", ERRORS))))
    expect(text).toStartWith("price.ts:2");
  expect(world.read("pids")).toMatch(/^\d+\n$/);
  process.kill(Number(world.read("pids")), "SIGKILL");
  await until(
    async () => (await both[0]!.tool("lsp", ERRORS)).text.startsWith("price.ts:2") && /\n\d/.test(world.read("pids")),
  );
});

test("a server stops when it is idle", async () => {
  const [root, processes] = [tempDir(), new ProcessRunner()];
  afterTest(() => processes.dispose());
  const project = new Project(
    processes,
    { argv: ["tsc", "--lsp", "--stdio"], env: { PATH }, root, isConfined: false },
    10,
  );
  const server = await project.use({ list: async () => [] }, async (running) => running);
  expect(await until(() => server.failure)).toBe("was stopped");
});

test("a server that ignores its input does not outlive a killed ama", async () => {
  const script = [call("read", { path: "a.txt" }), { fault: { type: "stall" } } as const];
  const world = await lspWorld({
    files: { "a.txt": "a" },
    config: serverThat("echo $$ > pid; exec sleep 100"),
    script,
  });
  const { child } = world.spawn(["-p", "Go", "--trust"]);
  const pid = await until(() => existsSync(join(world.cwd, "pid")) && Number(world.read("pid")));
  child.kill("SIGKILL");
  await until(() => !isAlive(Number(pid)));
  expect(pid).toBeGreaterThan(0);
});

test("new errors, and an unknown answer, are drawn under the edit", async () => {
  const content = "export const a: string = 1;";
  const steps = [
    call("lsp", ERRORS),
    call("write", { path: "new.ts", content }),
    call("write", WRITE),
    { text: "Over." },
  ];
  const world = await lspWorld({
    files: TYPESCRIPT,
    config: { lsp: { ...NOTING_TSC.lsp, ...serverThat("exit 3").lsp } },
    script: [
      ...steps,
      call("lsp", ERRORS),
      call("write", { path: "too.ts", content }),
      call("write", { ...WRITE, path: "b.txt" }),
      { text: "Over." },
    ],
  });
  const flags = ["--trust", "--permission-mode", "full-auto"];
  const drawn = /= 1;.*1 new error in 1 file\.\s+\w+\.ts:1:14: Type 'number'.*Diagnostics: unknown.*Over/s;
  const { stdout } = await world.run(flags, { stdin: "Go\n" });
  expect(stdout).toMatch(drawn);
  const ama = await startAma(world, [...flags, "Go"]);
  await ama.see(drawn);
});
