import { inferredInfo, PROVIDERS, type Provider } from "../model/providers.ts";
import type { Model, ModelInfo } from "../model/types.ts";
import { modelName } from "../protocol/content.ts";
import type { ModelRef } from "../protocol/shapes.ts";
import { AmaError, EXIT } from "../system/errors.ts";
import { proxyVariables } from "../system/network/routing.ts";
import type { Env } from "../system/paths.ts";
import type { ProcessRunner } from "../system/processes/process.ts";
import { mergeRecords } from "../system/records.ts";
import { didYouMean } from "../system/suggest.ts";
import { type Config, isHttpUrl, type ProviderConfig } from "./config-schema.ts";
import type { Credentials } from "./credentials.ts";

/** A built-in provider as the user's settings leave it, or one of the user's own. */
export interface KnownProvider
  extends Provider,
    Pick<ProviderConfig, "headers" | "idleTimeoutMs" | "maxRetries" | "maxWaitMs"> {
  id: string;
  /** Whether the user has named it or its address, which shows that they mean to use it, key or no key. */
  configured: boolean;
  needsKey: boolean;
}

const NO_MODEL = `There is no model to use. Do one of these:
  export ANTHROPIC_API_KEY=...    or OPENAI_API_KEY, or another that "ama auth" lists
  ama auth set PROVIDER           to store a key
  ama --model ollama/MODEL        for a local server (also lmstudio, llamacpp, vllm)
To see ama work without a key: ama demo`;

function mergeModels(builtIn: ModelInfo[], own: ModelInfo[]): ModelInfo[] {
  const overridden = own.map((model) => mergeRecords(builtIn.find(({ id }) => id === model.id) ?? model, model));
  return [...overridden, ...builtIn.filter((model) => !own.some(({ id }) => id === model.id))];
}

/** The providers and models that can be named, and how a name becomes something to call. */
export class ModelCatalog {
  readonly #config: Config;
  readonly #env: Env;
  readonly #credentials: Credentials;
  readonly #processes: ProcessRunner;

  constructor(config: Config, env: Env, credentials: Credentials, processes: ProcessRunner) {
    this.#config = config;
    this.#env = env;
    this.#credentials = credentials;
    this.#processes = processes;
  }

