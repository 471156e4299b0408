import { existsSync } from "node:fs";
import * as z from "zod/mini";
import type { Adopted } from "../../settings/other-agents/adopted.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { check, keysAt } from "../../system/formats/schema.ts";
import type { SettingsChange } from "../../system/formats/settings-edit.ts";
import { checkSettings, readJsonFile, updateSettings } from "../../system/formats/settings-file.ts";
import { isRecord } from "../../system/records.ts";
import { didYouMean } from "../../system/suggest.ts";

export const DEFAULT_CALL_TIMEOUT_MS = 600_000;

const filled = z.string().check(z.minLength(1));
const isExact = (value: unknown): boolean => typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
/** People write ports and switches without quotes. A longer number has lost digits by now, and needs them. */
const scalar = z.pipe(
  z.transform((value: unknown) => (isExact(value) || typeof value === "boolean" ? String(value) : value)),
  z.string(),
);
const spelling = (value: unknown): unknown =>
  typeof value === "string" ? value.toLowerCase().replace(/^streamable[-_]?http$/, "http") : value;

const oauthSchema = z.strictObject({
  clientId: z.optional(filled),
  clientSecret: z.optional(filled),
  clientMetadataUrl: z.optional(filled),
  scope: z.optional(filled),
  callbackPort: z.optional(z.int().check(z.minimum(1), z.maximum(65_535))),
  grant: z.optional(z.enum(["authorization_code", "client_credentials"])),
  privateKey: z.optional(filled),
  algorithm: z.optional(filled),
});

const serverSchema = z
  .strictObject({
    type: z.optional(z.pipe(z.transform(spelling), z.enum(["stdio", "http", "sse"]))),
    command: z.optional(filled),
    args: z.optional(z.array(scalar)),
    env: z.optional(z.record(z.string(), scalar)),
    cwd: z.optional(filled),
    url: z.optional(filled),
    headers: z.optional(z.record(z.string(), scalar)),
    oauth: z.optional(oauthSchema),
    timeoutMs: z.optional(z.int().check(z.minimum(1), z.maximum(2 ** 31 - 1))),
    disabled: z.optional(z.boolean()),
    description: z.optional(z.string()),
  })
  .check(
    z.refine(({ command, url }) => !command !== !url, 'needs either "command" or "url"'),
    z.refine(
      ({ type, url }) => !type || (type === "stdio") === !url,
      'has a "type" that does not fit its "command" or "url"',
    ),
  );

export const mcpFileSchema = z.strictObject({
  $schema: z.optional(z.string()),
  version: z.optional(z.literal(1)),
  mcpServers: z.optional(z.record(z.string(), serverSchema)),
});

/** One entry of `mcpServers`. */
export type ServerConfig = z.output<typeof serverSchema>;

export interface McpSource {
  /** A project's servers need trust. */
  scope: "user" | "project";
  file: string;
  /** The file is another agent's, and is never changed. */
  isForeign?: boolean;
  /** Its values hold no variables. */
  isLiteral?: boolean;
}

export interface ConfiguredServer {
  name: string;
  config: ServerConfig;
  /** Undefined for one that a program has handed over, whose values are taken as they are. */
  source?: McpSource;
  takesTool?(name: string): boolean;
}

export function checkServerConfig(name: string, value: unknown): ServerConfig {
  const checked = check(serverSchema, value);
  if (checked.ok) return checked.value;
  throw new Error(`The MCP server ${name}: ${checked.problems.join(" ")}`);
}

/** A project's file is shared with other programs, whose keys must not stop the start. */
function withoutForeignKeys(
  value: unknown,
  file: string,
  warn: (message: string) => void,
  path: string[] = [],
): unknown {
  if (!isRecord(value)) return value;
  const known = keysAt(mcpFileSchema, path);
  const kept = Object.entries(value).flatMap(([key, each]) => {
    if (!known.length || known.includes(key)) return [[key, withoutForeignKeys(each, file, warn, [...path, key])]];
    warn(`${file}: ignored the unknown key "${[...path, key].join(".")}".${didYouMean(key, known)}`);
    return [];
  });
  return Object.fromEntries(kept);
}

/** Nor must an entry that only they can use, such as one with another transport. */
function withoutUnusableEntries(value: unknown, file: string, warn: (message: string) => void): unknown {
  if (!isRecord(value) || !isRecord(value.mcpServers)) return value;
  const usable = Object.entries(value.mcpServers).filter(([name, entry]) => {
    const checked = check(serverSchema, entry);
    if (!checked.ok) warn(`${file}: skipped the server ${name}: ${checked.problems.join(" ")}`);
    return checked.ok;
  });
  return { ...value, mcpServers: Object.fromEntries(usable) };
}

function adoptedServers({ servers }: Readonly<Adopted>, warn: (message: string) => void): ConfiguredServer[] {
  return servers.toReversed().flatMap(({ name, entry, file, ofProject, isLiteral, takesTool }) => {
    const checked = check(serverSchema, withoutForeignKeys(entry, file, warn, ["mcpServers", name]));
    if (!checked.ok) warn(`${file}: skipped the server ${name}: ${checked.problems.join(" ")}`);
    const source: McpSource = { scope: ofProject ? "project" : "user", file, isForeign: true, isLiteral };
    return checked.ok ? { name, config: checked.value, source, takesTool } : [];
  });
}

/** The servers of these files, over those of other agents' setups. Of two with one name, the later file's counts. */
export async function loadServers(
  sources: readonly McpSource[],
  warn: (message: string) => void,
  adopted?: Readonly<Adopted>,
): Promise<ConfiguredServer[]> {
  const servers = new Map((adopted ? adoptedServers(adopted, warn) : []).map((server) => [server.name, server]));
  for (const source of sources) {
    const { file, scope } = source;
    const written = (await readJsonFile(file)) ?? {};
    const value =
      scope === "project" ? withoutUnusableEntries(withoutForeignKeys(written, file, warn), file, warn) : written;
    for (const [name, config] of Object.entries(checkSettings(file, value, mcpFileSchema).mcpServers ?? {}))
      servers.set(name, { name, config, source });
  }
  return [...servers.values()].map((server) => {
    const { name, source, config } = server;
    const ofMcpJson = source?.scope === "project" && !source.isForeign;
    const isBanned = adopted?.serverBans.some((bans) => bans(name, ofMcpJson));
    return isBanned ? { ...server, config: { ...config, disabled: true } } : server;
  });
}

/** Adds an entry to a file, or with undefined removes it. The rest of the text stays as it is. */
export function saveServer(
  { file, scope, isForeign }: McpSource,
  name: string,
  entry: ServerConfig | undefined,
): Promise<void> {
  if (isForeign) throw new AmaError(EXIT.usage, `${name} is in ${file}, which is another agent's. Change it there.`);
  const isShared = scope === "project";
  const changesFor = ({ mcpServers }: Record<string, unknown>): SettingsChange[] => {
    if (entry && isRecord(mcpServers) && Object.hasOwn(mcpServers, name))
      throw new AmaError(EXIT.usage, `${file} already has a server named ${name}. Remove that first.`);
    // Other programs read a project's file, and know no version in it.
    const unversioned = isShared && !existsSync(file) ? [{ path: ["version"], value: undefined }] : [];
    return [{ path: ["mcpServers", name], value: entry }, ...unversioned];
  };
  return updateSettings<unknown>(
    file,
    isShared ? z.unknown() : mcpFileSchema,
    changesFor,
    isShared && !existsSync(file) ? 0o644 : undefined,
  );
}
