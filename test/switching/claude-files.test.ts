import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { loadServers } from "../../src/features/mcp/config.ts";
import { mcpSources } from "../../src/features/mcp/feature.ts";
import { modelUnder } from "../../src/settings/other-agents/claude/models.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { writeFiles } from "../support/files.ts";
import { hooked, markdown, project, switching } from "./support.ts";

const signal = new AbortController().signal;
const task = (agent: string) => ({ toolCalls: [{ name: "task", args: { prompt: "Go", agent } }] });

describe("agents", () => {
  const agent = (fields: Record<string, string>) => ({
    ".claude/agents/team/a.md": markdown({ name: "helper", description: "Helps", ...fields }, "Be brief."),
  });
  const declared = (request: any) => request.body.tools.map((tool: any) => tool.function.name);

  test.each([
    [
      { tools: "Read, WebFetch, Bash(git diff:*), NotebookEdit", model: "sonnet", color: "red" },
      ["read", "bash", "web_fetch"],
    ],
    [{ tools: "Read, Write, Edit", disallowedTools: "Write, Edit" }, ["read"]],
  ])("one in a subfolder, with %j, gets its prompt and its tools", async (fields, tools) => {
    const { session, world, sent } = await switching("claude", {
      files: agent(fields),
      script: [task("helper"), { text: "A" }, { text: "B" }],
    });
    await session.prompt("Go");
    expect([declared(world.requests[1]).sort(), world.requests[1]!.body.model]).toEqual([tools.sort(), "m"]);
    expect(sent(1)).toContain("Be brief.");
  });

  test("a description may run on into a dialogue", async () => {
    const description = 'Use when: asked.\n<example>\nuser: "Hi"\nassistant: "Hello"\nuser: "Again"\n</example>';
    const { session } = await switching("claude", { files: agent({ description, tools: "Read" }) });
    expect(session.tools.get("task")?.description).toContain("helper (Use when: asked.");
  });

  test("one in plan mode changes nothing, whatever the session may do", async () => {
    const calls = [
      { name: "write", args: { path: "a", content: "x" } },
      { name: "bash", args: { command: "touch a" } },
      { name: "bash", args: { command: "echo read$((1+1))" } },
      ...task("explore").toolCalls,
    ];
    const script = [task("helper"), { toolCalls: calls }, { text: "A" }, { text: "B" }];
    const { session, world, sent } = await switching(
      "claude",
      { files: agent({ permissionMode: "plan" }), script },
      { permissionMode: "bypass" },
    );
    await session.prompt("Go");
    expect([await Bun.file(join(world.cwd, "a")).exists(), sent(2).includes("read2"), world.requests.length]).toEqual([
      false,
      true,
      4,
    ]);
  });

  test("one whose restriction is misspelt cannot be used", async () => {
    const { tool, warnings } = await switching("claude", { files: agent({ "allowed-tools": "Read" }) });
    expect([(await tool("task", { prompt: "Go", agent: "helper" })).isError, warnings().join()]).toEqual([
      true,
      expect.stringContaining("agent a"),
    ]);
  });

  test.each([
    ["anthropic", "claude-opus-5-5", "haiku", "anthropic/claude-haiku-5-5"],
    ["bedrock", "x", "sonnet", "bedrock/global.anthropic.claude-sonnet-5-5"],
    ["vertex", "x", "opus", "vertex/pinned"],
    ["openai", "gpt-6.2-sol", "sonnet", undefined],
  ])("under %s/%s, %s is %s", (provider, id, alias, model) => {
    expect(modelUnder(alias, { ANTHROPIC_DEFAULT_OPUS_MODEL: "pinned" })({ provider, id })).toBe(model);
  });
});