  /** The user's own first. */
  get providerIds(): string[] {
    return [...new Set([...Object.keys(this.#config.providers ?? {}), ...Object.keys(PROVIDERS)])];
  }

  provider(name: string): KnownProvider {
    const ids = this.providerIds;
    const id = ids.includes(name) ? name : ids.find((each) => each.toLowerCase() === name.toLowerCase());
    if (!id) throw new AmaError(EXIT.noModel, `There is no provider "${name}".${didYouMean(name, ids)} See: ama auth`);
    const builtIn = Object.hasOwn(PROVIDERS, id) ? PROVIDERS[id] : undefined;
    const own = this.#config.providers?.[id];
    const fromEnv = (builtIn?.baseUrlEnv && this.#env[builtIn.baseUrlEnv]?.trim()) || undefined;
    const baseUrl = own?.baseUrl ?? fromEnv ?? builtIn?.baseUrl;
    if (!baseUrl)
      throw new AmaError(
        EXIT.config,
        `providers.${id} in config.json has no baseUrl.${didYouMean(id, Object.keys(PROVIDERS))}`,
      );
    if (!isHttpUrl(baseUrl))
      throw new AmaError(EXIT.config, `${builtIn?.baseUrlEnv} must start with http:// or https://.`);
    const moved = builtIn !== undefined && new URL(baseUrl).host !== new URL(builtIn.baseUrl).host;
    // Another host under OpenAI's name is a compatible one, and knows none of OpenAI's extras.
    const base = moved && id === "openai" ? ({ ...builtIn, api: "openai-completions", compat: {} } as const) : builtIn;
    const api = own?.api ?? base?.api ?? "openai-completions";
    return {
      ...mergeRecords<Omit<Provider, "api" | "baseUrl">>(base ?? { name: id, keyEnv: [], models: [] }, own ?? {}),
      id,
      api,
      baseUrl: baseUrl.replace(
        api === "anthropic-messages" ? /(?:\/v1(?:\/messages)?)?\/*$/ : /(?:\/chat\/completions|\/responses)?\/*$/,
        "",
      ),
      models: mergeModels(builtIn?.models ?? [], own?.models ?? []),
      configured: own !== undefined || fromEnv !== undefined,
      needsKey: Boolean(builtIn?.keyEnv.length) && !moved,
    };
  }

  /** The providers that the user has set up: by a key, an address or an entry in config.json. */
  available(): KnownProvider[] {
    return this.providerIds
      .map((id) => this.provider(id))
      .filter((provider) => this.#credentials.sourceOf(provider.id) || (provider.configured && !provider.needsKey));
  }

  /** The provider and id that `provider/id`, a bare id or, with nothing, the default stands for. */
  identify(reference = this.#config.defaultModel): ModelRef {
    if (!reference) {
      const available = this.available();
      const provider = available.find(({ models }) => models.length);
      if (provider?.models[0]) return { provider: provider.id, id: provider.models[0].id };
      const [bare] = available;
      throw new AmaError(
        EXIT.noModel,
        bare ? `Name a model with --model ${bare.id}/ID. See: ama models ${bare.id} --remote` : NO_MODEL,
      );
    }
    const slash = reference.indexOf("/");
    if (slash > 0 && slash < reference.length - 1) {
      return { provider: this.provider(reference.slice(0, slash)).id, id: reference.slice(slash + 1) };
    }
    const available = this.available();
    const all = [...available, ...this.providerIds.map((id) => this.provider(id))];
    const named = all.find(({ id }) => id === reference.replace(/\/$/, ""));
    if (named?.models[0]) return { provider: named.id, id: named.models[0].id };
    const lists = ({ models }: KnownProvider): boolean => models.some(({ id }) => id === reference);
    // A gateway that is the only provider serves other makers' models too.
    const gateway = available.length === 1 && available[0]?.configured ? available[0] : undefined;
    const owner =
      available.find(lists) ?? gateway ?? all.find(lists) ?? (available.length === 1 ? available[0] : undefined);
    if (owner && !named) return { provider: owner.id, id: reference };
    const names = all.flatMap((provider) => provider.models.map(({ id }) => `${provider.id}/${id}`));
    throw new AmaError(
      EXIT.noModel,
      `"${reference}" names no known model. Write it as provider/id.${didYouMean(reference, names)}`,
    );
  }

  /** A warning when an id that no table knows looks like a slip for one that a table does. */
  doubtAbout({ provider, id }: ModelRef): string | undefined {
    const known = this.provider(provider).models.map((model) => model.id);
    const hint = known.includes(id) ? "" : didYouMean(id, known);
    return hint ? `${provider}/${id} is not a model that ama knows, and is tried as it is.${hint}` : undefined;
  }

  /** Gives `model` what its commands print now, in place of `refused`. False when nothing of it comes from a command. */
  async renewKeys(model: Model, refused: Pick<Model, "apiKey" | "headers">): Promise<boolean> {
    if (model.fromProgram || !this.providerIds.includes(model.provider)) return false;
    const settings = [
      this.#credentials.sourceOf(model.provider)?.setting,
      ...Object.values(this.provider(model.provider).headers ?? {}),
    ];
    const commands = settings.flatMap((setting) => (setting?.startsWith("!") ? setting : []));
    if (!commands.length) return false;
    await this.#credentials.expire(commands, [refused.apiKey, ...Object.values(refused.headers ?? {})]);
    const { apiKey, headers } = await this.resolve(modelName(model));
    Object.assign(model, { apiKey, headers });
    return true;
  }

  async resolve(reference?: string): Promise<Model> {
    const { provider: providerId, id } = this.identify(reference);
    const provider = this.provider(providerId);
    const { api, baseUrl, extraBody, idleTimeoutMs, maxRetries, maxWaitMs } = provider;
    const apiKey = await this.#credentials.keyFor(providerId, this.#processes);
    if (!apiKey && provider.needsKey) {
      throw new AmaError(
        EXIT.noModel,
        `There is no key for ${providerId}. Set ${provider.keyEnv[0]}, or run: ama auth set ${providerId}`,
      );
    }
    const headers: Record<string, string> = {};
    for (const [name, value] of Object.entries(provider.headers ?? {})) {
      headers[name] = await this.#credentials.expand(value, `The ${name} header for ${providerId}`, this.#processes);
    }
    const described = [
      inferredInfo(api, id),
      { compat: provider.compat },
      provider.models.find((model) => model.id === id) ?? {},
    ];
    const endpoint: Model = {
      id,
      provider: providerId,
      api,
      baseUrl,
      apiKey,
      headers,
      proxies: proxyVariables(this.#env),
      extraBody,
      idleTimeoutMs,
      maxRetries,
      maxWaitMs,
      compat: {},
    };
    return described.reduce<Model>((model, more) => mergeRecords(model, more), endpoint);
  }
}
