import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { declare, typeOf } from "../../src/features/codemode/declarations.ts";
import { jsonLines, readText, writeFiles } from "../support/files.ts";
import { aborted, withTool } from "../support/tools.ts";
import { isAlive, until } from "../support/wait.ts";
import { call, expectEachExtendsTheLast, toolNames, toolResults } from "../support/wire.ts";
import { createWorld, KEY, type WorldOptions } from "../support/world.ts";

async function scripting(options: WorldOptions = {}, overrides = {}, more = {}) {
  const world = await createWorld({ files: { a: "A", b: "B" }, ...options });
  const opened = await world.open({ codemode: "on", ...overrides }, more);
  /** The result, without its duration. */
  const run = async (code: string, signal?: AbortSignal) =>
    (await opened.tool("codemode", { code }, signal)).text.replace(/ in \d+ ms/, "");
  return { world, ...opened, run };
}

const declared = (request: any, name: string) =>
  request.body.tools.find((tool: any) => tool.function.name === name).function.description;

const sandboxOf = (parent: number) =>
  readdirSync("/proc")
    .map(Number)
    .find((pid) => {
      try {
        return (
          isAlive(pid) &&
          readFileSync(`/proc/${pid}/cmdline`, "utf8").match(new RegExp(`--script-sandbox\0${parent}\0`))
        );
      } catch {
        return false;
      }
    });

test("a script reads a long file whole, or is told that it cannot", async () => {
  const long = `${"a line of text\n".repeat(9000)}TODO`;
  const mimic = "x\n[Lines 1-1. There is more: read on with offset 1.]";
  const files = { long, mimic, empty: "", wide: "x".repeat(50_000), huge: long.repeat(20) };
  const { run } = await scripting({ files });
  const read = (input: object) =>
    run(`const all = await tools.read(${JSON.stringify(input)}); return [all.length, all.slice(-4)]`);
  expect(await read({ path: "long" })).toEndWith(`[${long.length},"TODO"]`);
  expect(await read({ path: "mimic" })).toEndWith(`[${mimic.length}," 1.]"]`);
  expect(await read({ path: "empty" })).toEndWith('[0,""]');
  expect(await read({ path: "long", limit: 1 })).toEndWith('" 2.]"]');
  for (const path of ["wide", "huge"]) expect(await read({ path })).toMatch(/^Script failed.*cannot be read whole/s);
});

