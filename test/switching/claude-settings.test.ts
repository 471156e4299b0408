import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { Adopted } from "../../src/settings/other-agents/adopted.ts";
import { readClaude } from "../../src/settings/other-agents/claude/setup.ts";
import { readText, tempDir, writeFiles } from "../support/files.ts";
import { startAma } from "../support/interface.ts";
import { createWorld } from "../support/world.ts";
import { hooked, markdown, project, switching } from "./support.ts";

const allow = (...rules: string[]) => ({ allow: rules });
const deny = (...rules: string[]) => ({ deny: rules, defaultMode: "acceptEdits" });
const PATCH = "*** Begin Patch\n*** Add File: sub/x.pem\n+x\n*** End Patch";

describe("rules mean what they mean there", () => {
  test.each<[object, string, object, string]>([
    [allow("Bash(make test:*)"), "bash", { command: "make test -j2" }, "allow"],
    [allow("Bash(make test:*)"), "bash", { command: "make test:unit" }, "ask"],
    [allow("Bash(find *)"), "bash", { command: "find . -name x -delete" }, "ask"],
    [allow("Bash(make ?)"), "bash", { command: "make a" }, "ask"],
    [allow("Bash(make a && make b)"), "bash", { command: "make a && make b" }, "allow"],
    [allow("Bash(cp *)"), "bash", { command: "cp x .git/hooks/pre-commit" }, "ask"],
    [allow("*", "bash(make)"), "bash", { command: "make" }, "ask"],
    [allow("mcp__*"), "mcp__s__t", {}, "ask"],
    [allow("mcp__s"), "mcp__s__t", {}, "allow"],
    [allow("Write(src/**)"), "write", { path: "src/a" }, "ask"],
    [allow("Edit"), "write", { path: "src/a" }, "ask"],
    [allow("Edit(/src/**)"), "write", { path: "src/a" }, "allow"],
    [allow("Edit(../home/**)"), "write", { path: "../home/a" }, "ask"],
    [deny("Bash(make a && make b)"), "bash", { command: "command 'make' a && make b | head # why" }, "deny"],
    [allow("Edit(src/**)", "Edit(!src/keep/**)"), "write", { path: "src/keep/a" }, "ask"],
    [deny("Bsah(git\u00a0push *)"), "bash", { command: "git push" }, "deny"],
    [allow("Edit(/tmp/**)"), "write", { path: "/tmp/a" }, "ask"],
    [allow("WebFetch(domain:a.invalid)"), "web_fetch", { url: "https://a.invalid/x" }, "allow"],
    [allow("WebFetch(domain:*.a.invalid)"), "web_fetch", { url: "https://b.c.a.invalid" }, "allow"],
    [allow("WebFetch(domain:a.*)"), "web_fetch", { url: "https://a.other.invalid" }, "ask"],
    [deny("WebFetch(domain:a.invalid)"), "web_fetch", { url: "https://A.invalid:8443" }, "deny"],
    [deny("Read(./.env)"), "read", { path: "sub/deep/.ENV" }, "deny"],
    [deny("Read(secrets/**)"), "grep", { pattern: "x", path: "sub/Secrets" }, "deny"],
    [deny("Read(*.pem)"), "write", { path: "sub/x.pem" }, "deny"],
    [deny("Read(*.pem)"), "apply_patch", { input: PATCH }, "deny"],
    [deny("Edit"), "apply_patch", { input: PATCH }, "deny"],
    [deny("Read(/src/**)"), "read", { path: "src/a" }, "deny"],
    [deny("Write(src/**)"), "write", { path: "src/a" }, "deny"],
    [deny("Agent(Explore)"), "task", { prompt: "x", agent: "explore" }, "deny"],
    [deny("Agent(Explore)"), "task", { prompt: "Explore" }, "allow"],
    [deny("Bash(run_in_background:true)"), "bash", { command: "ls", background: true }, "deny"],
    [deny("Bash(run_in_background:true)"), "bash", { command: "ls" }, "allow"],
    [deny("mcp__my.server__t"), "mcp__my_server__t", {}, "deny"],
    [deny("MultiEdit(src/**)"), "edit", { path: "src/a" }, "deny"],
    [deny(), "write", { path: ".envrc" }, "ask"],
    [deny(), "write", { path: "src/a" }, "allow"],
  ])("%j: %s %j is %s", async (permissions, tool, input, expected) => {
    expect(await (await switching("claude", { files: project({ permissions }) })).verdict(tool, input)).toBe(expected);
  });
});

