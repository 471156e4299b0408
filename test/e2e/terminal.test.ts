import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { readText, writeFiles } from "../support/files.ts";
import { ARMED, IDLE, PLACES, startAma, worldsWith } from "../support/interface.ts";
import { KEYS } from "../support/terminal.ts";
import { isAlive, until } from "../support/wait.ts";
import { call, toolResults } from "../support/wire.ts";
import { KEY } from "../support/world.ts";

describe.each(PLACES)("with the conversation in %s", (place) => {
  const createWorld = worldsWith(place);

  const FULL_AUTO = ["--permission-mode", "full-auto"];
  const lastPrompt = (world) => world.requests.at(-1).body.messages.findLast(({ role }) => role === "user").content;

  /** A provider whose one reply the test writes, piece by piece. */
  function handFedStream() {
    const { readable, writable } = new TransformStream<string, string>();
    const writer = writable.getWriter();
    const headers = { "content-type": "text/event-stream" };
    const server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      idleTimeout: 0,
      fetch: () => new Response(readable, { headers }),
    });
    const send = (content: string, finish_reason?: string) => {
      void writer.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta: { content }, finish_reason }] })}\n\n`);
      if (finish_reason) void writer.close();
    };
    return { server, send, provider: { baseUrl: `${server.url}v1` } };
  }

  test("a whole task with two approvals, and then the same transcript on resume", async () => {
    const world = await createWorld({
      files: { "sum.sh": "echo $(($1 - $2))\n" },
      model: { contextWindow: 10_000, cost: { input: 2, output: 10 } },
      script: [
        call(
          "edit",
          { path: "sum.sh", oldText: "-", newText: "+" },
          { thinking: "A minus.", text: "I'll fix **it**." },
        ),
        call("bash", { command: "sh sum.sh 40 2" }),
        { text: "| In | Out |\n|-|-|\n| 40 2 | 42 |" },
        { text: "Still here." },
      ],
    });
    const ama = startAma(world);
    await ama.see(IDLE);
    ama.enter("Fix the sum");
    await ama.see(ARMED);
    expect(ama.visible()).toMatch(/Allow edit\?.*1 - echo \$\(\(\$1 - \$2\)\)\n┃ 1 \+ echo/s);
    expect(world.read("sum.sh")).toContain("-");
    ama.press(KEYS.enter);
    await ama.see(/Allow bash\?.*sh sum.sh 40 2.*❯ 1\./s);
    ama.press("1");
    await ama.see(/╰.*Ask anything/s);
    const transcript = `❯ Fix the sum

∴ Thought · A minus.

I'll fix it.

✓ edit sum.sh · +1 −1
  1 - echo $(($1 - $2))
  1 + echo $(($1 + $2))

✓ bash sh sum.sh 40 2
  42

