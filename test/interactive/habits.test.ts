import { expect, test } from "bun:test";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterTest } from "../support/cleanup.ts";
import { commitAll, git, readText, writeFiles } from "../support/files.ts";
import { ARMED, IDLE, openInterface, startAma } from "../support/interface.ts";
import { KEYS } from "../support/terminal.ts";
import { call, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const ASKING = { permissionMode: "default" } as const;
const DONE = { text: "Done." };
const write = (path: string) => call("write", { path, content: "x\n" });
const sent = (world: { requests: { body: unknown }[] }) => JSON.stringify(world.requests.at(-1)!.body);

test("the user's !command has the real terminal, and the screen has the branch and a title", async () => {
  const world = await createWorld({ script: [DONE] });
  commitAll(world.cwd);
  git(world.cwd, "checkout", "-qb", "first");
  const ama = startAma(world);
  await ama.see(/mock\/m · first/);
  expect(ama.raw()).toContain("\x1b]2;ama · project\x1b\\");
  ama.enter('!read -p "Na""me? " name </dev/tty; git checkout -b $name; exit 3');
  await ama.see("Name?");
  ama.enter("second");
  await ama.see(/Exit code 3.*mock\/m · second/s);
  expect(ama.count("Switched to a new branch")).toBe(1);
  ama.enter("!echo wait''ing; sleep 100");
  await ama.see("waiting");
  ama.press(KEYS.ctrl("c"));
  await ama.see(/Interrupted\.\n\n❯ Ask/);
  ama.enter("Go");
  await ama.see("Done.");
  expect(sent(world)).toContain("Name? second\\nSwitched to a new branch");
  ama.enter("/quit");
  await ama.child.exited;
  await ama.waitUntil(() => ama.raw().includes("\x1b[23;2t"));
});

test("Ctrl+B moves a command to the background, and the model is told when it ends", async () => {
  const command = "echo begun; until [ -e go ]; do sleep 0.02; done; echo ended";
  const world = await createWorld({ script: [call("bash", { command }), DONE, { text: "Heard." }] });
  const ui = await openInterface(world);
  ui.enter("Go");
  await ui.see(/\n {2}begun.*ctrl\+b to background/s);
  ui.press(KEYS.ctrl("b"));
  await ui.see("Done.");
  expect(toolResults(world.requests[1]!)[0]).toStartWith("begun\n[The user moved it to the background");
  writeFiles(world.cwd, { go: "" });
  await ui.see("Heard.");
  expect(sent(world)).toContain("begun\\nended");
});

test("/diff opens with the files, Esc Esc opens rewind, and a digit answers it", async () => {
  const world = await createWorld({ script: [write("a"), write("b"), DONE] });
  const ama = startAma(world, ["Go", "--permission-mode", "auto-edit"]);
  await ama.see("Done.");
  await ama.see(IDLE);
  ama.enter("/diff");
  await ama.see(/\/diff\n {2}A a {2}\+1 −0\n {2}A b {2}\+1 −0\n\n {2}a\n.*❯ Ask/s);
  ama.press("\x1b\x1b");
  await ama.see(/Restore what\?.*❯ 1\./s);
  ama.press("1");
  await ama.waitUntil(() => !existsSync(join(world.cwd, "a")));
  expect(existsSync(join(world.cwd, "b"))).toBe(false);
});

test("@ completes by a file's name and attaches it, but not a secret or what a rule denies", async () => {
  const files = { "cart/a.ts": "", "src/deep/cart.ts": "one\ntwo\nthree\n", ".env": "hunter2", no: "forbidden" };
  const world = await createWorld({ files, script: [write("src/deep/cart.ts"), DONE, DONE] });
  const ui = await openInterface(world, { permissionMode: "auto-edit", rules: { deny: ["read(no)"] } });
  ui.press("See @cart.t");
  await ui.see("❯ src/deep/cart.ts");
  ui.press(KEYS.tab);
  ui.enter("and @.env, @no, or me@example.com ");
  await ui.see("Done.");
  expect(sent(world)).toContain("one\\ntwo\\nthree");
  expect(sent(world)).not.toMatch(/hunter2|forbidden/);
  expect(toolResults(world.requests[1]!)[0]).toStartWith("Replaced");
  expect(ui.text()).toContain(".env is not attached");
  ui.press("@cart");
  await ui.see(/❯ (src\/deep\/cart.ts|cart\/)\n/);
  expect(ui.visible().indexOf(" cart/a.ts")).toBeGreaterThan(ui.visible().lastIndexOf(" src/deep/cart.ts"));
});

test("an approval shows each choice's scope, takes an edited rule, and offers all edits", async () => {
  const world = await createWorld({ script: [write("src/a.ts"), write("src/b/c.md"), write("d"), write("e"), DONE] });
  const ui = await openInterface(world, ASKING);
  ui.enter("Go");
  await ui.see(ARMED);
  expect(ui.visible()).toMatch(/this session: write\(src\/a\.ts\).*here: write\(src\/\*\*\)/s);
  ui.press("6", KEYS.backspace, KEYS.enter);
  await ui.see("is not a rule");
  ui.enter(")");
  await ui.see(/❯ 1\..*session: write\(d\)/s);
  ui.press("7");
  await ui.see(/Done\..*auto-edit/s);
  expect(world.read("e")).toBe("x\n");
  expect((await world.run(["permissions", "check", "write(src/z)"])).stdout).toContain("allow");
});

test("nobody is asked about a command that needs a terminal, and so would not run", async () => {
  const world = await createWorld();
  const { tool } = await world.open(ASKING, { attendance: "ask", frontEnd: "rpc" });
  expect((await tool("bash", { command: "vim a" }, AbortSignal.timeout(5000))).text).toContain("needs a terminal");
});

test("a limit that was reached can be raised, and the run goes on", async () => {
  const world = await createWorld({ script: [write("a"), DONE] });
  const ama = startAma(world, ["Go", "--max-turns", "1", "--permission-mode", "auto-edit"]);
  await ama.see(/1\. Raise turns to 2.*❯ 2\./s);
  ama.press("1");
  await ama.see("Done.");
  await ama.see(IDLE);
  ama.enter("/limits turns 9");
  await ama.see("turns 2 of 9");
});

test("the everyday commands work with no terminal, and give way to the user's own", async () => {
  const world = await createWorld({
    model: { cost: { input: 1, output: 1 } },
    files: { "AGENTS.md": "Be brief." },
    script: [write("../home/a"), DONE, { text: "A plan." }],
  });
  const lines = [
    "/add-dir ~",
    "/new",
    "Go",
    "/status",
    "/cost",
    "/memory add Use tabs",
    "/memory",
    "/agents",
    "/doctor",
    "/plan Think",
  ];
  const { stdout, code } = await world.run(["--permission-mode", "auto-edit"], { stdin: lines.join("\n") });
  expect([code, readText(world.home, "a")]).toEqual([0, "x\n"]);
  for (const shown of [
    /Added +\S+home\n/,
    /mock\/m +\$0\.00\d+ .*\nTotal/,
    /Instructions: AGENTS.md\n\n\[.*\] Use tabs/,
    /explore: /,
    /Language servers\n/,
  ])
    expect(stdout).toMatch(shown);
  expect(sent(world)).toContain("Plan mode is on");

  const own = await createWorld({ script: () => DONE });
  writeFiles(own.configDir, { "prompts/status.md": "My own status.", "prompts/review.md": "My own review." });
  expect((await own.run([], { stdin: "/status\n/review\n" })).stderr).toBe("");
  expect(sent(own)).toMatch(/My own status.*My own review/);
});

test("the first run says what it set up, and keeps the server's other models", async () => {
  const world = await createWorld();
  rmSync(join(world.configDir, "config.json"));
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: () => Response.json({ data: [{ id: "a" }, { id: "b" }] }),
  });
  afterTest(() => server.stop(true));
  const ama = startAma(world);
  await ama.see("Choose a provider");
  ama.enter("another");
  await ama.see("The server's address");
  ama.enter(server.url.host);
  await ama.see("Choose a model");
  ama.press("2");
  await ama.see(/Set up local\/b at .*1\s+other\s+model/s);
  expect(JSON.parse(readText(world.configDir, "config.json")).providers.local.models).toMatchObject([
    { id: "b" },
    { id: "a" },
  ]);
});
