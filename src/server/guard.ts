import { hostname, networkInterfaces } from "node:os";
import { TOKEN_PROTOCOL } from "../protocol/server-link.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

const inUrl = (address: string): string =>
  address.includes(":") && !address.startsWith("[") ? `[${address}]` : address;

/** The addresses under which a server that listens there may be reached, and those that the user has added. */
export function ownUrls(host: string, port: number, publicUrls: readonly string[]): URL[] {
  const isEverywhere = host === "0.0.0.0" || host === "::";
  const machine = () => [
    hostname(),
    ...Object.values(networkInterfaces()).flatMap((all = []) => all.map(({ address }) => address)),
  ];
  const hosts = [...LOOPBACK, ...(isEverywhere ? machine() : [host])];
  return [...hosts.map((each) => `http://${inUrl(each)}:${port}`), ...publicUrls].flatMap(
    (url) => URL.parse(url) ?? [],
  );
}

/** A browser can set no header on a WebSocket, and names the token as a subprotocol. */
export const tokenProtocolOf = ({ headers }: Request): string | undefined =>
  headers
    .get("sec-websocket-protocol")
    ?.split(/\s*,\s*/)
    .find((each) => each.startsWith(TOKEN_PROTOCOL));

/** The answer to a request that was meant for another server, or comes from another's page. */
export function refusalOfStranger(request: Request, urls: readonly URL[]): Response | undefined {
  const [host, origin] = [request.headers.get("host")?.toLowerCase(), request.headers.get("origin")];
  if (!urls.some((url) => url.host === host) || (origin !== null && !urls.some((url) => url.origin === origin)))
    return new Response(
      "This Host or Origin is not the server's own. Behind a proxy or a tunnel, add it to server.publicUrls in config.json.\n",
      { status: 403 },
    );
  return undefined;
}

export function refusalWithoutToken(request: Request, token: string): Response | undefined {
  const given =
    /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1] ??
    tokenProtocolOf(request)?.slice(TOKEN_PROTOCOL.length) ??
    "";
  const digest = (text: string): NodeJS.TypedArray => Bun.SHA256.hash(text);
  if (crypto.timingSafeEqual(digest(given), digest(token))) return undefined;
  return new Response('Send "Authorization: Bearer TOKEN". To see the token, run: ama serve token\n', {
    status: 401,
    headers: { "www-authenticate": "Bearer" },
  });
}
