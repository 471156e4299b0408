import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { parseRuleLists, type Rule } from "../permissions/rules.ts";
import { AmaError, EXIT } from "../system/errors.ts";
import { valueAt } from "../system/formats/schema.ts";
import { readSettings, updateSettings } from "../system/formats/settings-file.ts";
import { didYouMean } from "../system/suggest.ts";
import { userFile } from "./config.ts";
import type { Dirs } from "./dirs.ts";
import { originOf } from "./worktree.ts";

const FILE_NAME = "permissions.json";

export const savedRulesSchema = () =>
  z.strictObject({
    $schema: z.optional(z.string()),
    version: z.optional(z.literal(1)),
    workspaces: z.optional(z.record(z.string(), z.strictObject({ allow: z.array(z.string()) }))),
  });

export const savedRulesFile = (dirs: Dirs): string | undefined => dirs.config && join(dirs.config, FILE_NAME);

/** What the user has answered "always" to in this workspace. */
export async function loadSavedRules(dirs: Dirs, cwd: string): Promise<Rule[]> {
  const file = savedRulesFile(dirs);
  if (!file || !existsSync(file)) return [];
  const workspace = originOf(cwd, dirs.data);
  const saved = await readSettings(file, savedRulesSchema);
  return parseRuleLists(saved?.workspaces?.[workspace], file, `workspaces["${workspace}"]`);
}

/** Changes the workspace's saved rules, and gives the file that holds them. */
export async function updateSavedRules(
  dirs: Dirs,
  workspace: string,
  change: (saved: string[]) => string[],
): Promise<string> {
  const file = userFile(dirs, FILE_NAME);
  const path = ["workspaces", originOf(workspace, dirs.data), "allow"];
  await updateSettings(file, savedRulesSchema(), (current) => [
    { path, value: [...new Set(change((valueAt(current, path) ?? []) as string[]))] },
  ]);
  return file;
}

export async function forgetSavedRule(dirs: Dirs, workspace: string, rule: string): Promise<void> {
  await updateSavedRules(dirs, workspace, (saved) => {
    if (saved.includes(rule)) return saved.filter((other) => other !== rule);
    throw new AmaError(EXIT.failed, `${rule} is not a saved rule of ${workspace}.${didYouMean(rule, saved)}`);
  });
}
