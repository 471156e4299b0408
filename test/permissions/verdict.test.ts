import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { parseRule } from "../../src/permissions/rules.ts";
import { PERMISSION_MODES } from "../../src/protocol/modes.ts";
import { workspace } from "./workspace.ts";

test("each mode gives its own answers", async () => {
  const { under, planFile } = workspace();
  const calls: [string, object, string][] = [
    // plan, default, auto-edit, full-auto, dont-ask, bypass
    ["read", { path: "README.md" }, "allow allow allow allow allow allow"],
    ["bash", { command: "git status" }, "allow allow allow allow allow allow"],
    ["write", { path: planFile }, "allow allow allow allow allow allow"],
    ["grep", { path: "../outside" }, "ask ask ask allow deny allow"],
    ["edit", { path: "README.md" }, "deny ask allow allow deny allow"],
    ["write", { path: "../x" }, "deny ask ask allow deny allow"],
    ["write", { path: ".GIT/config" }, "deny ask ask allow deny allow"],
    ["write", { path: ".config/ama/config.json" }, "deny ask ask ask deny allow"],
    ["bash", { command: "npm test" }, "deny ask ask allow deny allow"],
    ["mcp__db__query", {}, "deny ask ask allow deny allow"],
    ["bash", { command: "git reset --hard" }, "deny ask ask ask deny allow"],
    ["bash", { command: "ls asked" }, "ask ask ask ask deny allow"],
    ["bash", { command: "ls denied" }, "deny deny deny deny deny deny"],
  ];
  const rules = { allow: ["bash(ls*)"], ask: ["bash(ls asked)"], deny: ["bash(ls denied)"] };
  const modes = await Promise.all(PERMISSION_MODES.map((mode) => under(mode, rules)));
  const got = calls.map(([tool, input]) => [tool, input, modes.map(({ call }) => call(tool, input).verdict).join(" ")]);
  expect(got).toEqual(calls);
});

test("a rule that was copied with a no-break space still holds", async () => {
  expect((await workspace().under("bypass", { deny: ["bash(git\u00a0push*)"] })).bash("git push").verdict).toBe("deny");
});

test("nothing lifts plan mode", async () => {
  const { call } = await workspace().under("plan", { allow: ["write", "bash", "deploy"] });
  const lifted = { hook: { decision: "allow" }, effects: { consent: "given" } };
  expect([call("write", { path: "a" }, lifted), call("deploy", {}, lifted)]).toMatchObject([
    { verdict: "deny" },
    { verdict: "deny" },
  ]);
});

test("a path rule is anchored at the root, and judged after links resolve", async () => {
  const { cwd, root, under } = workspace();
  symlinkSync(join(root, "outside"), join(cwd, "src/out"));
  symlinkSync(join(root, "outside"), join(cwd, "vendor"));
  symlinkSync("../data", join(cwd, "src/data"));
  const { call } = await under("default", {
    allow: [
      "Write(src/**)",
      "write(vendor/**)",
      { permission: "Write", pattern: `${cwd}/docs/*`, action: "allow" },
      "read(~/notes)",
    ],
    deny: ["write(data/)", "read(**/*.pem)", "edit(src/*.lock)"],
  });
  const verdicts = (tool: string, paths: string[]) => paths.map((path) => call(tool, { path }).verdict);
  expect(verdicts("edit", ["src/a.ts", "./src/deep/.b", "docs/a.md"])).toEqual(["allow", "allow", "allow"]);
  expect(
    new Set(verdicts("write", ["app/src/a.ts", "src/../a", "src/out/a", "vendor/a", "src/.git/config", "docs/deep/a"])),
  ).toEqual(new Set(["ask"]));
  expect(verdicts("write", ["data/deep/a", "src/data/a", "src/bun.lock"])).toEqual(["deny", "deny", "deny"]);
  expect(verdicts("read", ["a.pem", "/etc/ssl/a.pem", "~/notes/a", "~/other"])).toEqual([
    "deny",
    "deny",
    "allow",
    "ask",
  ]);
  expect(verdicts("grep", ["a.pem"])).toEqual(["deny"]);
});

test("a bare write rule stays out of guarded places, which a rule has to name", async () => {
  const { call } = await workspace().under("default", { allow: ["write", "write(.ama/notes.md)"] });
  expect(["a", "../a", ".git/config", ".ama/notes.md"].map((path) => call("edit", { path }).verdict)).toEqual([
    "allow",
    "ask",
    "ask",
    "allow",
  ]);
});

test("a subagent's worktree is workspace, and anchors the rules", async () => {
  const { cwd, under } = workspace();
  const { permissions } = await under("auto-edit", { deny: ["write(db/**)"] });
  const site = { cwd: join(cwd, ".git/trees/one") };
  const verdict = (path: string) =>
    permissions.judgeNow(
      { toolName: "write", permission: "write", input: { path }, effects: { writes: [path], onlyFiles: true } },
      site,
    ).verdict;
  expect(["src/a.ts", "db/a", join(cwd, "db/a"), ".git"].map(verdict)).toEqual(["allow", "deny", "deny", "ask"]);
});

