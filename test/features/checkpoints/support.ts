import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import type { Turn } from "../../support/model-server/server.ts";
import { createWorld, type WorldOptions } from "../../support/world.ts";

/** Every path below a folder, with its mode and its bytes. */
export function fingerprint(root: string, folder = ""): Record<string, string> {
  const found: Record<string, string> = {};
  for (const name of readdirSync(join(root, folder))) {
    const [path, absolute] = [join(folder, name), join(root, folder, name)];
    const stats = lstatSync(absolute);
    const content = stats.isSymbolicLink()
      ? readlinkSync(absolute)
      : stats.isFile()
        ? readFileSync(absolute, "latin1")
        : "";
    found[path] = `${stats.mode.toString(8)} ${content}`;
    if (stats.isDirectory()) Object.assign(found, fingerprint(root, path));
  }
  return found;
}

export const sh = (command: string) => ({ name: "bash", args: { command } });
export const write = (path: string, content: string) => ({ name: "write", args: { path, content } });
export const edit = (path: string, oldText: string, newText: string) => ({
  name: "edit",
  args: { path, oldText, newText },
});

/** A world whose model makes the calls that `plan` was last given, and then stops. */
export async function agentWorld(options: WorldOptions = {}) {
  const pending: Turn[] = [];
  const world = await createWorld({ ...options, script: () => pending.shift() ?? { text: "Done." } });
  const plan = (...toolCalls: NonNullable<Turn["toolCalls"]>) => void pending.push({ toolCalls });
  return { ...world, plan };
}
