import { join } from "node:path";
import { build } from "rolldown";
import { exports } from "../../package.json";
import { clientMembers } from "../../src/server/page/build.ts";
import { root } from "../build.ts";

/** The name in lib/ and the source of each entry point that runs on Bun. */
export const ENTRIES = Object.entries(exports).flatMap(([path, targets]) =>
  "bun" in targets ? { name: path.slice(2) || "index", source: targets.bun } : [],
);

export const CLIENT_SOURCE = "./src/web/client.ts";
/** Without the names, Node would complain of them before it came to the error. */
const refusing = (why: string, names: string[]): string =>
  `throw new Error("${why}");\nexport {${names.length ? ` none as ${names.join(", none as ")} ` : ""}};\nvar none;\n`;

const ON_NODE = ["rpc", "host"];
const NEEDS_BUN = "This part of ama-agent runs only on Bun. On Node, use startSession from ama-agent/rpc.";
const NEEDS_PAGE = "ama-agent/client exists only in ama's page, for a client that ama module build has bundled.";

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
    await Bun.write(file, refusing(NEEDS_BUN, Object.keys(await import(join(root, source)))));
  }
  await Bun.write(join(folder, "client.js"), refusing(NEEDS_PAGE, await clientMembers()));
}
