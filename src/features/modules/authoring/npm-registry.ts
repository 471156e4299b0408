import { mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { messageOf } from "../../../system/errors.ts";
import { routedFetch } from "../../../system/network/routing.ts";
import type { Env } from "../../../system/paths.ts";
import { readUpTo } from "../../../system/streams.ts";
import { withoutLogin } from "../kit.ts";
import { PACKAGE_NAME } from "../manifest.ts";

const MAX_DOWNLOAD_BYTES = 256 * 1024 * 1024;
const DOWNLOAD_TIMEOUT_MS = 120_000;

const ranges = z.optional(z.record(z.string(), z.string()));
const platforms = z.optional(z.union([z.string(), z.array(z.string())]));
const releaseSchema = z.object({
  version: z.string(),
  dependencies: ranges,
  optionalDependencies: ranges,
  peerDependencies: z.catch(ranges, undefined),
  peerDependenciesMeta: z.catch(
    z.optional(z.record(z.string(), z.object({ optional: z.optional(z.boolean()) }))),
    undefined,
  ),
  os: platforms,
  cpu: platforms,
  dist: z.object({ tarball: z.string(), integrity: z.optional(z.string()), shasum: z.optional(z.string()) }),
});
const listingSchema = z.object({ "dist-tags": ranges, versions: z.record(z.string(), z.unknown()) });

export type Release = z.infer<typeof releaseSchema>;

export interface Caller {
  env: Env;
  signal?: AbortSignal;
}

/** By the strongest algorithm given, as Subresource Integrity has it. One that is not known here proves nothing. */
function matchesChecksum(bytes: Buffer, { integrity = "", shasum }: Release["dist"]): boolean {
  const given = [...integrity.matchAll(/(?:^|\s)(\w+)-([^\s?]+)/g)];
  for (const algorithm of ["sha512", "sha384", "sha256", "sha1"] as const) {
    const digests = given.flatMap(([, name, digest]) => (name?.toLowerCase() === algorithm ? digest : []));
    if (digests.length) return digests.includes(Bun.CryptoHasher.hash(algorithm, bytes, "base64"));
  }
  return shasum ? Bun.SHA1.hash(bytes, "hex") === shasum.toLowerCase() : !integrity.trim();
}

/** An npm registry. As `file://`, it is a folder with each package's listing in `NAME/index.json`. */
export class Registry {
  readonly #base: URL;
  readonly #login: string;
  readonly #env: Env;
  readonly #signal: AbortSignal | undefined;

  constructor(address: string, { env, signal }: Caller) {
    const url = /^(?:https?|file):\/\//.test(address) && URL.parse(address);
    if (!url) throw new Error("the registry must be an http://, https:// or file:// address");
    this.#login = url.username && `${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`;
    this.#base = new URL(withoutLogin(address).replace(/(?<!\/)\/*$/, "/"));
    this.#env = env;
    this.#signal = signal;
  }

  async release(name: string, range: string): Promise<Release> {
    if (!PACKAGE_NAME.test(name) || /[:/]/.test(range)) throw new Error(`${name}@${range} is not a registry's package`);
    const text = (await this.#download(this.#listingOf(name))).toString();
    const listing = listingSchema.safeParse(await Promise.try(JSON.parse, text).catch(() => undefined)).data;
    if (!listing) throw new Error(`${this.#base} does not answer as an npm registry`);
    const { versions, "dist-tags": tags = {} } = listing;
    const fits = (version: string): boolean => !/^[a-z]{2}/i.test(range) && Bun.semver.satisfies(version, range || "*");
    const version = tags[range] ?? (tags.latest && fits(tags.latest) ? tags.latest : undefined);
    const release = releaseSchema.safeParse(
      versions[version ?? Object.keys(versions).filter(fits).sort(Bun.semver.order).at(-1) ?? ""],
    ).data;
    if (!release) throw new Error(`${this.#base} has no ${name} that fits ${range}`);
    return release;
  }

  /** Its checksum has been verified. */
  async tarball(name: string, { dist }: Release): Promise<Buffer> {
    const url = new URL(dist.tarball, this.#listingOf(name));
    if (!/^https?:$/.test(url.protocol) && url.protocol !== this.#base.protocol)
      throw new Error(`${name} points to ${url}, which is not on the web`);
    const bytes = await this.#download(url);
    if (!matchesChecksum(bytes, dist)) throw new Error(`the download of ${name} does not match its checksum`);
    return bytes;
  }

  async unpack(name: string, release: Release, folder: string): Promise<void> {
    const bytes = await this.tarball(name, release);
    const unpacked = `${folder}.unpacked`;
    mkdirSync(unpacked, { recursive: true });
    await new Bun.Archive(bytes).extract(unpacked);
    const top = readdirSync(unpacked, { withFileTypes: true }).find((entry) => entry.isDirectory());
    if (!top) throw new Error(`the download of ${name} holds no package`);
    rmSync(folder, { recursive: true, force: true });
    renameSync(join(unpacked, top.name), folder);
    rmSync(unpacked, { recursive: true });
  }

  #listingOf(name: string): URL {
    return new URL(this.#base.protocol === "file:" ? `${name}/index.json` : name.replace("/", "%2f"), this.#base);
  }

  async #download(url: URL): Promise<Buffer> {
    const headers = new Headers({ accept: "application/vnd.npm.install-v1+json, */*" });
    if (this.#login && url.origin === this.#base.origin)
      headers.set("authorization", `Basic ${Buffer.from(this.#login).toString("base64")}`);
    const signal = AbortSignal.any([AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS), ...(this.#signal ? [this.#signal] : [])]);
    try {
      const response = await routedFetch(this.#env, url, { headers, signal });
      if (!response.ok) throw new Error(`it answered ${response.status}`);
      const { bytes, isCut } = await readUpTo(response, MAX_DOWNLOAD_BYTES);
      if (isCut) throw new Error("it is larger than 256 MiB");
      return bytes;
    } catch (error) {
      throw new Error(`${url} could not be fetched: ${messageOf(error)}`);
    }
  }
}
