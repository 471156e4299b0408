import { expect, test } from "bun:test";
import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { rewindSession } from "../../../src/features/checkpoints/live.ts";
import { runCleanups } from "../../support/cleanup.ts";
import { commitAll } from "../../support/files.ts";
import { agentWorld, edit, fingerprint, sh, write } from "./support.ts";

const files = {
  ".gitignore": ".env\n!.env/\nnode_modules/\n",
  ".gitattributes": "* text=auto\n",
  ".env": "TOKEN=a\n",
  "crlf.txt": "a\r\nb\r\n",
  "secret.key": "a key\n",
  "run.sh": "echo a\n",
  "src/a.txt": "a\n",
  "src/deep/b.bin": new Uint8Array([0, 255, 97, 13, 10]),
  "中文 :name.md": "a\n",
  "node_modules/dep/index.js": "a\n",
};

const path = fc.constantFrom(
  ...Object.keys(files).filter((name) => !name.startsWith("node_modules")),
  ...["src", "src/deep", "empty", "empty/inner", "link", "dangling", "folder-link", "new", "new/x", "src/new.txt"],
);
const step = fc.oneof(
  fc
    .tuple(path, fc.string({ unit: "grapheme" }))
    .map(([to, text]) => [{ name: "read", args: { path: to } }, write(to, text)]),
  path.map((to) => [edit(to, "a", "changed")]),
  path.map((to) => [sh(`rm -rf '${to}'`)]),
  fc.tuple(path, path).map(([from, to]) => [sh(`mv '${from}' '${to}'`)]),
  fc.tuple(fc.constantFrom("700", "755", "764", "2770"), path).map(([mode, to]) => [sh(`chmod ${mode} '${to}'`)]),
  path.map((to) => [sh(`[ -f '${to}' ] && chmod 400 '${to}'`)]),
  path.map((to) => [sh(`printf '#\\r\\n' >> '${to}'`)]),
  path.map((to) => [sh(`rm -rf '${to}'; mkdir -p '${to}'`)]),
  fc.tuple(path, path).map(([target, to]) => [sh(`rm -rf '${to}'; ln -s '${target}' '${to}'`)]),
);

test("after any mix of changes, a rewind restores every byte and mode, and undoing it restores the changes", async () => {
  const turns = fc.array(fc.array(step, { minLength: 1, maxLength: 5 }), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(turns, fc.nat(), fc.boolean(), async (steps, pick, inRepository) => {
    const world = await agentWorld({ files });
    const at = (name: string) => join(world.cwd, name);
    chmodSync(at("secret.key"), 0o600);
    chmodSync(at("run.sh"), 0o755);
    mkdirSync(at("empty/inner"), { recursive: true, mode: 0o750 });
    symlinkSync("src/a.txt", at("link"));
    symlinkSync("nowhere", at("dangling"));
    symlinkSync("src", at("folder-link"));
    if (inRepository) commitAll(world.cwd);

    const { session } = await world.open({ permissionMode: "bypass" });
    const states = [fingerprint(world.cwd)];
    for (const calls of steps) {
      world.plan(...calls.flat());
      await session.prompt("Change things.");
      states.push(fingerprint(world.cwd));
    }
    const turn = (pick % steps.length) + 1;
    expect(await rewindSession(session, { turn })).toMatchObject({
      conflicts: [],
      unrecoverable: [],
      failed: [],
      gaps: [],
    });
    expect(fingerprint(world.cwd)).toEqual(states[turn - 1]!);
    await rewindSession(session, { undo: true });
    expect(fingerprint(world.cwd)).toEqual(states.at(-1)!);
    await rewindSession(session, { turn: 1 });
    expect(fingerprint(world.cwd)).toEqual(states[0]!);
    await runCleanups();
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 6), numRuns: Number(process.env.RUNS ?? 25) });
}, 600_000);
