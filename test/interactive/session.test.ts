import { expect, spyOn, test } from "bun:test";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "../../src/agent/plugin.ts";
import { imagesNamedIn } from "../../src/interactive/attachments.ts";
import { readText, tempDir } from "../support/files.ts";
import { png } from "../support/images.ts";
import { IDLE, openInterface } from "../support/interface.ts";
import { KEYS } from "../support/terminal.ts";
import { call } from "../support/wire.ts";
import { createWorld, KEY } from "../support/world.ts";

const sent = (world, index = -1) => JSON.stringify(world.requests.at(index).body.messages);
const withTool = (tool): Plugin => ({
  name: "test",
  attach: (api) =>
    void api.addTool({ description: "A tool", parameters: { type: "object" }, permission: "read", ...tool }),
});

test("Enter steers before the next turn, a follow-up waits for the end, and either can be taken back", async () => {
  const gate = Promise.withResolvers<void>();
  const first = async () => gate.promise.then(() => call("glob", { pattern: "*" }));
  const world = await createWorld({ script: [first, { text: "Steered." }, { text: "Followed." }] });
  const ui = await openInterface(world);
  ui.enter("Go");
  await ui.waitUntil(() => world.requests.length);
  ui.enter("turn lfet");
  await ui.see("steering: turn lfet");
  ui.press(KEYS.altUp);
  await ui.see("❯ turn lfet");
  ui.press(KEYS.ctrl("w"), "left", KEYS.enter, "then rest", KEYS.altEnter);
  await ui.see(/steering: turn left\n.*follow-up: then rest/);
  gate.resolve();
  await ui.see(/❯ turn left\n\nSteered\.\n\n❯ then rest\n\nFollowed\./);
  expect(sent(world, 1)).not.toContain("then rest");
  expect(sent(world)).not.toContain("lfet");
});

test("a call shows its live output and inner calls, is then folded, and can be read whole", async () => {
  const gate = Promise.withResolvers<void>();
  const outer = withTool({
    name: "outer",
    async execute(_input, ctx) {
      await ctx.tools.executeTool("read", { path: "a.txt" });
      ctx.onUpdate("10%\r90%");
      await gate.promise;
      return { content: Array.from({ length: 12 }, (_, i) => `row ${i + 1}.`).join("\n") };
    },
  });
  const world = await createWorld({
    files: { "a.txt": "x" },
    script: [call("outer", {}, { thinking: "Deep.\n\nDeeper." }), { text: "Done." }],
  });
  const ui = await openInterface(world, {}, { plugins: [outer] });
  ui.enter("Go");
  await ui.see(/○ outer\n {2}✓ read a.txt · 1 line.*\n {2}90%/);
  gate.resolve();
  await ui.see(/row 3\.\n {2}… 9 more lines \(ctrl\+o\)\n\nDone\./);
  ui.press(KEYS.ctrl("o"));
  await ui.see("┃ row 12.");
  ui.press(KEYS.left);
  await ui.see("┃ Deep.\n┃\n┃ Deeper.");
  ui.press(KEYS.escape);
  await ui.gone("┃");
});

test("a tool may draw itself, but can neither break the screen nor drive the terminal", async () => {
  const own = withTool({
    name: "own",
    execute: async () => ({ content: "plain result" }),
    renderCall: () => ["my \x1b[2Jcall"],
    renderResult: () => {
      throw new Error("broken");
    },
  });
  const todos = [
    { content: "Look", status: "completed" },
    { content: "Fix", status: "in_progress" },
  ];
  const world = await createWorld({
    script: [call("own"), call("tool_call", { name: "todo", input: { todos } }), { text: "Done." }],
  });
  const ui = await openInterface(world, {}, { plugins: [own] });
  ui.enter("Go");
  await ui.see("Done.");
  expect(ui.text()).toContain("✓ my call\n  plain result\n\n✓ todo · 1 of 2 done\n  ✓ Look\n  ▸ Fix");
});

test("the status line shows host items and tasks, and a host's message is marked", async () => {
  const world = await createWorld({ script: [{ text: "Noted." }] });
  const ui = await openInterface(world);
  const { session, services } = ui.conversation;
  session.emit({ type: "status", key: "host", text: "canvas \x1b[2Jready" });
  const run = (signal) =>
    new Promise((resolve) => signal.addEventListener("abort", () => resolve({ state: "ok", text: "" })));
  const task = services.tasks.start({ kind: "bash", label: "serve", workspace: world.cwd, run });
  await ui.see("canvas ready · 1 task · ctx");
  task.stop();
  session.emit({ type: "status", key: "host" });
  session.send("Look at this", "steer", "host");
  await ui.see("↳ host Look at this");
  await ui.gone(/canvas|1 task/);
});

test("a retry and a failure are explained", async () => {
  const busy = { fault: { type: "http", status: 429, headers: { "retry-after": "0" } } } as const;
  const world = await createWorld({ script: [busy, { fault: { type: "http", status: 401 } }] });
  const ui = await openInterface(world);
  ui.enter("Go");
  await ui.see(/Trying\s+again.*✗ .*auth\s+set.*❯ Ask/s);
});

test("@ completes files that are not ignored, and attaches an image; a broken one keeps the draft", async () => {
  const files = { "my shots/a.png": png(4, 4), "bad.png": "no", ".gitignore": "secret*", "secret-shots.txt": "" };
  const world = await createWorld({ files, script: [{ text: "A picture." }] });
  const ui = await openInterface(world);
  ui.enter("See @bad.png ");
  await ui.see(/cannot be\s+attached.*❯ See @bad.png/s);
  ui.press(KEYS.ctrl("c"), "Not bad.png but @shots");
  await ui.see("my shots/a.png");
  expect(ui.visible()).not.toContain("secret");
  ui.press(KEYS.tab, KEYS.tab, KEYS.enter);
  await ui.see(/@"my shots\/a.png"\n {2}\[1 image\]\n\nA picture\./);
  expect(sent(world).split("data:image/png")).toHaveLength(2);
});

