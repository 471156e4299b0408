import { dirname, join } from "node:path";

interface Build {
  /** As in a release archive's name, such as `linux-x64-musl`. */
  target: string;
  releaseUrl?: string;
}

declare const AMA_BUILD: Build | undefined;

/** Set by ama's own build. Undefined under Bun, and when another program has compiled ama into itself. */
export const BUILD: Build | undefined = typeof AMA_BUILD === "undefined" ? undefined : AMA_BUILD;

/** The command that runs one of ama's helper programs: the executable with `flag`, or under Bun its source file. */
export function helperCommand(flag: string, sourceFile: string): string[] {
  if (BUILD) return [process.execPath, flag];
  if (Bun.isStandaloneExecutable) throw new Error("This needs the ama executable, or ama running under Bun.");
  // Started in the workspace, Bun would load its .env and run the preload of its bunfig.toml.
  return [process.execPath, `--cwd=${dirname(sourceFile)}`, "--no-env-file", sourceFile, flag];
}

/** The command that runs ama itself. */
export const amaCommand = (): string[] => helperCommand("", join(import.meta.dir, "../../main.ts")).slice(0, -1);
