import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { describeModel } from "../../features/commands/choices.ts";
import { modelName } from "../../protocol/content.ts";
import type { Data } from "../../protocol/responses.ts";
import { ModelCatalog } from "../../settings/model-catalog.ts";
import { statIfExists } from "../../system/files.ts";
import { type Env, homeDir, resolvePath } from "../../system/paths.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import type { Surroundings } from "../surroundings.ts";

const MAX_FOLDERS = 50;

const isInRepository = (folder: string): boolean =>
  existsSync(join(folder, ".git")) || (dirname(folder) !== folder && isInRepository(dirname(folder)));

async function foldersIn(parent: string, start: string): Promise<string[]> {
  const entries = await readdir(parent, { withFileTypes: true }).catch(() => []);
  return entries
    .filter((entry) => entry.isDirectory() && entry.name.toLowerCase().startsWith(start.toLowerCase()))
    .filter(({ name }) => start || !name.startsWith("."))
    .map(({ name }) => join(parent, name))
    .sort()
    .slice(0, MAX_FOLDERS);
}

/** A path that is not absolute starts at the home folder. */
export async function folderAt(typed: string, env: Env, around: Surroundings): Promise<Data<"get_folder">> {
  const path = resolvePath(homeDir(env) ?? "/", typed.trim() || ".", env);
  const isWhole = /^~?$|[/\\]$/.test(typed.trim());
  const folders = await (isWhole ? foldersIn(path, "") : foldersIn(dirname(path), basename(path)));
  if (!statIfExists(path)?.isDirectory()) return { folders };
  const { config, credentials, dirs, cwd } = await around.loadSettings(path, env, []);
  const processes = new ProcessRunner();
  const catalog = new ModelCatalog({ config, env, credentials, dirs }, processes);
  const models = catalog.available().flatMap(({ id: provider, models }) =>
    models.map((each) => ({
      model: modelName({ provider, id: each.id }),
      contextWindow: each.contextWindow,
      description: describeModel(each),
    })),
  );
  const model = await Promise.try(() => modelName(catalog.identify())).catch(() => undefined);
  await processes.dispose();
  const mode = config.permission?.mode ?? "default";
  return { folders, workspace: { cwd, models, model, mode, isRepository: isInRepository(cwd) } };
}
