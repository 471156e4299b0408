import { accessSync, constants, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { statIfExists, writeFileSafely } from "../files.ts";
import { IS_BUNDLED_ELSEWHERE, installedAma } from "./executable.ts";
import { RIPGREP_FLAG } from "./helper-flags.ts";

/** A bundle has left ripgrep's package behind, so the installed ama lends its own. */
async function borrowRipgrep(): Promise<string> {
  try {
    return (await Bun.$`${installedAma()} ${RIPGREP_FLAG}`.text()).trim();
  } catch (error) {
    const installed = Bun.which("rg");
    if (installed) return installed;
    throw error;
  }
}

/**
 * The path of a ripgrep that can be run. The embedded one is unpacked into the first of `folders` that can be
 * written and allows programs; each is asked for only when the one before has failed.
 */
export async function locateRipgrep(folders: (() => string | undefined)[]): Promise<string> {
  if (IS_BUNDLED_ELSEWHERE) return borrowRipgrep();
  const { path: source, embedded } = (await import("./ripgrep-source.ts")).ripgrepSource;
  if (!embedded) return source;
  for (const folder of folders) {
    try {
      const parent = folder();
      if (!parent) continue;
      // The embedded name holds a hash of the content, so an upgrade unpacks its own copy.
      const target = join(parent, basename(source).replace(/\.$/, ""));
      if (!statIfExists(target)) writeFileSafely(target, readFileSync(source), 0o700);
      accessSync(target, constants.X_OK);
      return target;
    } catch {
      // Read-only, or mounted noexec.
    }
  }
  const installed = Bun.which("rg");
  if (installed) return installed;
  throw new Error("Search needs a folder that is writable and allows programs. Set AMA_DATA_DIR or TMPDIR to one.");
}
