import { expect, test } from "bun:test";
import { chmodSync, readdirSync, readlinkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { workspaceOf } from "../../../src/features/checkpoints/live.ts";
import { survey } from "../../../src/features/checkpoints/store/survey.ts";
import { workspaceKey } from "../../../src/system/paths.ts";
import { git, readText, writeFiles } from "../../support/files.ts";
import { until } from "../../support/wait.ts";
import { agentWorld, binaryWorld, fingerprint, sh } from "./support.ts";

const empty = (file: string) => writeFileSync(file, "");
const zeroed = (file: string) => writeFileSync(file, Buffer.alloc(statSync(file).size));
const remove = (file: string) => rmSync(file, { recursive: true });

test.each([
  ["blob", "emptied", empty],
  ["blob", "removed", remove],
  ["blob", "filled with NULs", zeroed],
  ["tree", "filled with NULs", zeroed],
  ["HEAD", "emptied", empty],
  ["config", "filled with NULs", zeroed],
  ["refs", "removed", remove],
])("with the store's %s %s, the next session can still be rewound", async (part, _how, damage) => {
  const world = await binaryWorld({ files: { "src/a.txt": "precious" } });
  // Old enough for its stamp to be trusted.
  await until(() => Date.now() - statSync(join(world.cwd, "src/a.txt")).ctimeMs > 60);
  await world.turn([sh("touch one")]);
  const store = join(world.dataDir, "checkpoints", readdirSync(join(world.dataDir, "checkpoints"))[0]!);
  const top = readdirSync(join(store, "refs/checkpoints"))[0]!.slice("tree-".length);
  const inTree = { blob: "src/a.txt", tree: "src" }[part];
  const id = inTree && git(store, "rev-parse", `${top}:${inTree}`).trim();
  damage(join(store, id ? `objects/${id.slice(0, 2)}/${id.slice(2)}` : part));
  const result = await world.rewind(await world.turn([sh("find src -type f | xargs rm")]));
  expect([result.code, world.read("src/a.txt")]).toEqual([0, "precious"]);
});

// The first release wrote the sample of format 1. Only the workspace's path has been replaced.
test.each([1, 2])("a session and a store of format %d are rewound, and take new snapshots", async (version) => {
  const asLeft = { ".gitignore": "out/\n*.db\n", "a.txt": "two\n", "made.txt": "made\n", "out/kept.txt": "changed\n" };
  const world = await binaryWorld({ files: asLeft });
  for (const name of Object.keys(asLeft)) chmodSync(join(world.cwd, name), 0o644);
  const fixture = (end: string) => readText(import.meta.dir, `../../fixtures/checkpoints-v${version}-two-turns${end}`);
  const key = workspaceKey(world.cwd);
  const log = join(world.dataDir, "sessions", key, "old.jsonl");
  writeFiles("/", { [log]: fixture(".jsonl").replaceAll("/project", world.cwd) });
  for (const [path, base64] of Object.entries<string>(JSON.parse(fixture("-store.json"))))
    writeFiles(join(world.dataDir, "checkpoints", key), { [path]: Uint8Array.fromBase64(base64) });

  expect((await world.rewind(log)).code).toBe(0);
  expect(["a.txt", "out/kept.txt", "made.txt"].map(world.read)).toEqual(["one\r\n", "kept\n", "made\n"]);
  expect((await world.rewind(log)).code).toBe(0);
  const atFirst = fingerprint(world.cwd);
  expect(atFirst).toMatchObject({ notes: "40750 ", "notes/key": "100600 secret\n" });
  expect([readlinkSync(join(world.cwd, "link")), world.has("made.txt")]).toEqual(["a.txt", false]);
  await world.rewind(await world.turn([sh("rm -r notes")]));
  expect(fingerprint(world.cwd)).toEqual(atFirst);
});

test("a survey that takes long lets other work run", async () => {
  const world = await agentWorld({ files: Object.fromEntries(Array.from({ length: 50 }, (_, i) => [`${i}`, ""])) });
  const workspace = workspaceOf((await world.open()).session);
  await workspace.store.exclusively(() => {});
  const order: string[] = [];
  setImmediate(() => order.push("other work"));
  // It stands for a slow disk.
  const earlier = () => void Bun.sleepSync(1);
  await survey(workspace, { ignored: new Map(), tracked: new Set() }, { expected: [], earlier, overgrown: true });
  expect(order).toEqual(["other work"]);
});
