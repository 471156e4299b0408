import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { AmaError, EXIT } from "../../system/errors.ts";
import { type Checked, check } from "../../system/formats/schema.ts";
import { readJsonFile } from "../../system/formats/settings-file.ts";
import { isRecord } from "../../system/records.ts";
import { AMA_VERSION } from "../../system/version.ts";

export const PACKAGE = "ama-agent";
export const MODULE_NAME = /^[a-z][a-z0-9_-]{0,39}$/;
export const PACKAGE_NAME = /^(?:@\w[\w.-]*\/)?\w[\w.-]*$/;
export const NAME_RULE = "must be up to 40 lower-case letters, digits, - and _, with a letter first";
const MAX_TOOLS = 100;

const matching = (pattern: RegExp, rule: string) => z.string().check(z.regex(pattern, rule));
const text = matching(/\S/, "must not be empty");
const variable = matching(/^[A-Za-z_]\w*$/, "must be the name of an environment variable");
const registry = matching(/^(?:https?|file):\/\/\S+$/, "must start with http://, https:// or file://");
const packageName = matching(PACKAGE_NAME, "must be a package's name");
const program = matching(/^\w[\w.+-]*$/, "must be a plain name, with no path or arguments");

const installSource = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("npm"),
    package: packageName,
    registryEnv: variable,
    registryDefault: z.optional(registry),
    version: z.optional(text),
  }),
  z.strictObject({
    kind: z.literal("git"),
    url: matching(/^(?:(?:https?|ssh|git|file):\/\/|\w[\w.-]*@)\S+$/, "must be a git address"),
  }),
  z.strictObject({ kind: z.literal("local"), env: variable }),
]);

const lib = z.strictObject({
  name: packageName,
  version: z.optional(text),
  registryEnv: variable,
  registryDefault: registry,
  purpose: text,
});

const plugin = z.strictObject({ name: program, commands: z.array(program), installSource });

const tool = z.strictObject({
  name: matching(/^(?!mcp__)[a-z][a-z0-9_-]{0,63}$/, "must be up to 64 lower-case letters, digits, - and _"),
  key: z.optional(matching(/^[a-z][a-zA-Z0-9]*$/, "must be in lowerCamelCase")),
  writes: z.optional(z.boolean()),
});

const moduleNameOf = (name: string): string => name.replace(/^@[^/]+\//, "");

export const manifestSchema = z.object({
  name: z.string().check(z.refine((name) => MODULE_NAME.test(moduleNameOf(name)), NAME_RULE)),
  version: z.optional(z.string()),
  description: z.optional(z.string()),
  peerDependencies: z.optional(z.object({ [PACKAGE]: z.optional(z.string()) })),
  ama: z.strictObject({
    version: z.optional(z.literal(1)),
    tools: z.array(tool).check(z.refine((tools) => tools.length <= MAX_TOOLS, `may list at most ${MAX_TOOLS}`)),
    env: z.optional(
      z.strictObject({
        command: z.optional(program),
        libs: z.optional(z.array(lib)),
        plugins: z.optional(z.array(plugin)),
      }),
    ),
    internal: z.optional(z.boolean()),
  }),
});

/** The part of a module's package.json that ama reads. */
export type Manifest = z.infer<typeof manifestSchema>;
export type PluginNeed = z.infer<typeof plugin>;

export const nameOf = (manifest: Manifest): string => moduleNameOf(manifest.name);

/** The lowest version in the range of ama that a package claims. Later ones keep working, whatever the range says. */
export function oldestAma(json: unknown): string | undefined {
  const range = isRecord(json) && isRecord(json.peerDependencies) ? json.peerDependencies[PACKAGE] : undefined;
  if (typeof range !== "string") return undefined;
  const bounds = [...range.replace(/<=?\s*\S+/g, "").matchAll(/(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:[-+][\w.]+)?/g)];
  const versions = bounds.map(([, major, minor = 0, patch = 0]) => [major, minor, patch].map(Number).join("."));
  return versions.sort(Bun.semver.order)[0] ?? "0.0.0";
}

export function versionProblem(json: unknown): string | undefined {
  const oldest = oldestAma(json);
  if (!oldest || Bun.semver.order(oldest, AMA_VERSION) <= 0) return undefined;
  return `It needs ama ${oldest} or later, and this is ${AMA_VERSION}. Run "ama update", and then restart ama.`;
}

export const checkManifest = (json: unknown): Checked<Manifest> => check(manifestSchema, json);

/** Throws for one that is malformed, or wants a newer ama. */
export function usableManifest(json: unknown): Manifest {
  const tooNew = versionProblem(json);
  if (tooNew) throw new Error(tooNew);
  const checked = checkManifest(json);
  if (checked.ok) return checked.value;
  throw new Error(`package.json: ${checked.problems.join(" ")}`);
}

export async function readPackage(folder: string): Promise<Record<string, unknown>> {
  const json = await readJsonFile(join(folder, "package.json"));
  if (isRecord(json) && "ama" in json) return json;
  const lack = existsSync(folder) ? "it has no package.json" : "it does not exist";
  const why = json === undefined ? lack : 'its package.json has no "ama" key';
  throw new AmaError(EXIT.usage, `${folder} is not a module: ${why}. Make one with: ama module new NAME`);
}

export const readManifest = async (folder: string): Promise<Manifest> => usableManifest(await readPackage(folder));
