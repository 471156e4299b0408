import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterTest } from "./cleanup.ts";

/** Text and bytes are written as they are, and anything else as JSON. */
export type Files = Record<string, string | Uint8Array | object>;

export function writeFiles(root: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(
      join(root, name),
      typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
  }
}

/** A folder that is removed after the test. */
export function tempDir(files: Files = {}): string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "ama-test-")));
  afterTest(() => rmSync(root, { recursive: true, force: true }));
  writeFiles(root, files);
  return root;
}

export const readText = (...path: string[]) => readFileSync(join(...path), "utf8");

export const jsonLines = (text: string): any[] =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export function git(cwd: string, ...args: string[]): string {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  const { stdout, stderr, success } = Bun.spawnSync(["git", ...identity, ...args], {
    cwd,
    env: { PATH: process.env.PATH },
  });
  if (!success) throw new Error(`git ${args.join(" ")}: ${stderr}`);
  return stdout.toString();
}

export function commitAll(cwd: string): void {
  git(cwd, "init", "-q");
  git(cwd, "add", "-A");
  git(cwd, "commit", "-qm", "Start", "--allow-empty");
}
