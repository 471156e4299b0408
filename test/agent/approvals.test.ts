import { expect, test } from "bun:test";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { ApprovalDecision } from "../../src/protocol/vocabulary.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { readText } from "../support/files.ts";
import { until } from "../support/wait.ts";
import { call } from "../support/wire.ts";
import { createWorld, type WorldOptions } from "../support/world.ts";

/** A session in the default mode, with someone there who gives these answers and then no more. */
async function attended(answers: ApprovalDecision[], options: WorldOptions = {}) {
  const world = await createWorld({ files: { "src/a.txt": "one\n" }, ...options });
  const opened = await world.open({ permissionMode: "default" }, { attendance: "ask" });
  const asked: any[] = [];
  const { attendant } = opened.conversation.services;
  opened.conversation.subscribe((event) => {
    if (event.type !== "permission_request") return;
    asked.push(event);
    const decision = answers.shift();
    if (decision) attendant.answerApproval(event.requestId, { decision });
  });
  const bash = (command: string) => opened.tool("bash", { command });
  const command = (args: string) => opened.conversation.runCommand("permissions", args, new AbortController().signal);
  return { world, ...opened, asked, attendant, bash, command };
}

test("always shows and saves a rule for each command, which covers other arguments in this workspace only", async () => {
  const { world, bash, asked, conversation, command } = await attended(["always", "deny"], {
    files: { "src/t.sh": 'echo "$2"' },
  });
  expect((await bash("cd src && sh t.sh -- a")).text).toBe("a");
  await conversation.open("new");
  expect((await bash("cd src && sh t.sh -- b")).text).toBe("b");
  expect(asked).toMatchObject([
    { rules: ["bash(sh t.sh *)"], preview: { facts: [expect.stringContaining("`sh t.sh -- a`")] } },
  ]);
  expect(JSON.parse(readText(world.configDir, "permissions.json"))).toEqual({
    version: 1,
    workspaces: { [world.cwd]: { allow: ["bash(sh t.sh *)"] } },
  });
  expect((await loadSettings(world.cwd, world.env)).rules).toMatchObject([{ text: "bash(sh t.sh *)" }]);
  expect((await loadSettings(world.home, world.env)).rules).toEqual([]);

  await command("forget bash(sh t.sh *)");
  expect((await bash("sh t.sh")).text).toContain("the user refused it");
  expect((await loadSettings(world.cwd, world.env)).rules).toEqual([]);
});

test("allow_session lasts for the session and saves nothing, and never covers a dangerous command", async () => {
  const { world, bash, asked, conversation } = await attended(["allow_session", "allow_session", "deny", "deny"]);
  for (const command of ["touch x", "touch x", "git reset --hard", "git reset --hard"]) await bash(command);
  await conversation.open("new");
  await bash("touch x");
  expect(asked.map(({ reason }) => reason)).toEqual(["mode", "dangerous", "dangerous", "mode"]);
  expect(existsSync(join(world.configDir, "permissions.json"))).toBe(false);
});

test("a rule that cannot be saved still holds for the session", async () => {
  const { world, bash, asked, warnings } = await attended(["always"]);
  mkdirSync(join(world.configDir, "permissions.json"));
  await bash("touch x");
  await bash("touch x");
  expect([asked.length, warnings()]).toEqual([1, [expect.stringContaining("for this session only")]]);
});

test("an edit is shown with its diff and resolved path, and one that cannot be made is not asked about", async () => {
  const { world, tool, asked } = await attended(["deny"]);
  expect((await tool("edit", { path: "src/a.txt", oldText: "absent", newText: "two" })).isError).toBe(true);
  await tool("edit", { path: "src/../src/a.txt", oldText: "one", newText: "two" });
  expect(asked).toHaveLength(1);
  expect(asked[0].preview.diff).toContain("-one\n+two");
  expect(asked[0].preview.facts[0]).toContain(join(world.cwd, "src/a.txt"));
});

