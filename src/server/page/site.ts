import { messageOf } from "../../system/errors.ts";
import type { PageFiles } from "./build.ts";
import { IMPORT_MAP } from "./import-map.ts";
import { moduleFile } from "./module-files.ts";
import { loadPage } from "./page-source.ts";

export const CODE_LIFE_MS = 10 * 60_000;
const MAX_CODES = 100;
const SIGN_IN_PATH = "/api/sign-in";

const POLICY = [
  "default-src 'none'",
  `script-src 'self' 'sha256-${Bun.CryptoHasher.hash("sha256", IMPORT_MAP, "base64")}'`,
  "style-src 'self'",
  "img-src 'self' data: blob:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

const HEADERS = {
  "content-security-policy": POLICY,
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
};

const said = (status: number, text: string): Response => new Response(`${text}\n`, { status, headers: HEADERS });

/** The page's files, which hold no secret, and the one-use codes for which a browser gets the token. */
export class Site {
  /** When each ends. */
  readonly #codes = new Map<string, number>();
  readonly #zipped = new Map<string, Uint8Array<ArrayBuffer>>();
  readonly #dataDir: string;
  #files: Promise<PageFiles> | undefined;

  constructor(dataDir: string) {
    this.#dataDir = dataDir;
  }

  newCode(): string {
    const code = crypto.getRandomValues(new Uint8Array(16)).toHex();
    for (const old of [...this.#codes.keys()].slice(0, 1 - MAX_CODES)) this.#codes.delete(old);
    this.#codes.set(code, Date.now() + CODE_LIFE_MS);
    return code;
  }

  /** `urls` are the server's own. A proxy may leave its part of the path on, or take it off. */
  async answer(request: Request, urls: readonly URL[], token: string): Promise<Response> {
    const { pathname } = new URL(request.url);
    const prefixes = urls.map((url) => url.pathname.replace(/\/$/, ""));
    if (prefixes.includes(pathname)) return new Response(null, { status: 308, headers: { location: `${pathname}/` } });
    const path = pathname.slice(prefixes.find((each) => each && pathname.startsWith(`${each}/`))?.length);
    if (path === SIGN_IN_PATH && request.method === "POST") return this.#signIn(await request.text(), token);
    if (request.method !== "GET" && request.method !== "HEAD") return said(405, "The page is only read.");
    const ofModule = moduleFile(path, token, this.#dataDir);
    if (ofModule) return new Response(ofModule.text, { headers: { ...HEADERS, "content-type": ofModule.type } });
    try {
      return await this.#file(path, /\bgzip\b/.test(request.headers.get("accept-encoding") ?? ""));
    } catch (error) {
      this.#files = undefined;
      return said(500, `The page could not be built: ${messageOf(error)}`);
    }
  }

  #signIn(code: string, token: string): Response {
    const endsAt = this.#codes.get(code) ?? 0;
    this.#codes.delete(code);
    if (Date.now() < endsAt) return Response.json({ token }, { headers: HEADERS });
    return said(401, "That link has been used, or has expired. For a new one, run: ama web");
  }

  async #file(path: string, takesGzip: boolean): Promise<Response> {
    this.#files ??= loadPage();
    const file = (await this.#files)[path];
    if (!file) return said(404, "There is no such file.");
    const headers = {
      ...HEADERS,
      "content-type": file.type,
      "cache-control": path.startsWith("/assets/") ? "max-age=31536000, immutable" : "no-cache",
      vary: "accept-encoding",
    };
    if (!takesGzip) return new Response(file.text, { headers });
    const zipped = this.#zipped.get(path) ?? Bun.gzipSync(file.text);
    this.#zipped.set(path, zipped);
    return new Response(zipped, { headers: { ...headers, "content-encoding": "gzip" } });
  }
}
