import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { commitAll, git, writeFiles } from "../support/files.ts";
import { isAlive, until } from "../support/wait.ts";
import { call, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";
import { binaryWorld, fingerprint } from "./checkpoints/support.ts";

const term = (args: object) => call("terminal", { name: "t", ...args });
const lacks = (program: string) => !Bun.which(program);
const SHELL = { name: "t", command: "bash --norc", waitFor: "[#$] $" };

test.skipIf(lacks("npm"))("a model answers npm init, which bash refuses", async () => {
  const world = await createWorld({
    env: { npm_config_update_notifier: "false" },
    script: [
      call("bash", { command: "npm init" }),
      term({ command: "npm init", waitFor: "package name:" }),
      term({ input: "answered\n", waitFor: "version:" }),
      term({ input: "2.3.4\n", waitFor: "description:" }),
      (request) => answerRest(request),
      ...Array.from({ length: 12 }, () => (request: any) => answerRest(request)),
    ],
  });
  const answerRest = (request: any) =>
    toolResults(request).at(-1)!.includes("Exit code") ? { text: "Done." } : term({ input: "\n", waitFor: "[:)] $" });
  expect((await world.print("Go")).code).toBe(0);
  expect(toolResults(world.requests[1]!)[0]).toContain("needs a terminal. Use the terminal tool");
  expect(JSON.parse(world.read("package.json"))).toMatchObject({ name: "answered", version: "2.3.4" });
});

test.skipIf(lacks("python3"))("a model stops at a breakpoint in pdb", async () => {
  const world = await createWorld({
    files: { "a.py": "def f(n):\n    m = n * 6\n    return m\nf(7)\ninput()\n" },
    script: [
      call("bash", { command: "python3 a.py" }),
      term({ command: "python3 -m pdb a.py", waitFor: "(Pdb)" }),
      term({ input: "b 3\nc\n", waitFor: "-> return m" }),
      term({ input: "p m\n" }),
      { text: "Done." },
    ],
  });
  const { code, result } = await world.print("Go");
  const results = toolResults(world.requests.at(-1)!);
  expect(results[0]).toContain("seems to need a terminal");
  expect(results[3]).toEndWith("(Pdb) p m\n42\n(Pdb)\n[Running.]");
  expect([code, result.warnings]).toEqual([0, [expect.stringContaining("t: python3 -m pdb")]]);
});

test.skipIf(lacks("vi"))("a model finishes git rebase -i in an editor", async () => {
  const world = await createWorld({
    env: { GIT_COMMITTER_NAME: "test", GIT_COMMITTER_EMAIL: "test@example.invalid", EDITOR: "code --wait" },
    script: [
      term({ command: "git rebase -i HEAD~2", waitFor: "pick" }),
      term({ input: "jcwfixup\x1b:wq\n", waitFor: "Successfully rebased" }),
      { text: "Done." },
    ],
  });
  for (const name of ["a", "b", "c"]) {
    writeFiles(world.cwd, { [name]: name });
    commitAll(world.cwd);
  }
  await world.print("Go");
  expect(toolResults(world.requests[1]!)[0]).toContain("The cursor is in row 1, column 1");
  expect(git(world.cwd, "rev-list", "--count", "HEAD")).toBe("2\n");
  expect(git(world.cwd, "ls-files")).toBe("a\nb\nc\n");
});

test("a line typed into a shell is judged as a command, however it is typed", async () => {
  const world = await createWorld({ files: { "sub/secret": "s" } });
  const { tool } = await world.open({ rules: { deny: ["bash(touch *)", "read(sub/secret)"] } });
  const type = async (input: string, more = {}) => (await tool("terminal", { name: "t", input, ...more })).text;
  expect((await tool("terminal", { name: "t", command: "touch a" })).text).toStartWith("Denied");
  expect((await tool("terminal", { ...SHELL, input: "touch a\n" })).text).toStartWith("Denied");
  await tool("terminal", SHELL);
  for (const input of [
    "touch a\n",
    "true\rtouch a\r",
    "toucx\x7fh a\n",
    "echo touch a\n!*\n",
    "cat <<END\n",
    "read -n1\n#touch a\n",
  ])
    expect(await type(input)).toStartWith("Denied");
  await type("tou", { timeoutMs: 1 });
  expect(await type("ch a\n")).toStartWith("Denied");
  await type("\x03", { waitFor: SHELL.waitFor });
  await type("cd sub\n", { waitFor: SHELL.waitFor });
  expect(await type("cat secret\n")).toStartWith("Denied");

  expect(await type("echo $(head -c1)\n#touch a\n", { timeoutMs: 300 })).toContain("only up to line 1");
  await type("\x03", { waitFor: SHELL.waitFor });
  expect(await type("cat <<END\n$((2 * 4))\nEND\n", { waitFor: "8" })).toContain("\n8\n");
  await type("(echo o''n; sleep 0.7)\n", { waitFor: "on\n" });
  expect(await type("touch a\n")).toContain("the rest was dropped");
  expect(await type("echo $((6 * 7))\n", { waitFor: "42" })).toContain("\n42\n");
  await type("(echo o''n; head -1)\n", { waitFor: "on\n" });
  expect(await type("touch is only text here\n")).toContain("text here\ntouch is only text here");
  expect([existsSync(join(world.cwd, "a")), existsSync(join(world.cwd, "sub/a"))]).toEqual([false, false]);
});

test("hooks for bash, a deny rule for the tool and plan mode hold against it", async () => {
  const world = await createWorld();
  const guard = { matcher: "bash(touch *)", hooks: [{ type: "command", command: "cat >&2; exit 2" }] };
  writeFiles(world.configDir, { "hooks.json": { version: 1, hooks: { PreToolUse: [guard] } } });
  const { tool, session } = await world.open();
  await tool("terminal", SHELL);
  expect((await tool("terminal", { name: "t", input: "touch a\n" })).text).toContain('{"command":"touch a"}');
  session.setMode("plan");
  await tool("terminal", { name: "cat", command: "cat", timeoutMs: 1 });
  expect((await tool("terminal", { name: "cat", input: "x\n" })).text).toContain("plan mode changes nothing");
  expect((await tool("terminal", { name: "t", close: true })).text).toEndWith("[Closed.]");
  expect((await (await world.open({ rules: { deny: ["terminal"] } })).tool("terminal", SHELL)).text).toStartWith(
    "Denied",
  );
});

test("rewind undoes what was done in a terminal", async () => {
  const world = await binaryWorld({ files: { a: "a\n" } });
  const before = fingerprint(world.cwd);
  const steps = [
    { command: "echo name; read name; mv a $name", waitFor: "name" },
    { input: "b\n", waitFor: "never" },
  ];
  const id = await world.turn(steps.map((args) => ({ name: "terminal", args: { name: "t", ...args } })));
  expect(world.read("b")).toBe("a\n");
  await world.rewind(id);
  expect(fingerprint(world.cwd)).toEqual(before);
});

test("nothing in a terminal outlives a killed ama", async () => {
  const input = "nohup sleep 100 >/dev/null 2>&1 & echo pids $$ $! end\n";
  const script = [
    call("terminal", SHELL),
    term({ input: input.replace("$!", "$(jobs -p)"), waitFor: "\\d end" }),
    { fault: { type: "stall" } } as const,
  ];
  const world = await createWorld({ script });
  const { child } = world.spawn(["-p", "Go", "--permission-mode", "bypass"]);
  await until(() => world.requests.length === 3);
  const pids = /pids (\d+) (\d+) end/.exec(toolResults(world.requests[2]!)[1]!)!.slice(1).map(Number);
  expect(pids.map(isAlive)).toEqual([true, true]);
  child.kill("SIGKILL");
  await until(() => !pids.some(isAlive));
});