describe("modes", () => {
  const done = () => ({ text: "Done." });

  test.each([
    [[], {}, false, true],
    [["--codemode", "on"], {}, true, true],
    [["--codemode", "only"], {}, true, false],
    [["--tools-preset", "codemode"], {}, true, false],
    [[], { tools: { preset: "codemode" }, codemode: { requireStrict: true } }, true, false],
    [[], { codemode: { mode: "on" } }, true, true],
    [["--codemode", "off"], { tools: { preset: "codemode" } }, false, true],
  ])("%j with %j", async (flags, config, hasCodemode, hasRead) => {
    const world = await createWorld({ config, script: done });
    await world.print("Go", flags);
    await world.print("On", ["-c"]);
    const names = toolNames(world.requests[0]!);
    expect([names.includes("codemode"), names.includes("read")]).toEqual([hasCodemode, hasRead]);
    if (!hasRead) expect(names).toEqual(["codemode"]);
    if (hasCodemode && hasRead)
      expect(declared(world.requests[0], "read")).toEndWith("\nIn codemode: tools.read(args)");
    expectEachExtendsTheLast(world.requests);
  });

  test.each([
    ["off", "on", false],
    ["on", "off", false],
  ])("a project's %s over the user's %s leaves it off", async (project, user, expected) => {
    const world = await createWorld({
      config: { codemode: { mode: user } },
      files: { ".ama/config.json": { codemode: { mode: project } } },
      script: done,
    });
    await world.print("Go");
    expect(toolNames(world.requests[0]!).includes("codemode")).toBe(expected);
  });

  test("alone, it says so, and a direct call is told how to be made", async () => {
    const toolCalls = [{ name: "read", args: { path: "a" } }, { name: "zzz" }];
    const { world, session } = await scripting({ script: [{ toolCalls }, done()] }, { codemode: "only" });
    await session.prompt("Go");
    expect(world.requests[0]!.body.messages[0].content).toMatch(/codemode: your only tool.*tools\.<name>\(args\)/s);
    expect(declared(world.requests[0], "codemode")).toContain(
      "glob(args: { pattern: string; path?: string }): Promise<string>;",
    );
    expect(toolResults(world.requests[1]!)).toEqual([
      "Tool read is only callable inside a codemode script: tools.read({...})",
      "Tool zzz not found. The tools are: codemode.",
    ]);
  });

  test("past the budget only names are listed, and a late tool is callable without changing the description", async () => {
    const { world, session, run } = await scripting(
      { script: done, config: { codemode: { inlineBudget: 60 } } },
      { codemode: "only" },
    );
    await session.prompt("1");
    await session.use(withTool("late", () => ({ content: "text", structured: { n: 1 } })));
    await session.context.rewrite("test", session.messages);
    await session.prompt("2");
    const description = declared(world.requests[0], "codemode");
    expect(description).toMatch(/read\(args.*describeTool: .*bash, grep/s);
    expect(description).not.toContain("bash(args");
    expect(declared(world.requests[1], "codemode")).toBe(description);
    expect(await run('text(ALL_TOOLS.includes("late"), describeTool("late")); return tools.late()')).toBe(
      'Script completed\ntrue /** The late tool. */\nlate(args: Record<string, unknown>): Promise<unknown>;\n{"n":1}',
    );
  });
});

describe("scripts", () => {
  test.each([
    [
      'text("a"); console.log("b", 1, [2]); console.error(new Error("c")); return {d: 1n, e: new Set([1])}',
      'a\nb 1 [2]\nError: c\n{"d":"1","e":[1]}',
    ],
    ['return (await Promise.all(["a", "b"].map((path) => tools.read({path})))).join("")', "AB"],
    [
      'const {wallTimeMs, ...r} = await tools.bash({command: "echo x; exit 3"}); return [typeof wallTimeMs, r]',
      '["number",{"output":"x\\n","truncated":false,"exitCode":3}]',
    ],
    [
      'return (await Promise.allSettled([tools.read({path: "a"}), tools.read({})])).map((r) => r.value ?? r.reason.message)',
      '["A","Invalid input for read:\\n\\"path\\" is missing."]',
    ],
    ["return await tools.todo()", "The list is empty."],
    ['```javascript\r\n// @options: {timeout_ms: 9000}\r\nconst text = "fenced";\r\nreturn text\r\n```\n', "fenced"],
    ['return "好🙂\\0" + /(?<x>b)/.exec("abc").groups.x', "好🙂\0b"],
    [`return (await tools.bash({command: "echo ${KEY}"})).output.length`, "11"],
  ])("%s", async (code, output) => {
    expect(await (await scripting()).run(code)).toBe(`Script completed\n${output}`);
  });

  test.each([
    ['text("so far");\nnull.x', /^so far\nScript error: TypeError: .* \(line 2\)$/],
    ["```js\n\nlet = = 1\n```", /^Script error: SyntaxError: .* \(line 3\)$/],
    ["if (true) {\n  1", /^Script error: SyntaxError: .* \(line 2\)$/],
    ['\n\nawait tools.read({path: "zzz"})', /^Script error: Error: zzz does not exist. \(line 3\)$/],
    ["throw {code: 5}", /^Script error: Error: \{"code":5\}$/],
    ["await tools.raed({})", /Tool raed not found.*"read"/],
    ['await tools.codemode({code: "1"})', /cannot be called from a script/],
    ['await tools.tool_call({name: "codemode", input: {code: "1"}})', /cannot be called from a script/],
    ['read({path: "a"})', /\nCall tools as tools\.read\(\{\.\.\.\}\), not read\(\.\.\.\)\.$/],
    ...[
      'require("fs")',
      'import fs from "fs"',
      'await import("fs")',
      "process.exit()",
      'fetch("x")',
      "setTimeout(text)",
      'eval("1")',
    ].map((code): [string, RegExp] => [
      code,
      /^Script error: .*\nOnly tools\.<name>\(args\) is available in codemode scripts/,
    ]),
  ])("%j fails", async (code, expected) => {
    const [heading, ...rest] = (await (await scripting()).run(code)).split("\n");
    expect(heading).toBe("Script failed");
    expect(rest.join("\n")).toMatch(expected);
  });

  test("a wrong options line is named, and nothing runs", async () => {
    expect(await (await scripting()).run('// @options: {"timeout": 5}\nreturn 1')).toMatch(/not run.*"timeout_ms"/);
  });

  test("long output keeps both ends, and the whole goes to a file", async () => {
    const { run, events } = await scripting();
    const result = await run('// @options: {"max_output_tokens": 500}\nfor (let i = 0; i < 5000; i++) text(i)');
    expect(result).toMatch(/^Script completed\n0\n1\n.*\n4999$/s);
    expect(result.length).toBeLessThan(2100);
    expect(readText(/is in (\S+)\]/.exec(result)![1]!).split("\n")).toHaveLength(5000);
    expect(events.findLast(({ type }) => type === "tool_execution_update")).toMatchObject({
      partial: expect.stringMatching(/^.{3999,4000}(?<=4999)$/s),
    });
  });

  test("eight calls run at once, and the rest wait", async () => {
    let [running, most] = [0, 0];
    const slow = async ({ i }: any) => {
      most = Math.max(most, ++running);
      await until(() => most >= 8);
      await new Promise(setImmediate);
      running--;
      return String(i);
    };
    const { run } = await scripting({}, {}, { plugins: [withTool("slow", slow)] });
    const code =
      "const all = Array.from({length: 30}, (_, i) => tools.slow({i})); load('x'); return (await Promise.all(all)).join('')";
    expect(await run(code)).toBe(`Script completed\n${[...Array(30).keys()].join("")}`);
    expect(most).toBe(8);
  });

  test("inner calls emit events under the outer call, and stay out of the context", async () => {
    const code = 'return (await tools.read({path: "a"})).length';
    const { world, session, events } = await scripting({
      files: { a: "UNSEEN" },
      script: [{ toolCalls: [{ name: "codemode", args: { code }, id: "outer" }] }, { text: "Done." }],
    });
    await session.prompt("Go");
    expect(
      events
        .filter(({ type }) => /^tool_execution_(start|end)/.test(type))
        .map((e: any) => [e.toolName, e.parentToolCallId]),
    ).toEqual([
      ["codemode", undefined],
      ["read", "outer"],
      ["read", "outer"],
      ["codemode", undefined],
    ]);
    expect(JSON.stringify(world.requests[1]!.body) + readText(session.log.file!)).not.toContain("UNSEEN");
  });
});

