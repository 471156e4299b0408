/** The proxy that a variable names cannot be used, so nothing was sent. */
export class ProxyError extends Error {}

/** An IPv4 address that is written inside an IPv6 one, in its usual form. Any other host name as it is. */
export function plainHost(hostname: string): string {
  const [, ...halves] = /^\[(?:::ffff:|64:ff9b::)([\da-f]+):([\da-f]+)\]$/.exec(hostname) ?? [];
  const bytes = halves.map((half) => Number.parseInt(half, 16)).flatMap((half) => [half >> 8, half & 255]);
  return bytes.join(".") || hostname.replace(/(?<!\.)\.+$/, "");
}

/** A server that listens on every interface prints 0.0.0.0, and people copy that. */
export const isLoopback = ({ hostname }: URL): boolean =>
  /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(plainHost(hostname));
