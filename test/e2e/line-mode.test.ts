import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../support/files.ts";
import { PLACES, startAma, worldsWith } from "../support/interface.ts";
import { KEYS } from "../support/terminal.ts";
import { call, toolResults } from "../support/wire.ts";
import { KEY } from "../support/world.ts";

describe.each(PLACES)("with the conversation in %s", (place) => {
  const createWorld = worldsWith(place);

  test("/quit names a task that it stops once", async () => {
    const script = [call("bash", { command: "sleep 60", background: true }), { text: "Started." }];
    const ama = startAma(await createWorld({ script }), ["--permission-mode", "full-auto"], { env: { TERM: "dumb" } });
    await ama.see(/mock\/m.*\n>$/);
    ama.enter("Go");
    await ama.see(/Started\..*\n>$/s);
    ama.enter("/quit");
    await ama.see("To go on");
    const [, farewell] = ama.text().split("/quit");
    expect(farewell!.match(/.*sleep 60.*/g)).toEqual([expect.stringContaining("Stopped before")]);
  });

  test("a dumb terminal gets a whole task, approvals and an interrupt, with no escape sequence", async () => {
    const world = await createWorld({
      script: [
        call("write", { path: "a.txt", content: "hi\n" }),
        call("bash", { command: "touch b.txt" }),
        { text: "Done \x1b[31mnow\x1b]0;title\x07.", chunkSize: 2 },
        { fault: { type: "stall", afterEvents: 0 } },
      ],
    });
    const ama = startAma(world, [], { env: { TERM: "dumb" } });
    await ama.see(/mock\/m.*\n>$/);
    ama.enter("Write it");
    await ama.see(/\+hi.*Answer y, n/s);
    ama.enter("yes and also this");
    await ama.see("That is no answer");
    expect(existsSync(join(world.cwd, "a.txt"))).toBe(false);
    ama.enter("y");
    await ama.see(/touch b.txt.*Answer y, n/s);
    ama.enter("4");
    await ama.see("instead?");
    ama.enter("leave b alone");
    await ama.see(/Done now\.\n\(context.*\n>$/);
    expect(world.read("a.txt")).toBe("hi\n");
    expect(toolResults(world.requests.at(-1)!)[1]).toContain("leave b alone");
    expect(JSON.stringify(world.requests.at(-1)!.body)).toContain("yes and also this");

    ama.enter("Think for ever");
    await ama.waitUntil(() => world.requests.length === 4);
    ama.press(KEYS.ctrl("c"));
    await ama.see(/Interrupted\..*>$/s);
    ama.press(KEYS.ctrl("d"));
    expect(await ama.child.exited).toBe(0);
    expect(ama.raw()).not.toContain("\x1b");
  });

  test("what an interrupt left unsent is named before the next prompt", async () => {
    const world = await createWorld({ script: [{ fault: { type: "stall", afterEvents: 0 } }] });
    const ama = startAma(world, ["--no-tui", "Think for ever"]);
    await ama.waitUntil(() => world.requests.length);
    ama.enter("and this");
    await ama.waitUntil(() => readFileSync(world.sessionFiles()[0]!, "utf8").includes("and this"));
    ama.press(KEYS.ctrl("c"));
    await ama.see(/Not sent.*>$|>.*Not sent/s);
    expect(ama.text()).toMatch(/Not sent: and this\n\(context.*\n>$/);
  });

  test("--no-tui takes a key without showing it", async () => {
    const world = await createWorld();
    rmSync(join(world.configDir, "config.json"));
    const ama = startAma(world, ["--no-tui"]);
    await ama.see("nothing to cancel:");
    ama.enter("anthropic");
    await ama.see("Nothing to cancel:");
    ama.enter(KEY);
    await ama.see(/Choose a model.*nothing to cancel:/s);
    ama.enter("2");
    await ama.see(/anthropic\/claude-opus.*\n>$/);
    expect(ama.raw()).not.toContain(KEY);
    expect(readText(world.configDir, "auth.json")).toContain(KEY);
  });

  test("piped input is a prompt or a command a line, and the last run is finished", async () => {
    const world = await createWorld({ script: [{ text: "One." }, { text: "Two.", delayMs: 5 }] });
    const ran = await world.run([], { stdin: "\ufefffirst\r\n\r\n/thinking high\r\nsecond" });
    expect(ran).toEqual({ code: 0, stdout: "One.\nThinking is high.\nTwo.\n", stderr: "" });
    const prompts = world.requests[1]!.body.messages.filter(({ role }) => role === "user");
    expect(prompts.map(({ content }) => content)).toEqual(["first", "second"]);
    expect(JSON.stringify(world.requests[0]!.body.tools)).not.toContain("ask_user");
  });

  test("a piped line never answers an approval, and the exit code tells of it", async () => {
    const world = await createWorld({
      script: [call("bash", { command: "touch a" }), { text: "I may not." }, { text: "What?" }],
    });
    expect((await world.run([], { stdin: "go\ny\n" })).code).toBe(7);
    expect(existsSync(join(world.cwd, "a"))).toBe(false);
    expect(await world.run([], { stdin: "/sesion\n" })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('"session"'),
    });
    expect(await world.run(["--output-format", "text"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("needs -p"),
    });
  });

  test("the agent's commands are children of the conversation's process, and are not told where that is", async () => {
    const world = await createWorld();
    const { child, done } = world.spawn([], { stdin: '!echo "parent $PPID, place [$AMA_CONVERSATION]"\n' });
    const [, parent, told] = /parent (\d+), place \[(.*)\]/.exec((await done).stdout)!;
    expect([Number(parent) === child.pid, told]).toEqual([place === PLACES[0], ""]);
  });
});
