import { messageOf } from "../../system/errors.ts";
import { routedFetch } from "../../system/network/routing.ts";
import type { Env } from "../../system/paths.ts";
import { readUpTo } from "../../system/streams.ts";

const MAX_DOWNLOAD_BYTES = 512 * 1024 * 1024;
export const PROGRAM = process.platform === "win32" ? "ama.exe" : "ama";

async function download(env: Env, base: string, name: string): Promise<Buffer> {
  const url = `${base.replace(/\/+$/, "")}/${name}`;
  try {
    const response = await routedFetch(env, url);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const { bytes, isCut } = await readUpTo(response, MAX_DOWNLOAD_BYTES);
    if (isCut) throw new Error("it is larger than 512 MiB");
    return bytes;
  } catch (error) {
    throw new Error(
      `${name} could not be fetched: ${messageOf(error).replace(/\.?\s*(?:For more information.*)?$/s, "")}. Check AMA_RELEASE_URL.`,
    );
  }
}

export async function verifiedProgram(env: Env, base: string, target: string): Promise<Uint8Array> {
  const name = `ama-${target}.tar.gz`;
  const sums = (await download(env, base, "SHA256SUMS")).toString().split("\n");
  const [expected] = sums.map((line) => line.trim().split(/\s+\*?/)).find(([, file]) => file === name) ?? [];
  if (!expected) throw new Error(`The release has no ${name}.`);
  const archive = await download(env, base, name);
  if (Bun.CryptoHasher.hash("sha256", archive, "hex") !== expected.toLowerCase())
    throw new Error(`${name} does not match its checksum.`);
  const files = await new Bun.Archive(archive).files(PROGRAM).catch((error: unknown) => {
    throw new Error(`${name} could not be unpacked: ${messageOf(error)}`);
  });
  const program = files.get(PROGRAM);
  if (!program) throw new Error(`${name} holds no ${PROGRAM}.`);
  return program.bytes();
}

export async function releasedVersion(env: Env, base: string): Promise<string> {
  const version = (await download(env, base, "VERSION")).toString().trim();
  if (/^\d+\.\d+\.\d+[\w.+-]*$/.test(version)) return version;
  throw new Error("AMA_RELEASE_URL is no folder of release files: its VERSION holds no version.");
}
