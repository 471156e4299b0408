import { join } from "node:path";
import { namesIn } from "../../src/system/files.ts";
import { commitAll, type Files, git } from "./files.ts";
import { createWorld, type WorldOptions } from "./world.ts";

/** A repository, and a model that runs each prompt as a command. */
export async function repository(files: Files = {}, options: WorldOptions = {}) {
  const world = await createWorld({
    files: { ".gitignore": ".env\nout/\nnode_modules/\n", "a.txt": "a\n", "src/b.txt": "b\n", ...files },
    script({ body }) {
      const since = body.messages.slice(body.messages.findLastIndex(({ role }) => role === "assistant") + 1);
      if (since.some(({ role }) => role === "tool")) return { text: "Done." };
      const texts = since.filter(({ role }) => role === "user").map(({ content }) => content.at?.(0)?.text ?? content);
      const command = texts.find((text) => !text.startsWith("<")).split("\n\n<")[0];
      return { toolCalls: [{ name: "bash", args: { command } }] };
    },
    ...options,
  });
  commitAll(world.cwd);
  const worktrees = join(world.dataDir, "worktrees");
  return {
    ...world,
    runs: (command: string, ...flags: string[]) => world.print(command, flags),
    git: (...args: string[]) => git(world.cwd, ...args).trim(),
    leftovers: () => namesIn(worktrees).map((name) => join(worktrees, name)),
    /** All that the model was sent last. */
    told: () => JSON.stringify(world.requests.at(-1)!.body.messages),
  };
}