describe.each(["directly", "from a script"])("a call made %s", (how) => {
  async function attempt(command: string, flags: string[], hooks = {}) {
    const code = `try { return (await tools.bash(${JSON.stringify({ command })})).output.trim() } catch (error) { return error.message }`;
    const turn = how === "directly" ? call("bash", { command }) : call("codemode", { code });
    const world = await createWorld({ script: [turn, { text: "Done." }] });
    writeFiles(world.configDir, { "hooks.json": { version: 1, hooks } });
    const { code: exit, result } = await world.print("Go", ["--codemode", "on", ...flags]);
    const text = toolResults(world.requests[1]!)[0]!.replace(/^Script completed.*\n/, "");
    return { world, exit, text, denied: result.deniedTools.map(({ toolName }: any) => toolName) };
  }
  const onBash = (event: string, command: string) => ({
    [event]: [{ matcher: "bash", hooks: [{ type: "command", command }] }],
  });
  const says = (output: object) => `echo '${JSON.stringify(output)}'`;

  test("is refused by a deny rule", async () => {
    expect(await attempt("touch a", ["--deny", "bash(touch *)"])).toMatchObject({
      exit: 0,
      denied: ["bash"],
      text: expect.stringMatching(/^Denied.*bash\(touch \*\)/),
    });
  });

  test("is shown to a hook under its real name, and judged as the hook has changed it", async () => {
    const hooks = onBash("PreToolUse", `cat >seen; ${says({ updatedInput: { command: "echo changed" } })}`);
    const { world, text } = await attempt("echo given", [], hooks);
    const { toolName, viaCodemode, parentToolCallId } = JSON.parse(world.read("seen"));
    expect([text, toolName]).toEqual(["changed", "bash"]);
    expect([viaCodemode, typeof parentToolCallId]).toEqual(
      how === "directly" ? [undefined, "undefined"] : [true, "string"],
    );
    expect((await attempt("echo given", ["--deny", "bash(echo changed)"], hooks)).denied).toEqual(["bash"]);
  });

  test("is blocked by a hook before it, and objected to by one after it", async () => {
    expect((await attempt("echo a", [], onBash("PreToolUse", "echo No way >&2; exit 2"))).text).toMatch(
      /^Denied.*No way/,
    );
    expect((await attempt("echo a", [], onBash("PostToolUse", "echo Bad result >&2; exit 2"))).text).toMatch(
      /^a\n.*Bad result/s,
    );
    expect((await attempt("echo a", [], onBash("PostToolUse", says({ additionalContext: "A note" })))).text).toMatch(
      /^a\n.*A note/,
    );
  });

  test("that needs approval ends an unattended run with 7", async () => {
    expect(await attempt("touch a", ["--permission-mode", "default"])).toMatchObject({ exit: 7, denied: ["bash"] });
  });

  test.each(["allow", "deny"] as const)("waits for the user, who may %s it", async (decision) => {
    const { conversation, tool, events, world } = await scripting(
      {},
      { permissionMode: "default" },
      { attendance: "ask" },
    );
    const input = { path: "new", content: "N" };
    const result =
      how === "directly"
        ? tool("write", input)
        : tool("codemode", { code: `await tools.write(${JSON.stringify(input)})` });
    const request: any = await until(() => events.find(({ type }) => type === "permission_request"));
    expect(request).toMatchObject({ toolName: "write", input, preview: { diff: expect.stringContaining("+N") } });
    conversation.services.attendant.answerApproval(request.requestId, { decision });
    expect((await result).isError).toBe(decision === "deny");
    expect(readdirSync(world.cwd).includes("new")).toBe(decision === "allow");
  });
});

