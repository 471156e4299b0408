import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promptOf, turnOf } from "../support/agents.ts";
import { ARMED, IDLE, openInterface } from "../support/interface.ts";
import { KEYS } from "../support/terminal.ts";
import { until } from "../support/wait.ts";
import { call, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const ASKING = { permissionMode: "default" } as const;
const touch = (name: string) => call("bash", { command: `touch ${name}` });

test("keys that were on their way never answer an approval, and the draft survives", async () => {
  const world = await createWorld({ script: [touch("a"), { text: "Done." }] });
  const ui = await openInterface(world, ASKING);
  ui.conversation.subscribe(
    ({ type }) => void (type === "permission_request" && ui.press("1 y", KEYS.enter, KEYS.tab, KEYS.enter)),
  );
  ui.enter("Go");
  ui.press("step ");
  await ui.see("tab to answer");
  ui.press("es", KEYS.enter);
  await ui.see("❯ step 1 yes");
  expect(existsSync(join(world.cwd, "a"))).toBe(false);
  ui.press(KEYS.tab, KEYS.enter);
  await ui.see(/Done\.\n\n❯ step 1 yes\n─/);
  expect(existsSync(join(world.cwd, "a"))).toBe(true);
  expect(world.requests).toHaveLength(2);
});

test("an approval can be given for the session, for good, or refused with a note", async () => {
  const mkdir = call("bash", { command: "mkdir -p d" });
  const world = await createWorld({
    script: [touch("a"), touch("a"), mkdir, call("write", { path: "c", content: "x" }), { text: "Done." }],
  });
  const ui = await openInterface(world, ASKING);
  ui.enter("Go");
  await ui.see(ARMED);
  ui.press("2");
  await ui.see(/mkdir.*❯ 1\..*Always allow here: bash\(mkdir/s);
  ui.press(KEYS.up, KEYS.up, KEYS.enter);
  await ui.see(/Allow write.*❯ 1\./s);
  ui.enter("4call it d");
  await ui.see("Done.");
  expect(ui.text()).toContain("✗ write c · denied\n  call it d");
  expect(toolResults(world.requests.at(-1)!)[3]).toContain("call it d");
  expect((await world.run(["permissions", "check", "bash(mkdir -p d)"])).stdout).toContain("allow");
});

test("a dangerous command starts on Deny, shows its controls, and Escape stops the run", async () => {
  const world = await createWorld({ script: [call("bash", { command: "git push --force # \x1b]0;hidden\x07" })] });
  const ui = await openInterface(world);
  ui.enter("Go");
  await ui.see("❯ 3. Deny");
  expect(ui.visible()).toContain("git push --force # \\u{1b}]0;hidden\\u{7}");
  ui.press(KEYS.escape);
  await ui.see(/Interrupted\.\n\n❯ Ask/);
  expect(world.requests).toHaveLength(1);
});

test("Escape on a background subagent's approval stops it, and does not wake the model", async () => {
  const script = (request: any) =>
    promptOf(request) === "child"
      ? until(() => !ui.conversation.session.run).then(() => touch("a"))
      : turnOf(request)
        ? { text: "Started." }
        : call("task", { prompt: "child", background: true });
  const world = await createWorld({ script });
  const ui = await openInterface(world, ASKING);
  ui.enter("Go");
  await ui.see(ARMED);
  ui.press(KEYS.escape);
  await ui.see(/agent-\w+ was stopped/);
  expect(world.requests).toHaveLength(3);
});

test("/tree starts on the turn where the conversation is, and a resume says that turns were summarised", async () => {
  const world = await createWorld({ script: () => ({ text: "Done. ".repeat(50) }) });
  const ui = await openInterface(world);
  for (const prompt of ["One", "Two"]) await ui.conversation.session.prompt(prompt);
  ui.enter("/tree");
  await ui.see("❯ 2. #2 Two  (you are here)");
  ui.press(KEYS.enter);
  await ui.see("at the end of #2");
  const { id } = ui.conversation.session;
  for (const command of ["/compact", "/new", `/resume ${id}`]) ui.enter(command);
  await ui.see(/Resumed: One.*Earlier turns were summarised\. \/export/s);
});

test("a long diff scrolls inside its dialog, and a typed y answers it", async () => {
  const content = Array.from({ length: 30 }, (_, i) => `line ${i + 1}.`).join("\n");
  const world = await createWorld({ script: [call("write", { path: "a", content }), { text: "Done." }] });
  const ui = await openInterface(world, ASKING);
  ui.enter("Go");
  await ui.see(ARMED);
  expect(ui.visible()).not.toContain("line 30.");
  ui.press(KEYS.ctrl("o"));
  await ui.see("←→ earlier");
  ui.press(KEYS.ctrl("o"));
  await ui.see(ARMED);
  ui.press(KEYS.pageDown.repeat(4));
  await ui.see(/Allow write.*line 30\./s);
  ui.enter("y");
  await ui.see(/Done\.\n\n❯ Ask/);
  expect(world.read("a")).toBe(content);
});

test("an approval that nobody answers in time goes away", async () => {
  const world = await createWorld({ script: [touch("a"), { text: "Done." }], env: { AMA_APPROVAL_TIMEOUT_MS: "50" } });
  const ui = await openInterface(world, ASKING);
  ui.enter("Go");
  await ui.see(/Done\.\n\n❯ Ask/);
  expect(ui.text()).not.toContain("Allow once");
});

test("the model's question is answered by number, in words, or not at all", async () => {
  const input = { question: "Which one?", options: ["SQLite", { label: "Postgres", description: "A server" }] };
  const ask = (text: string) => call("tool_call", { name: "ask_user", input }, { text });
  const world = await createWorld({ script: [ask("First."), ask("Second."), ask("Third."), { text: "Done." }] });
  const ui = await openInterface(world);
  ui.enter("Go");
  for (const [text, keys] of [
    ["First", "2\r"],
    ["Second", "3 of each\r"],
    ["Third", KEYS.escape],
  ]) {
    await ui.see(new RegExp(`${text}.*❯ 1\\. SQLite`, "s"));
    ui.press(keys!);
  }
  await ui.see("Done.");
  expect(toolResults(world.requests.at(-1)!)).toEqual([
    "The user chose: Postgres",
    "The user wrote: 3 of each",
    expect.stringContaining("no answer"),
  ]);
});

test("plan mode ends with the plan offered; feedback stays in it, and approval leaves it", async () => {
  let planFile = "";
  const world = await createWorld({
    script: [
      { text: "Plan A." },
      () => call("write", { path: planFile, content: "# Plan B\n\nWrite the file." }),
      { text: "It is written down." },
      call("write", { path: "a", content: "x" }),
      { text: "Done." },
    ],
  });
  const ui = await openInterface(world, ASKING);
  planFile = ui.conversation.session.permissions.planFile!;
  ui.press(KEYS.shiftTab, KEYS.shiftTab);
  ui.enter("Plan it");
  await ui.see(/Plan A\..*Go ahead with this plan\?.*❯ 1\./s);
  ui.enter("Put it in the file");
  await ui.see(/written down.*Go ahead.*Plan B.*❯ 1\./s);
  expect(ui.conversation.session.permissions.mode).toBe("plan");
  ui.press(KEYS.enter);
  await ui.see(/Done\..*auto-edit/s);
  await ui.see(IDLE);
  expect(world.read("a")).toBe("x");
});
