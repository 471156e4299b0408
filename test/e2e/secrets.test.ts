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
