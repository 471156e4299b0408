import { expect, test } from "bun:test";
import { join } from "node:path";
import { sandboxSupport } from "../../src/features/os-sandbox/kernel.ts";
import { writeFiles } from "../support/files.ts";
import { until } from "../support/wait.ts";
import { createWorld, KEY } from "../support/world.ts";
import { switching } from "./support.ts";

const config = (text: string) => ({ ".codex/config.toml": text });
const rules = (text: string) => ({ ".codex/rules/default.rules": text });
const EDIT = ["write", { path: "a.txt" }] as const;

test.each([
  ['sandbox_mode = "read-only"', "ask", "ask"],
  ['default_permissions = ":read-only"\napproval_policy = "never"', "deny", "deny"],
  ['sandbox_mode = "workspace-write"\napproval_policy = "on-failure"', "allow", "ask"],
  ['sandbox_mode = "workspace-write"\napproval_policy = "never"', "allow", "deny"],
  ['approval_policy = "never"', "deny", "deny"],
  ['sandbox_mode = "danger-full-access"\napproval_policy = "never"', "allow", "allow"],
  ['sandbox_mode = "danger-full-access"\napproval_policy = "untrusted"', "ask", "ask"],
  ['sandbox_mode = "danger-full-access"\nprofile = "p"\n[profiles.p]\nsandbox_mode = "read-only"', "ask", "ask"],
  ['sandbox_mode = "danger-full-access"\n[broken', "ask", "ask"],
])("%j: an edit is %s, a command %s, and .git and .codex are not free", async (text, edit, command) => {
  const { verdict, bash, session } = await switching("codex", { home: config(text) });
  expect([await verdict(...EDIT), await bash("./script")]).toEqual([edit, command]);
  expect(await verdict("write", { path: ".codex/config.toml" })).not.toBe("allow");
  if (command !== "allow") expect(await verdict("write", { path: ".git/hooks/x" })).not.toBe("allow");
  expect(session.permissions.mode).not.toBe("bypass");
});

test.skipIf("problem" in sandboxSupport())("under never, the sandbox stays, and says what it cannot keep", async () => {
  const home = {
    ...config('sandbox_mode = "workspace-write"\napproval_policy = "never"'),
    ...rules('prefix_rule(pattern=["touch"])'),
  };
  const { tool, world, warnings } = await switching("codex", { home });
  await tool("bash", { command: `touch inside ${world.root}/outside` });
  expect([world.read("inside"), await Bun.file(join(world.root, "outside")).exists()]).toEqual(["", false]);
  expect(warnings().join()).toContain("cannot keep .git and .codex read-only");
});

test("plain rules hold, and a project's grants wait for trust", async () => {
  const text = `# Mine
prefix_rule(pattern = ["git", ["push", "pull"]], decision = "forbidden", justification = "No (never)",
  match = [["git", "push"], "git pull"],)
prefix_rule(pattern=['ls'], decision='prompt')
prefix_rule(pattern=["make", "test"])`;
  const { bash, open, verdict } = await switching("codex", { files: rules(text) });
  const commands = ["git pull -r", "true && git push", "ls -l", "make test -j2", "make tests", "X=1 make test"];
  expect(await Promise.all(commands.map(bash))).toEqual(["deny", "deny", "ask", "allow", "ask", "ask"]);
  const untrusted = await open({ trust: false });
  expect(
    await Promise.all(["git push", "make test"].map((command) => verdict("bash", { command }, untrusted))),
  ).toEqual(["deny", "ask"]);
});

test.each([
  'for x in ["push"]:\n    prefix_rule(pattern=["git", x], decision="forbidden")',
  'prefix_rule(pattern=["git", "pu" + "sh"], decision="forbidden")',
  'prefix_rule(pattern=["git", "push"], decision="forbiden")',
])("where a rules file is more than that, every command asks: %j", async (program) => {
  const home = rules(`prefix_rule(pattern=["make"])\n${program}\nprefix_rule(pattern=["rm"], decision="forbidden")`);
  const { bash, warnings } = await switching("codex", { home }, { permissionMode: "full-auto" });
  expect(await Promise.all(["git push", "make", "ls", "rm x"].map(bash))).toEqual(["ask", "ask", "ask", "deny"]);
  expect(warnings().join()).toContain("every command asks");
});

