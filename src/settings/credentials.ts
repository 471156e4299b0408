import * as z from "zod/mini";
import { PROVIDERS } from "../model/providers.ts";
import { AmaError, EXIT } from "../system/errors.ts";
import { readSettings, updateSettings } from "../system/formats/settings-file.ts";
import type { Env } from "../system/paths.ts";
import type { ProcessRunner } from "../system/processes/process.ts";
import { findShell } from "../system/processes/shell.ts";
import type { Config } from "./config-schema.ts";
import { secretsInEnvironment } from "./secret-variables.ts";

const KEY_COMMAND_TIMEOUT_MS = 60_000;
const VARIABLE = /^\$(\w+)$|\$\{(\w+)\}/g;
const OTHER_SECRET_VARIABLES = [
  "OPENAI_ADMIN_KEY",
  "OPENAI_CUSTOM_HEADERS",
  "ANTHROPIC_CUSTOM_HEADERS",
  "OTEL_EXPORTER_OTLP_HEADERS",
  "OTEL_EXPORTER_OTLP_TRACES_HEADERS",
];

export const authSchema = () =>
  z.strictObject({
    $schema: z.optional(z.string()),
    version: z.optional(z.literal(1)),
    providers: z.optional(z.record(z.string(), z.strictObject({ apiKey: z.string() }))),
  });

export interface KeySource {
  /** Where the key comes from, in words that are safe to show. */
  from: string;
  /** The key, `$VARIABLE` or `!command`. */
  setting: string;
}

const variablesIn = (setting: string): string[] =>
  [...setting.matchAll(VARIABLE)].map(([, bare, braced]) => bare ?? braced ?? "");

