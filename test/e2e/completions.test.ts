import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { writeFiles } from "../support/files.ts";
import { KEYS, startInTerminal } from "../support/terminal.ts";
import { createWorld } from "../support/world.ts";

const SHELLS: Record<string, { argv: string[]; load: string }> = {
  bash: { argv: ["bash", "--norc"], load: "source" },
  zsh: { argv: ["zsh", "-f"], load: "autoload compinit; compinit -uD; source" },
  fish: { argv: ["fish", "--no-config"], load: "source" },
};

describe.each(Object.keys(SHELLS))("%s", (shell) => {
  test.if(Boolean(Bun.which(shell)))("completes commands, actions, flags, their values and files", async () => {
    const world = await createWorld({ files: { "shot.png": "", "bin/ama": '#!/bin/sh\necho "RAN[$*]"' } });
    writeFiles(world.root, { completions: (await world.run(["completions", shell])).stdout });
    const terminal = startInTerminal(SHELLS[shell]!.argv, {
      ...world,
      env: { ...world.env, PATH: `${world.cwd}/bin:${world.env.PATH}` },
    });
    terminal.enter(`chmod +x bin/ama; ${SHELLS[shell]!.load} ${join(world.root, "completions")}; ama ready`);
    await terminal.see("RAN[ready]");
    for (const [typed, completed] of [
      ["sess\tdele\t", "sessions delete"],
      ["permissions untr\t", "permissions untrust"],
      ["-p --permission-m\tfull\t", "-p --permission-mode full-auto"],
      ["--output-format stream\t--image sho\t", "--output-format stream-json --image shot.png"],
      ["workflow run --max-conc\t", "workflow run --max-concurrency"],
    ]) {
      terminal.press(`ama ${typed}`);
      await terminal.see(`ama ${completed}`);
      terminal.press(KEYS.enter);
      await terminal.see(`RAN[${completed}]`);
    }
    expect(terminal.text()).not.toMatch(/error|not found|invalid/i);
  });
});