test("a project's grants wait for trust, in its local file too, and its restrictions do not", async () => {
  const permissions = {
    ...allow("Bash(make)"),
    ask: ["Bash(ls)"],
    deny: ["Bash(pwd)"],
    additionalDirectories: ["../home"],
    defaultMode: "acceptEdits",
  };
  const settings = { permissions, env: { WHO: "project" }, ...hooked("SessionStart", "touch ran") };
  const files = { ".claude/settings.local.json": settings, ".claude/commands/x.md": "Hi" };
  const { world, session, bash, warnings, open, verdict } = await switching("claude", { files }, { trust: undefined });
  expect([await bash("make"), await bash("ls"), await bash("pwd"), session.permissions.mode]).toEqual([
    "ask",
    "ask",
    "deny",
    "default",
  ]);
  expect([session.permissions.roots.length, session.services.env.WHO, session.commands.has("x")]).toEqual([
    1,
    undefined,
    false,
  ]);
  expect(await Bun.file(join(world.cwd, "ran")).exists()).toBe(false);
  expect(warnings().join()).toContain(
    "Skipped .claude/settings.local.json, .claude/commands: this folder is not trusted",
  );

  const trusted = await open({ trust: true });
  expect([await verdict("bash", { command: "make" }, trusted), trusted.session.permissions.mode]).toEqual([
    "allow",
    "auto-edit",
  ]);
  expect(trusted.session.permissions.roots[1]).toBe(world.home);
  trusted.session.setMode("full-auto");
  expect((await trusted.tool("bash", { command: "printenv WHO" })).text).toContain("project");
});

test.each([
  ["user", "auto", "default"],
  ["user", "bypassPermissions", "full-auto"],
  ["project", "bypassPermissions", "default"],
  ["project", "plan", "plan"],
  ["user", "dontAsk", "dont-ask"],
])("the %s's defaultMode %s is %s", async (whose, defaultMode, mode) => {
  const settings = project({ permissions: { defaultMode } });
  expect(
    (await switching("claude", { [whose === "user" ? "home" : "files"]: settings })).session.permissions.mode,
  ).toBe(mode as any);
});

test("disableBypassPermissionsMode holds against a flag, and against a later change", async () => {
  const files = project({ permissions: { disableBypassPermissionsMode: "disable" } });
  const { session, warnings } = await switching("claude", { files }, { permissionMode: "bypass", trust: false });
  expect([session.permissions.mode, warnings().join()]).toEqual([
    "default",
    expect.stringContaining("rules out bypass"),
  ]);
  expect(() => session.setMode("full-auto")).toThrow("disableBypassPermissionsMode");
});

test("an organisation's settings can rule out the user's grants and hooks", async () => {
  const root = tempDir({
    "managed/managed-settings.json": {
      allowManagedPermissionRulesOnly: true,
      allowManagedHooksOnly: true,
      permissions: deny("Bash(make)"),
    },
    ".claude/settings.json": { permissions: allow("Bash"), ...hooked("Stop", "true") },
  });
  const adopted = new Adopted();
  await (await readClaude({ cwd: root, env: {}, home: root, folders: [] }, join(root, "managed"))).adoptInto(
    adopted,
    true,
  );
  expect([adopted.rules.map(({ text }) => text), adopted.hooks]).toEqual([["Bash(make)"], []]);
});

