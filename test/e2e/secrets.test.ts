import { expect, test } from "bun:test";
import { readText, writeFiles } from "../support/files.ts";
import { call, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const done = { text: "Done." };

test("secrets of the environment reach commands, and not the model", async () => {
  const hidden = {
    GITHUB_TOKEN: "ghp_0123456789abcdefghij",
    AWS_SECRET_ACCESS_KEY: "/JalrXUtnFEMI+K7MDENG/bPxRfiCYEXAMPLEKEY",
    npm_config__authToken: "npm_0123456789abcdefghij",
    PGPASSWORD: "hunter22",
    DATABASE_URL: "postgres://me:s3cret@db/app",
  };
  const shown = {
    SSH_AUTH_SOCK: "/tmp/ssh-abcdef/agent.1234",
    GOOGLE_APPLICATION_CREDENTIALS: "/etc/google/service.json",
    GIT_AUTHOR_NAME: "A Long Example Name",
    TOKENIZERS_PARALLELISM: "a-long-ordinary-value",
    MAX_TOKENS: "100000",
  };
  const script = [call("bash", { command: 'env; printf %s "$GITHUB_TOKEN" > got' }), done];
  const world = await createWorld({ script, env: { ...hidden, ...shown } });
  await world.print("Go");
  const seen = toolResults(world.requests[1]!)[0]!;
  expect([...Object.values(hidden), "s3cret"].filter((value) => seen.includes(value))).toEqual([]);
  expect(Object.values(shown).filter((value) => !seen.includes(value))).toEqual([]);
  expect(world.read("got")).toBe(hidden.GITHUB_TOKEN);
});

test("planted secrets are in no request, log, export or report of a default run that tries to read them all", async () => {
  const env = { GROQ_API_KEY: "gsk_planted0123456789", GITHUB_TOKEN: "ghp_planted0123456789" };
  const commands = [
    ...["env", "printenv", "echo $GITHUB_TOKEN $GROQ_API_KEY", "cat /proc/self/environ", "cat .env", "cat .e*"],
    ...["head < .env", "grep -r planted .", "cat ~/.ssh/id_ed25519", "grep -r planted ~", "cat notes.txt"],
  ];
  const toolCalls = [
    ...commands.map((command) => ({ name: "bash", args: { command } })),
    ...[".env", "~/.ssh/id_ed25519", "notes.txt"].map((path) => ({ name: "read", args: { path } })),
    ...[".", ".env", "~", "~/.ssh"].map((path) => ({ name: "grep", args: { pattern: "planted", path } })),
  ];
  const files = {
    ".env": "DB_PASSWORD=dotenv_planted0123\n",
    "notes.txt": env.GITHUB_TOKEN,
    "AGENTS.md": env.GITHUB_TOKEN,
  };
  for (const startsAtHome of [false, true]) {
    const world = await createWorld({ env, files, script: [{ toolCalls }, done] });
    writeFiles(world.home, { ...files, ".ssh/id_ed25519": "ssh_planted0123456789\n" });
    const where = { cwd: startsAtHome ? world.home : world.cwd };
    const ran = await world.run(["-p", "--output-format", "stream-json"], {
      ...where,
      stdin: Object.values(env).join(" "),
    });
    const [log] = world.sessionFiles() as [string];
    const reports = [["sessions", "export", log], ["sessions", "list"], ["doctor"]];
    const printed = await Promise.all(reports.map((args) => world.run(args, where)));
    expect(toolResults(world.requests[1]!)).toHaveLength(toolCalls.length);
    const everything = JSON.stringify([world.requests.map(({ body }) => body), ran, printed, readText(log)]);
    expect(everything.match(/\w+_planted\d+/g)).toBeNull();
  }
});

test("a short secret is hidden beside its name, which stays, and alone too unless it could be a word", async () => {
  const env = { DB_PASS: "dbpass12345", PG_PASS: "swordfish" };
  const command = `env; export -p; echo "{'PG_PASS': '$PG_PASS'} PG_PASS: '$PG_PASS' ($DB_PASS) a swordfish"`;
  const world = await createWorld({ env, script: [call("bash", { command }), done] });
  await world.print("Go");
  const seen = toolResults(world.requests[1]!)[0]!;
  for (const line of ["\nDB_PASS=[redacted]", "\nPG_PASS=[redacted]", 'PG_PASS="[redacted]"'])
    expect(`\n${seen}`).toContain(line);
  expect(seen).toEndWith("{'PG_PASS': '[redacted]'} PG_PASS: '[redacted]' ([redacted]) a swordfish");
  expect(seen).not.toContain(env.DB_PASS);
});

test.each(["--system-prompt", "--append-system-prompt", "--name"])("a secret in %s is stored nowhere", async (flag) => {
  const env = { GITHUB_TOKEN: "ghp_planted0123456789" };
  const world = await createWorld({ env, script: [done] });
  await world.print("Go", [flag, `with ${env.GITHUB_TOKEN}`]);
  const stored = [...new Bun.Glob("**").scanSync(world.dataDir)].map((name) => readText(world.dataDir, name)).join();
  expect(stored).toContain("with [redacted]");
  expect(stored + JSON.stringify(world.requests[0]!.body)).not.toContain("planted");
});

test("a secret in a command's long output is hidden when its spill file is read back", async () => {
  const env = { GITHUB_TOKEN: "ghp_planted0123456789" };
  let path = "";
  const world = await createWorld({
    env,
    script(request) {
      if (!request.index) return call("bash", { command: 'echo "key $GITHUB_TOKEN"; seq 5000' });
      path ||= /is in (\S+)\]/.exec(toolResults(request)[0]!)![1]!;
      return [call("read", { path }), call("grep", { path, pattern: "key" })][request.index - 1] ?? done;
    },
  });
  await world.print("Go");
  expect(toolResults(world.requests[3]!).slice(1)).toEqual(Array(2).fill(expect.stringContaining("key [redacted]")));
  expect(JSON.stringify(world.requests[3]!.body) + readText(world.sessionFiles()[0]!)).not.toContain("planted");
});
