import { describe, expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { command } from "../../src/cli/commands/completions.ts";
import { writeFiles } from "../support/files.ts";
import { KEYS, startInTerminal } from "../support/terminal.ts";
import { AMA, createWorld } from "../support/world.ts";

const SHELLS: Record<string, string[]> = { bash: ["bash"], zsh: ["zsh", "--no-globalrcs"], fish: ["fish"] };

describe.each(Object.keys(SHELLS))("%s", (shell) => {
  test.if(Boolean(Bun.which(shell)))(
    "set up as --help says, completes commands, actions, flags, their values and files",
    async () => {
      const standIn = `#!/bin/sh\n[ "$1" = completions ] && exec '${AMA}' "$@"\necho "RAN[$*]"`;
      const world = await createWorld({ files: { "shot.png": "", "bin/ama": standIn } });
      chmodSync(join(world.cwd, "bin/ama"), 0o755);
      // With this folder, fish does not read every manual page in the background.
      writeFiles(world.home, {
        ".local/share/fish/generated_completions/.keep": "",
        ".cache/fish/generated_completions/.keep": "",
      });
      const env = { ...world.env, PATH: `${world.cwd}/bin:${world.env.PATH}` };
      const example = command.examples.find((each) => each.includes(`completions ${shell}`))!;
      expect(Bun.spawnSync([shell, "-c", example], { env }).exitCode).toBe(0);
      const terminal = startInTerminal(SHELLS[shell]!, { ...world, env });
      terminal.enter("ama ready");
      await terminal.see("RAN[ready]");
      for (const [typed, completed] of [
        ["sess\tdele\t", "sessions delete"],
        ["permissions untr\t", "permissions untrust"],
        ["-p --permission-m\tfull\t", "-p --permission-mode full-auto"],
        ["--output-format stream\t--image sho\t", "--output-format stream-json --image shot.png"],
        ["workflow run --max-conc\t", "workflow run --max-concurrency"],
        ["modu\tche\t--only mark\t", "module check --only markers"],
        ["mcp ad\t--transp\tstd\t", "mcp add --transport stdio"],
      ]) {
        terminal.press(`ama ${typed}`);
        await terminal.see(`ama ${completed}`);
        terminal.press(KEYS.enter);
        await terminal.see(`RAN[${completed}]`);
      }
      expect(terminal.text()).not.toMatch(/error|not found|invalid/i);
    },
  );
});
