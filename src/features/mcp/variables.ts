import type { Env } from "../../system/paths.ts";
import type { ServerConfig } from "./config.ts";
import { isSecretValue, mayNameASecret } from "./secrets.ts";

const BRACED = String.raw`\$\{(?:env:)?(?<name>\w+)(?::-(?<fallback>[^}]*))?\}`;
/** Inside a longer value a bare name is in capitals and begins a word, unlike `?$filter=` or a password's dollar. */
const BARE = String.raw`(?<![\w$])\$(?<bare>[A-Z_][A-Z\d_]*\b|(?<=^\$)[A-Za-z_]\w*$)`;
const ESCAPED = String.raw`(?<![\w$])\$(?<escaped>\$[{A-Z_])`;
const IN_A_VALUE = new RegExp(String.raw`${ESCAPED}|${BRACED}|${BARE}|\$\{[^{}]*\}`, "g");
/** A script's other dollars are its shell's. */
const IN_A_SCRIPT = new RegExp(BRACED, "g");
const SHELL = /(?:^|[/\\])(?:(?:ba|da|z|k|fi)?sh|pwsh|powershell)(?:\.exe)?$/i;

/** The entry with its variables filled in. Throws for one that cannot be. */
export function expandVariables(config: ServerConfig, env: Env, secrets?: Set<string>): ServerConfig {
  const expand = (text: string, pattern: RegExp): string =>
    text.replace(pattern, (whole, ...rest) => {
      const { escaped, bare, name = bare, fallback } = rest.at(-1) as Partial<Record<string, string>>;
      if (escaped) return escaped;
      if (!name) throw new Error(`${whole} cannot be filled in, as only \${NAME} and \${NAME:-default} can`);
      const value = env[name] || (fallback ?? env[name]);
      if (value === undefined) throw new Error(`it needs the variable ${name}, which is not set`);
      if (mayNameASecret(name) && isSecretValue(value)) secrets?.add(value);
      return value;
    });
  const { args, description: _note, ...rest } = config;
  const shellAt = [config.command ?? "", ...(args ?? [])].findIndex((word) => SHELL.test(word));
  const isScript = (at: number): boolean =>
    shellAt >= 0 && at > shellAt && /^-(?:[a-z]*c|command)$/i.test(args?.[at - 1] ?? "");
  return {
    ...JSON.parse(JSON.stringify(rest), (_key, value: unknown) =>
      typeof value === "string" ? expand(value, IN_A_VALUE) : value,
    ),
    args: args?.map((word, at) => expand(word, isScript(at) ? IN_A_SCRIPT : IN_A_VALUE)),
  };
}
