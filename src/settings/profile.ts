import { existsSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod/mini";
import { AmaError, EXIT, messageOf } from "../system/errors.ts";
import { statIfExists } from "../system/files.ts";
import { readSettings } from "../system/formats/settings-file.ts";
import { type Env, resolvePath } from "../system/paths.ts";
import type { Profile } from "./config.ts";
import { configSchema } from "./config-schema.ts";
import { instructionText } from "./instruction-text.ts";

const path = z.string().check(z.minLength(1));

/** A list, which may be written as its only item. */
const listOf = <S extends z.ZodMiniType>(item: S) =>
  z.pipe(
    z.transform((value: unknown) => (Array.isArray(value) ? value : [value])),
    z.array(item),
  );

export const profileSchema = z.partial(
  z.strictObject({
    $schema: z.string(),
    version: z.literal(1),
    host: path,
    instructions: listOf(
      z.union([
        path,
        z.strictObject({ kind: z.literal("file"), path }),
        z.strictObject({ kind: z.literal("text"), text: z.string(), name: z.optional(z.string()) }),
      ]),
    ),
    skillDirs: listOf(path),
    hooksFile: path,
    authFile: path,
    sessionDir: path,
    trustProject: z.boolean(),
    embedded: z.boolean(),
    userFiles: z.boolean(),
    modules: z.boolean(),
    mcpServers: z.record(z.string(), z.record(z.string(), z.unknown())),
    config: configSchema(),
  }),
);

/** Reads what `--profile` names. Its relative paths start from its own folder. A problem stops the start with exit 3. */
export async function loadProfile(given: string, cwd: string, env: Env): Promise<Profile> {
  const file = resolvePath(cwd, given, env);
  const written = await readSettings(file, profileSchema);
  if (!written) throw new AmaError(EXIT.config, `The profile ${file} does not exist.`);
  const folder = dirname(file);
  const problem = (key: string, why: string): AmaError => new AmaError(EXIT.config, `${file}: ${key}: ${why}`);
  const beside = (path: string | undefined): string | undefined => path && resolvePath(folder, path, env);

  const instructions = written.instructions?.map((source, index) => {
    try {
      return instructionText(typeof source === "string" ? { kind: "file", path: source } : source, folder, env);
    } catch (error) {
      throw problem(`instructions[${index}]`, messageOf(error));
    }
  });
  const skillDirs = written.skillDirs?.map((path, index) => {
    const skills = resolvePath(folder, path, env);
    if (statIfExists(skills)?.isDirectory()) return skills;
    throw problem(`skillDirs[${index}]`, `${skills} is not a folder.`);
  });
  // The profile's own folder first, so that a repository cannot put its code in the adapter's place.
  const hosts = written.host ? [folder, cwd].map((base) => resolvePath(base, written.host ?? "", env)) : [];
  return {
    file,
    config: written.config,
    trustProject: written.trustProject,
    embedded: written.embedded,
    userFiles: written.userFiles,
    modules: written.modules,
    mcpServers: written.mcpServers,
    host: hosts.find((host) => existsSync(host)) ?? hosts[0],
    instructions,
    skillDirs,
    hooksFile: beside(written.hooksFile),
    authFile: beside(written.authFile),
    sessionDir: beside(written.sessionDir),
  };
}