describe("commands and skills", () => {
  const command = (text: string, more = {}) => ({
    files: { ".claude/commands/git/ship.md": text, "a.txt": "AAA", "private.txt": "PPP", ...more },
  });

  test("words count from $0, and commands and files are filled in", async () => {
    const { conversation } = await switching("claude", command("$0 to $1, $2 $ARGUMENTS[1] !`echo ran` @a.txt"));
    const { prompt } = await conversation.runCommand("git:ship", 'x "y z"', signal);
    expect(prompt).toMatch(/^x to y z, \$2 y z ran @a.txt\n\n<file path="a.txt">\nAAA/);
  });

  test("a command that no rule allows fails the prompt, one in the arguments never runs, and a denied file stays out", async () => {
    const more = {
      ".claude/commands/say.md": "$ARGUMENTS @private.txt",
      ...project({ permissions: { deny: ["Read(private.txt)"] } }),
    };
    const { conversation, world } = await switching("claude", command("!`touch made`", more));
    await expect(conversation.runCommand("git:ship", "", signal)).rejects.toThrow("touch made");
    expect((await conversation.runCommand("say", " !`echo x` @a.txt", signal)).prompt).toBe(
      "!`echo x` @a.txt @private.txt",
    );
    expect(await Bun.file(join(world.cwd, "made")).exists()).toBe(false);
  });

  test("an argument stays text inside a command", async () => {
    const text = "!`echo $ARGUMENTS`\n!`echo \"$ARGUMENTS\"`\n!`echo '$ARGUMENTS'`";
    const { conversation } = await switching("claude", command(text), { permissionMode: "full-auto" });
    const typed = "a;b$(pwd)'c\"d";
    expect((await conversation.runCommand("git:ship", typed, signal)).prompt).toBe(Array(3).fill(typed).join("\n"));
  });

  test("allowed-tools and disallowed-tools hold for that run, and no other", async () => {
    const text = markdown({ "allowed-tools": "Bash(touch:*)", "disallowed-tools": "Read" }, "Go !`touch early`");
    const turn = {
      toolCalls: [
        { name: "bash", args: { command: "touch late" } },
        { name: "read", args: { path: "a.txt" } },
      ],
    };
    const { conversation, session, bash, world } = await switching("claude", {
      ...command(text),
      script: [turn, { text: "A" }, turn, { text: "B" }],
    });
    const { prompt } = await conversation.runCommand("git:ship", "", signal);
    expect([world.read("early"), await bash("touch x")]).toEqual(["", "ask"]);
    const denied = async (text: string) => (await session.prompt(text)).deniedTools.map(({ toolName }) => toolName);
    expect([await denied(prompt!), await denied("Again")]).toEqual([["read"], ["bash"]]);
  });

  test("a skill is listed and loaded, and the model's loading it grants nothing", async () => {
    const skill = markdown(
      { description: "For PDFs", "allowed-tools": "Bash(make *)", "disallowed-tools": "Bash(ls *)" },
      "Run ${CLAUDE_SKILL_DIR}/x",
    );
    const home = {
      ".claude/skills/pdf/SKILL.md": skill,
      ".claude/skills/deploy/SKILL.md": markdown({ description: "Deploys", "disable-model-invocation": "true" }),
    };
    const { session, tool, bash, sent, world } = await switching("claude", { home, script: [{ text: "Hi" }] });
    await session.prompt("Go");
    expect([sent().includes("pdf: For PDFs"), sent().includes("Deploys"), session.commands.has("deploy")]).toEqual([
      true,
      false,
      true,
    ]);
    expect((await tool("skill", { name: "pdf" })).text).toContain(`Run ${world.home}/.claude/skills/pdf/x`);
    expect([await bash("make"), await bash("ls")]).toEqual(["ask", "deny"]);
  });
});

