import { readFileSync } from "node:fs";
import { join } from "node:path";
import { statIfExists } from "../../system/files.ts";

export const RECORD_VERSION = 2;

export const modulesFolder = (dataDir: string): string => join(dataDir, "modules");

/** Says which modules are installed, which build of each is live, and what each workspace's panel holds. */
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

export interface PanelRecord<Entry> {
  modules: Record<string, Entry>;
  /** For each workspace, its modules in the order of their cards. */
  panels: Record<string, string[]>;
}

/** Version 1 kept the workspaces with each module, and its cards were sorted by name. */
export function fromVersion1<Entry>(old: Record<string, Entry & { shownIn: string[] }>): PanelRecord<Entry> {
  const shown = Object.entries(old).flatMap(([name, { shownIn }]) => shownIn.map((workspace) => ({ name, workspace })));
  const panels = Map.groupBy(shown, ({ workspace }) => workspace)
    .entries()
    .map(([workspace, own]) => [workspace, own.map(({ name }) => name).sort()]);
  const modules = Object.entries(old).map(([name, { shownIn: _moved, ...entry }]) => [name, entry]);
  return { modules: Object.fromEntries(modules), panels: Object.fromEntries(panels) };
}

export interface ShownBuild {
  name: string;
  build: string;
  /** Of a later build that did not load. */
  failed?: { build: string };
}

/** What start-up reads, without a schema. Undefined for a record that cannot be read, which the store then reports. */
export function shownBuilds(dataDir: string, workspace: string): ShownBuild[] | undefined {
  try {
    const stored = JSON.parse(readFileSync(recordFile(dataDir), "utf8"));
    if (stored.version > RECORD_VERSION) return undefined;
    const { modules, panels }: PanelRecord<ShownBuild> = stored.version === 1 ? fromVersion1(stored.modules) : stored;
    return Object.entries(modules).flatMap(([name, entry]) =>
      panels[workspace]?.includes(name) ? { ...entry, name } : [],
    );
  } catch {
    return undefined;
  }
}
