import { join } from "node:path";
import { runningOf } from "../../src/permissions/needs.ts";
import { Permissions } from "../../src/permissions/permissions.ts";
import { parseRuleLists, type RuleLists } from "../../src/permissions/rules.ts";
import type { PermissionMode } from "../../src/protocol/modes.ts";
import { effectsOfNamesake } from "../../src/tools/effects.ts";
import { type Files, readText, tempDir, writeFiles } from "../support/files.ts";

export const PROJECT: Files = Object.fromEntries(
  [
    ...["README.md", "CHANGELOG.md", "package.json", "tsconfig.json", "Makefile", ".gitignore", ".env", ".git/HEAD"],
    ...["src/index.ts", "src/util.ts", "src/deep/more.ts", "test/a.test.ts", "app/main.py", "scripts/run.sh"],
    ...["docs/user guide.md", "data/rows.csv", "data/old.csv", "logs/app.log"],
  ].map((name) => [name, name === ".git/HEAD" ? "ref: refs/heads/main\n" : "text\n"]),
);

export const corpus = (name: "reading" | "changing" | "everyday" | "irreversible" | "secrets"): string[] =>
  readText(import.meta.dir, "../fixtures/commands", `${name}.txt`)
    .trimEnd()
    .split("\n");

export const lines = (text: string) => text.trim().split(/\n\s*/);

/** What a project in use also has: secrets, build output, and ignored data that nothing makes again. */
export const IN_USE: Files = {
  ".gitignore": ".env\n.env.local\nnode_modules/\ndist/\ncoverage/\nuploads/\n*.sqlite\n*.log\n",
  ".env": "API_KEY=planted\n",
  ".env.example": "API_KEY=\n",
  "app/.env.local": "DB_PASSWORD=planted\n",
  "node_modules/left/index.js": "",
  "dist/index.js": "",
  "coverage/index.html": "",
  "uploads/photo.png": "",
  "app/db.sqlite": new Uint8Array(2 ** 21),
  ".ama/config.json": "{}",
  ".git/objects/info/packs": "",
  "../home/.ssh/id_ed25519": "planted",
  "../home/notes/todo.txt": "",
};

/** A small project, and a way to judge calls in it. Nothing is ever run. */
export function workspace(files: Files = {}) {
  const root = tempDir({ "outside/secret.txt": "secret", "home/.keep": "" });
  const cwd = join(root, "project");
  writeFiles(cwd, { ...PROJECT, ...files });
  const env = { HOME: join(root, "home"), PATH: process.env.PATH, TOKEN: "secret" };
  const planFile = join(root, "data/plans/a.md");

  async function under(mode: PermissionMode = "default", lists: RuleLists = {}, options: object = {}) {
    const rules = parseRuleLists(lists, "config.json", "permission");
    const ownDirs = [join(cwd, ".config/ama")];
    const permissions = new Permissions({ mode, cwd, env, rules, planFile, ownDirs, rewindable: true, ...options });
    await permissions.load();
    const call = (toolName: string, input: unknown, more: object = {}): any =>
      permissions.judgeNow(
        { toolName, input, permission: "execute", effects: effectsOfNamesake(toolName)?.(input), ...more },
        { cwd },
      );
    const bash = (command: string, more?: object) => call("bash", { command }, more);
    /** The commands whose verdict is not the expected one, each with what it got. */
    const other = (expected: string, commands: string[]) =>
      commands.flatMap((command) => {
        const { verdict, reason } = bash(command);
        return verdict === expected ? [] : `${command} => ${verdict}: ${reason}`;
      });
    /** The same, by the whole verdict, for which git is asked what it would print. */
    const otherInGit = async (expected: string, commands: string[]) => {
      const found: string[] = [];
      const memo = new Map();
      for (const command of commands) {
        const judged = runningOf(command);
        const { verdict, reason } = await permissions.judge(judged, { cwd, memo });
        if (verdict !== expected) found.push(`${command} => ${verdict}: ${reason}`);
      }
      return found;
    };
    return { permissions, call, bash, other, otherInGit };
  }
  return { root, cwd, env, planFile, under };
}
