import { dirname, join, resolve } from "node:path";
import { AMA_VERSION } from "../version.ts";

interface Build {
  /** As in a release archive's name, such as `linux-x64-musl`. */
  target: string;
  releaseUrl?: string;
}

declare const AMA_BUILD: Build | undefined;

/** Set by ama's own build. Undefined under Bun, and when another program has compiled ama into itself. */
export const BUILD: Build | undefined = typeof AMA_BUILD === "undefined" ? undefined : AMA_BUILD;

/** Whether another program has bundled ama into itself, and so has neither its source files nor its helpers. */
export const IS_BUNDLED_ELSEWHERE = !BUILD && !import.meta.url.endsWith("/processes/executable.ts");

/** The ama that does such a program's helper work. What a helper is sent differs from one version to the next. */
export function installedAma(): string {
  const fix = `Install ama ${AMA_VERSION}, and have it on the PATH or name it with AMA_BIN.`;
  const found = Bun.which(process.env.AMA_BIN || "ama", { PATH: process.env.PATH ?? "" });
  if (!found) throw new Error(`In a bundled program, this needs the ama executable. ${fix}`);
  const version = Bun.spawnSync([found, "--version"]).stdout.toString().trim();
  if (version !== AMA_VERSION) throw new Error(`${found} is version ${version || "unknown"}. ${fix}`);
  return resolve(found);
}

/** The command that runs one of ama's helper programs: the executable with `flag`, or under Bun its source file. */
export function helperCommand(flag: string, sourceFile: string): string[] {
  if (BUILD) return [process.execPath, flag];
  if (IS_BUNDLED_ELSEWHERE) return [installedAma(), flag];
  // Started in the workspace, Bun would load its .env and run the preload of its bunfig.toml.
  return [process.execPath, `--cwd=${dirname(sourceFile)}`, "--no-env-file", sourceFile, flag];
}

/** The command that runs ama itself. */
export const amaCommand = (): string[] => helperCommand("", join(import.meta.dir, "../../main.ts")).slice(0, -1);
