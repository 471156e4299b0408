import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { ancestors, displayPath, type Env, homeDir, realPath, resolvePath } from "../system/paths.ts";
import { readSettings, updateSettings } from "../system/settings-file.ts";
import { userFile } from "./config.ts";
import type { Dirs } from "./dirs.ts";

/** What a folder can hold that runs code or instructs the model. */
const NEEDS_TRUST = [".ama/hooks.json", ".ama/skills", ".ama/prompts", ".ama/agents", ".mcp.json"];
const SHARED_SKILLS = ".agents/skills";

/** "ask" withdraws an answer, also one that was given for a folder above. */
export type TrustRecord = boolean | "ask";

export type AskTrust = (question: {
  folder: string;
  /** What would be loaded: relative to the folder, or absolute when it lies above. */
  items: string[];
}) => Promise<{ trusted: boolean; remember: boolean }>;

export interface Trust {
  trusted: boolean;
  /** What decided it, such as `--trust` or the path of trust.json. Undefined when nothing did. */
  decidedBy?: string;
  /** What the folder holds that needs trust. */
  items: string[];
}

const trustSchema = () =>
  z.strictObject({
    version: z.optional(z.literal(1)),
    folders: z.optional(z.record(z.string(), z.literal([true, false, "ask"]))),
  });

function itemsNeedingTrust(cwd: string, env: Env): string[] {
  const home = homeDir(env);
  const shared = ancestors(cwd).flatMap((folder) => (folder === home ? [] : join(folder, SHARED_SKILLS)));
  return [...NEEDS_TRUST.map((item) => join(cwd, item)), ...shared]
    .filter((path) => existsSync(path))
    .map((path) => displayPath(cwd, path));
}

async function nearestRecord(file: string, cwd: string, env: Env): Promise<TrustRecord | undefined> {
  if (!existsSync(file)) return undefined;
  const written = Object.entries((await readSettings(file, trustSchema()))?.folders ?? {});
  const records = new Map(written.map(([folder, record]) => [realPath(resolvePath("/", folder, env)), record]));
  return ancestors(cwd)
    .map((folder) => records.get(folder))
    .find((record) => record !== undefined);
}

export async function isRecordedAsTrusted({ cwd, env, dirs }: { cwd: string; env: Env; dirs: Dirs }): Promise<boolean> {
  return dirs.config !== undefined && (await nearestRecord(join(dirs.config, "trust.json"), cwd, env)) === true;
}

export function recordTrust(dirs: Dirs, folder: string, record: TrustRecord): Promise<void> {
  return updateSettings(userFile(dirs, "trust.json"), trustSchema(), () => [
    { path: ["folders", folder], value: record },
  ]);
}

/** A flag decides, then a profile, then the nearest record, then the user. Where nobody can be asked, the answer is no. */
export async function resolveTrust(
  { cwd, env, dirs }: { cwd: string; env: Env; dirs: Dirs },
  given: { trust?: boolean; profile?: { file: string; trustProject?: boolean }; askTrust?: AskTrust },
  warn: (message: string) => void,
): Promise<Trust> {
  const items = itemsNeedingTrust(cwd, env);
  if (given.trust !== undefined) {
    return { trusted: given.trust, decidedBy: given.trust ? "--trust" : "--no-trust", items };
  }
  if (given.profile?.trustProject) return { trusted: true, decidedBy: given.profile.file, items };
  const file = dirs.config && join(dirs.config, "trust.json");
  const record = file ? await nearestRecord(file, cwd, env) : undefined;
  if (typeof record === "boolean") return { trusted: record, decidedBy: file, items };
  if (!items.length || !given.askTrust) return { trusted: false, items };
  const { trusted, remember } = await given.askTrust({ folder: cwd, items });
  try {
    if (remember) await recordTrust(dirs, cwd, trusted);
  } catch (error) {
    warn(`Your answer about trust was not saved: ${error}`);
  }
  return { trusted, decidedBy: "your answer", items };
}
