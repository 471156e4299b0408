import * as z from "zod/mini";
import { ModelError } from "./errors.ts";
import { bodyOf, type Endpoint, send } from "./http.ts";
import type { ModelInfo } from "./types.ts";

const TIMEOUT_MS = 20_000;

const size = z.catch(z.optional(z.int().check(z.minimum(1))), undefined);
const perToken = z.catch(z.optional(z.coerce.number().check(z.minimum(0))), undefined);

/** The union of what Anthropic, OpenRouter, Groq, Mistral, vLLM and llama.cpp report. */
const listing = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      max_input_tokens: size,
      context_length: size,
      context_window: size,
      max_context_length: size,
      max_model_len: size,
      max_tokens: size,
      meta: z.catch(z.optional(z.object({ n_ctx: size })), undefined),
      pricing: z.catch(
        z.optional(
          z.object({ prompt: perToken, completion: perToken, input_cache_read: perToken, input_cache_write: perToken }),
        ),
        undefined,
      ),
    }),
  ),
});

const perMillion = (price: number): number => Number((price * 1e6).toPrecision(10));

/** The models that a provider says it has, with limits and prices where it gives them. */
export async function listRemoteModels(endpoint: Endpoint, signal?: AbortSignal): Promise<ModelInfo[]> {
  const path = endpoint.api === "anthropic-messages" ? "/v1/models?limit=1000" : "/models";
  const deadline = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]);
  const parsed = listing.safeParse(await bodyOf(await send(endpoint, endpoint.baseUrl + path, { signal: deadline })));
  if (!parsed.success) throw new ModelError("not-found", "The server's answer is not a list of models.");
  return parsed.data.data.map(({ id, pricing, ...limits }) => ({
    id,
    contextWindow:
      limits.max_input_tokens ??
      limits.context_length ??
      limits.context_window ??
      limits.max_context_length ??
      limits.max_model_len ??
      limits.meta?.n_ctx,
    maxOutputTokens: limits.max_tokens,
    cost:
      pricing?.prompt === undefined || pricing.completion === undefined
        ? undefined
        : {
            input: perMillion(pricing.prompt),
            output: perMillion(pricing.completion),
            cacheRead: pricing.input_cache_read && perMillion(pricing.input_cache_read),
            cacheWrite: pricing.input_cache_write && perMillion(pricing.input_cache_write),
          },
  }));
}
