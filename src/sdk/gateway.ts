import * as z from "zod/mini";
import { PROVIDERS } from "../model/providers.ts";
import type { Api, Compat, Model, Prices } from "../model/types.ts";
import type { Sampling } from "../protocol/program/hook-types.ts";
import { type Config, providerSchema } from "../settings/config-schema.ts";
import type { Credentials } from "../settings/credentials.ts";
import { ModelCatalog } from "../settings/model-catalog.ts";
import { checked } from "../system/formats/schema.ts";
import { ProcessRunner } from "../system/processes/process.ts";

export interface GatewayConfig {
  /** Taken as it is. Without one, a known provider's own variable is used, for that provider's address only. */
  apiKey?: string;
  /** By default `OPENAI_BASE_URL`, or else OpenAI's. */
  baseURL?: string;
  /** By default, what the provider at that address speaks, and otherwise Chat Completions. */
  api?: Api;
  defaultHeaders?: Record<string, string>;
  extraBody?: Record<string, unknown>;
  maxRetries?: number;
  maxWaitMs?: number;
  idleTimeoutMs?: number;
  compat?: Compat;
}

export interface ModelConfig extends Sampling {
  model: string;
  contextWindow?: number;
  cost?: Omit<Prices, "longContext">;
}

const { baseUrl, headers, models, ...providerFields } = providerSchema().shape;
const { id, contextWindow, cost } = models.def.innerType.def.element.shape;
const gatewaySchema = z.object({
  gatewayConfig: z.strictObject({ ...providerFields, baseURL: baseUrl, defaultHeaders: headers }),
  modelConfig: z.object({ model: id, contextWindow, cost }),
});

/** One endpoint and its key, as the one provider of a configuration. */
export class Gateway {
  readonly #config: Config;
  readonly #provider: string;
  readonly #apiKey: string | undefined;
  readonly #headers: Record<string, string>;

  constructor(options: { gatewayConfig: GatewayConfig; modelConfig: ModelConfig }) {
    const { gatewayConfig, modelConfig } = checked(gatewaySchema, options);
    const { apiKey, baseURL, defaultHeaders = {}, ...settings } = gatewayConfig;
    const { model: id, ...described } = modelConfig;
    const home =
      baseURL &&
      Object.entries(PROVIDERS).find(([, known]) => new URL(known.baseUrl).origin === new URL(baseURL).origin);
    this.#provider = baseURL ? (home ? home[0] : "gateway") : "openai";
    this.#apiKey = apiKey?.trim();
    this.#headers = defaultHeaders;
    this.#config = {
      providers: { [this.#provider]: { ...settings, baseUrl: baseURL, models: [{ id, ...described }] } },
    };
  }

  /** A program's key and headers are never read as `$VARIABLE` or `!command`: they may be its own users'. */
  async model(id: string, credentials: Credentials): Promise<Model> {
    if (this.#apiKey) credentials.give(this.#provider, this.#apiKey);
    for (const [name, value] of Object.entries(this.#headers))
      if (/auth|key|token|secret/i.test(name)) credentials.secrets.add(value);
    const catalog = new ModelCatalog({ config: this.#config, env: process.env, credentials }, new ProcessRunner());
    return { ...(await catalog.resolve(`${this.#provider}/${id}`)), headers: this.#headers, fromProgram: true };
  }
}
