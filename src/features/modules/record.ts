import { readFileSync } from "node:fs";
import { join } from "node:path";
import { statIfExists } from "../../system/files.ts";

export const modulesFolder = (dataDir: string): string => join(dataDir, "modules");

/** Says which modules are installed, which build of each is live, and where each is shown. */
export const recordFile = (dataDir: string): string => join(modulesFolder(dataDir), "installed.json");

/** Differs whenever the record has been written. Empty while there is none. */
export function recordStamp(dataDir: string): string {
  try {
    const stats = statIfExists(recordFile(dataDir));
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : "";
  } catch {
    return "";
  }
}

/** All that start-up does when no module is in use. A record that cannot be read is left to the store to report. */
export function mayShowAny(dataDir: string, workspace: string): boolean {
  try {
    const { modules }: { modules: Record<string, { shownIn: string[] }> } = JSON.parse(
      readFileSync(recordFile(dataDir), "utf8"),
    );
    return Object.values(modules).some(({ shownIn }) => shownIn.includes(workspace));
  } catch {
    return true;
  }
}