describe("the store", () => {
  test("values follow the branch and survive a resume, and a failed script commits nothing", async () => {
    const { world, conversation, session, run } = await scripting({ script: [{ text: "Hi" }] });
    await session.prompt("Hi");
    await run('store("k", {n: 1}); store("__proto__", 2); store("gone", 3)');
    const earlier = session.log.leafId;
    await run('store("k", {n: load("k").n + 1}); store("gone", undefined)');
    await run('store("k", "lost"); throw 1');
    const read = 'return [load("k"), load("__proto__"), load("gone") === undefined]';
    await conversation.dispose();
    const entries = jsonLines(readText(world.sessionFiles()[0]!));
    expect(entries.filter(({ customType }) => customType === "ama.codemode-store")).toHaveLength(2);
    const resumed = await world.open({}, { choice: "latest" });
    expect((await resumed.tool("codemode", { code: read })).text).toEndWith('[{"n":2},2,true]');
    resumed.session.context.branchFrom(earlier, "test");
    expect((await resumed.tool("codemode", { code: read })).text).toEndWith('[{"n":1},2,false]');
  });

  test("a damaged store is named, and scripts start with an empty one", async () => {
    const { run, session, conversation } = await scripting();
    const said: string[] = [];
    conversation.subscribe((event) => void (event.type === "notification" && said.push(event.message)));
    session.log.appendCustom("ama.codemode-store", ["k"]);
    expect(await run('return load("0") === undefined')).toEndWith("true");
    expect(said).toEqual([expect.stringContaining("is damaged (ama.codemode-store)")]);
  });

  test("both size limits throw a RangeError", async () => {
    const code = `const fits = (key, n) => { try { store(key, "x".repeat(n - 2)); return true } catch (e) { return e instanceof RangeError && e.name } };
      return [fits("a", 262145), ...["a", "b", "c", "d", "a"].map((key) => fits(key, 262144)), fits("e", 2)]`;
    expect(await (await scripting()).run(code)).toEndWith('["RangeError",true,true,true,true,true,"RangeError"]');
  });
});

