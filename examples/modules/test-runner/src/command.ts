import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export interface TestCommand {
  argv: string[];
  /** The command as a person would type it, with the script that it stands for. */
  shown: string;
}

const LOCKFILES = { "bun.lock": "bun", "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn" };

function testScript(packageJson: string): string | undefined {
  try {
    const script = JSON.parse(packageJson).scripts.test;
    return script.includes("no test specified") ? undefined : script;
  } catch {
    return undefined;
  }
}

export function findCommand(folder: string, given: string | undefined): TestCommand | undefined {
  const has = (name: string): boolean => existsSync(join(folder, name));
  const text = (name: string): string => (has(name) ? new TextDecoder().decode(readFileSync(join(folder, name))) : "");
  const plain = (...argv: string[]): TestCommand => ({ argv, shown: argv.join(" ") });
  if (given) return { argv: ["sh", "-c", given], shown: given };
  const script = testScript(text("package.json"));
  if (script) {
    const manager = Object.entries(LOCKFILES).find(([file]) => has(file))?.[1] ?? "npm";
    return { argv: [manager, "run", "test"], shown: `${manager} run test (${script})` };
  }
  if (has("Cargo.toml")) return plain("cargo", "test");
  if (has("go.mod")) return plain("go", "test", "./...");
  if (has("pytest.ini") || has("conftest.py") || text("pyproject.toml").includes("pytest"))
    return plain("python3", "-m", "pytest");
  return /^test\s*:/m.test(text("Makefile")) ? plain("make", "test") : undefined;
}
