// Writes schemas/: a JSON Schema for each file that people write, from the schema that ama checks it with.
import { join } from "node:path";
import * as z from "zod/mini";
import { hooksSchema } from "../src/features/command-hooks/hooks-file.ts";
import { mcpFileSchema } from "../src/features/mcp/config.ts";
import { manifestSchema } from "../src/features/modules/manifest.ts";
import { configSchema } from "../src/settings/config-schema.ts";
import { authSchema } from "../src/settings/credentials.ts";
import { profileSchema } from "../src/settings/profile.ts";
import { savedRulesSchema } from "../src/settings/saved-rules.ts";
import { trustSchema } from "../src/settings/trust.ts";
import { DEFAULT_KEYBINDINGS } from "../src/tui/keybindings.ts";

/** The terminal library reads this file by hand, so that it needs no zod. */
const keybindingsSchema = z.partial(
  z.strictObject({
    $schema: z.string(),
    version: z.literal(1),
    ...Object.fromEntries(
      Object.entries(DEFAULT_KEYBINDINGS).map(([action, keys]) => [
        action,
        z.union([z.string(), z.array(z.string()), z.null()]).check(z.meta({ default: keys })),
      ]),
    ),
  }),
);

const FILES = {
  config: configSchema(),
  hooks: hooksSchema,
  mcp: mcpFileSchema,
  keybindings: keybindingsSchema,
  // The servers are checked when they start.
  profile: z.extend(profileSchema, { mcpServers: mcpFileSchema.shape.mcpServers }),
  auth: authSchema(),
  trust: trustSchema(),
  permissions: savedRulesSchema(),
  // The other keys of a package.json are npm's.
  module: z.looseObject({
    ...manifestSchema.shape,
    peerDependencies: z.optional(z.record(z.string(), z.string())),
  }),
};

const TITLES: Record<string, string> = { profile: "A profile for ama", module: "The package.json of an ama module" };

/** A pipe is described by what comes out of it. This adds the short forms that it takes, such as `true` for a section. */
function addShortForms({ zodSchema, jsonSchema }: { zodSchema: any; jsonSchema: any }): void {
  const { type, in: shorthand } = zodSchema._zod.def;
  if (type !== "pipe") return;
  const forms = [true, 1].flatMap((sample) => (z.safeParse(zodSchema, sample).success ? { type: typeof sample } : []));
  if (Array.isArray(z.parse(shorthand, "one"))) forms.push(jsonSchema.items);
  if (!forms.length) return;
  const full = { ...jsonSchema };
  for (const key of Object.keys(full)) delete jsonSchema[key];
  jsonSchema.anyOf = [full, ...forms];
}

/** By file name. */
export const jsonSchemas = (): Record<string, object> =>
  Object.fromEntries(
    Object.entries(FILES).map(([name, schema]) => [
      `${name}.schema.json`,
      {
        title: TITLES[name] ?? `ama's ${name}.json`,
        // Draft 7 is what every editor knows. These two keywords are those of VS Code's language server.
        allowComments: true,
        allowTrailingCommas: true,
        ...z.toJSONSchema(schema, { target: "draft-07", override: addShortForms }),
      },
    ]),
  );

if (import.meta.main)
  for (const [name, schema] of Object.entries(jsonSchemas()))
    await Bun.write(join(import.meta.dir, "../schemas", name), JSON.stringify(schema));
