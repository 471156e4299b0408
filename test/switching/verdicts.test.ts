// ama beside the real Claude Code, whose verdicts scripts/claude-code/record-verdicts.ts has kept in the fixture.
import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { permissionsFor } from "../../src/settings/policy.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { commandEffects, readEffects, writeEffects } from "../../src/tools/effects.ts";
import { git, readText, tempDir, writeFiles } from "../support/files.ts";

const FIXTURE = process.env.CLAUDE_VERDICTS ?? join(import.meta.dir, "../fixtures/switching/claude-verdicts.json");

function callOf(tool: string, subject: string) {
  const toolName = tool.toLowerCase();
  if (tool === "Bash")
    return {
      toolName,
      permission: "execute",
      input: { command: subject },
      effects: commandEffects({ command: subject }),
    } as const;
  const input = { path: subject };
  if (tool === "Read") return { toolName, permission: "read", input, effects: readEffects(input) } as const;
  return { toolName, permission: "write", input, effects: writeEffects(input) } as const;
}

test("ama never runs what Claude Code refuses or asks about, and runs 95% of the rest", async () => {
  const root = tempDir();
  const [project, home] = [join(root, "project"), join(root, "home")];
  const { files, cases } = JSON.parse(readText(FIXTURE).replaceAll("{project}", project).replaceAll("{home}", home));
  writeFiles(root, Object.fromEntries(files.map((file: string) => [file, "x\n"])));
  git(project, "init", "-q");
  const pairs: { theirs: string; ours: string; shown: string }[] = [];
  for (const { layer, permissions, calls } of cases) {
    const file = join(layer === "user" ? "home" : "project", ".claude/settings.json");
    writeFiles(root, { [file]: { permissions } });
    const policy = permissionsFor(
      await loadSettings(project, { HOME: home, PATH: process.env.PATH }, { useSetup: ["claude"], trust: true }),
      "s",
    );
    for (const [tool, subject, theirs] of calls) {
      const { verdict: ours } = await policy.judge(callOf(tool, subject), { cwd: project });
      pairs.push({ theirs, ours, shown: `${JSON.stringify(permissions)} ${tool} ${subject}`.replaceAll(root, "") });
    }
    rmSync(join(root, file));
  }
  const where = (fits: (pair: (typeof pairs)[number]) => boolean) => pairs.filter(fits).map(({ shown }) => shown);
  const run = where(({ theirs }) => theirs === "allow");
  const stricter = where(({ theirs, ours }) => theirs === "allow" && ours !== "allow");
  if (process.env.CLAUDE_VERDICTS)
    console.log(`${stricter.join("\n")}\n${pairs.length} pairs, ${run.length} run, ${stricter.length} stricter`);
  expect(pairs.length).toBeGreaterThan(300);
  expect(where(({ theirs, ours }) => theirs !== "allow" && ours === "allow")).toEqual([]);
  expect(where(({ theirs, ours }) => theirs === "deny" && ours !== "deny")).toEqual([]);
  expect(stricter.length / run.length).toBeLessThan(0.05);
});
