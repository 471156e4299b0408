import { BlockList, isIP } from "node:net";
import type { Env } from "../paths.ts";
import { ProxyError, plainHost } from "./hosts.ts";

/** As in curl, the name in small letters counts first. Quotes are what an env file leaves around a value. */
function setting(env: Env, ...names: string[]): { name: string; value: string } | undefined {
  return names
    .flatMap((name) => [name, name.toUpperCase()])
    .map((name) => ({ name, value: env[name]?.trim().replace(/^(["'])(.*)\1$/, "$2") ?? "" }))
    .find(({ value }) => value);
}

const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, "$1");

function isInRange(host: string, network: string, bits: string | undefined): boolean {
  const [family, most] = isIP(network) === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  if (isIP(host) !== isIP(network) || Number(bits) > most) return false;
  const range = new BlockList();
  range.addSubnet(network, Number(bits ?? most), family);
  return range.check(host, family);
}

/** An entry of NO_PROXY: `*`, a domain with its subdomains, an address or a range, and perhaps a port. */
function exempts(entry: string, url: URL): boolean {
  const [, given = entry, bits, port] = isIP(entry) ? [] : (/^(.+)(?:\/(\d+)|:(\d+))$/.exec(entry) ?? []);
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const [host, name] = [withoutBrackets(plainHost(url.hostname)), withoutBrackets(given)];
  if (isIP(name)) return isInRange(host, name, bits);
  const domain = name.replace(/^\*?\.|\.$/g, "");
  return name === "*" || host === domain || (!isIP(host) && host.endsWith(`.${domain}`));
}

/** The proxy that the variables name for an address, or false. It throws for one that cannot be used. */
export function proxyFor(url: URL, env: Env): string | false {
  const chosen = setting(env, `${url.protocol.slice(0, -1)}_proxy`, "all_proxy");
  const exempt =
    setting(env, "no_proxy")
      ?.value.toLowerCase()
      .match(/[^\s,;]+/g) ?? [];
  if (!chosen || exempt.some((entry) => exempts(entry, url))) return false;
  const { name, value } = chosen;
  const proxy = URL.parse(value.includes("://") ? value : `http://${value}`);
  if (proxy && /^https?:$/.test(proxy.protocol)) return proxy.href;
  const problem = proxy ? `names a ${proxy.protocol}// proxy, which ama cannot use` : "is not an address";
  const own = `${url.protocol.slice(0, -1)}_proxy`;
  const variable = name.toLowerCase() === own ? name : own.toUpperCase();
  throw new ProxyError(
    `${name} ${problem}. Set ${variable} to an http:// or https:// proxy, or add the host to NO_PROXY`,
  );
}
