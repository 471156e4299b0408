import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { type CardTask, cardTask, translations } from "../../../protocol/shapes.ts";
import { namesIn } from "../../../system/files.ts";
import { readRecord, writeRecord } from "../../../system/formats/record-file.ts";
import { isLocked, type Lock, tryLock } from "../../../system/lock.ts";
import type { Localized } from "../contract.ts";

export const MAX_FINISHED_SHOWN = 3;

const CUT_OFF: Localized = { en: "ama ended while this was running.", zh: "运行期间 ama 意外退出。" };

const schema = z.object({ row: cardTask, translations });

export interface RunRow {
  row: CardTask;
  translations: Localized[];
}

/** The rows of a module's last runs in one workspace, so that how a run ended is still seen after its process has. */
export class RunHistory {
  readonly #folder: string;
  /** Each is held while its run is live, which is how another process tells that from a crash. */
  readonly #locks = new Map<string, Lock | undefined>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  write(run: RunRow): void {
    const { id, state } = run.row;
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    if (!this.#locks.has(id)) this.#locks.set(id, tryLock(this.#file(id, "lock")));
    writeRecord(this.#file(id), run);
    if (state === "running") return;
    this.#locks.get(id)?.release();
    this.#locks.delete(id);
    const ended = this.read("en").filter(({ row }) => row.state !== "running");
    for (const { row } of ended.slice(MAX_FINISHED_SHOWN)) rmSync(this.#file(row.id), { force: true });
  }

  /** The one that ended last is first. A run of another process cannot be stopped from here. */
  read(locale: keyof Localized): RunRow[] {
    const rows = namesIn(this.#folder).flatMap((name): RunRow[] => {
      const stored = name.endsWith(".json") && this.#readOne(join(this.#folder, name));
      if (!stored) return [];
      const row = { ...stored.row, stoppable: false };
      if (row.state !== "running" || this.#locks.has(row.id) || isLocked(this.#file(row.id, "lock")))
        return [{ ...stored, row }];
      const failed = { ...row, state: "failed", detail: CUT_OFF[locale], endedAt: row.startedAt } as const;
      return [{ row: failed, translations: [...stored.translations, CUT_OFF] }];
    });
    return rows.sort((a, b) => (b.row.endedAt ?? 0) - (a.row.endedAt ?? 0));
  }

  #readOne(file: string): RunRow | undefined {
    try {
      return readRecord(file, schema);
    } catch {
      return undefined; // A damaged row must not take the card with it.
    }
  }

  #file(id: string, suffix = "json"): string {
    return join(this.#folder, `${id}.${suffix}`);
  }
}