test("rules name other tools by wildcard, and match what a tool declares", async () => {
  const rules = {
    allow: ["mcp__docs__*", "mcp__wiki", "web_fetch(*.example.com)"],
    deny: ["web_fetch(private.example.com)", "write(.env)"],
  };
  const { under } = workspace();
  const { call } = await under("default", rules);
  expect(["mcp__docs__find", "mcp__wiki__get", "mcp__wikis__get"].map((name) => call(name, {}).verdict)).toEqual([
    "allow",
    "allow",
    "ask",
  ]);
  const fetching = (subject: string) =>
    call("web_fetch", {}, { permission: "read", effects: { consent: "needed", subject } });
  expect(["a.example.com", "private.example.com", "example.org"].map(fetching)).toMatchObject([
    { verdict: "allow" },
    { verdict: "deny" },
    { verdict: "ask", rules: ["web_fetch(example.org)"] },
  ]);
  expect(call("stop", {}, { effects: { permission: "read" } }).verdict).toBe("allow");
  expect(call("save", {}, { effects: { consent: "given" } }).verdict).toBe("allow");
  expect(call("save", {}, { effects: { consent: "given", writes: [".env"] } }).verdict).toBe("deny");
  expect((await under("bypass")).call("deploy", {}, { effects: { blocked: "no build" } })).toEqual({
    verdict: "deny",
    reason: "no build",
  });
});

test.each([
  ["cd src && npm test -- a", ["bash(npm test *)"]],
  ["npm run build && FOO=1 pytest -x > out.log", ["bash(npm run build *)", "write(out.log)", "bash(FOO=1 pytest *)"]],
  ["python3 -m pytest a", ["bash(python3 -m pytest *)"]],
  ["python3 -c 'print(2*3); x'", ["bash(python3 -c 'print(2\\*3); x')"]],
  ["rm -r dist", ["bash(rm -r dist)"]],
  ["git push origin main", ["bash(git push origin main)"]],
  ["echo x > 'a [1].txt'", ["write(a \\[1\\].txt)"]],
  ["cat /etc/passwd", ["read(/etc/passwd)"]],
  ["rm $(cat list)", []],
])("the rules offered for %s are narrow, and enough", async (command, rules) => {
  const { under } = workspace();
  expect((await under()).bash(command).rules).toEqual(rules);
  expect((await under("default", { allow: rules })).bash(command).verdict).toBe(rules.length ? "allow" : "ask");
});

test.each(["", "bash(", "bash(ls) x", "bash()", "npm test", "bash(cd a && ls)", "read(!src)"])(
  "%p is refused as a rule",
  (text) => {
    expect(() => parseRule(text, "allow", "config.json")).toThrow(expect.objectContaining({ exitCode: 3 }));
  },
);

test.each([
  ["read(*.pem)", "certs/a.pem"],
  ["read(.env)", "api/deep/.env"],
  ["read(certs/)", "api/certs/a.pem"],
  ["read(certs)", "api/certs/a.pem"],
  ["read(certs\\**)", "certs/a.pem"],
  ["read(.\\certs\\*.pem)", "certs/a.pem"],
  ["read(/certs/**)", "certs/a.pem"],
  ["read({.env, certs})", "certs/a.pem"],
  ["read(Smith\\, J)", "people/Smith, J"],
  ["read_file(certs/**)", "certs/a.pem"],
])("the deny rule %s covers %s, and no more than it says", async (rule, path) => {
  const { call } = await workspace().under("bypass", { deny: [rule] });
  expect([call("read", { path }).verdict, call("read", { path: "src/index.ts" }).verdict]).toEqual(["deny", "allow"]);
});

test("a bare name is at any depth only in a rule that restricts, and ./ holds it to the top", async () => {
  const { call } = await workspace().under("default", { allow: ["write(*.md)"], deny: ["write(./build)"] });
  expect(["a.md", "docs/a.md", "build/a", "src/build/a"].map((path) => call("write", { path }).verdict)).toEqual([
    "allow",
    "ask",
    "deny",
    "ask",
  ]);
});

test.each([
  ["read(.env, certs)", "a rule for each path"],
  ["read(.env,certs)", "a rule for each path"],
  ["read(.env|certs)", "a rule for each path"],
  ["read(*.pem *.key)", "a rule for each path"],
  ["read(.env), read(certs)", "It is several"],
  ["read(^.*\\.pem$)", "is a glob"],
  ["read(.env:*)", "is a glob"],
  ["read($SECRETS/**)", "no variables"],
  ['bash("rm *")', "words of one command"],
  ["bash(rm *, git push*)", "words of one command"],
  ["Bash(run_in_background:true)", "words of one command"],
  ["WebFetch(https://example.com/*)", "is a host"],
  ["web_fetch(a.example, b.example)", "is a host"],
])("the deny rule %s, which could match nothing, is refused with the cause", (text, cause) => {
  expect(() => parseRule(text, "deny", "config.json")).toThrow(cause);
});

test("another agent's name for a tool restricts the tool, and grants nothing", async () => {
  const { under } = workspace();
  const { call } = await under("bypass", { deny: ["Agent(Explore)", "MultiEdit(src/**)", "skill(deploy)", "exec"] });
  const verdicts = [
    call("task", { prompt: "Look", agent: "explore" }),
    call("edit", { path: "src/a.ts" }),
    call("skill", { name: "deploy" }),
    call("exec", {}),
    call("task", { prompt: "Look", agent: "review" }),
  ];
  expect(verdicts.map(({ verdict }) => verdict)).toEqual(["deny", "deny", "deny", "deny", "allow"]);
  expect((await under("default", { allow: ["shell"] })).bash("touch x").verdict).toBe("ask");
});
