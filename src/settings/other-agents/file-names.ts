import { join } from "node:path";
import { namesIn } from "../../system/files.ts";

/** The first of these files that a folder has, in any letter case, as a list of one or none. */
export function firstOf(folder: string, ...wanted: string[]): string[] {
  const names = namesIn(folder);
  for (const each of wanted) {
    const name = names.includes(each) ? each : names.find((other) => other.toLowerCase() === each.toLowerCase());
    if (name) return [join(folder, name)];
  }
  return [];
}
