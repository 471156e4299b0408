import type { Env } from "../paths.ts";
import { isLoopback } from "./hosts.ts";

const MAX_REDIRECTS = 20;
export const REDIRECTS = [301, 302, 303, 307, 308];

/** The part of an environment that decides the way to a host. */
export function proxyVariables(env: Env): Env {
  const names = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"].flatMap((name) => [name, name.toUpperCase()]);
  return Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
}

/**
 * The one rule for every client: the proxy for an address, or false to go direct. Undefined when `env` names none, which
 * leaves a program that embeds ama its own.
 */
export async function routeTo(url: URL, env: Env): Promise<string | false | undefined> {
  if (isLoopback(url)) return false;
  if (!/^https?:$/.test(url.protocol) || !Object.keys(proxyVariables(env)).length) return undefined;
  return (await import("./proxy.ts")).proxyFor(url, env);
}

/** `fetch` under that rule. Redirects are followed here, since each may lead another way. */
export async function routedFetch(env: Env, address: string | URL, init: RequestInit = {}): Promise<Response> {
  let url = new URL(address);
  let { method, body } = init;
  const headers = new Headers(init.headers);
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const route = await routeTo(url, env);
    const proxy = route && { url: route, respectNoProxy: false };
    const response = await fetch(url, { ...init, method, body, headers, proxy, redirect: "manual" });
    const location = REDIRECTS.includes(response.status) && response.headers.get("location");
    if (!location || init.redirect === "manual") return response;
    await response.body?.cancel();
    const next = URL.parse(location, url.href);
    if (init.redirect === "error" || !next || !/^https?:$/.test(next.protocol))
      throw new Error(`${url.origin} gave a redirect that cannot be followed`);
    if (next.origin !== url.origin) for (const name of ["authorization", "cookie"]) headers.delete(name);
    if (response.status < 307) [method, body] = ["GET", undefined];
    url = next;
  }
  throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
}
