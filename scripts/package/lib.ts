// Writes lib/: the package's declarations, and its JavaScript for Node. `bun scripts/package/lib.ts [FOLDER]`
import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "rolldown";
import { dts } from "rolldown-plugin-dts";
import { root } from "../build.ts";
import { buildScripts, ENTRIES } from "./scripts.ts";

const folder = resolve(process.argv[2] ?? join(root, "lib"));

rmSync(folder, { recursive: true, force: true });
await build({
  cwd: root,
  input: Object.fromEntries(ENTRIES.map(({ name, source }) => [name, source])),
  external: /^[^./]/,
  checks: { pluginTimings: false },
  plugins: [dts({ dtsOnly: true, cwd: root })],
  output: { dir: folder, chunkFileNames: "shared/[name].js" },
});
await buildScripts(folder);
