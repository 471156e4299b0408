import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { checkServerConfig } from "../../../src/features/mcp/config.ts";
import { expandVariables } from "../../../src/features/mcp/variables.ts";
import { stdioServer, worldWith } from "../../support/mcp.ts";
import { createWorld } from "../../support/world.ts";

const SECRET = "hunter2";
const KNOWN = "0123456789abcdefghij";

test("a secret is not written to the project's file, and the refusal shows the way", async () => {
  const world = await createWorld({ env: { DEPLOY_TOKEN: KNOWN } });
  const add = (name: string, ...args: string[]) => world.run(["mcp", "add", "--project", name, ...args]);
  const refused: [string[], string][] = [
    [["-e", `API_TOKEN=${SECRET}`, "--", "x"], "${API_TOKEN}"],
    [["-e", `API_TOKEN=\${T:-${SECRET}}`, "--", "x"], "${API_TOKEN}"],
    [["-e", `DB=postgres://me:${SECRET}@db`, "--", "x"], "${PASSWORD}"],
    [["--", "x", `postgres://me:${SECRET}@db/app`], "${PASSWORD}"],
    [["--", "x", "--api-key", SECRET], "${API_KEY}"],
    [["--", "x", `--token=${SECRET}`], "${TOKEN}"],
    [["--", "x", `Server=db;Password=${SECRET};`], "${PASSWORD}"],
    [["--", "x", "--header", `Authorization: Bearer ${SECRET}`], "${AUTHORIZATION}"],
    [["--", "x", `ghp_${SECRET.repeat(5)}`], "${TOKEN}"],
    [["--", "x", KNOWN], "${DEPLOY_TOKEN}"],
    [["https://mcp.test/", "-H", `X-Api-Key: ${SECRET}`], "${X_API_KEY}"],
    [[`https://mcp.test/?a=1&apiKey=${SECRET}`], "${API_KEY}"],
  ];
  for (const [args, suggestion] of refused) {
    const { code, stderr } = await add("s", ...args);
    expect([args, code, stderr]).toEqual([args, 2, expect.stringContaining(suggestion)]);
    expect(stderr).not.toMatch(new RegExp(`${SECRET}|${KNOWN}`));
  }
  expect(existsSync(join(world.cwd, ".mcp.json"))).toBe(false);

  const harmless = [
    "API_TOKEN=${API_TOKEN}",
    "KEY_FILE=./key.pem",
    "AUTH_MODE=oauth",
    "MAX_TOKENS=100",
    "USE_AUTH=true",
  ];
  const words = ["x", "postgres://me:${PW}@db", "--token", "$T", "--no-auth", "serve", "--auth", "--port=1"];
  expect((await add("a", ...harmless.flatMap((each) => ["-e", each]), "--", ...words)).code).toBe(0);
  expect((await add("b", "https://mcp.test/", "-H", "Authorization: Bearer ${T}")).code).toBe(0);
  expect((await world.run(["mcp", "add", "own", "-e", `API_TOKEN=${SECRET}`, "--", "x"])).code).toBe(0);
});

test("doctor, the list and a server's last words show no password", async () => {
  const args = [`postgres://me:${SECRET}@db/app`, "--api-key", SECRET, `--token=${SECRET}`, `a://b:p@${SECRET}@c`];
  const world = await worldWith({
    a: { command: "true", args, disabled: true },
    b: { command: "sh", args: ["-c", 'echo "no $0" >&2', args[0]] },
  });
  for (const command of [["doctor"], ["mcp", "list"], ["mcp", "list", "--json"]]) {
    const { stdout } = await world.run(command);
    expect(stdout).toContain("postgres://me:[redacted]@db/app");
    expect(stdout).not.toContain(SECRET);
  }
});

test("variables are filled in as other programs write them", async () => {
  const env = { A: "$TEAM", B: "${env:TEAM}", C: "team $TEAM/x", D: "${env:NOPE:-none}" };
  const { tool } = await (
    await worldWith({ s: { ...stdioServer().entry, env } }, { env: { TEAM: "blue" } })
  ).openReady();
  expect(JSON.parse((await tool("mcp__s__env", {})).text)).toMatchObject({
    A: "blue",
    B: "blue",
    C: "team blue/x",
    D: "none",
  });
});

test("a dollar that names no variable stays, and a variable that cannot be filled fails its server", () => {
  const fill = (...args: string[]) => expandVariables({ command: "env", args }, { TEAM: "blue", low: "l" }).args;
  const kept = ["$5", "pa$TEAM", "?$filter=a", "a$", "$2b$12$ABC", "bash", "-lc", 'X=1; exec y "$TEAM" $X ${X%/}'];
  expect(fill(...kept)).toEqual(kept);
  expect(fill("$low", "$$TEAM", "$${TEAM}", "a$$b")).toEqual(["l", "$TEAM", "${TEAM}", "a$$b"]);
  for (const text of ["$NOPE", "Bearer $NOPE", "${env:NOPE}"]) expect(() => fill(text)).toThrow("variable NOPE");
  expect(() => fill("${input:key}")).toThrow("${input:key}");
  expect(() => checkServerConfig("s", { command: "x", args: [2 ** 60] })).toThrow("args");
});
