import { join } from "node:path";
import { build } from "rolldown";
import { exports } from "../../package.json";
import { root } from "../build.ts";

/** Each entry point's name in lib/, and its source. */
export const ENTRIES = Object.entries(exports).map(([path, { bun }]) => ({
  name: path.slice(2) || "index",
  source: bun,
}));

const ON_NODE = ["rpc", "host"];
const NEEDS_BUN = "This part of ama-agent runs only on Bun. On Node, use startSession from ama-agent/rpc.";

/** Writes the package's JavaScript. */
export async function buildScripts(folder: string): Promise<void> {
  for (const { name, source } of ENTRIES) {
    const file = join(folder, `${name}.js`);
    if (ON_NODE.includes(name)) {
      const output = { file, comments: false };
      await build({
        cwd: root,
        input: source,
        external: /^[^./]/,
        platform: "neutral",
        transform: { target: "node20" },
        output,
      });
      continue;
    }
    // Without the names, Node would complain of them before it came to the error.
    const names = Object.keys(await import(join(root, source)));
    await Bun.write(
      file,
      `throw new Error("${NEEDS_BUN}");\nexport {${names.length ? ` none as ${names.join(", none as ")} ` : ""}};\nvar none;\n`,
    );
  }
}
