import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readTextFile } from "../../system/files.ts";
import { findShell } from "../../system/processes/shell.ts";
import type { Desk } from "../launch.ts";

/** Lets the user change a text in `$VISUAL` or `$EDITOR`. The caller has given up the terminal. */
export async function editExternally({ env, scratch }: Desk, text: string): Promise<string> {
  const editor = env.VISUAL?.trim() || env.EDITOR?.trim() || "vi";
  const shell = findShell(env);
  if (!shell) throw new Error("There is no shell to start an editor with.");
  const file = join(scratch.path, "prompt.md");
  writeFileSync(file, text);
  try {
    // Not through the process runner, whose children have no controlling terminal.
    const child = Bun.spawn([shell.path, "-c", `${editor} "$1"`, "sh", file], {
      env,
      stdio: ["inherit", "inherit", "inherit"],
    });
    const stop = (): void => child.kill();
    process.on("exit", stop);
    const exitCode = await child.exited.finally(() => process.off("exit", stop));
    if (exitCode === 127) throw new Error(`There is no editor "${editor}". Set EDITOR.`);
    if (exitCode !== 0) throw new Error(`${editor} ended with code ${exitCode}, so the draft is unchanged.`);
    return readTextFile(file)?.trimEnd() ?? text;
  } finally {
    rmSync(file, { force: true });
  }
}
