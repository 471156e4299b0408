import { expect, test } from "bun:test";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "../../src/agent/plugin.ts";
import { rewindSession } from "../../src/features/checkpoints/live.ts";
import { call } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

/** Tools that nothing in ama knows by name. */
const strangers: Plugin = {
  name: "strangers",
  attach(api) {
    const common = { description: "", parameters: { type: "object" } };
    api.addTool<{ files: string[] }>({
      ...common,
      name: "patch",
      permission: "write",
      effects: ({ files }) => ({ writes: files, onlyFiles: true }),
      async execute({ files }, { cwd }) {
        for (const file of files) writeFileSync(join(cwd, file), "patched");
        return { content: "ok" };
      },
    });
    api.addTool<{ command: string }>({
      ...common,
      name: "terminal",
      permission: "execute",
      effects: ({ command }) => ({ command }),
      execute: async () => ({ content: "would run" }),
    });
  },
};

test("a new tool's paths and commands are judged as a built-in's would be", async () => {
  const world = await createWorld();
  const rules = { deny: ["write(locked/**)", "bash(git push*)"], allow: ["bash(make)"] };
  const { tool } = await world.open({ permissionMode: "auto-edit", rules }, { plugins: [strangers] });
  const outcome = async (name: string, input: object) => (await tool(name, input)).text.split(/[:\n]/)[0];
  expect(await outcome("patch", { files: ["a"] })).toBe("ok");
  for (const path of ["locked/b", "../outside", ".git/config"])
    expect(await outcome("patch", { files: ["a", path] })).toBe("Denied");
  for (const command of ["ls", "make"]) expect(await outcome("terminal", { command })).toBe("would run");
  for (const command of ["cd . && git push", "echo x > locked/b", "npm publish"])
    expect(await outcome("terminal", { command })).toBe("Denied");
});

test("what it writes is rewound, even where git ignores it, and brings its folder's instructions", async () => {
  const world = await createWorld({
    files: { ".gitignore": "*.local", "app/a.local": "mine", "app/AGENTS.md": "Use tabs here." },
    script: [call("patch", { files: ["app/a.local", "app/new"] }), { text: "Done." }],
  });
  const { session } = await world.open({}, { plugins: [strangers] });
  await session.prompt("Go");
  expect(JSON.stringify(world.requests[1]!.body)).toContain("Use tabs here.");
  await rewindSession(session, {});
  expect([world.read("app/a.local"), existsSync(join(world.cwd, "app/new"))]).toEqual(["mine", false]);
});

test("permissions check goes by what the tools say of themselves", async () => {
  const world = await createWorld();
  const calls = [
    ["long_tasks_stop", { id: "bash-1" }],
    ["memory", { action: "search" }],
    ["memory", { action: "save" }],
    ["unheard_of", {}],
  ];
  const stdin = calls.map(([toolName, input]) => JSON.stringify({ toolName, input })).join("\n");
  const { stdout } = await world.run(["permissions", "check"], { stdin });
  expect(stdout.match(/(?<="verdict":")\w+/g)).toEqual(["allow", "allow", "ask", "ask"]);
  expect(world.sessionFiles()).toEqual([]);
});
