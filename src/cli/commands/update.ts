import { chmodSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { AmaError, EXIT, messageOf } from "../../system/errors.ts";
import { routedFetch } from "../../system/network/routing.ts";
import { type Env, realPath } from "../../system/paths.ts";
import { BUILD } from "../../system/processes/executable.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import { readUpTo } from "../../system/streams.ts";
import { oneLine } from "../../system/text.ts";
import { AMA_VERSION } from "../../system/version.ts";
import type { Command } from "../command.ts";

const MAX_DOWNLOAD_BYTES = 512 * 1024 * 1024;
const TRIAL_TIMEOUT_MS = 30_000;
const PROGRAM = process.platform === "win32" ? "ama.exe" : "ama";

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

async function verifiedProgram(env: Env, base: string, target: string): Promise<Uint8Array> {
  const name = `ama-${target}.tar.gz`;
  const sums = (await download(env, base, "SHA256SUMS")).toString().split("\n");
  const [expected] = sums.map((line) => line.trim().split(/\s+\*?/)).find(([, file]) => file === name) ?? [];
  if (!expected) throw new Error(`The release has no ${name}.`);
  const archive = await download(env, base, name);
  if (Bun.CryptoHasher.hash("sha256", archive, "hex") !== expected.toLowerCase())
    throw new Error(`${name} does not match its checksum.`);
  const program = (await new Bun.Archive(archive).files(PROGRAM)).get(PROGRAM);
  if (!program) throw new Error(`${name} holds no ${PROGRAM}.`);
  return program.bytes();
}

/** Puts a program in place of the running one, once it has been seen to start here. */
async function replaceSelf(program: Uint8Array): Promise<void> {
  const current = realPath(process.execPath);
  const next = join(dirname(current), `.${crypto.randomUUID()}.${PROGRAM}`);
  const processes = new ProcessRunner();
  try {
    writeFileSync(next, program, { flush: true });
    chmodSync(next, 0o755);
    const trial = await processes.capture({
      argv: [next, "--version"],
      cwd: dirname(next),
      env: process.env,
      timeoutMs: TRIAL_TIMEOUT_MS,
    });
    if (trial.exitCode !== 0)
      throw new Error(`The new ama does not start on this machine. ${oneLine(trial.stderr, 300)}`);
    // Windows cannot replace a running program, and can rename it.
    if (process.platform === "win32") renameSync(current, `${current}.old`);
    renameSync(next, current);
  } finally {
    rmSync(next, { force: true });
    await processes.dispose();
  }
}

export const command: Command = {
  about: "Replaces this executable with the release at AMA_RELEASE_URL. ama never checks for one by itself.",
  usage: ["update"],
  flags: [
    ["--check", "Only say whether there is a newer version"],
    ["--force", "Install the release although it is not newer"],
  ],
  examples: ["ama update"],
  async run({ args, console, env }) {
    args.refuseWordsAfter("update", 0);
    if (!BUILD) throw new AmaError(EXIT.usage, "This ama runs from its source. Update it with git, bun or npm.");
    const base = env.AMA_RELEASE_URL || BUILD.releaseUrl;
    if (!base)
      throw new AmaError(
        EXIT.config,
        "This build knows of no releases. Set AMA_RELEASE_URL to a folder of release files.",
      );
    try {
      const version = (await download(env, base, "VERSION")).toString().trim();
      if (!/^\d+\.\d+\.\d+[\w.+-]*$/.test(version))
        throw new Error("AMA_RELEASE_URL is no folder of release files: its VERSION holds no version.");
      const isNewer = Bun.semver.order(version, AMA_VERSION) > 0;
      if (!isNewer && (args.has("check") || !args.has("force")))
        return void console.print(`ama ${AMA_VERSION} is up to date; the release is ${version}.`);
      if (args.has("check"))
        return void console.print(`ama ${version} is out; this is ${AMA_VERSION}. Run: ama update`);
      await replaceSelf(await verifiedProgram(env, base, BUILD.target));
      console.print(`Updated ama from ${AMA_VERSION} to ${version}.`);
    } catch (error) {
      throw new AmaError(EXIT.failed, `${messageOf(error)}\nNothing was changed.`);
    }
  },
};