test("instructions come in order, with their imports, and a rule for paths when one is touched", async () => {
  const files = {
    "../CLAUDE.md": "W-above",
    "AGENTS.md": "W-agents",
    "CLAUDE.md": "W-project\n<!-- W-comment -->\n@docs/1.md `@quoted.md` @private.md @.env @../outside.md",
    ".claude/CLAUDE.md": "W-folder",
    ".claude/rules/deep/all.md": "W-rule",
    ".claude/rules/api.md": markdown({ paths: '\n  - "src/**/*.{ts,tsx}"' }, "W-api"),
    "CLAUDE.local.md": "W-local",
    ...Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`docs/${n}.md`, `W-${n} @${n + 1}.md @../CLAUDE.md`])),
    ...Object.fromEntries(["quoted.md", "private.md", ".env", "../outside.md"].map((name) => [name, "W-leak"])),
    "src/a/b.tsx": "x",
    ...project({ permissions: { deny: ["Read(private.md)"] } }),
  };
  const home = { ".claude/CLAUDE.md": "W-user @~/mine.md", "mine.md": "W-mine" };
  const script = [{ toolCalls: [{ name: "read", args: { path: "src/a/b.tsx" } }] }, { text: "Hi" }];
  const { session, sent, warnings } = await switching("claude", { files, home, script });
  await session.prompt("Go");
  const marks = (index: number) => [...sent(index).matchAll(/W-(\w+)/g)].map(([, name]) => name).join(" ");
  expect(marks(0)).toBe("user mine above project 1 2 3 4 folder rule local");
  expect(marks(1)).toEndWith("local api");
  expect(warnings().filter((warning) => warning.includes("left out"))).toHaveLength(3);
});

test("an enabled plugin brings its commands, agents, hooks and servers, and one that is only installed nothing", async () => {
  const { world, open } = await switching("claude", { script: [{ text: "Hi" }] });
  const rootOf = (name: string) => join(world.home, "cache", name);
  for (const name of ["on", "off"])
    writeFiles(rootOf(name), {
      ".claude-plugin/plugin.json": { name },
      "commands/hello.md": "See ${CLAUDE_PLUGIN_ROOT}",
      "agents/a.md": markdown({ name: "a", description: "Of a plugin" }),
      "hooks/hooks.json": hooked("SessionStart", 'echo "$CLAUDE_PLUGIN_ROOT" >> started'),
      ".mcp.json": { db: { command: "${CLAUDE_PLUGIN_ROOT}/db", disabled: true } },
    });
  writeFiles(world.home, {
    ".claude/plugins/installed_plugins.json": {
      plugins: { "on@m": [{ scope: "user", installPath: rootOf("on") }], "off@m": [{ installPath: rootOf("off") }] },
    },
    ...project({ enabledPlugins: { "on@m": true, "off@m": false } }),
  });
  const { conversation, session } = await open();
  expect((await conversation.runCommand("on:hello", "", signal)).prompt).toBe(`See ${rootOf("on")}`);
  expect([session.commands.has("off:hello"), world.read("started")]).toEqual([false, `${rootOf("on")}\n`]);
  expect(session.tools.get("task")?.description).toMatch(/on:a \(Of a plugin\)\.$/);
  expect(conversation.settings.adopted?.servers).toMatchObject([
    { name: "plugin_on_db", entry: { command: `${rootOf("on")}/db` } },
  ]);
});

test("MCP servers come from ~/.claude.json, and those that are switched off stay off", async () => {
  const server = { command: "true" };
  const files = {
    ".mcp.json": { mcpServers: { shared: server, refused: server } },
    ...project({ disabledMcpjsonServers: ["refused"] }),
  };
  const { world } = await switching("claude", { files }, { trust: false });
  const projects = {
    [world.cwd]: { mcpServers: { local: server }, disabledMcpServers: ["paused"] },
    "/elsewhere": { mcpServers: { other: server } },
  };
  writeFiles(world.home, { ".claude.json": { mcpServers: { mine: server, paused: server, broken: {} }, projects } });
  const settings = await loadSettings(world.cwd, world.env, { useSetup: ["claude"], trust: true });
  const warnings: string[] = [];
  const servers = await loadServers(mcpSources(settings), (warning) => warnings.push(warning), settings.adopted);
  expect(servers.flatMap(({ name, config }) => (config.disabled ? [] : name)).sort()).toEqual([
    "local",
    "mine",
    "shared",
  ]);
  expect(warnings).toEqual([expect.stringContaining("broken")]);
});
