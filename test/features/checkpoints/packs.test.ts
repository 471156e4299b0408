import { expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { prune } from "../../../src/features/checkpoints/prune.ts";
import { ObjectStore } from "../../../src/features/checkpoints/store/objects.ts";
import { git, readText, writeFiles } from "../../support/files.ts";
import { until } from "../../support/wait.ts";
import { createWorld } from "../../support/world.ts";
import { binaryWorld, fingerprint, sh } from "./support.ts";

const FILES = Object.fromEntries(Array.from({ length: 700 }, (_, i) => [`src/${i % 7}/${i}`, `${i} `.repeat(i)]));

async function packedWorld() {
  const world = await binaryWorld({ files: FILES });
  await until(() => Date.now() - statSync(join(world.cwd, "src/6/699")).ctimeMs > 60);
  await world.turn([sh("touch one")]);
  const store = join(world.dataDir, "checkpoints", readdirSync(join(world.dataDir, "checkpoints"))[0]!);
  const [index, pack] = readdirSync(join(store, "objects/pack"), "utf8").sort();
  return { world, store, idx: join(store, "objects/pack", index!), pack: join(store, "objects/pack", pack!) };
}

test("a large snapshot is packed as git would have it", async () => {
  const { store, idx } = await packedWorld();
  expect(git(store, "verify-pack", "-v", idx).match(/^\w{40} /gm)!.length).toBeGreaterThan(200);
  const top = readdirSync(join(store, "refs/checkpoints"))[0]!.slice("tree-".length);
  expect(git(store, "grep", "-l", "^699 ", top).trim()).toBe(`${top}:src/6/699`);
});

const flip = (file) => writeFileSync(file, readFileSync(file).fill(7, 2000, 2100));

test.each([
  ["pack", "intact", () => {}],
  ["pack", "damaged", flip],
  ["pack", "cut off", (file) => truncateSync(file, 3000)],
  ["pack", "removed", (file) => rmSync(file)],
  ["idx", "damaged", flip],
  ["idx", "emptied", (file) => truncateSync(file, 0)],
])("with the %s %s, the next session can be rewound", async (part, _how, damage) => {
  const { world, ...files } = await packedWorld();
  const before = fingerprint(world.cwd);
  damage(files[part]);
  expect((await world.rewind(await world.turn([sh("rm -r src")]))).code).toBe(0);
  expect(fingerprint(world.cwd)).toEqual(before);
});

test("pruning takes an old object out of its pack, and a reader that had it open finds the others", async () => {
  const world = await createWorld();
  const [store, reader] = [new ObjectStore(world.dataDir, world.cwd), new ObjectStore(world.dataDir, world.cwd)];
  const texts = Array.from({ length: 600 }, (_, i) => `text ${i}`);
  const ids = await store.exclusively(() =>
    store.objects.inBatch(async () => texts.map((text) => store.putBlob(Buffer.from(text)))),
  );
  expect(reader.read(ids[550]!).toString()).toBe("text 550");
  await store.exclusively(() => {
    for (const id of [ids[1]!, ids[599]!]) store.keep("blob", id);
    writeFiles(store.gitDir, { "objects/pack/pack-left-by-a-crash.pack": "" });
    prune(store);
  });
  expect(reader.read(ids[599]!).toString()).toBe("text 599");
  expect(texts.filter((_, i) => reader.has(ids[i]!))).toEqual(["text 1", "text 599"]);
  expect(readdirSync(join(store.gitDir, "objects/pack"))).toHaveLength(2);
});

test("the sample of a pack is read", async () => {
  const world = await createWorld();
  const store = new ObjectStore(world.dataDir, world.cwd);
  const sample = JSON.parse(readText(import.meta.dir, "../../fixtures/checkpoints-store-v2-pack.json"));
  for (const [path, base64] of Object.entries(sample.files))
    writeFiles(store.gitDir, { [path]: Uint8Array.fromBase64(base64) });
  expect(store.read(store.readTree(sample.tree).get("a.txt")!.id).toString()).toBe("one\r\n".repeat(100));
});
