import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { promptOf } from "../../support/agents.ts";
import type { Turn } from "../../support/model-server/server.ts";
import { createWorld, type RunOptions, type WorldOptions } from "../../support/world.ts";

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

/** The compiled binary at work: a turn is a list of calls, one to a reply, or of things to do between two replies. */
export async function binaryWorld(options: WorldOptions = {}) {
  const turns = new Map<string, any[]>();
  const world = await createWorld({
    ...options,
    async script(request) {
      const steps = turns.get(promptOf(request)) ?? [];
      while (typeof steps[0] === "function") await steps.shift()();
      return steps.length ? { toolCalls: [steps.shift()] } : { text: "Done." };
    },
  });
  const start = (steps: unknown[], args: string[] = [], more?: RunOptions) => {
    const prompt = `Turn ${turns.size}`;
    turns.set(prompt, [...steps]);
    return world.spawn(["-p", prompt, "--permission-mode", "bypass", "--output-format", "json", ...args], more);
  };
  /** Runs a turn in a new session, and gives its id. */
  const turn = async (...args: Parameters<typeof start>): Promise<string> =>
    JSON.parse((await start(...args).done).stdout).sessionId;
  const rewind = async (id: string, ...args: string[]) => {
    const { code, stdout } = await world.run(["rewind", id, "--yes", "--json", ...args], { cwd: world.root });
    return { code, ...JSON.parse(stdout) };
  };
  const has = (path: string) => existsSync(join(world.cwd, path));
  return { ...world, start, turn, rewind, has };
}

export const pathsOf = (notes: { path: string }[]) => notes.map(({ path }) => path);
