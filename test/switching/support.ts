import { chmodSync } from "node:fs";
import { join } from "node:path";
import type { Overrides } from "../../src/settings/settings.ts";
import { type Files, writeFiles } from "../support/files.ts";
import { createWorld, type WorldOptions } from "../support/world.ts";

/** A world with another agent's files, and a session in it that reads them, in a trusted folder and the setup's own mode. */
export async function switching(
  agent: "claude" | "codex",
  options: WorldOptions & { home?: Files },
  overrides: Overrides = {},
) {
  const world = await createWorld(options);
  writeFiles(world.home, options.home ?? {});
  for (const name of Object.keys(options.files ?? {}))
    if (name.endsWith(".sh")) chmodSync(join(world.cwd, name), 0o755);
  const open = (more: Overrides = {}) =>
    world.open({ useSetup: [agent], trust: true, permissionMode: undefined, ...overrides, ...more });
  const opened = await open();
  const verdict = async (toolName: string, input: object, { session } = opened) => {
    const { permission = "execute" } = session.tools.get(toolName) ?? {};
    const call = { toolName, input, permission, effects: session.tools.effectsOf(toolName, input) };
    return (await session.permissions.judge(call, { cwd: world.cwd })).verdict;
  };
  const sent = (index = -1) => JSON.stringify(world.requests.at(index)!.body);
  return { world, ...opened, open, verdict, sent, bash: (command: string) => verdict("bash", { command }) };
}

export const project = (settings: object) => ({ ".claude/settings.json": settings });
export const hooked = (event: string, command: string, matcher?: string, more = {}) => ({
  hooks: { [event]: [{ matcher, hooks: [{ type: "command", command, ...more }] }] },
});
export const markdown = (fields: Record<string, string>, body = "Do it.") =>
  `---\n${Object.entries(fields)
    .map(([key, value]) => `${key}: ${value}\n`)
    .join("")}---\n${body}\n`;
