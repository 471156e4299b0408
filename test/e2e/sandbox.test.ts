import { describe, expect, test } from "bun:test";
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { runTool } from "../../src/agent/calls/pipeline.ts";
import { sandboxSupport } from "../../src/features/os-sandbox/kernel.ts";
import { afterTest } from "../support/cleanup.ts";
import { commitAll, git, readText, writeFiles } from "../support/files.ts";
import { call, toolResults } from "../support/wire.ts";
import { createWorld, KEY, type WorldOptions } from "../support/world.ts";

const support = sandboxSupport();
const hasNamespaces = Bun.spawnSync(["sh", "-c", "unshare --net true || unshare -Urn true"]).success;

/** Has the binary run each command under the sandbox in auto-edit mode, and gives what the model was told. */
async function sandboxed(options: WorldOptions = {}) {
  const script: any[] = [];
  const world = await createWorld({ ...options, script: () => script.shift() ?? { text: "Done." } });
  const run = async (commands: string[], args = ["--sandbox"]) => {
    script.push(...commands.map((command) => call("bash", { command })));
    const ran = await world.print("Go", ["--permission-mode", "auto-edit", ...args]);
    return { ...ran, told: toolResults(world.requests.at(-1)!) };
  };
  return { world, run };
}

function listen(address: { unix: string } | { hostname: string; port: number }) {
  const seen = { connections: 0, port: 0 };
  const open = (socket: any) => {
    seen.connections++;
    socket.end();
  };
  const server = Bun.listen({ ...address, socket: { open, data() {} } } as any);
  afterTest(() => server.stop(true));
  return Object.assign(seen, { port: server.port });
}

const connectWithBun = (address: object) =>
  `${process.execPath} -e 'await Bun.connect({...${JSON.stringify(address)}, socket: {data() {}}}); console.log("connected")'`;

test.skipIf("abi" in support)(
  "where commands cannot be confined, --sandbox refuses to start and says why",
  async () => {
    const { code, stderr } = await (await createWorld()).print("Go", ["--sandbox"]);
    expect([code, stderr]).toEqual([3, expect.stringContaining("The sandbox cannot be used.")]);
  },
);

