import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, relative, sep } from "node:path";
import { shellQuote } from "../../../system/processes/shell.ts";

/** The words of a script's `#!` line, with the program by its name alone. */
async function interpreterOf(program: string): Promise<string[]> {
  const [, line = ""] = /^#!(.*)/.exec(await Bun.file(program).slice(0, 256).text()) ?? [];
  const [first, ...rest] = line.replace(/^\s*\S*\/env\s+(?:-S\s+)?/, "").match(/[^\s"]+/g) ?? [];
  return first ? [basename(first), ...rest] : [];
}

/** Makes `link` run `program`. Windows lets few users make a link, so there it is a script for cmd and one for Git Bash. */
export async function linkCommand(link: string, program: string, platform: string = process.platform): Promise<void> {
  rmSync(link, { force: true });
  if (platform !== "win32") return symlinkSync(program, link);
  const interpreter = await interpreterOf(program);
  const path = relative(dirname(link), program).split(sep);
  const plain = (text: string): string => text.replaceAll("%", "%%");
  const forCmd = [...interpreter.map(plain), `%~dp0${plain(path.join("\\"))}`].map((word) => `"${word}"`);
  writeFileSync(`${link}.cmd`, `@${forCmd.join(" ")} %*\r\n`);
  const forSh = [...interpreter.map(shellQuote), `"$(dirname "$0")"/${shellQuote(path.join("/"))}`];
  writeFileSync(link, `#!/bin/sh\nexec ${forSh.join(" ")} "$@"\n`, { mode: 0o755 });
}
