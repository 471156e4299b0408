import { expect, test } from "bun:test";
import { join } from "node:path";
import { readText, tempDir } from "../support/files.ts";

test("processes that race for a lock, whose file comes and goes, never hold it together", async () => {
  const cwd = tempDir({
    count: "",
    "race.ts": `import { readFileSync, writeFileSync } from "node:fs";
      import { tryLock } from ${JSON.stringify(join(import.meta.dir, "../../src/system/lock.ts"))};
      for (let held = 0; held < 200; ) {
        const lock = tryLock("lock");
        if (!lock) continue;
        const count = Number(readFileSync("count", "utf8"));
        Bun.sleepSync(0.2);
        writeFileSync("count", String(count + 1));
        lock.release();
        held++;
      }`,
  });
  await Promise.all(Array.from({ length: 6 }, () => Bun.spawn([process.execPath, "race.ts"], { cwd }).exited));
  expect(readText(cwd, "count")).toBe("1200");
});