describe("a script that misbehaves fails with its output so far, and the next one runs", () => {
  test.each([
    ["an endless loop", "while (true) {}", "more than 1500 ms"],
    ["one inside a promise", "await new Promise(() => { for (;;); })", "more than 1500 ms"],
    ["endless promise jobs", "for (;;) await null", "more than 1500 ms"],
    ["a memory bomb", "const all = []; for (;;) try { all.push(new Uint8Array(1e7)) } catch {}", "out of memory"],
    ["deep recursion", "const f = () => f() + 1; f()", "stack"],
    ["deep data", 'JSON.parse("[".repeat(1e6))', "stack"],
    ["a catastrophic regular expression", '/(a+)+$/.test("a".repeat(60) + "b")', "more than 1500 ms"],
    ["one long built-in call", '"a".repeat(1e7).indexOf("a".repeat(1e6) + "b")', "more than 1500 ms"],
    ["a promise that never settles", "await new Promise(() => {})", "nothing will settle"],
    ["endless output", 'for (;;) text("x".repeat(1e5))', "may print 16 MiB|more than 1500 ms"],
    ["endless calls that are never awaited", 'for (;;) tools.read({path: "a"})', "out of memory|more than 1500 ms"],
    ["a huge value", 'text("x".repeat(2e7))', "cannot leave the script|more than 1500 ms"],
  ])("%s", async (_name, code, cause) => {
    const { run } = await scripting();
    const timeout = cause.includes("1500") ? 1500 : 30_000;
    expect(await run(`// @options: {"timeout_ms": ${timeout}}\ntext("before"); ${code}`)).toMatch(
      new RegExp(`^Script failed\nbefore\n.*Script error: .*(${cause})`, "s"),
    );
    expect(await run("return 1")).toBe("Script completed\n1");
  });

  test.if(process.platform === "linux")("a killed child", async () => {
    const { run, events } = await scripting();
    const result = run('text("before"); for (;;);');
    await until(() => events.some(({ type }) => type === "tool_execution_update"));
    process.kill(sandboxOf(process.pid)!, "SIGKILL");
    expect(await result).toBe(
      "Script failed\nbefore\nScript error: Error: The script's process was killed by SIGKILL.",
    );
  });
});

