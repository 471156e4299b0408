import { routedFetch } from "../system/network/routing.ts";
import { AMA_VERSION } from "../system/version.ts";
import { connectionError, ModelError, providerError } from "./errors.ts";
import type { Model } from "./types.ts";

export type Endpoint = Pick<Model, "api" | "baseUrl" | "apiKey" | "headers" | "compat" | "proxies" | "route" | "query">;

const OLD_ANTHROPIC_VERSION = "2023-06-01";

/**
 * Every header of a request. None is taken over from the SDKs but the API version, because they add keys,
 * organisations and custom headers from the environment, whatever the host.
 */
function headersFor(endpoint: Endpoint, sdkHeaders: Headers, extra: Record<string, string> | undefined): Headers {
  const headers = new Headers({ "content-type": "application/json", "user-agent": `ama/${AMA_VERSION}` });
  const anthropic = endpoint.api === "anthropic-messages";
  // Hosts that imitate Anthropic know only its older headers.
  const imitation = anthropic && new URL(endpoint.baseUrl).hostname !== "api.anthropic.com";
  const auth = endpoint.compat.authHeader ?? (imitation ? "both" : "bearer");
  if (anthropic) {
    const current =
      (endpoint.compat.currentVersion ?? auth === "bearer") ? sdkHeaders.get("anthropic-version") : undefined;
    headers.set("anthropic-version", current ?? OLD_ANTHROPIC_VERSION);
  }
  const wanted: Record<string, string> = {
    ...(endpoint.apiKey && auth !== "x-api-key" && { authorization: `Bearer ${endpoint.apiKey}` }),
    ...(endpoint.apiKey && auth !== "bearer" && { "x-api-key": endpoint.apiKey }),
    ...endpoint.headers,
    ...extra,
  };
  for (const [name, value] of Object.entries(wanted)) {
    try {
      headers.set(name, value);
    } catch {
      // The original error quotes the value, which may be a key.
      throw new ModelError("auth", `The "${name}" header has a character that HTTP does not allow.`);
    }
  }
  return headers;
}

/** A later header replaces an earlier one, but Anthropic's list of betas adds up. */
export function joinHeaders(...sets: (Record<string, string> | undefined)[]): Record<string, string> {
  const all = sets.flatMap((set) => Object.entries(set ?? {})).map(([name, value]) => [name.toLowerCase(), value]);
  const betas = all.flatMap(([name, value]) => (name === "anthropic-beta" ? value : []));
  return { ...Object.fromEntries(all), ...(betas.length && { "anthropic-beta": [...new Set(betas)].join(",") }) };
}

/** Sends a request to a provider. Anything but success is thrown as a ModelError. */
export async function send(
  endpoint: Endpoint,
  url: string | URL,
  init: RequestInit,
  extraHeaders?: Record<string, string>,
): Promise<Response> {
  const headers = headersFor(endpoint, new Headers(init.headers), extraHeaders);
  // Following a redirect would hand the key and the conversation to a host that nobody chose.
  const fetchFrom = (address: string | URL, more: RequestInit): Promise<Response> => {
    const options = { ...init, ...more, redirect: "manual", timeout: false } as const;
    const target = new URL(address);
    for (const [name, value] of Object.entries(endpoint.query ?? {})) target.searchParams.set(name, value);
    return routedFetch(endpoint.proxies ?? {}, target, options).catch((error: unknown) => {
      throw connectionError(error);
    });
  };
  const response = endpoint.route
    ? await endpoint.route(
        { url: String(url), headers, body: await new Response(init.body).text(), signal: init.signal ?? undefined },
        ({ url: address, ...prepared }) => fetchFrom(address, prepared),
      )
    : await fetchFrom(url, { headers });
  if (response.ok) return response;
  const location = response.headers.get("location");
  if (location) throw new ModelError("not-found", `The server redirects to ${location}.`, { status: response.status });
  throw providerError(await bodyOf(response), response.status, response.headers);
}

/** The body as JSON, or as text when it is not JSON. */
export async function bodyOf(response: Response): Promise<unknown> {
  const text = await response.text().catch(() => "");
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
