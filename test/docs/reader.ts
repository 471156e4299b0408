import { expect } from "bun:test";
import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { commitAll, git, writeFiles } from "../support/files.ts";
import { IDLE } from "../support/interface.ts";
import { serverWorld } from "../support/server.ts";
import { KEYS, startInTerminal } from "../support/terminal.ts";
import { AMA, KEY, type WorldOptions } from "../support/world.ts";
import { commandsIn, root } from "./manual.ts";
import { isRunHere } from "./not-run.ts";

/** What a reader types when a command waits for them, in the order in which they would see it. */
const ANSWERS: [RegExp, string][] = [
  [/\[y\/N\]$/, "y\r"],
  [/Resume a session/i, KEYS.enter],
  [IDLE, KEYS.ctrl("d")],
  [/^>$/m, KEYS.ctrl("d")],
  [/when you press Ctrl\+C.*sign-in/s, KEYS.ctrl("c")],
];
const WORKER_IS_UP = /Ready for calls/;

/** Someone who has installed `ama`, is in a repository, and follows the manual. Every provider is the scripted one. */
export async function createReader(options: WorldOptions = {}) {
  const world = await serverWorld({
    script: () => ({ text: "Done." }),
    model: { cost: { input: 1, output: 1 } },
    ...options,
    files: { "src/main.ts": "one\n", ...options.files },
  });
  const bin = join(world.root, "bin");
  mkdirSync(bin);
  symlinkSync(AMA, join(bin, "ama"));
  symlinkSync(process.execPath, join(bin, "bun"));
  const standIn = (name: string, script: string) => {
    writeFiles(bin, { [name]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(bin, name), 0o755);
  };
  // These would reach the machine's own service manager, or a registry.
  for (const name of ["systemctl", "loginctl", "launchctl", "npm", "npx", "pip"]) standIn(name, "exit 127");
  const address = { OPENAI_BASE_URL: `${world.server.url}/v1`, ANTHROPIC_BASE_URL: world.server.url };
  Object.assign(world.env, { PATH: `${bin}:${world.env.PATH}`, OPENAI_API_KEY: KEY, ...address });
  writeFiles(world.home, { ".gitconfig": "[user]\nname = test\nemail = test@example.invalid\n" });
  commitAll(world.cwd);
  git(world.cwd, "branch", "-M", "main");

  /** A sample with the test's own values in it. One that still names an address of somebody else's is not run. */
  function fill(sample: string, values: Record<string, string>): string {
    const without = Object.keys(values).reduce((text, key) => text.replaceAll(key, ""), sample);
    expect(without).not.toMatch(/\w:\/\/|models update|--remote|--model \w/);
    return Object.entries(values).reduce((text, [key, value]) => text.replaceAll(key, value), sample);
  }

  async function type(command: string) {
    const terminal = startInTerminal(["bash", "-o", "pipefail", "-c", command], { ...world, columns: 200, rows: 50 });
    const answered = new Set<RegExp>();
    const hasEnded = () => terminal.child.exitCode !== null || terminal.child.signalCode !== null;
    await terminal.waitUntil(() => {
      const [question, keys] = ANSWERS.find(([each]) => !answered.has(each) && each.test(terminal.visible())) ?? [];
      if (question) {
        answered.add(question);
        terminal.press(keys!);
      }
      return hasEnded() || WORKER_IS_UP.test(terminal.text());
    }, `the end of: ${command}`);
    if (hasEnded()) {
      await terminal.drained;
      expect(terminal.child.exitCode === 0 ? "" : `$ ${command}\n${terminal.text()}`).toBe("");
    }
    return terminal.text().trim();
  }

  /** Types each command at a terminal, where it has to succeed, and gives what each one showed. */
  async function follow(sample: string, values: Record<string, string> = {}): Promise<string[]> {
    const shown: string[] = [];
    let exported = "";
    for (const line of commandsIn(sample).filter(isRunHere)) {
      const command = fill(line, values);
      if (command.startsWith("export ")) exported += `${command}\n`;
      else shown.push(await type(exported + command));
    }
    return shown;
  }

  const project = join(world.root, "program");
  mkdirSync(join(project, "node_modules"), { recursive: true });
  symlinkSync(root, join(project, "node_modules/ama-agent"));
  symlinkSync(join(root, "node_modules/zod"), join(project, "node_modules/zod"));

  /** Saves a program in a project that has the package installed, and gives its path. */
  function program(name: string, code: string, values: Record<string, string> = {}): string {
    writeFiles(project, { [name]: fill(code, values) });
    return join(project, name);
  }

  return { ...world, standIn, follow, program };
}
