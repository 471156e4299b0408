import { pathToFileURL } from "node:url";
import { isRecord } from "../system/records.ts";

/**
 * The package's entry points, as in `exports` of package.json. Each is loaded when user code first names it, with
 * `require` because CommonJS cannot wait.
 */
export const ENTRY_POINTS: Readonly<Record<string, () => Record<string, unknown>>> = {
  "ama-agent": () => require("../sdk/index.ts"),
  "ama-agent/tools": () => require("../sdk/tools.ts"),
  "ama-agent/host": () => require("../sdk/host.ts"),
  "ama-agent/rpc": () => require("../rpc/index.ts"),
  "ama-agent/module": () => require("../sdk/module.ts"),
  "ama-agent/tui": () => require("../tui/index.ts"),
};

/**
 * Loads a `.mjs`, `.cjs`, `.js` or `.ts` file that the user has named. Its imports of `ama-agent` get this program's
 * own modules, whatever is installed beside it; its other imports resolve from its own folder.
 */
export async function importUserCode(path: string): Promise<Record<string, unknown>> {
  // Standard output is for answers and protocols.
  for (const level of ["log", "info", "debug"] as const) console[level] = console.warn;
  for (const name of ["dir", "dirxml", "group", "groupCollapsed", "count", "trace"] as const)
    console[name] = (...values: unknown[]) => console.warn(...values);
  console.table = (rows: object, columns?: string[]) => console.warn(Bun.inspect.table(rows, columns));
  Bun.plugin({
    name: "ama-agent",
    setup(build) {
      for (const [name, load] of Object.entries(ENTRY_POINTS))
        build.module(name, () => ({ loader: "object", exports: { ...load() } }));
    },
  });
  const loaded: Record<string, unknown> = await import(pathToFileURL(path).href);
  return isRecord(loaded.default) ? { ...loaded.default, ...loaded } : loaded;
}
