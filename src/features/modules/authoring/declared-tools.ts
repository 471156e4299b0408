import { join } from "node:path";
import { readTextFile, writeFileSafely } from "../../../system/files.ts";
import type { Manifest } from "../manifest.ts";

export const DECLARED_TOOLS_FILE = "src/declared-tools.ts";

export function declaredToolsText({ ama }: Manifest): string {
  const rows = ama.tools.flatMap(({ key, name, writes = false }) =>
    key ? `  ${key}: { name: "${name}", writes: ${writes} },\n` : [],
  );
  return `// Made from package.json by "ama module sync". Do not edit.\nexport const DECLARED_TOOLS = {\n${rows.join("")}} as const;\n`;
}

/** A formatter may have been over it. */
const gist = (text = ""): string => text.replace(/^\/\/.*/gm, "").replace(/[\s,;"']/g, "");

export function isSynced(folder: string, manifest: Manifest): boolean {
  const text = readTextFile(join(folder, DECLARED_TOOLS_FILE));
  if (text === undefined) return !manifest.ama.tools.some(({ key }) => key);
  return gist(text) === gist(declaredToolsText(manifest));
}

/** False when there was nothing to change. */
export function syncDeclaredTools(folder: string, manifest: Manifest): boolean {
  if (isSynced(folder, manifest)) return false;
  writeFileSafely(join(folder, DECLARED_TOOLS_FILE), declaredToolsText(manifest));
  return true;
}
