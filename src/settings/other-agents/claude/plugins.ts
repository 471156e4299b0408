import { join, resolve } from "node:path";
import { messageOf } from "../../../system/errors.ts";
import { namesIn } from "../../../system/files.ts";
import { valueAt } from "../../../system/formats/schema.ts";
import { readJsonFile } from "../../../system/formats/settings-file.ts";
import { isInside, realPath } from "../../../system/paths.ts";
import { isRecord } from "../../../system/records.ts";
import { type Adopted, textsIn } from "../adopted.ts";
import { adoptHooks } from "./hooks.ts";
import { adoptAgents, adoptCommands, adoptSkills, type Owner } from "./markdown.ts";

export const recordAt = (value: unknown, ...path: string[]): Record<string, unknown> => {
  const found = valueAt(value, path);
  return isRecord(found) ? found : {};
};

/** Undefined, and named, when it cannot be read. */
export const readOrName = (adopted: Adopted, file: string): Promise<unknown> =>
  readJsonFile(file).catch((error: unknown) =>
    adopted.unkept(file, "the file", messageOf(error).replace(file, "it").replace(/\.$/, "")),
  );

export function adoptServers(
  adopted: Adopted,
  entries: Record<string, unknown>,
  file: string,
  ofProject: boolean,
  prefix = "",
): void {
  for (const [name, entry] of Object.entries(entries)) {
    adopted.servers.push({ name: prefix + name, entry, file, ofProject });
    adopted.inForce(file, `MCP server ${prefix}${name}`);
  }
}

async function adoptPlugin(adopted: Adopted, id: string, root: string, base: Owner, runsHooks: boolean): Promise<void> {
  const manifestFile = join(root, ".claude-plugin", "plugin.json");
  const manifest = recordAt(await readOrName(adopted, manifestFile));
  const name = textsIn(manifest.name)[0] ?? id.replace(/@.*/, "");
  const owner = { ...base, prefix: `${name}:`, variables: { ...base.variables, CLAUDE_PLUGIN_ROOT: root } };
  const pathsOf = (key: string, usual: string): string[] =>
    [...new Set([usual, ...textsIn(manifest[key])].map((path) => resolve(root, path)))].filter((path) =>
      isInside(root, path),
    );
  /** What the manifest has in place, and what its files hold. */
  const partsOf = async (key: string, usual: string): Promise<[string, Record<string, unknown>][]> => {
    const files = await Promise.all(
      pathsOf(key, usual).map(async (file) => [file, await readOrName(adopted, file)] as const),
    );
    return [[manifestFile, manifest[key]] as const, ...files].flatMap(([file, value]) =>
      isRecord(value) ? [[file, key in value ? recordAt(value, key) : value]] : [],
    );
  };
  adopted.guardedPaths.push(root);
  adopted.inForce(root, `plugin ${id}`);
  for (const path of pathsOf("skills", "skills")) adoptSkills(adopted, path, owner);
  for (const path of pathsOf("commands", "commands")) adoptCommands(adopted, path, owner);
  for (const path of pathsOf("agents", "agents")) adoptAgents(adopted, path, owner);
  for (const [file, hooks] of runsHooks ? await partsOf("hooks", "hooks/hooks.json") : [])
    adoptHooks(adopted, hooks, { ...owner, file });
  for (const [file, servers] of await partsOf("mcpServers", ".mcp.json")) {
    const filled = JSON.stringify(servers).replace(/\$\{CLAUDE_PLUGIN_ROOT\}/g, () =>
      JSON.stringify(root).slice(1, -1),
    );
    adoptServers(adopted, JSON.parse(filled), file, owner.ofProject, `plugin_${name}_`);
  }
}

/** Those that are both installed and enabled. `enabled` has, for each, whether a project enabled it. */
export async function adoptPlugins(
  adopted: Adopted,
  { userFolder, cwd, runsHooks }: { userFolder: string; cwd: string; runsHooks: boolean },
  enabled: ReadonlyMap<string, { file: string; ofProject: boolean }>,
  owner: Owner,
): Promise<void> {
  const file = join(userFolder, "plugins", "installed_plugins.json");
  const content = recordAt(await readOrName(adopted, file));
  const installed = "plugins" in content ? recordAt(content, "plugins") : content;
  for (const id of Object.keys(installed))
    if (!enabled.has(id) && id.includes("@")) adopted.leftOff(file, `plugin ${id}`, "it is not enabled");
  for (const [id, { file: enabledIn, ofProject }] of enabled) {
    const copies = [installed[id]].flat().filter(isRecord);
    const here = copies.find(
      ({ projectPath }) => typeof projectPath === "string" && isInside(realPath(projectPath), cwd),
    );
    const [root] = textsIn((here ?? copies.find(({ projectPath }) => !projectPath))?.installPath);
    if (root && namesIn(root).length) await adoptPlugin(adopted, id, resolve(root), { ...owner, ofProject }, runsHooks);
    else adopted.skipped(enabledIn, `plugin ${id}`, "it is not installed");
  }
}
