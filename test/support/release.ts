import { HOST_TARGET } from "../../scripts/build.ts";

export const ARCHIVE = `ama-${HOST_TARGET}.tar.gz`;

/** A release's files, by name, around this archive. */
export const releaseAround = (archive: Uint8Array, version = "99.0.0") => ({
  [ARCHIVE]: archive,
  VERSION: `${version}\r\n`,
  SHA256SUMS: `${Bun.CryptoHasher.hash("sha256", archive, "hex")}  ${ARCHIVE}\r\n`,
});

/** A release of this program, or of this shell script. */
export async function releaseOf(program: string | Uint8Array, version?: string) {
  const archive =
    typeof program === "string"
      ? new Bun.Archive({ ama: `#!/bin/sh\n${program}\n` }, { compress: "gzip" })
      : new Bun.Archive({ ama: program }, program.length < 2 ** 20 ? { compress: "gzip" } : undefined);
  return releaseAround(await archive.bytes(), version);
}
