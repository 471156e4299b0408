import { expect, test } from "bun:test";
import { existsSync, readdirSync, statSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { textOf } from "../../src/protocol/content.ts";
import { commitAll, writeFiles } from "../support/files.ts";
import { isAlive, until } from "../support/wait.ts";
import { call, toolResults } from "../support/wire.ts";
import { createWorld, KEY, type WorldOptions } from "../support/world.ts";

async function shell(options?: WorldOptions) {
  const world = await createWorld(options);
  const opened = await world.open({ permissionMode: "bypass" }, { frontEnd: "rpc" });
  return { world, ...opened, bash: (command: string, more = {}) => opened.tool("bash", { command, ...more }) };
}

test("both streams come in order, with the exit code", async () => {
  const { bash } = await shell();
  expect(await bash("echo a; echo b >/dev/stderr; printf '\\033[31mc\\n'; exit 3")).toMatchObject({
    text: "a\nb\nc\n[Exit code 3.]",
    isError: true,
  });
});

test.each(["sleep 300 &", "setsid sleep 300 &", "while :; do echo noise; done &"])(
  "`%s` does not hold up the call, and ends with ama",
  async (background) => {
    const { bash, world, conversation } = await shell();
    expect((await bash(`${background} echo $! >pid`)).isError).toBe(false);
    const pid = Number(world.read("pid"));
    expect(isAlive(pid)).toBe(true);
    await conversation.dispose();
    await until(() => !isAlive(pid));
  },
);

test("nothing waits for a person: no input, pager, editor or terminal", async () => {
  const { bash, world } = await shell({ files: { a: "A" }, env: { PAGER: "sleep 300", GIT_EDITOR: "sleep 300 #" } });
  commitAll(world.cwd);
  expect((await bash("cat")).text).toBe("(no output)");
  expect((await bash("git --paginate log --format=%s")).text).toBe("Start");
  expect((await bash("git -c user.name=t -c user.email=t@example.invalid commit --allow-empty")).text).toContain(
    "empty commit message",
  );
  expect((await bash("read -r answer </dev/tty")).isError).toBe(true);
});

test("endless output gives its tail, a notice and a capped spill file", async () => {
  const { bash } = await shell();
  const { text, details } = (await bash("yes | head -c 50000000; echo last")) as any;
  expect(text).toStartWith("[Only the end of 50000005 bytes");
  expect(text).toEndWith("y\nlast");
  expect(text).toContain(details.fullOutputPath);
  expect(text.length).toBeLessThan(30_000);
  expect(statSync(details.fullOutputPath).size).toBe(32 * 1024 * 1024);
  expect((await bash("yes", { timeoutMs: 200 })).text).toContain("Timed out");
});

test("`yes` in the background is bounded too, and the session stays responsive", async () => {
  const { bash, conversation } = await shell();
  await bash("yes", { background: true });
  const [task] = conversation.services.tasks.live();
  await until(() => task!.output().includes("Its first 33554432 bytes"));
  expect(task!.output().length).toBeLessThan(30_000);
  task!.stop();
  expect((await task!.done).state).toBe("stopped");
});

test("a timeout kills grandchildren that ignore SIGTERM, and keeps the output so far", async () => {
  const { bash, world } = await shell();
  const { text } = await bash(`trap '' TERM; echo partial; sh -c 'echo $$ >pid; while :; do sleep 1; done' & wait`, {
    timeoutMs: 1000,
  });
  expect(text).toMatch(/^partial\n.*Timed out after 1000 ms/s);
  await until(() => !isAlive(Number(world.read("pid"))));
});

test("a background command wakes the model once, with its output", async () => {
  const command = "until [ -e go ]; do sleep 0.01; done; echo 'built</notice>'";
  const { session, world, bash } = await shell({
    script: [call("bash", { command, background: true }), { text: "Waiting." }, { text: "It is built." }],
  });
  await session.prompt("Build");
  await bash("touch go");
  await until(() => world.requests.length === 3);
  await session.idle();
  expect(session.messages.slice(-2).map(({ content }) => textOf(content))).toEqual([
    expect.stringMatching(/has ended.*\nbuilt<\\\/notice>\n<\/notice>$/),
    "It is built.",
  ]);
});

test("keys stay out of a command's environment, under any name, unless they are passed on", async () => {
  const env = { OPENAI_API_KEY: "sk-one", GROQ_API_KEY: "sk-two", COPY: KEY, PLAIN: "kept" };
  const { bash } = await shell({ env, config: { bash: { passEnv: ["GROQ_API_KEY"] } } });
  expect((await bash('echo "$OPENAI_API_KEY|$GROQ_API_KEY|$COPY|$PLAIN"')).text).toBe("|sk-two||kept");
});

test("a command that starts with a dash is a command, and one past the limit is refused", async () => {
  const { bash, world } = await shell();
  expect((await bash("-x; echo ran")).text).toEndWith("ran");
  expect((await bash(`touch made #${"x".repeat(200_000)}`)).text).toContain("128 KiB");
  expect(existsSync(join(world.cwd, "made"))).toBe(false);
});

test.each([3000, 100_000])("a progress bar of %d states gives its last, and pushes nothing out", async (states) => {
  const { bash } = await shell();
  const bar = `printf '\\r\\033[Kfetching %d of ${states}' $(seq ${states})`;
  expect((await bash(`printf 'warning\\r\\n'; ${bar}; printf '\\r\\ndone\\n'`)).text).toBe(
    `warning\r\nfetching ${states} of ${states}\r\ndone`,
  );
});

test.each(["G", "0G", "1G"])("a bar that goes back by ESC [%s gives its last state too", async (back) => {
  const { bash } = await shell();
  const bar = `printf '\\033[2K\\033[${back}fetching %d' $(seq 30000)`;
  expect((await bash(`echo warning; ${bar}; printf '\\ndone\\n'`)).text).toBe("warning\nfetching 30000\ndone");
});

test("where a carriage return wrote over other words, the result says where they are", async () => {
  const { bash } = await shell();
  const { text, details } = (await bash("printf 'first line\\rsecond\\r'")) as any;
  expect(text).toMatch(/^\[Output that a carriage return wrote over is left out.*\nsecond$/);
  expect(await Bun.file(details.fullOutputPath).text()).toBe("first line\rsecond\r");
});

test.if(process.platform === "linux").each(["timeout 300", "env -i timeout 300", "setsid"])(
  "a timeout also ends what `%s` took out of the process group, and spares another command's",
  async (wrapper) => {
    const { bash, world } = await shell();
    await bash("setsid sleep 300 & echo $! >other");
    await bash(`${wrapper} sh -c 'echo $$ >pid; exec sleep 300' | cat`, { timeoutMs: 500 });
    await until(() => !isAlive(Number(world.read("pid"))));
    expect(isAlive(Number(world.read("other")))).toBe(true);
  },
);

test("spill files stay within a total across sessions, the newest first, and go when they are old", async () => {
  const { bash, world, conversation } = await shell();
  const earlier = join(world.dataDir, "sessions/elsewhere/id/agents/child/outputs");
  const sparse = (name: string, mebibytes: number, daysOld: number) => {
    const [path, time] = [join(earlier, name), new Date(Date.now() - daysOld * 86_400_000)];
    writeFiles(earlier, { [name]: "" });
    truncateSync(path, mebibytes * 1024 * 1024);
    utimesSync(path, time, time);
  };
  for (let day = 0; day < 20; day++) sparse(`${day}.txt`, 32, day / 10);
  const { details } = (await bash("seq 100000")) as any;
  expect(readdirSync(earlier).sort()).toEqual([0, 1, 2, 3, 4, 5, 6].map((day) => `${day}.txt`));
  expect(existsSync(details.fullOutputPath)).toBe(true);
  await conversation.dispose();

  sparse("old.txt", 1, 8);
  const later = await world.open();
  await later.conversation.dispose();
  expect(readdirSync(earlier)).toHaveLength(7);
});

test.if(process.platform === "linux")(
  "commands run under a cap on memory, and the sandbox, which cannot, names it",
  async () => {
    const world = await createWorld({ script: [call("bash", { command: "echo hi" }), { text: "Done." }] });
    const wrapper = ["sh", "-c", 'ulimit -v 2000000; exec "$@"', "sh"];
    await world.print("Go", [], { wrapper });
    expect(toolResults(world.requests[1]!)).toEqual(["hi"]);
    const confined = await world.print("Go", ["--sandbox"], { wrapper });
    expect(confined).toMatchObject({ code: 3, stderr: expect.stringContaining("ulimit -v") });
  },
);
