import { join } from "node:path";
import * as z from "zod/mini";
import { readRecord, writeRecord } from "../../system/formats/record-file.ts";
import { oneLine } from "../../system/text.ts";
import type { ModuleStore } from "./store.ts";

const MAX_CHARS = 2000;
const schema = z.object({ build: z.string(), message: z.string() });

const fileOf = (store: ModuleStore, name: string): string => join(store.home(name), "browser-error.json");

/** Keeps the last way in which the live build's client failed, for an author who cannot see the page. */
export async function recordBrowserError(
  store: ModuleStore,
  name: string,
  build: string,
  message: string,
): Promise<void> {
  if ((await store.find(name)).build === build)
    writeRecord(fileOf(store, name), { build, message: oneLine(message, MAX_CHARS) });
}

export function browserErrorOf(store: ModuleStore, name: string, build: string): string | undefined {
  const stored = readRecord(fileOf(store, name), schema);
  return stored?.build === build ? stored.message : undefined;
}
