import { HOUR_MS } from "../model/adapter.ts";
import type { Catalogue } from "../model/catalogue/catalogue.ts";
import {
  inferredInfo,
  makersId,
  makersInfo,
  OPENAI_COMPAT,
  OPENAI_HOST,
  PROVIDERS,
  type Provider,
} from "../model/providers.ts";
import type { Model, ModelInfo, Route } from "../model/types.ts";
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
import type { Dirs } from "./dirs.ts";

/** A built-in provider as the user's settings leave it, or one of the user's own. */
export interface KnownProvider
  extends Provider,
    Pick<ProviderConfig, "headers" | "query" | "idleTimeoutMs" | "maxRetries" | "maxWaitMs"> {
  id: string;
  /** Whether the user has named it or its address, which shows that they mean to use it, key or no key. */
  configured: boolean;
  needsKey: boolean;
  /** For a cloud whose address is not known yet, the variables that would give it. */
  lacks?: string;
}

const NO_MODEL = `There is no model to use. Do one of these:
  export ANTHROPIC_API_KEY=...    or OPENAI_API_KEY, or another that "ama auth" lists
  ama auth set PROVIDER           to store a key
  ama --model ollama/MODEL        for a local server (also lmstudio, llamacpp, vllm)
To see ama work without a key: ama demo`;

const isOn = (value = ""): boolean => !/^(?:0|false|no|off)?$/i.test(value.trim());

/** A smaller window moves the point of compaction, and leaves what the model takes as it is. */
function laidOver(known: ModelInfo, own: ModelInfo): ModelInfo {
  const shrinks = (own.contextWindow ?? Number.POSITIVE_INFINITY) < (known.contextWindow ?? 0);
  return mergeRecords(shrinks ? { maxInputTokens: known.contextWindow, ...known } : known, own);
}

function mergeModels(builtIn: ModelInfo[], own: ModelInfo[]): ModelInfo[] {
  const overridden = own.map((model) => laidOver(builtIn.find(({ id }) => id === model.id) ?? model, model));
  return [...overridden, ...builtIn.filter((model) => !own.some(({ id }) => id === model.id))];
}

/** The providers and models that can be named, and how a name becomes something to call. */
export class ModelCatalog {
  readonly #config: Config;
  readonly #env: Env;
  readonly #credentials: Credentials;
  readonly #processes: ProcessRunner;
  readonly #dataDir: string | undefined;
  readonly #routes = new Map<string, Promise<Route>>();
  #catalogue: Catalogue | undefined;

