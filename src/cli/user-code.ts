import { pathToFileURL } from "node:url";
import { isRecord } from "../system/records.ts";

/**
 * Loads a `.mjs`, `.cjs`, `.js` or `.ts` file that the user has named. Its imports of `ama-agent` get this program's
 * own modules, whatever is installed beside it; its other imports resolve from its own folder.
 */
export async function importUserCode(path: string): Promise<Record<string, unknown>> {
  await import("./user-code-setup.ts");
  const loaded: Record<string, unknown> = await import(pathToFileURL(path).href);
  return isRecord(loaded.default) ? { ...loaded.default, ...loaded } : loaded;
}