test.each(["an abort", "the end of the script"])("%s cancels inner calls", async (cause) => {
  const controller = new AbortController();
  let state = "not started";
  const wait = async (_input: unknown, { signal }: any) => {
    state = "waiting";
    if (cause === "an abort") controller.abort();
    await aborted(signal);
    state = "cancelled";
  };
  const plugins = [withTool("wait", wait), withTool("started", () => until(() => state !== "not started"))];
  const { run } = await scripting({}, {}, { plugins });
  const result = await run(
    cause === "an abort" ? "await tools.wait()" : "tools.wait(); await tools.started()",
    controller.signal,
  );
  expect(result).toMatch(
    cause === "an abort" ? /^Script failed.*interrupted/s : /^Script completed\n\[Cancelled 1 call/,
  );
  expect(state).toBe("cancelled");
});

describe("the binary, with no Node or Bun on its path", () => {
  test("a script reaches nothing but its tools", async () => {
    const code = `
      const attempt = async (f) => { try { return typeof (await f()) } catch { return "refused" } };
      const pending = tools.read({}).catch((error) => error);
      const failure = await pending;
      const starts = [tools, tools.read, text, store, ALL_TOOLS, failure, pending, this, async () => {}, function* () {}, async function* () {}];
      const ways = [
        ...starts.map((start) => () => start.constructor.constructor("return process")),
        ...starts.filter((start) => typeof start === "function").map((start) => () => start.constructor("return 1")),
        () => eval("1"), () => (0, eval)("1"), () => new Function("return 1"), () => Reflect.construct(Function, ["return 1"]),
        ...["node:fs", "std", "os", "qjs:std", "bun", "./a", "data:text/javascript,1"].map((name) => () => import(name)),
      ];
      text([...new Set(await Promise.all(ways.map(attempt)))]);
      const standard = /^[A-Z]|^(globalThis|undefined|eval|is(NaN|Finite)|parse(Int|Float)|(de|en)codeURI(Component)?|(un)?escape|atob|btoa|performance|queueMicrotask)$/;
      text(Object.getOwnPropertyNames(globalThis).filter((name) => !standard.test(name)).sort());
      return [typeof Bun, typeof WebAssembly, typeof Worker, typeof host, typeof post];`;
    const world = await createWorld({ env: { PATH: "" }, script: [call("codemode", { code }), { text: "Done." }] });
    expect((await world.print("Go", ["--codemode", "only", "--permission-mode", "default"])).code).toBe(0);
    expect(toolResults(world.requests[1]!)[0]!.split("\n").slice(1)).toEqual([
      '["refused"]',
      '["console","describeTool","load","store","text","tools"]',
      JSON.stringify(Array(5).fill("undefined")),
    ]);
  });

  test.if(process.platform === "linux")(
    "the child has no environment, and ends by itself when ama is killed",
    async () => {
      const world = await createWorld({
        env: { PATH: "", SECRET: "x" },
        script: [call("codemode", { code: "text(1); for (;;);" })],
      });
      const { child, output } = world.spawn(["-p", "Go", "--codemode", "only", "--output-format", "stream-json"]);
      await until(() => output.stdout.includes("tool_execution_update"));
      const sandbox = sandboxOf(child.pid)!;
      expect(readText(`/proc/${sandbox}/environ`)).toMatch(/^AMA_PROCESS_OWNER=[\w-]+\0$/);
      // The watchdog would end it too, and a bare container has none.
      const children = readText(`/proc/${child.pid}/task/${child.pid}/children`).trim().split(" ").map(Number);
      for (const pid of children) if (pid !== sandbox) process.kill(pid, "SIGKILL");
      child.kill("SIGKILL");
      await until(() => !isAlive(sandbox));
    },
  );
});

test.each([
  [{ type: "array", items: { anyOf: [{ const: 1 }, { enum: ["a", null] }] } }, '(1 | "a" | null)[]'],
  [
    { type: ["object", "null"], properties: { "a-b": { type: "integer", description: "x */ y" } }, required: ["a-b"] },
    '{ /** x * / y */ "a-b": number } | null',
  ],
  [{ type: "object", additionalProperties: { type: "boolean" } }, "Record<string, boolean>"],
  [{ type: "array", prefixItems: [{ type: "string" }, true] }, "[string, unknown]"],
  [{ $ref: "#/$defs/n", $defs: { n: { properties: { next: { $ref: "#/$defs/n" } } } } }, "{ next?: unknown }"],
])("the schema %j is declared as %s", (schema, expected) => {
  expect(typeOf(schema)).toBe(expected);
  new Bun.Transpiler({ loader: "ts" }).transformSync(
    `interface T { ${declare({ name: "a-b", description: "*/", parameters: schema })} }`,
  );
});
