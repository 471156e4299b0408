import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf, messageOf } from "../../system/errors.ts";
import { readTextFile } from "../../system/files.ts";
import { mayBeNamed } from "../../system/formats/restrictions.ts";
import { realPath } from "../../system/paths.ts";
import type { SkillFolders } from "./folders.ts";
import { parseSkillMarkdown, SkillRegistry } from "./skill.ts";
import { type PromptTemplate, parseTemplate } from "./template.ts";

const MAX_DEPTH = 3;
const MAX_FOLDERS = 20_000;
const MAX_BODY_CHARS = 200_000;

export interface Discovered {
  registry: SkillRegistry;
  templates: PromptTemplate[];
  warnings: string[];
}

function namesIn(folder: string, warnings: string[]): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => !name.startsWith(".") && name !== "node_modules")
      .sort();
  } catch (error) {
    if (codeOf(error) !== "ENOTDIR") warnings.push(`${folder} is skipped: ${messageOf(error)}`);
    return [];
  }
}

/** Each SKILL.md at or below a folder. What lies below a skill belongs to it. */
function skillFilesIn(top: string, warnings: string[]): string[] {
  const files: string[] = [];
  const queue = [{ folder: top, depth: 0 }];
  for (const [index, { folder, depth }] of queue.entries()) {
    if (index === MAX_FOLDERS) {
      warnings.push(`${top} has more than ${MAX_FOLDERS} entries, and the rest are not searched for skills.`);
      break;
    }
    const names = namesIn(folder, warnings);
    const file = names.find((name) => name.toLowerCase() === "skill.md");
    if (file) files.push(join(folder, file));
    if ((file && depth) || depth === MAX_DEPTH) continue;
    for (const name of names) queue.push({ folder: join(folder, name), depth: depth + 1 });
  }
  return files;
}

/**
 * Loads each file. Of two with one name, the one in the earlier folder wins. It does so even when it is skipped, since
 * it may have been the stricter: `claimOf` tells which names it may have had.
 */
function loadAll<T extends { name: string }>(
  kind: string,
  filesByFolder: string[][],
  warnings: string[],
  parse: (file: string, text: string) => T,
  claimOf?: (file: string) => (name: string) => boolean,
): T[] {
  const loaded = new Map<string, { item: T; file: string; files: string[] }>();
  const claims: ((name: string) => boolean)[] = [];
  for (const files of filesByFolder) {
    const skipped: string[] = [];
    for (const file of files) {
      try {
        const text = readTextFile(file);
        if (text === undefined) throw new Error("It is a link to nothing.");
        if (text.length > MAX_BODY_CHARS) throw new Error(`It is longer than ${MAX_BODY_CHARS} characters.`);
        const item = parse(file, text);
        const first = loaded.get(item.name);
        if (claims.some((isNamed) => isNamed(item.name))) continue;
        if (!first) loaded.set(item.name, { item, file, files });
        else if (first.files === files && realPath(first.file) !== realPath(file))
          throw new Error(`${first.file} has the same name.`);
      } catch (error) {
        warnings.push(`The ${kind} ${file} is skipped. ${messageOf(error)}`);
        skipped.push(file);
      }
    }
    if (claimOf) claims.push(...skipped.map(claimOf));
  }
  return [...loaded.values()].map(({ item }) => item);
}

export function discover(folders: SkillFolders): Discovered {
  const warnings: string[] = [];
  const registry = new SkillRegistry();
  const skillFiles = folders.skills.map((folder) => skillFilesIn(folder, warnings));
  const skills = loadAll(
    "skill",
    skillFiles,
    warnings,
    (file, text) => parseSkillMarkdown(text, { name: basename(dirname(file)), directory: dirname(file) }),
    (file) => mayBeNamed(file, basename(dirname(file))),
  );
  for (const skill of skills) registry.register(skill);
  const templateFiles = folders.prompts.map((folder) =>
    namesIn(folder, warnings).flatMap((name) => (/\.md$/i.test(name) ? [join(folder, name)] : [])),
  );
  const templates = loadAll("prompt template", templateFiles, warnings, (file, text) =>
    parseTemplate(basename(file).slice(0, -3), text),
  );
  return { registry, templates, warnings };
}
