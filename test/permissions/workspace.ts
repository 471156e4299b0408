import { join } from "node:path";
import type { PermissionMode } from "../../src/permissions/modes.ts";
import { Permissions } from "../../src/permissions/permissions.ts";
import { parseRuleLists, type RuleLists } from "../../src/permissions/rules.ts";
import { type Files, readText, tempDir, writeFiles } from "../support/files.ts";

export const PROJECT: Files = Object.fromEntries(
  [
    ...["README.md", "CHANGELOG.md", "package.json", "tsconfig.json", "Makefile", ".gitignore", ".env", ".git/HEAD"],
    ...["src/index.ts", "src/util.ts", "src/deep/more.ts", "test/a.test.ts", "app/main.py", "scripts/run.sh"],
    ...["docs/user guide.md", "data/rows.csv", "data/old.csv", "logs/app.log"],
  ].map((name) => [name, "text\n"]),
);

export const corpus = (name: "reading" | "changing"): string[] =>
  readText(import.meta.dir, "../fixtures/commands", `${name}.txt`)
    .trimEnd()
    .split("\n");

/** A small project, and a way to judge calls in it. Nothing is ever run. */
export function workspace(files: Files = {}) {
  const root = tempDir({ "outside/secret.txt": "secret", "home/.keep": "" });
  const cwd = join(root, "project");
  writeFiles(cwd, { ...PROJECT, ...files });
  const env = { HOME: join(root, "home"), PATH: process.env.PATH, TOKEN: "secret" };
  const planFile = join(root, "data/plans/a.md");

  async function under(mode: PermissionMode = "default", lists: RuleLists = {}) {
    const rules = parseRuleLists(lists, "config.json", "permission");
    const permissions = new Permissions({ mode, cwd, env, rules, planFile, ownDirs: [join(cwd, ".config/ama")] });
    await permissions.load();
    const call = (toolName: string, input: unknown, more: object = {}): any =>
      permissions.judgeNow({ toolName, input, permission: "execute", ...more }, { cwd });
    const bash = (command: string, more?: object) => call("bash", { command }, more);
    /** The commands whose verdict is not the expected one, each with what it got. */
    const other = (expected: string, commands: string[]) =>
      commands.flatMap((command) => {
        const { verdict, reason } = bash(command);
        return verdict === expected ? [] : `${command} => ${verdict}: ${reason}`;
      });
    return { permissions, call, bash, other };
  }
  return { root, cwd, env, planFile, under };
}