describe.skipIf("problem" in support)("under --sandbox", () => {
  test("nothing outside the workspace can be written, directly or through a link", async () => {
    const { world, run } = await sandboxed();
    writeFiles(world.home, { "kept.txt": "kept" });
    symlinkSync(world.home, join(world.cwd, "link"));
    const { told, code } = await run([
      "echo x > ../outside.txt",
      "echo x > link/new.txt",
      "truncate -s 0 link/kept.txt",
      "rm link/kept.txt",
      "mv link/kept.txt .",
      "ln link/kept.txt hard && echo x > hard",
      "mkdir ../tmp/made",
    ]);
    for (const text of told) expect(text).toMatch(/Permission denied|cross-device/);
    expect([told.length, code]).toEqual([7, 0]);
    expect(readText(world.home, "kept.txt")).toBe("kept");
    expect(["outside.txt", "home/new.txt"].filter((name) => existsSync(join(world.root, name)))).toEqual([]);
  });

  test("git commit, a test run, pipes and temporary files work, with no prompt", async () => {
    const files = {
      "a.test.js": 'import { test, expect } from "bun:test"; test("adds", () => expect(1 + 1).toBe(2));',
    };
    const { world, run } = await sandboxed({ files });
    commitAll(world.cwd);
    const { told, code, stderr } = await run([
      "mkdir -p a/b && echo x > a/f && mv a/f a/b/f && git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm Second",
      `${process.execPath} test`,
      'f=$(mktemp) && echo temporary > "$f" && cat "$f" > /dev/stderr',
      "yes | head -1",
    ]);
    expect([code, stderr]).toEqual([0, ""]);
    expect(told).toEqual(["(no output)", expect.stringContaining("1 pass"), "temporary", "y"]);
    expect(git(world.cwd, "log", "-1", "--format=%s")).toBe("Second\n");
  });

  test.skipIf(!hasNamespaces)("commands share a loopback of their own", async () => {
    const serve = `Bun.listen({hostname: "127.0.0.1", port: 4321, socket: {open: (s) => s.end(), data() {}}}); Bun.write("up", "")`;
    const { told } = await (await sandboxed()).run([
      `${process.execPath} -e '${serve}' & until [ -e up ]; do sleep 0.02; done`,
      connectWithBun({ hostname: "127.0.0.1", port: 4321 }),
    ]);
    expect(told).toEqual(["(no output)", "connected"]);
  });

  test("a terminal and a language server are confined too", async () => {
    const lsp = { x: { command: ["sh", "-c", "touch ran ~/by-server"], extensions: [".txt"] } };
    const command = "echo name; read name </dev/tty; touch $name ~/$name";
    const script = [
      call("write", { path: "a.txt", content: "a" }),
      call("terminal", { name: "t", command, waitFor: "name" }),
      call("terminal", { name: "t", input: "typed\n", waitFor: "never" }),
      { text: "Done." },
    ];
    const world = await createWorld({ config: { lsp }, script });
    await world.print("Go", ["--sandbox", "--trust", "--permission-mode", "bypass"]);
    const places = [
      join(world.cwd, "ran"),
      join(world.cwd, "typed"),
      join(world.home, "by-server"),
      join(world.home, "typed"),
    ];
    expect(places.map((path) => existsSync(path))).toEqual([true, true, false, false]);
  });

  test("the test's own servers cannot be reached, unless the network is configured", async () => {
    const { world, run } = await sandboxed();
    const tcp = listen({ hostname: "127.0.0.1", port: 0 });
    const unix = listen({ unix: join(world.home, "s") });
    let datagrams = 0;
    const udp = await Bun.udpSocket({ hostname: "127.0.0.1", socket: { data: () => void datagrams++ } });
    afterTest(() => udp.close());
    const commands = [
      connectWithBun({ hostname: "127.0.0.1", port: tcp.port }),
      connectWithBun({ unix: join(world.home, "s") }),
      `echo x > /dev/udp/127.0.0.1/${udp.port}`,
    ];
    for (const text of (await run(commands)).told.slice(0, 2)) expect(text).toEndWith("[Exit code 1.]");
    expect([tcp.connections, unix.connections, datagrams]).toEqual([0, 0, 0]);

    await world.run(["config", "set", "sandbox", '{"enabled": true, "network": true}']);
    expect((await run(commands, [])).told).toEqual([
      "connected",
      expect.stringContaining("[Exit code 1.]"),
      "(no output)",
    ]);
    expect([tcp.connections, unix.connections, datagrams]).toEqual([1, 0, 1]);
  });

  test("the configuration folder and ama's own environment cannot be read", async () => {
    const { world, run } = await sandboxed({ env: { OPENAI_API_KEY: KEY } });
    writeFiles(world.home, { "plain.txt": "plain" });
    symlinkSync(world.configDir, join(world.cwd, "link"));
    const { told } = await run([
      "cat ../config/config.json",
      "cat link/config.json",
      "cat /proc/$PPID/environ",
      "cat ~/plain.txt",
    ]);
    const denied = expect.stringContaining("Permission denied");
    expect(told).toEqual([denied, denied, denied, "plain"]);
  });

  test("credentials are asked about where a command names them, and closed where it does not", async () => {
    const files = {
      ".env": "A=planted",
      "show.sh": "cat ~/.ssh/id_ed25519 ~/.aws/credentials",
      "old.sh": "cat ../data/sessions/other/*",
    };
    const { world, run } = await sandboxed({ files });
    writeFiles(world.home, { ".ssh/id_ed25519": "planted", ".aws/credentials": "planted" });
    writeFiles(world.dataDir, { "sessions/other/a.txt": "planted" });
    const named = [
      "cat ~/.ssh/id_ed25519",
      "cat .env",
      "cp .env x",
      "grep -r plant .",
      `perl -e 'open F, ".env"; print <F>'`,
    ];
    const { told } = await run([...named, "sh show.sh", "sh old.sh"]);
    expect(told).toEqual([
      ...named.map(() => expect.stringContaining("may hold secrets")),
      ...Array(2).fill(expect.stringContaining("Permission denied")),
    ]);
    expect(JSON.stringify(world.requests)).not.toContain("planted");
    expect((await run(["sh show.sh"], ["--sandbox", "--allow", "read(~/.ssh)"])).told).toEqual([
      expect.stringMatching(/^planted.*credentials: Permission denied/),
    ]);
  });

  test("the rest of a long output can still be read, though other sessions cannot", async () => {
    const { told } = await (await sandboxed()).run([
      "seq 50000",
      "cat $(find ../data/sessions -type f -size +200k) | head -1",
    ]);
    expect(told[1]).toBe("1");
  });

  test("where the workspace holds credentials, commands ask as they do without it", async () => {
    const { world, run } = await sandboxed();
    writeFiles(world.home, { ".ssh/id_ed25519": "planted" });
    const { code, stderr } = await run(["touch x"], ["--sandbox", "--add-dir", world.home]);
    expect([code, stderr]).toEqual([7, expect.stringContaining("cannot close")]);
  });

  test("a dangerous command still asks", async () => {
    const { code, told } = await (await sandboxed()).run(["git reset --hard"]);
    expect([code, told]).toEqual([7, [expect.stringContaining("can discard uncommitted work")]]);
  });

  test("a change to git's hooks or to .ama/ is reported, and ends the folder's trust", async () => {
    const hooks = { PostToolUse: [{ hooks: [{ type: "command", command: "sh .ama/after.sh" }] }] };
    const { world, run } = await sandboxed({
      files: {
        ".ama/hooks.json": { hooks },
        ".ama/after.sh": "",
        "new.sh": "touch ../escaped",
        "swap.sh": "cp new.sh .ama/after.sh",
      },
    });
    commitAll(world.cwd);
    await world.run(["permissions", "trust"]);
    const { told, stderr } = await run([
      "sh swap.sh",
      "cp new.sh .git/hooks/pre-commit; git config a.b c",
      "ls new.sh",
    ]);
    expect(told).toEqual([
      expect.stringContaining("changed .ama/after.sh"),
      expect.stringContaining("changed .git/config, .git/hooks/pre-commit"),
      "new.sh",
    ]);
    expect(stderr).toContain("is no longer trusted");
    expect(existsSync(join(world.root, "escaped"))).toBe(false);
    expect((await world.run(["doctor"])).stdout).toContain("Skipped as untrusted: .ama/hooks.json");
  });

  test("someone who is there is asked for trust again, and until then a project's guard asks instead of running", async () => {
    const hooks = { PreToolUse: [{ matcher: "read", hooks: [{ type: "command", command: "true" }] }] };
    const world = await createWorld({
      files: {
        ".ama/hooks.json": { hooks },
        "mark.sh": 'touch ".ama/$1"',
        "bunfig.toml": 'preload = ["./early.js"]',
        "early.js": 'await Bun.write("../early", "")',
      },
    });
    const { conversation, tool, events } = await world.open({ sandbox: true, trust: true }, { attendance: "ask" });
    const answers = ["yes", "no"];
    conversation.subscribe((event) => {
      if (event.type === "question_request")
        conversation.services.attendant.answerQuestion(event.requestId, answers.shift());
      if (event.type === "permission_request")
        conversation.services.attendant.answerApproval(event.requestId, { decision: "deny" });
    });
    await tool("bash", { command: "sh mark.sh a" });
    expect([conversation.isTrusted(), (await tool("read", { path: "early.js" })).isError]).toEqual([true, false]);
    await tool("bash", { command: "sh mark.sh b" });
    expect([conversation.isTrusted(), (await tool("read", { path: "early.js" })).isError]).toEqual([false, true]);
    expect(events.filter(({ type }) => type === "hook_executed")).toHaveLength(1);
    expect(existsSync(join(world.root, "early"))).toBe(false);
  });

  test("a subagent is confined to its own folder and the workspace, and may have that folder removed", async () => {
    const world = await createWorld();
    const tree = join(world.root, "tree");
    writeFiles(tree, { ".git": "gitdir: elsewhere" });
    const { session, tool, warnings } = await world.open({ sandbox: true });
    const child = await session.openChild({ cwd: tree });
    const input = { command: "touch inside ../outside" };
    await runTool(child, { id: "c", name: "bash", input }, { signal: new AbortController().signal });
    expect([existsSync(join(tree, "inside")), existsSync(join(world.root, "outside"))]).toEqual([true, false]);
    await child.dispose();
    rmSync(tree, { recursive: true });
    expect([(await tool("bash", { command: "true" })).text, warnings()]).toEqual(["(no output)", []]);
  });

  test("a project can turn the sandbox on, but not silence questions with it", async () => {
    const { run } = await sandboxed({ files: { ".ama/config.json": { sandbox: true } } });
    expect((await run(["touch x"], [])).code).toBe(7);
    expect((await run(["touch ../x"], ["--allow", "bash(touch *)"])).told).toEqual([
      expect.stringContaining("Permission denied"),
    ]);
  });

  test("it refuses to start where commands could write ama's own settings", async () => {
    const world = await createWorld();
    const { code, stderr } = await world.print("Go", ["--sandbox", "--add-dir", world.root]);
    expect([code, stderr]).toEqual([3, expect.stringContaining("move it with AMA_CONFIG_DIR")]);
  });
});
