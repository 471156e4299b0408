import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { untilAborted } from "../../system/abort.ts";
import { isLoopback } from "../../system/network/hosts.ts";
import { routedFetch, routeTo } from "../../system/network/routing.ts";
import type { Env } from "../../system/paths.ts";
import { AMA_VERSION } from "../../system/version.ts";
import { destinationsOf, handsOutCredentials } from "./addresses.ts";

const HEADERS = { "user-agent": `ama/${AMA_VERSION}`, accept: "text/markdown, text/html;q=0.9, */*;q=0.8" };

async function addressesOf(url: URL, signal: AbortSignal): Promise<string[]> {
  if (isLoopback(url)) return ["127.0.0.1", "::1"];
  const found = (await untilAborted(lookup(url.hostname, { all: true }), signal)) ?? [];
  signal.throwIfAborted();
  return found.toSorted((a, b) => a.family - b.family).map(({ address }) => address);
}

/**
 * One request, or the address behind a name where that needs consent of its own. The name is looked up only now, since
 * a look-up tells the name's owner whatever the model has put into it.
 */
export async function request(url: URL, env: Env, signal: AbortSignal): Promise<Response | URL> {
  const options = { headers: HEADERS, redirect: "manual", signal } as const;
  const isJudged = url.hostname.startsWith("[") || isIP(url.hostname) || handsOutCredentials(url.hostname);
  if (isJudged || (await routeTo(url, env))) return routedFetch(env, url, options);
  const destinations = destinationsOf(url, await addressesOf(url, signal));
  if ("guarded" in destinations) return destinations.guarded;
  // A second look-up could give another answer. Over TLS, the certificate guards against that.
  if (url.protocol === "https:") return routedFetch(env, url, options);
  let failure: unknown;
  for (const direct of destinations.open) {
    try {
      return await fetch(direct, { ...options, headers: { ...HEADERS, host: url.host }, proxy: false });
    } catch (error) {
      failure ??= error;
    }
  }
  throw failure;
}
