// Writes lib/: the package's declarations, and its JavaScript for Node. `bun scripts/package/lib.ts [FOLDER]`
import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "rolldown";
import { dts } from "rolldown-plugin-dts";
import { clientMembers } from "../../src/server/page/build.ts";
import { namesIn } from "../../src/system/files.ts";
import { root } from "../build.ts";
import { buildScripts, CLIENT_SOURCE, ENTRIES } from "./scripts.ts";

const folder = resolve(process.argv[2] ?? join(root, "lib"));

// The source imports the JSON, which therefore stays until it is written anew.
for (const name of namesIn(folder)) if (name !== "module-kit.json") rmSync(join(folder, name), { recursive: true });
const declare = (input: Record<string, string>, tsconfig: string) =>
  build({
    cwd: root,
    input,
    external: /^[^./]/,
    checks: { pluginTimings: false },
    plugins: [dts({ dtsOnly: true, cwd: root, tsconfig })],
    output: { dir: folder, chunkFileNames: "shared/[name].js" },
  });
await declare(Object.fromEntries(ENTRIES.map(({ name, source }) => [name, source])), "tsconfig.json");
await declare({ client: CLIENT_SOURCE }, "src/web/tsconfig.json");
await buildScripts(folder);

// The executable writes these two into a module's folder.
const [module, client] = await Promise.all(
  ["module", "client"].map((name) => Bun.file(join(folder, `${name}.d.ts`)).text()),
);
await Bun.write(
  join(folder, "module-kit.json"),
  `${JSON.stringify({ module, client, members: await clientMembers() }, null, 2)}\n`,
);
