import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { readText } from "../../support/files.ts";
import { binaryWorld, sh, write } from "./support.ts";

test.each(["data", "step", "tree", "workspace", "paths"])(
  "with one letter changed in a checkpoint's %s, a rewind takes back what is whole and names the damage",
  async (key) => {
    const world = await binaryWorld();
    const id = await world.turn([sh("touch first"), write("second", "")]);
    const file = world.sessionFiles()[0]!;
    const place = new RegExp(`("ama\\.checkpoint".*?")${key}":`);
    writeFileSync(file, readText(file).replace(place, `$1${key.slice(0, -1)}x":`));
    const { code, gaps } = await world.rewind(id);
    expect([code, world.has("second")]).toEqual([1, false]);
    expect(gaps).toContainEqual(expect.stringContaining("damaged"));
  },
);