  constructor(
    { config, env, credentials, dirs }: { config: Config; env: Env; credentials: Credentials; dirs?: Dirs },
    processes: ProcessRunner,
  ) {
    this.#dataDir = dirs?.data;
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
    const cloud = builtIn?.cloud;
    const given = own?.baseUrl ?? fromEnv ?? (cloud?.address(this.#env) || undefined);
    const baseUrl = given ?? builtIn?.baseUrl;
    if (!baseUrl)
      throw new AmaError(
        EXIT.config,
        `providers.${id} in config.json has no baseUrl.${didYouMean(id, Object.keys(PROVIDERS))}`,
      );
    if (!isHttpUrl(baseUrl))
      throw new AmaError(
        EXIT.config,
        `${fromEnv ? builtIn?.baseUrlEnv : (cloud?.needs ?? "The region")} must start with http:// or https://.`,
      );
    const { host, hostname } = new URL(baseUrl);
    const moved = builtIn !== undefined && !cloud && host !== new URL(builtIn.baseUrl).host;
    // Any other host is a compatible one, also under OpenAI's name, and knows none of OpenAI's extras.
    const byHost: Pick<Provider, "api" | "compat"> =
      OPENAI_HOST.test(hostname) && !baseUrl.includes("/deployments/")
        ? { api: "openai-responses", compat: OPENAI_COMPAT }
        : { api: "openai-completions", compat: {} };
    const base = builtIn
      ? { ...builtIn, ...(id === "openai" && byHost) }
      : { name: id, keyEnv: [], models: [], ...byHost };
    const api = own?.api ?? base.api;
    const anthropicPath = id === "vertex" ? /\/*$/ : /(?:\/v1(?:\/messages)?)?\/*$/;
    return {
      ...mergeRecords<Omit<Provider, "api" | "baseUrl">>(base, own ?? {}),
      id,
      api,
      baseUrl: baseUrl.replace(
        api === "anthropic-messages" ? anthropicPath : /(?:\/chat\/completions|\/responses)?\/*$/,
        "",
      ),
      models: mergeModels(builtIn?.models ?? [], own?.models ?? []),
      configured:
        own !== undefined || fromEnv !== undefined || (cloud?.chosenBy ?? []).some((name) => isOn(this.#env[name])),
      needsKey: Boolean(builtIn?.keyEnv.length) && !moved && !cloud?.credentials,
      lacks: given ? undefined : cloud?.needs,
    };
  }

  /** The providers that the user has set up: by a key, an address or an entry in config.json. */
  available(): KnownProvider[] {
    return this.providerIds
      .map((id) => this.provider(id))
      .filter(
        ({ id, configured, needsKey, lacks }) =>
          !lacks && (this.#credentials.sourceOf(id) || (configured && !needsKey)),
      );
  }

  /** Where a provider's key, or what it has in place of one, comes from. */
  keyOrigin({ id, cloud, needsKey }: KnownProvider): string | undefined {
    const signer = cloud?.credentials && `your ${cloud.credentials === "aws" ? "AWS" : "Google"} credentials`;
    return this.#credentials.sourceOf(id)?.from ?? (needsKey ? undefined : signer);
  }

  /** The generated catalogue. It is read only for a model that the hand-written table leaves open. */
  get catalogue(): Catalogue {
    const {
      loadCatalogue,
    }: typeof import("../model/catalogue/catalogue.ts") = require("../model/catalogue/catalogue.ts");
    this.#catalogue ??= loadCatalogue(this.#dataDir);
    return this.#catalogue;
  }

  /** A provider's own list, and then the rest of the catalogue's. */
  allModels(provider: KnownProvider): ModelInfo[] {
    const ids = [...provider.models.map(({ id }) => id), ...Object.keys(this.#listingsOf(provider.id))];
    return [...new Set(ids)].map((id) => this.describe(provider, id) ?? { id });
  }

  /** What is known of a model: the configuration wins, then the hand-written table, then the catalogue. */
  describe(provider: KnownProvider, id: string): ModelInfo | undefined {
    const listed = provider.models.find((model) => model.id === id);
    if (listed?.cost && listed.contextWindow) return listed;
    const listings = this.#listingsOf(provider.id);
    const maker = id.includes("claude") ? "anthropic" : "openai";
    const found = Object.hasOwn(listings, id)
      ? listings[id]
      : provider.cloud && (makersInfo(id) ?? this.#listingsOf(maker)[makersId(id)]);
    return found ? laidOver({ ...found, id }, listed ?? { id }) : listed;
  }

  #listingsOf(provider: string): Catalogue["providers"][string] {
    const isHosted = Object.hasOwn(PROVIDERS, provider) && PROVIDERS[provider]?.baseUrl.startsWith("https:");
    return (isHosted && this.catalogue.providers[provider]) || {};
  }

  #routeOf({ cloud }: KnownProvider): Promise<Route> | undefined {
    if (!cloud?.credentials) return undefined;
    const hide = (secret: string): void => void this.#credentials.secrets.add(secret);
    const account = { env: this.#env, processes: this.#processes, hide };
    const route =
      this.#routes.get(cloud.credentials) ??
      (cloud.credentials === "aws"
        ? import("../model/clouds/bedrock.ts").then(({ bedrockRoute }) => bedrockRoute(account))
        : import("../model/clouds/vertex.ts").then(({ vertexRoute }) => vertexRoute(account)));
    this.#routes.set(cloud.credentials, route);
    return route;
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
      available.find(lists) ??
      gateway ??
      available.find((provider) => this.describe(provider, reference)) ??
      all.find(lists) ??
      (available.length === 1 ? available[0] : undefined);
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
    const hint = this.describe(this.provider(provider), id) ? "" : didYouMean(id, known);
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
    if (provider.lacks) throw new AmaError(EXIT.noModel, `${provider.name} has no address. Set ${provider.lacks}.`);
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
      this.describe(provider, id) ?? {},
      this.#config.cache?.ttl === "1h" && id.includes("claude") ? { cacheTtlMs: HOUR_MS } : {},
    ];
    const endpoint: Model = {
      id,
      provider: providerId,
      api,
      baseUrl,
      apiKey,
      headers,
      query: provider.query,
      route: await this.#routeOf(provider),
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