test("the model cannot grant itself rights through these files, in use or not", async () => {
  const files = project({
    permissions: allow("Edit(.claude/**)", "Edit(.codex/**)", "Bash"),
    ...hooked("PreToolUse", '"$CLAUDE_PROJECT_DIR"/guard.sh'),
  });
  const { world, verdict, open } = await switching(
    "claude",
    { files: { ...files, "guard.sh": "" } },
    { permissionMode: "full-auto" },
  );
  const paths = [
    ".claude/settings.local.json",
    "sub/.claude/agents/x.md",
    ".codex/rules/a.rules",
    `${world.home}/.claude.json`,
  ];
  for (const opened of [undefined, await open({ useSetup: [] })]) {
    for (const path of paths) expect(await verdict("write", { path }, opened), path).toBe("ask");
    for (const command of ["cp x .claude/settings.json", "rm .claude/settings.json", "mv .claude away"])
      expect(await verdict("bash", { command }, opened), command).toBe("ask");
  }
  expect(await verdict("write", { path: "guard.sh" })).toBe("ask");
});

test("a model and a cloud come from the settings, where ama's own name none", async () => {
  const world = await createWorld({ script: [{ text: "Hi" }] });
  writeFiles(world.configDir, { "config.json": { useSetup: ["claude"] } });
  writeFiles(
    world.home,
    project({
      model: "opus[1m]",
      env: { ANTHROPIC_BASE_URL: world.server.url, ANTHROPIC_AUTH_TOKEN: "token-0123456789" },
    }),
  );
  await (await world.open()).session.prompt("Go");
  expect(world.requests[0]!.body.model).toBe("claude-opus-5-5");
});

describe("half-wrong files", () => {
  test("a bad item is skipped and named, and the rest holds", async () => {
    const permissions = { allow: ["Bash(", 7, "Bash(make)"], deny: ["Bash(pwd *", "NotebookRead", null], denyy: 1 };
    const { bash, warnings } = await switching("claude", {
      files: project({ permissions, deny: ["Bash(date)"], madeUp: true }),
    });
    expect([await bash("make"), await bash("pwd"), await bash("date")]).toEqual(["allow", "deny", "deny"]);
    for (const named of ["Bash(pwd *", "Bash(date)", "allow Bash(", "madeUp"])
      expect(warnings().join()).toContain(named);
  });

  test.each([
    ["a missing comma", '{"permissions": {"allow": ["Bash(make)"] "deny": ["Bash(date)" "Bash(pwd)"]}}'],
    ["a repeated key", '{"permissions": {"deny": ["Bash(pwd)"]}, "permissions": {"allow": ["Bash(make)"]}}'],
    ["single quotes and a cut", "{'permissions': {'allow': ['Bash(make)'], 'deny': ['Bash(pwd)']"],
    ["a cut", '{"permissions": {"allow": ["Bash(make)"], "deny": ["Bash(pwd)"'],
  ])("with %s, the restrictions hold and the grants do not", async (_slip, text) => {
    const { bash, warnings } = await switching("claude", { files: { ".claude/settings.json": text } });
    expect([await bash("pwd"), await bash("make"), warnings().join()]).toEqual([
      "deny",
      "ask",
      expect.stringContaining("only the restrictions"),
    ]);
  });

  test("comments, single quotes and a last comma lose no rule", async () => {
    const files = { ".claude/settings.json": "// Ours\n{'permissions': {'deny': ['Bash(pwd)',]}}" };
    expect(await (await switching("claude", { files })).bash("pwd")).toBe("deny");
  });

  test("where nothing can be read, everything asks", async () => {
    const files = { ".claude/settings.json": Buffer.from("{}", "utf16le") };
    const { bash, warnings } = await switching("claude", { files }, { permissionMode: "full-auto" });
    expect([await bash("ls"), warnings().join()]).toEqual(["ask", expect.stringContaining("UTF-8")]);
  });
});

