import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../../support/files.ts";
import { startAma } from "../../support/interface.ts";
import { KEYS } from "../../support/terminal.ts";
import { agentWorld, sh } from "./support.ts";

test("ama rewind and ama sessions prune ask in a terminal, and only a yes goes ahead", async () => {
  const world = await agentWorld({ files: { "a.txt": "a" } });
  world.plan(sh("rm a.txt"));
  const { sessionId } = (await world.print("Go")).result;
  const answer = async (args: string[], keys: string, said: RegExp) => {
    const terminal = startAma(world, args);
    await terminal.see("[y/N]");
    terminal.press(keys);
    await terminal.see(said);
    return terminal.child.exited;
  };
  for (const keys of ["\r", "yeah\r", KEYS.ctrl("d")])
    expect(await answer(["rewind", sessionId], keys, /^ama: Nothing was changed/m)).toBe(1);
  expect(existsSync(join(world.cwd, "a.txt"))).toBe(false);
  expect(await answer(["rewind", sessionId], "Y\r", /^Restored 1 path/m)).toBe(0);
  expect(world.read("a.txt")).toBe("a");

  const prune = ["sessions", "prune", "--older-than", "0"];
  expect(await answer(prune, "n\r", /^ama: Nothing was deleted/m)).toBe(1);
  expect(world.sessionFiles()).toHaveLength(1);
  expect(await answer(prune, "yes\r", /^Deleted 1 session/m)).toBe(0);
  expect(world.sessionFiles()).toEqual([]);
});

test("a session in a profile's own folder finds its snapshots", async () => {
  const world = await agentWorld({ files: { "a.txt": "a" } });
  writeFiles(world.root, { "profile.json": { version: 1, sessionDir: "elsewhere/sessions" } });
  const profile = ["--profile", join(world.root, "profile.json")];
  world.plan(sh("rm a.txt"));
  const { sessionId } = (await world.print("Go", profile)).result;
  await world.run(["rewind", sessionId, "--yes", ...profile]);
  expect(world.read("a.txt")).toBe("a");
});