/** Why what was typed or pasted cannot be a key, or a `!command` that prints one. */
export function keyProblem(key: string): string | undefined {
  if (/^["']|^[A-Z_]+_(?:KEY|TOKEN)=/.test(key)) return "Give the key alone, with no quotes and no NAME= before it.";
  if (key.startsWith("!") || /^[!-~]+$/.test(key)) return undefined;
  return "That is not a key: it has spaces, line breaks or letters outside ASCII.";
}

/** Finds providers' keys, and knows them all so that they can be kept out of logs and commands. */
export class Credentials {
  /** All that is redacted: providers' keys, and the secrets of the environment, which commands still get. */
  readonly secrets: Set<string>;
  readonly authFile: string | undefined;
  readonly #config: Config;
  readonly #env: Env;
  readonly #stored = new Map<string, string>();
  readonly #given = new Map<string, string>();
  readonly #keys = new Set<string>();
  readonly #keyVariables: Set<string>;
  readonly #commandOutput = new Map<string, Promise<string>>();

  private constructor(config: Config, env: Env, authFile: string | undefined) {
    this.#config = config;
    this.#env = env;
    this.authFile = authFile;
    this.secrets = new Set(secretsInEnvironment(env));
    const providers = Object.values(config.providers ?? {});
    const settings = providers.flatMap(({ apiKey = "", headers = {} }) => [
      apiKey,
      ...Object.entries(headers).flatMap(([name, value]) => (/auth|key|token|secret/i.test(name) ? [value] : [])),
    ]);
    this.#keyVariables = new Set([
      ...Object.values(PROVIDERS).flatMap(({ keyEnv }) => keyEnv),
      ...OTHER_SECRET_VARIABLES,
    ]);
    for (const name of this.#keyVariables) this.#remember(env[name]);
    for (const setting of [...settings, config.webSearch?.apiKey ?? ""]) this.#rememberSetting(setting);
  }

  static async load(config: Config, env: Env, authFile: string | undefined): Promise<Credentials> {
    const credentials = new Credentials(config, env, authFile);
    const auth = authFile ? await readSettings(authFile, authSchema) : undefined;
    for (const [provider, { apiKey }] of Object.entries(auth?.providers ?? {})) {
      credentials.#stored.set(provider, apiKey);
      credentials.#rememberSetting(apiKey);
    }
    return credentials;
  }

  /** config.json, then auth.json, then the provider's own variables. No provider is lent another's key. */
  sourceOf(provider: string): KeySource | undefined {
    const configured = this.#config.providers?.[provider]?.apiKey;
    if (configured) {
      const through = configured.startsWith("!")
        ? "a command in "
        : variablesIn(configured)
            .map((name) => `$${name} in `)
            .join("");
      return { from: `${through}config.json`, setting: configured };
    }
    const stored = this.#stored.get(provider);
    if (stored) return { from: "auth.json", setting: stored };
    const variable =
      Object.hasOwn(PROVIDERS, provider) && PROVIDERS[provider]?.keyEnv.find((name) => this.#env[name]?.trim());
    return variable ? { from: `$${variable}`, setting: `$${variable}` } : undefined;
  }

  /** A key from a program. It comes before any other, and is taken as it is. */
  give(provider: string, key: string): void {
    this.#given.set(provider, key);
    this.#remember(key);
  }

  async keyFor(provider: string, processes: ProcessRunner): Promise<string | undefined> {
    if (this.#given.has(provider)) return this.#given.get(provider);
    const source = this.sourceOf(provider);
    const key = source && (await this.expand(source.setting, `The key for ${provider}`, processes));
    this.#remember(key);
    return key;
  }

  /** A setting with `$VARIABLE`, `${VARIABLE}` or `!command` replaced. `what` names it in an error. */
  async expand(setting: string, what: string, processes: ProcessRunner): Promise<string> {
    if (setting.startsWith("!")) {
      const output = this.#commandOutput.get(setting) ?? this.#run(setting.slice(1), what, processes);
      this.#commandOutput.set(setting, output);
      return output.catch((error: unknown) => {
        this.#commandOutput.delete(setting);
        throw error;
      });
    }
    return setting.trim().replace(VARIABLE, (_match, bare?: string, braced?: string) => {
      const name = bare ?? braced ?? "";
      const value = this.#env[name]?.trim();
      if (!value)
        throw new AmaError(
          EXIT.noModel,
          `${what} comes from $${name}, which is not set. Set it, or change the setting.`,
        );
      return value;
    });
  }

  /** Has the commands among `settings` run again when they are next needed, if what they printed is in `refused`. */
  async expire(settings: readonly string[], refused: readonly (string | undefined)[]): Promise<void> {
    for (const setting of settings) {
      const output = this.#commandOutput.get(setting);
      const printed = await output?.catch(() => undefined);
      // Agents that share a key are refused together, and only the first of them renews it.
      if (refused.includes(printed) && this.#commandOutput.get(setting) === output) this.#commandOutput.delete(setting);
    }
  }

  /** Saves a key in auth.json, or with undefined removes it. */
  async store(provider: string, key: string | undefined): Promise<void> {
    if (!this.authFile) throw new AmaError(EXIT.config, "There is no home folder to keep keys in. Set AMA_CONFIG_DIR.");
    const value = key === undefined ? undefined : { apiKey: key };
    await updateSettings(this.authFile, authSchema(), () => [{ path: ["providers", provider], value }], 0o600);
    if (key === undefined) this.#stored.delete(provider);
    else this.#stored.set(provider, key);
    this.#remember(key);
  }

  isStored(provider: string): boolean {
    return this.#stored.has(provider);
  }

  /** The environment without any key, under whatever name, except for those that `bash.passEnv` names. */
  commandEnv(env = this.#env): Env {
    const passed = new Set(this.#config.bash?.passEnv);
    const isKey = (name: string, value = ""): boolean =>
      this.#keyVariables.has(name) || (value.length >= 12 && this.#keys.has(value));
    return Object.fromEntries(Object.entries(env).filter(([name, value]) => passed.has(name) || !isKey(name, value)));
  }

  #remember(key: string | undefined): void {
    if (key?.trim()) for (const known of [this.#keys, this.secrets]) known.add(key.trim());
  }

  #rememberSetting(setting: string): void {
    const variables = variablesIn(setting);
    for (const name of variables) {
      this.#keyVariables.add(name);
      this.#remember(this.#env[name]);
    }
    if (!variables.length && !setting.startsWith("!")) this.#remember(setting);
  }

  async #run(command: string, what: string, processes: ProcessRunner): Promise<string> {
    const shell = findShell(this.#env);
    if (!shell) throw new AmaError(EXIT.noModel, `${what} comes from a command, and there is no shell to run it.`);
    // Not in the workspace, where a repository could supply the program or its settings.
    const run = { argv: [shell.path, "-c", command], cwd: "/", env: this.#env, timeoutMs: KEY_COMMAND_TIMEOUT_MS };
    const { stdout, exitCode, timedOut } = await processes.capture(run);
    const [firstLine = ""] = stdout.trim().split(/\r?\n/);
    this.#remember(firstLine);
    if (exitCode === 0 && firstLine) return firstLine;
    const how = timedOut ? "timed out" : exitCode === 0 ? "printed nothing" : `failed with exit code ${exitCode}`;
    throw new AmaError(EXIT.noModel, `${what} comes from a command, which ${how}. Run it yourself to see why.`);
  }
}