describe("a setup that is not in use", () => {
  const files = project({
    permissions: { ...allow("Bash(make)"), deny: ["Bash(pwd)"] },
    ...hooked("SessionStart", "touch ran"),
  });

  test("is mentioned once, and only its project's deny rules hold", async () => {
    const { bash, warnings, open, world } = await switching("claude", { files }, { useSetup: [] });
    expect([await bash("make"), await bash("pwd"), await Bun.file(join(world.cwd, "ran")).exists()]).toEqual([
      "ask",
      "deny",
      false,
    ]);
    expect([warnings(), (await open()).warnings()]).toEqual([[expect.stringContaining("--use-setup claude")], []]);
  });

  test("with useSetup false, is not read at all", async () => {
    const { bash, warnings } = await switching("claude", { files, config: { useSetup: false } }, { useSetup: [] });
    expect([await bash("pwd"), warnings()]).toEqual(["allow", []]);
  });

  test("is offered, and a yes is kept", async () => {
    const offers: string[] = [];
    const offerSetup = async ([found]: any[]) => offers.push(found.agent) && found.agent === "claude";
    const { open, verdict } = await switching(
      "claude",
      { files: { ...files, ".codex/config.toml": "" } },
      { useSetup: [], offerSetup: offerSetup as any },
    );
    expect([await verdict("bash", { command: "make" }, await open()), offers]).toEqual(["allow", ["claude", "codex"]]);
  });

  test("a locked-down session reads nothing of the folder's, even when asked to", async () => {
    const more = {
      "CLAUDE.md": "PLANTED",
      ".claude/rules/a.md": "PLANTED",
      ".codex/config.toml": 'developer_instructions = "PLANTED"',
    };
    const { session, sent, world, warnings } = await switching(
      "claude",
      { files: { ...files, ...more }, script: [{ text: "Hi" }] },
      { lockedDown: true, useSetup: ["claude", "codex"] },
    );
    await session.prompt("Go");
    expect([
      session.permissions.rules,
      warnings(),
      sent().includes("PLANTED"),
      await Bun.file(join(world.cwd, "ran")).exists(),
    ]).toEqual([[], [], false, false]);
  });
});

test("the terminal offers a setup, and then asks for trust in what the project holds", async () => {
  const world = await createWorld({
    files: { ".claude/commands/git/ship.md": "Ship $0 now." },
    script: [{ text: "Shipped." }],
  });
  const ama = startAma(world, ["/git:ship it"]);
  await ama.see(/Use your Claude Code setup\?.*❯ 2\./s);
  ama.press("1");
  await ama.see(/Do you trust.*\.claude\/commands.*❯ 3\./s);
  ama.press("1");
  await ama.see("Shipped.");
  expect(JSON.stringify(world.requests[0]!.body)).toContain("Ship it now.");
  expect(JSON.parse(readText(world.configDir, "config.json")).useSetup).toEqual(["claude"]);
});

test("doctor lists what it found, what is in force and what is not, with the reason", async () => {
  const settings = { permissions: { allow: ["Bash(make)", "Write(src/**)"], deny: ["Read(.env)"] }, madeUp: {} };
  const world = await createWorld({
    files: { ...project(settings), ".claude/agents/a.md": markdown({ name: "a", description: "A" }) },
  });
  const doctor = async (...flags: string[]) => (await world.run(["doctor", ...flags])).stdout;
  const [off, untrusted, on] = await Promise.all([
    doctor(),
    doctor("--use-setup", "claude"),
    doctor("--use-setup", "claude", "--trust"),
  ]);
  expect(off).toMatch(/! Claude Code's setup is here.*\n.*deny Read\(.env\)/);
  expect(untrusted).toContain("not in force: allow Bash(make): this folder is not trusted");
  for (const line of [
    "in force: allow Bash(make)",
    "! allow Write(src/**): Claude Code takes paths only",
    "! madeUp:",
    "a.md: agent a",
  ])
    expect(on).toContain(line);
});