╭──────┬─────╮
│ In   │ Out │
├──────┼─────┤
│ 40 2 │ 42  │
╰──────┴─────╯`;
    const timeless = (text: string) => text.replace(/(?: for| ·) \d+s/g, "");
    expect(timeless(ama.text())).toContain(transcript);
    expect(ama.visible()).toMatch(/default · mock\/m +ctx [▰▱]{5} \d+% · \$0\.\d+ · cache \d+%$/);
    expect(ama.raw()).toContain("\x07");
    for (const forbidden of ["[?1049h", "[2J", "[3J"]) expect(ama.raw()).not.toContain(`\x1b${forbidden}`);
    ama.press(KEYS.ctrl("d"));
    expect(await ama.child.exited).toBe(0);
    await ama.see(/To go on: ama -r \w+$/);
    expect(ama.screen.emulator.modes).toMatchObject({
      bracketedPasteMode: false,
      sendFocusMode: false,
      wraparoundMode: true,
    });

    const resumed = startAma(world, ["-r"]);
    await resumed.see(/Resume a session.*❯ 1\. Fix the sum/s);
    resumed.enter("sum");
    await resumed.see(/╰.*Ask anything/s);
    expect(timeless(resumed.text())).toContain(transcript);
    resumed.press(KEYS.up);
    await resumed.see(/❯ Fix the sum\n─/);
    resumed.enter(" again");
    await resumed.see("Still here.");
    expect(toolResults(world.requests.at(-1)!)).toEqual(["Edited sum.sh at line 1.", "42"]);
    expect(world.sessionFiles()).toHaveLength(1);
  });

  test("Escape ends the command that is running, and keeps what was queued and typed", async () => {
    const world = await createWorld({
      script: [call("bash", { command: "echo pid=$$; exec sleep 300" }), { text: "On we go." }],
    });
    const ama = startAma(world, [...FULL_AUTO, "Wait"]);
    await ama.see(/pid=\d+/);
    const pid = Number(/pid=(\d+)/.exec(ama.text())![1]);
    ama.enter("queued");
    await ama.see("steering: queued");
    ama.press("half typed", "\x1b");
    await ama.see(/Interrupted\.\n\n❯ queued\n\n {2}half typed\n─/);
    expect(isAlive(pid)).toBe(false);
    ama.press(KEYS.enter);
    await ama.see("On we go.");
    expect(lastPrompt(world)).toBe("queued\n\nhalf typed");
  });

  test.each(["", "a draft"])(
    "resizes in mid-reply and when idle show every line once, with the draft %j",
    async (draft) => {
      const paragraphs = Array.from({ length: 70 }, (_, i) => `<${i}> ${"lorem ipsum ".repeat(9)}(${i})`);
      const { server, provider, send } = handFedStream();
      using _ = server;
      const ama = startAma(await createWorld({ provider }), ["Go"]);
      const sizes = [
        [60, 20],
        [100, 30],
        [41, 30],
        [120, 40],
        [55, 15],
        [80, 24],
      ] as const;
      const resize = async (columns: number, rows: number) => {
        const written = ama.raw().length;
        ama.resize(columns, rows);
        await ama.waitUntil(() => ama.raw().slice(written).match(/─+/g)?.at(-1)?.length === columns);
      };
      await ama.see("Type to steer");
      ama.press(draft);
      await ama.see(`❯ ${draft}`);
      for (const [i, [columns, rows]] of sizes.entries()) {
        send(`\n\n${paragraphs.slice(i * 10, i * 10 + 10).join("\n\n")}`);
        await ama.see(`(${i * 10 + 9})`);
        await resize(columns, rows);
      }
      send(`\n\n${paragraphs.slice(60).join("\n\n")}`, "stop");
      await ama.see("(69)");
      await ama.gone("esc to interrupt");
      for (const [columns, rows] of sizes) await resize(columns, rows);
      expect(
        ama
          .text()
          .match(/<\d+>|\(\d+\)/g)!
          .join(""),
      ).toBe(paragraphs.map((_, i) => `<${i}>(${i})`).join(""));
      expect([ama.count("default"), ama.count("❯"), ama.text().match(/^─+$/gm)]).toEqual([1, 2, ["─".repeat(80)]]);
    },
  );

  test("a paste of 5,000 lines sends nothing by itself, and the model gets all of it", async () => {
    const lines = Array.from({ length: 5000 }, (_, i) => `!touch ran\t${i}`);
    const world = await createWorld({ script: [{ text: "Got it." }] });
    const ama = startAma(world);
    await ama.see(IDLE);
    ama.press(KEYS.paste(lines.join("\r")));
    await ama.see("❯ [paste #1: 5000 lines]");
    expect(world.requests).toEqual([]);
    ama.enter(" Why?");
    await ama.see("Got it.");
    expect(lastPrompt(world).trim()).toBe(`${lines.join("\n")} Why?`);
    expect(ama.count("touch ran")).toBeLessThan(15);
    expect(existsSync(join(world.cwd, "ran"))).toBe(false);
  });

  test("Chinese and emoji wrap by cells, the cursor follows the caret, and deletion takes whole characters", async () => {
    const world = await createWorld({ script: [{ text: "好的 👍" }] });
    const ama = startAma(world, [], { columns: 20 });
    await ama.see("default");
    const caretAt = (text: string, column: number) =>
      ama.waitUntil(() => ama.screen.lines()[ama.screen.cursor.row] === text && ama.screen.cursor.column === column);
    ama.press("请把这个函数改成异步");
    await caretAt("  异步", 6);
    ama.press("👨‍👩‍👧🙂");
    await caretAt("  异步👨‍👩‍👧🙂", 10);
    ama.press(KEYS.left, KEYS.backspace);
    await caretAt("  异步🙂", 6);
    ama.press(KEYS.ctrl("e"), "\x1b[13;2u", "a", "\x1b[27;2;13~", "b", KEYS.ctrl("j"), "c", KEYS.enter);
    await ama.see("好的 👍");
    expect(lastPrompt(world)).toBe("请把这个函数改成异步🙂\na\nb\nc");
  });

  test("20 columns, a 10 MB result, a 100,000-character line and escape sequences leave it usable", async () => {
    const hostile = "\x1b]0;title\x07\x1b]52;c;eA==\x07\x1b[2J\x1b[3J";
    const world = await createWorld({
      model: { contextWindow: 1_000_000 },
      files: { hostile },
      script: [
        call("bash", { command: "head -c 10000000 /dev/zero | tr '\\0' x; cat hostile" }),
        { text: `${hostile}&#27;[2J ${"y".repeat(100_000)} END`, chunkSize: 997 },
        { text: "Yes." },
      ],
    });
    const ama = startAma(world, [...FULL_AUTO, "Go"], { columns: 20, rows: 12 });
    await ama.see("END");
    await ama.gone("Writing");
    expect(ama.text().match(/^y+/gm)!.join("")).toHaveLength(100_000);
    expect(ama.count("x")).toBeLessThan(200);
    ama.press(KEYS.ctrl("o"));
    await ama.see("┃ bash");
    ama.press(KEYS.escape, KEYS.paste("z".repeat(100_000)), KEYS.enter);
    await ama.see("Yes.");
    expect(lastPrompt(world)).toHaveLength(100_000);
    for (const forbidden of ["]0;", "]52;", "[2J", "[3J"]) expect(ama.raw()).not.toContain(`\x1b${forbidden}`);
  });

  test.each([
    ["SIGTERM", 143],
    ["a closed window", 129],
  ])("%s in the middle of a call saves the session and leaves no child", async (how, exitCode) => {
    const script = [call("bash", { command: "echo pid=$$; exec sleep 300" }), { text: "Done." }];
    const world = await createWorld({ script });
    const ama = startAma(world, [...FULL_AUTO, "Wait"]);
    await ama.see(/pid=\d+/);
    const pid = Number(/pid=(\d+)/.exec(ama.text())![1]);
    if (how === "SIGTERM") ama.child.kill("SIGTERM");
    else ama.hangUp();
    expect(await ama.child.exited).toBe(exitCode);
    await until(() => !isAlive(pid));
    expect((await world.print("Go on", ["-c"])).result.text).toBe("Done.");
    expect(readText(world.sessionFiles()[0]!)).toMatch(/"role":"tool".*(?:[iI]nterrupted|partly run)/);
    if (how === "SIGTERM") await ama.waitUntil(() => !ama.screen.emulator.modes.bracketedPasteMode);
  });

  test("a crash gives the terminal back, keeps the session and says what happened", async () => {
    const files = {
      "fault.js": 'process.on("SIGUSR2", () => setTimeout(() => { throw new Error("a planted fault"); }));',
    };
    const world = await createWorld({ files, script: [{ text: "Hello." }] });
    const ama = startAma(world, ["Hi"], { env: { BUN_OPTIONS: `--preload ${world.cwd}/fault.js` } });
    await ama.see(/Hello\..*Ask anything/s);
    ama.child.kill("SIGUSR2");
    expect(await ama.child.exited).toBe(1);
    await ama.see(/To go on: ama -r \w+\nama: a planted fault$/);
    expect(ama.screen.emulator.modes.bracketedPasteMode).toBe(false);
  });

  test("the first run asks about trust once, takes an address and a key, and goes on with the prompt", async () => {
    const world = await createWorld({ files: { ".ama/hooks.json": {} }, script: () => ({ text: "Hello there." }) });
    rmSync(join(world.configDir, "config.json"));
    const gate = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      async fetch(request) {
        if (request.headers.get("authorization") !== `Bearer ${KEY}`) return new Response("{}", { status: 401 });
        const body = request.method === "POST" ? await request.text() : undefined;
        return fetch(world.server.url + new URL(request.url).pathname, {
          method: request.method,
          headers: request.headers,
          body,
        });
      },
    });
    using _ = gate;
    const ama = startAma(world, ["Hi"]);
    await ama.see(/Do you trust.*\.ama\/hooks\.json.*❯ 3\./s);
    ama.press("1");
    await ama.see("Choose a provider");
    ama.enter("another");
    await ama.see("The server's address");
    ama.enter(`127.0.0.1:${gate.port}`);
    await ama.see("Paste the key");
    ama.enter("sk-wrong");
    await ama.see("It refused that key.");
    ama.press(KEYS.paste(`${KEY}\n`));
    await ama.see("•••••");
    ama.press(KEYS.enter);
    await ama.see("Hello there.");
    expect(ama.raw()).not.toContain(KEY);
    expect(statSync(join(world.configDir, "auth.json")).mode & 0o777).toBe(0o600);

    const again = startAma(world, ["Hi"]);
    await again.see("Hello there.");
    expect(again.raw()).not.toContain("trust");
  });

  test("leaving the first run gives exit 4, and says how to set a model up", async () => {
    const world = await createWorld();
    rmSync(join(world.configDir, "config.json"));
    const ama = startAma(world);
    await ama.see("Choose a provider");
    ama.press(KEYS.escape);
    expect(await ama.child.exited).toBe(4);
    await ama.see("ama auth set");
  });

  test("$EDITOR gets the terminal and the draft, and keybindings.json holds", async () => {
    const world = await createWorld({ files: { "my editor": 'printf "edit: "; read more; echo " $more" >> "$1"' } });
    chmodSync(join(world.cwd, "my editor"), 0o755);
    writeFiles(world.configDir, { "keybindings.json": { "app.externalEditor": "f2", "app.nothing": "f3" } });
    const ama = startAma(world, [], { env: { EDITOR: "sh 'my editor'" } });
    await ama.see(IDLE);
    expect(ama.text()).toContain('"app.nothing"');
    ama.press("one", "\x1bOQ");
    await ama.see("edit:");
    ama.enter("two");
    await ama.see("❯ one two");
    ama.press(" three");
    await ama.see("❯ one two three");
  });

  test("colours follow NO_COLOR, and the background that the terminal reports", async () => {
    const world = await createWorld({ script: () => ({ text: "**Done** with `it`." }) });
    const plain = startAma(world, ["Go"], { env: { NO_COLOR: "1" } });
    await plain.see("Done with `it`.");
    expect(plain.raw()).not.toMatch(/\[[\d;]*m/);

    const light = startAma(world, [], { env: { COLORFGBG: undefined } });
    await light.waitUntil(() => light.raw().includes("\x1b]11;?"));
    light.press("\x1b]11;rgb:ffff/ffff/ffff\x1b\\", "Go", KEYS.enter);
    await light.see("Done with it.");
    expect(light.raw()).toContain("\x1b[38;2;27;86;165mit");
    expect(lastPrompt(world)).toBe("Go");
  });
});