test("questions come one at a time, and an answer can settle those that wait", async () => {
  const { bash, asked, attendant } = await attended([]);
  const results = Promise.all([bash("touch a"), bash("touch a"), bash("touch b")]);
  await until(() => asked.length);
  expect(asked).toHaveLength(1);
  attendant.answerApproval(asked[0].requestId, { decision: "allow_session" });
  await until(() => asked[1]);
  attendant.answerApproval(asked[1].requestId, { decision: "deny", note: "Use a" });
  expect((await results).map(({ text }) => text)).toEqual([
    "(no output)",
    "(no output)",
    expect.stringContaining("Use a"),
  ]);
});

test("the host answers first, may pass, and denies by throwing", async () => {
  const { bash, asked, conversation } = await attended(["allow"]);
  const hostAnswers = [
    async () => ({ decision: "allow" }) as const,
    async () => undefined,
    () => Promise.reject(new Error("broken")),
  ];
  conversation.services.approvals.host = () => hostAnswers.shift()!();
  const errors = [await bash("touch a"), await bash("touch b"), await bash("touch c")].map(({ isError }) => isError);
  expect([errors, asked.map(({ input }) => input.command)]).toEqual([[false, false, true], ["touch b"]]);
});

test("a question that times out is a denial, and marks the run", async () => {
  const script = [call("bash", { command: "touch x" }), { text: "Done." }];
  const { session } = await attended([], { script, env: { AMA_APPROVAL_TIMEOUT_MS: "20" } });
  expect(await session.prompt("Go")).toMatchObject({ stopReason: "completed", unanswered: true });
});

test("a switch to plan mode while a question is open outweighs its answer", async () => {
  const { bash, asked, attendant, command } = await attended([]);
  const result = bash("touch x");
  await until(() => asked[0]);
  await command("plan");
  attendant.answerApproval(asked[0].requestId, { decision: "allow" });
  expect((await result).text).toContain("plan mode changes nothing");
});

test("/permissions lists the rules with their sources, and adds one for the session", async () => {
  const { world, bash, command } = await attended([], { config: { permission: { allow: ["bash(make *)"] } } });
  await command("deny bash(ls*)");
  expect((await bash("ls")).text).toContain("bash(ls*) from this session");
  expect((await command("")).text).toContain(`allow bash(make *)  (${world.configDir}/config.json)`);
  await expect(command("forget bash(make *)")).rejects.toThrow("Change it there");
  await expect(command("allow bash(")).rejects.toThrow("is not a rule");
});

test("a read rule keeps a file's content out of grep, and whether it matched", async () => {
  const world = await createWorld({ files: { "a.txt": "token one", "conf/.env": "token two" } });
  const { tool } = await world.open({ permissionMode: "bypass", rules: { deny: ["read(**/.env)"] } });
  const search = async (input: object) => (await tool("grep", input)).text;
  expect(await search({ pattern: "token" })).toStartWith("a.txt:1:token one\n[Files that");
  expect(await search({ pattern: "two", path: "conf" })).toBe(await search({ pattern: "three", path: "conf" }));
  expect(await search({ pattern: "two", path: "conf/.env" })).toStartWith("Denied");
});

test("a tool's own account of a call is judged by the pipeline", async () => {
  const { session, tool, asked } = await attended(["deny"]);
  const needs = (input: any) => (input.own ? { permission: "read" as const } : { reason: "It stops another's task" });
  session.tools.add({
    name: "stop",
    description: "",
    parameters: { type: "object" },
    permission: "execute",
    needs,
    execute: async () => ({ content: "stopped" }),
  });
  expect([(await tool("stop", { own: true })).isError, (await tool("stop", {})).isError]).toEqual([false, true]);
  expect(asked).toMatchObject([{ preview: { facts: ["It stops another's task"] }, rules: ["stop"] }]);
});