test("a dropped image is attached however the terminal spells it, and a path in a pasted log is not", async () => {
  const cwd = tempDir({ "a b.png": png(4, 4) });
  const named = async (text: string) => (await imagesNamedIn(text, cwd, {})).length;
  const dropped = [`'${cwd}/a b.png'`, `${cwd}/a\\ b.png`, `file://${cwd}/a%20b.png`];
  expect(await Promise.all(dropped.map((path) => named(`See ${path} now`)))).toEqual([1, 1, 1]);
  expect([await named(`${dropped[1]}\n`.repeat(30)), await named("file:///%zz%2F.png @gone.png")]).toEqual([0, 0]);
});

test("the clipboard gives an image and takes a reply, through the system's program or the terminal", async () => {
  const bin = tempDir({
    "in.png": png(4, 4),
    xclip: '#!/bin/sh\ncd "${0%/*}"\ncase "$*" in *-out) cat in.png;; *) cat > out;; esac',
  });
  chmodSync(join(bin, "xclip"), 0o755);
  const script = () => ({ text: "Run:\n\n```sh\nmake\n```" });
  const world = await createWorld({ script, env: { PATH: `${bin}:${process.env.PATH}`, DISPLAY: "none" } });
  const ui = await openInterface(world);
  ui.press(KEYS.ctrl("v"));
  await ui.see(".png");
  ui.press(KEYS.enter);
  await ui.see(/\[1 image\].*make.*Ask anything/s);
  ui.enter("/copy code");
  await ui.see("Copied 1 line.");
  expect(readText(bin, "out")).toBe("make");

  const remote = await openInterface(await createWorld({ script, env: { SSH_CONNECTION: "yes" } }));
  remote.enter("Go");
  await remote.see(/make.*Ask anything/s);
  remote.enter("/copy");
  await remote.see("terminal's clipboard");
  expect(remote.terminal.output).toContain(`\x1b]52;c;${btoa(script().text)}\x07`);
});

test("!command is shown to the model with the next prompt, !!command is not, and no key is kept", async () => {
  const world = await createWorld({ files: { key: KEY }, script: [{ text: "Seen." }] });
  const ui = await openInterface(world, { permissionMode: "default" });
  ui.enter("!echo $((40 + 2)); cat key; exit 3");
  ui.enter("!!echo private");
  ui.enter("Well?");
  await ui.see("Seen.");
  expect(ui.text()).toMatch(/exit 3.*\n {2}42\n {2}\[redacted\]\n\n✓ ! echo private/);
  expect(sent(world)).toContain("42\\n[redacted]");
  expect(sent(world)).not.toContain("private");
  ui.enter("!exec sleep 300");
  await ui.see("○ ! exec sleep");
  ui.press(KEYS.escape);
  await ui.see("interrupted");
});

test("the commands switch models and sessions, report, and export", async () => {
  const models = [{ id: "m" }, { id: "large", contextWindow: 200_000 }];
  const world = await createWorld({
    provider: { models },
    script: () => ({ text: "Answer." }),
    files: { "old.md": "mine" },
  });
  const ui = await openInterface(world);
  const step = async (keys: string, expected: string | RegExp) => {
    ui.enter(keys);
    await ui.see(expected);
  };
  await step("/model", "200k context");
  await step("lar", "The model is mock/large.");
  await step("/think", "┃ Thinking");
  await step("high", "mock/large · high");
  await step("Remember me", /Answer\.\n\n❯ Ask/);
  expect(world.requests[0]!.body).toMatchObject({ model: "large", reasoning_effort: "high" });
  await step("/session", ui.conversation.session.id);
  await step("/context", /of 200k.*Your prompts/s);
  await step("/export old.md", "Replace old.md?");
  await step("", "left as it is");
  await step("/export notes/new.md", "Saved the conversation");
  expect([world.read("old.md"), world.read("notes/new.md")]).toEqual(["mine", expect.stringContaining("Remember me")]);
  await step("/new", "── New session");
  await step("/init be brief", /AGENTS\.md.*Answer\.\n\n❯ Ask/s);
  expect(sent(world)).toContain("be brief");
  expect(sent(world)).not.toContain("Remember me");
  await step("/resume", "Resume a session");
  await step("", /── Resumed: Remember me.*❯ Remember me\n\nAnswer\./s);
  await step("/theme plain", "The theme is plain");
  expect(JSON.parse(readText(world.configDir, "config.json")).ui).toEqual({ theme: "plain" });
  await step("/help", /\/export \[file\].*shift\+tab/s);
  await step("/modle x", /Did you mean "mode.?"\?\n\n❯ \/modle x/);
});

test("an idle interface has no timer, before a run or after it", async () => {
  const world = await createWorld({ script: [{ text: "Done.", delayMs: 5 }] });
  const [started, cleared] = [spyOn(globalThis, "setInterval"), spyOn(globalThis, "clearInterval")];
  try {
    const running = () =>
      started.mock.results.filter(({ value }) => !cleared.mock.calls.some(([timer]) => timer === value));
    const ui = await openInterface(world);
    await ui.see(IDLE);
    expect(running()).toHaveLength(0);
    let whileWorking = 0;
    ui.conversation.subscribe(({ type }) => {
      if (type === "message_end") whileWorking = running().length;
    });
    ui.enter("Go");
    await ui.see(/Done\.\n\n❯ Ask/);
    expect([whileWorking, running().length]).toEqual([1, 0]);
  } finally {
    started.mockRestore();
    cleared.mockRestore();
  }
});
