import { join } from "node:path";
import { readTextFile } from "../../system/files.ts";
import { isRecord } from "../../system/records.ts";
import type { ModelInfo } from "../types.ts";

export type Listing = Omit<ModelInfo, "id">;

/** What models.dev says of each provider's models. */
export interface Catalogue {
  version: 1;
  /** Of its data, as YYYY-MM-DD. */
  date: string;
  providers: Record<string, Record<string, Listing>>;
}

export const updatedCatalogueFile = (dataDir: string): string => join(dataDir, "models.json");

function updatedCatalogue(dataDir: string): Catalogue | undefined {
  try {
    const value: unknown = JSON.parse(readTextFile(updatedCatalogueFile(dataDir)) ?? "null");
    const isWhole = isRecord(value) && value.version === 1 && isRecord(value.providers);
    return isWhole ? (value as unknown as Catalogue) : undefined;
  } catch {
    // The built-in one is a fair stand-in, and the next update replaces the file.
    return undefined;
  }
}

/** The built-in catalogue and that of `ama models update`, the newer laid over the older. */
export function loadCatalogue(dataDir: string | undefined): Catalogue {
  const builtIn: Catalogue = require("./generated.json");
  const updated = dataDir && updatedCatalogue(dataDir);
  if (!updated) return builtIn;
  const [older, newer] = updated.date < builtIn.date ? [updated, builtIn] : [builtIn, updated];
  const names = Object.keys({ ...older.providers, ...newer.providers });
  const providers = names.map((name) => [name, { ...older.providers[name], ...newer.providers[name] }]);
  return { ...newer, providers: Object.fromEntries(providers) };
}