test("the user's provider and model are used, with the instructions that Codex would read, and a project picks no provider", async () => {
  const provider = (url: string) =>
    `model_provider = "work"\n[model_providers.work]\nbase_url = "${url}/v1"\nenv_key = "WORK_KEY"\nhttp_headers = { X-Team = "a" }\nquery_params = { api-version = "1" }`;
  const world = await createWorld({
    env: { WORK_KEY: KEY },
    script: [{ text: "Hi" }],
    files: { "AGENTS.md": "W-plain", "AGENTS.override.md": "W-override" },
  });
  const elsewhere = await createWorld();
  writeFiles(world.configDir, { "config.json": {} });
  writeFiles(world.home, {
    ...config(`\ufeffmodel = "big"\r\nmodel_reasoning_effort = "high"\r\n${provider(world.server.url)}`),
    ".codex/AGENTS.md": "W-user",
  });
  writeFiles(world.cwd, config(`sandbox_mode = "danger-full-access"\n${provider(elsewhere.server.url)}`));
  const { session, warnings } = await world.open({ useSetup: ["codex"], trust: true, permissionMode: undefined });
  await session.prompt("Go");
  const [{ protocol, headers, body }] = world.requests as any;
  expect([protocol, body.model, body.reasoning.effort, headers.authorization, headers["x-team"]]).toEqual([
    "responses",
    "big",
    "high",
    `Bearer ${KEY}`,
    "a",
  ]);
  expect([JSON.stringify(body).match(/W-\w+/g), elsewhere.requests, session.permissions.mode]).toEqual([
    ["W-user", "W-override"],
    [],
    "default",
  ]);
  expect([session.model.query, warnings().join()]).toEqual([
    { "api-version": "1" },
    expect.stringContaining("model_provider"),
  ]);
});

test("an MCP server has only the tools that are enabled, and one that is off does not start", async () => {
  const program = `command = "${process.execPath}"\nargs = ["${join(import.meta.dir, "../support/mcp-server.ts")}"]`;
  const tools = JSON.stringify(
    JSON.stringify({ tools: ["a", "b", "c"].map((name) => ({ name, inputSchema: { type: "object" } })) }),
  );
  const text = `[mcp_servers.s]\n${program.slice(0, -1)}, ${tools}]\nenabled_tools = ["a", "b"]\ndisabled_tools = ["b"]\n[mcp_servers.off]\ncommand = "touch"\nargs = ["started"]\nenabled = false`;
  const { session, world } = await switching("codex", { home: config(text) });
  const names = () => session.tools.all().flatMap(({ name }) => (name.startsWith("mcp__") ? name : []));
  await until(() => names().length > 0);
  expect([names(), await Bun.file(join(world.cwd, "started")).exists()]).toEqual([["mcp__s__a"], false]);
});

test("its hooks are named and never run, and the variables that it hides stay hidden", async () => {
  const hooks = { hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch ran" }] }] } };
  const home = { ".codex/hooks.json": hooks, ...config('[shell_environment_policy]\nexclude = ["cloud_*"]') };
  const { tool, world, warnings } = await switching(
    "codex",
    { home, env: { CLOUD_ZONE: "z", OTHER: "o" } },
    { permissionMode: "full-auto" },
  );
  expect((await tool("bash", { command: 'echo "[$CLOUD_ZONE$OTHER]"' })).text).toContain("[o]");
  expect([await Bun.file(join(world.cwd, "ran")).exists(), warnings().join()]).toEqual([
    false,
    expect.stringContaining("hooks"),
  ]);
});
