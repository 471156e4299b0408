import { expect, test } from "bun:test";
import { join } from "node:path";
import { hookSources } from "../../src/features/command-hooks/feature.ts";
import { loadHooks } from "../../src/features/command-hooks/hooks-file.ts";
import { permissionsFor } from "../../src/settings/policy.ts";
import { loadSettings, type Overrides } from "../../src/settings/settings.ts";
import { type Files, tempDir, writeFiles } from "../support/files.ts";

function machine(files: Files) {
  const root = tempDir(files);
  const load = (folder: string, overrides?: Overrides) =>
    loadSettings(join(root, folder), { HOME: join(root, "home") }, overrides, { config: join(root, "config") });
  return { root, load };
}

test("the user is asked once, only where something needs trust, and the answer covers the folders inside", async () => {
  const { root, load } = machine({
    "a/.agents/skills/x": "",
    "a/b/.mcp.json": "",
    "a/b/c/.ama/hooks.json": "",
    "home/.agents/skills/x": "",
    "home/p/.ama/config.json": {},
  });
  const asked: unknown[] = [];
  const answering = (trusted: boolean, remember: boolean): Overrides => ({
    askTrust: async (question) => void asked.push(question) ?? { trusted, remember },
  });
  expect((await load("home/p", answering(true, true))).trusted).toBe(false);
  expect((await load("a/b", answering(true, false))).trusted).toBe(true);
  expect((await load("a/b")).trusted).toBe(false);
  await load("a/b", answering(true, true));
  expect((await load("a/b/c", answering(false, false))).trusted).toBe(true);
  expect((await load("a/b/c", { trust: false, profile: { file: "p", trustProject: true } })).trusted).toBe(false);
  expect(asked).toEqual(
    Array(2).fill({ folder: join(root, "a/b"), items: [".mcp.json", join(root, "a/.agents/skills")] }),
  );
});

test("version 1 of trust.json, permissions.json and hooks.json opens whole", async () => {
  const config = join(import.meta.dir, "../fixtures/policy-v1");
  const at = (folder: string) => loadSettings(folder, {}, {}, { config });
  const folders = ["/projects/app", "/projects/cloned/deep", "/projects/changed", "/projects-other"];
  expect((await Promise.all(folders.map(at))).map(({ trusted }) => trusted)).toEqual([true, false, false, false]);
  expect((await at("/projects/app")).rules.map(({ text }) => text)).toEqual(["bash(npm test *)", "write(out.log)"]);
  const { hooks } = await loadHooks([{ source: "user", file: join(config, "hooks.json") }]);
  expect(hooks).toMatchObject([{ event: "PreToolUse", command: "./guard.sh", timeoutMs: 10_000, failClosed: true }]);
});

test("a project tightens what the user and the profile allow, and a flag has the last word", async () => {
  const { load } = machine({
    "config/config.json": { permission: { mode: "auto-edit", deny: ["a"] }, sandbox: { enabled: true, network: true } },
    "strict/.ama/config.json": {
      permission: { mode: "default", deny: ["c"], ask: ["d"] },
      sandbox: { network: false },
    },
    "loose/.ama/config.json": {
      permission: { mode: "full-auto", allow: ["bash"], deny: [] },
      sandbox: { enabled: false, writable: ["/"] },
      bash: { passEnv: ["KEY"] },
      hooks: { timeoutMs: 1 },
    },
  });
  const strict = await load("strict", { profile: { file: "p", config: { permission: { deny: ["b"] } } } });
  expect(strict.config).toEqual({
    permission: { mode: "default", deny: ["a", "b", "c"], ask: ["d"] },
    sandbox: { enabled: true, network: false },
  });
  expect(permissionsFor(await load("strict", { permissionMode: "bypass" }), "id").mode).toBe("bypass");
  const loose = await load("loose", { trust: true });
  expect(loose.config).toEqual((await load("config")).config);
  expect(loose.warnings).toEqual([
    expect.stringContaining(
      "ignored permission.mode, permission.allow, hooks, sandbox.enabled, sandbox.writable, bash.passEnv",
    ),
  ]);
});

test("a repository inside a trusted folder needs trust of its own, and distrust reaches into it", async () => {
  const { root, load } = machine({
    "a/.git/HEAD": "",
    "a/.ama/config.json": { permission: { deny: ["bash(rm *)"] } },
    "a/src/x": "",
    "a/clone/.git/HEAD": "",
    "a/clone/deep/.ama/hooks.json": {},
    "a/module/.git": "gitdir: ../.git/modules/module",
    "b/clone/.git/HEAD": "",
  });
  writeFiles(root, { "config/trust.json": { folders: { [join(root, "a")]: true, [join(root, "b")]: false } } });
  const yes: Overrides = { askTrust: async () => ({ trusted: true, remember: true }) };
  const trusted = async (folder: string, overrides?: Overrides) => (await load(folder, overrides)).trusted;
  expect(await Promise.all(["a/src", "a/clone", "a/clone/deep", "a/module"].map((each) => trusted(each)))).toEqual([
    true,
    false,
    false,
    false,
  ]);
  expect([await trusted("a/clone/deep", yes), await trusted("a/clone/deep"), await trusted("b/clone", yes)]).toEqual([
    true,
    true,
    false,
  ]);
  expect((await load("a/module")).rules.map(({ text }) => text)).toEqual(["bash(rm *)"]);
});

test("the hooks of a folder above need that folder's trust, which is asked for once", async () => {
  const { root, load } = machine({ "a/.git/HEAD": "", "a/.ama/hooks.json": {}, "a/api/x": "", "a/web/x": "" });
  writeFiles(root, { "config/trust.json": { folders: { [join(root, "a/api")]: true } } });
  const files = async (folder: string, overrides?: Overrides) =>
    hookSources(await load(folder, overrides)).map(({ file }) => file);
  const hooks = [join(root, "a/.ama/hooks.json")];
  expect([await files("a/api"), await files("a/web", { trust: true })]).toEqual([[], hooks]);
  const asked: unknown[] = [];
  await load("a/api", { askTrust: async (question) => void asked.push(question) ?? { trusted: true, remember: true } });
  expect(asked).toEqual([{ folder: join(root, "a"), items: hooks }]);
  expect([await files("a/web"), await files("a/web", { trust: false })]).toEqual([hooks, []]);
});
