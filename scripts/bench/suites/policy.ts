// What it costs to judge shell commands, and to confine them.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { sandboxSupport } from "../../../src/features/os-sandbox/kernel.ts";
import { CONFINE_FLAG } from "../../../src/system/processes/helper-flags.ts";
import { type Figure, median } from "../figure.ts";

const COMMANDS = 10_000;
const FILES = ["README.md", "package.json", "src/index.ts", "src/util.ts", "test/a.test.ts", "docs/guide.md"];

const corpus = (name: string) =>
  readFileSync(join(import.meta.dir, `../../../test/fixtures/commands/${name}.txt`), "utf8")
    .trimEnd()
    .split("\n");

export async function measure(ama: string): Promise<Figure[]> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "ama-bench-")));
  const cwd = join(root, "project");
  const env = { PATH: process.env.PATH, HOME: root };
  const time = (argv: string[], runs: number, stdin?: Buffer) =>
    median(
      Array.from({ length: runs }, () => {
        const start = performance.now();
        const { success, stderr } = Bun.spawnSync(argv, { cwd, env, stdin });
        if (!success) throw new Error(`${argv.join(" ")}: ${stderr}`);
        return performance.now() - start;
      }),
    );
  const check = (commands: string[], count: number) => {
    const line = (i: number) => JSON.stringify({ toolName: "bash", input: { command: commands[i % commands.length] } });
    return time(
      [ama, "permissions", "check"],
      3,
      Buffer.from(Array.from({ length: count }, (_, i) => line(i)).join("\n")),
    );
  };
  try {
    for (const file of FILES) {
      mkdirSync(dirname(join(cwd, file)), { recursive: true });
      writeFileSync(join(cwd, file), "");
    }
    const simple = ["ls -la", "git status", "cat README.md", "npm test"];
    const figures: Figure[] = [
      {
        name: "permissions check, 10,000 mixed commands",
        value: check([...corpus("reading"), ...corpus("changing")], COMMANDS),
        unit: "ms",
        atMost: 5000,
      },
      {
        name: "Judging a simple command",
        value: (check(simple, COMMANDS) - check(simple, 1)) / COMMANDS,
        unit: "ms",
        atMost: 0.2,
      },
    ];
    if ("problem" in sandboxSupport()) return figures;
    const shell = ["/bin/sh", "-c", "true"];
    const walls = JSON.stringify({ cwd, writable: [cwd], hidden: [join(root, ".config/ama")], network: false });
    const [plain, confined] = [time(shell, 30), time([ama, CONFINE_FLAG, walls, ...shell], 30)];
    const detail = `${confined.toFixed(1)} ms; plain ${plain.toFixed(1)} ms`;
    return [...figures, { name: "An empty command in the sandbox", value: confined / plain, unit: "×", detail }];
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
