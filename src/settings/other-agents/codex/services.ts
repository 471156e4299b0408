// The providers and MCP servers of Codex's config.toml.
import { PROVIDERS } from "../../../model/providers.ts";
import type { Env } from "../../../system/paths.ts";
import { isRecord } from "../../../system/records.ts";
import { isHttpUrl, type ProviderConfig } from "../../config-schema.ts";
import { type Adopted, textsIn } from "../adopted.ts";

type Table = Record<string, unknown>;

export const tableOf = (value: unknown): Table => (isRecord(value) ? value : {});

const mapped = (table: unknown, change: (value: string) => string | undefined = String): Record<string, string> =>
  Object.fromEntries(
    Object.entries(tableOf(table)).flatMap(([name, value]) => {
      const changed = change(String(value));
      return changed === undefined ? [] : [[name, changed]];
    }),
  );

/** Under a built-in provider's name, its address would be sent that provider's key. */
export const providerName = (id: string): string =>
  Object.hasOwn(PROVIDERS, id) ? `codex-${id}` : id.replaceAll("/", "-");

/** The provider, or why it cannot be one. */
export function providerFrom(table: Table, env: Env): ProviderConfig | string {
  const [baseUrl] = textsIn(table.base_url);
  if (!baseUrl || !isHttpUrl(baseUrl)) return "it has no base_url that starts with http:// or https://";
  const [variable] = textsIn(table.env_key);
  const [token] = textsIn(table.experimental_bearer_token);
  const fixed = mapped(table.http_headers);
  if ([token, ...Object.values(fixed)].some((value) => value && /^[!$]|\$\{/.test(value.trim())))
    return "ama would take one of its values for a command or a variable";
  if (variable && !/^\w+$/.test(variable)) return "its env_key is not a variable's name";
  if (!variable && !token && (table.auth || table.requires_openai_auth))
    return "ama does not use Codex's login. Give it an env_key";
  return {
    api: table.wire_api === "chat" ? "openai-completions" : "openai-responses",
    baseUrl,
    apiKey: variable ? `$${variable}` : token,
    headers: {
      ...fixed,
      ...mapped(table.env_http_headers, (name) => (/^\w+$/.test(name) && env[name] ? `$${name}` : undefined)),
    },
    query: mapped(table.query_params),
  };
}

export function adoptServer(
  adopted: Adopted,
  name: string,
  table: Table,
  from: { file: string; ofProject: boolean; env: Env },
): void {
  const { file, ofProject, env } = from;
  const item = `MCP server ${name}`;
  if (table.enabled !== undefined && table.enabled !== true) {
    adopted.leftOff(file, item, "it is not enabled");
    return;
  }
  const [tokenVariable] = textsIn(table.bearer_token_env_var);
  if (tokenVariable && !env[tokenVariable]) {
    adopted.skipped(file, item, `$${tokenVariable} is not set`);
    return;
  }
  const passed = Object.fromEntries(textsIn(table.env_vars).map((variable) => [variable, variable]));
  const headers = {
    ...mapped(table.http_headers),
    ...mapped(table.env_http_headers, (variable) => env[variable]),
    ...(tokenVariable && { Authorization: `Bearer ${env[tokenVariable]}` }),
  };
  const { command, args, cwd, url, tool_timeout_sec: seconds } = table;
  const entry = {
    ...(url
      ? { url, headers }
      : { command, args, cwd, env: { ...mapped(passed, (variable) => env[variable]), ...mapped(table.env) } }),
    timeoutMs: typeof seconds === "number" ? Math.ceil(seconds * 1000) : undefined,
  };
  const takesTool = (tool: string): boolean =>
    (table.enabled_tools === undefined || textsIn(table.enabled_tools).includes(tool)) &&
    !textsIn(table.disabled_tools).includes(tool);
  adopted.servers.push({ name, entry, file, ofProject, isLiteral: true, takesTool });
  adopted.inForce(file, item);
}
