// Writes an archive for each platform, SHA256SUMS, VERSION, install.sh, the JSON Schemas, the Harbor adapter and a
// Homebrew formula.
// Usage: scripts/bun run release [--target linux-x64]... [--url WHERE_THE_LATEST_IS_SERVED]
//                                [--version-url WHERE_THIS_ONE_STAYS] [--out dist/release]
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { AMA_VERSION } from "../../src/system/version.ts";
import { build, HOST_TARGET, root } from "../build.ts";
import { homebrewFormula } from "./homebrew.ts";
import { thirdPartyLicences } from "./licences.ts";
import { recordStartOrder } from "./start-order.ts";

const TARGETS = [
  "linux-x64",
  "linux-arm64",
  "linux-x64-musl",
  "linux-arm64-musl",
  "darwin-x64",
  "darwin-arm64",
  "windows-x64",
];

const { values } = parseArgs({
  options: {
    target: { type: "string", multiple: true },
    url: { type: "string" },
    "version-url": { type: "string" },
    out: { type: "string" },
  },
});
const { target: targets = TARGETS, url: releaseUrl = process.env.AMA_RELEASE_URL || undefined } = values;
const versionUrl = values["version-url"] ?? releaseUrl;
const out = resolve(values.out ?? join(root, "dist/release"));

function fail(message: string): never {
  console.error(`release: ${message}`);
  process.exit(2);
}

for (const target of targets)
  if (!TARGETS.includes(target)) fail(`There is no target "${target}". There are: ${TARGETS.join(", ")}.`);
for (const url of [releaseUrl, versionUrl])
  if (url && !/^https?:\/\/[^\s'"#\\]+$/.test(url))
    fail("An address must start with http:// or https://, and hold no space, quote or #.");

const scratch = mkdtempSync(join(tmpdir(), "ama-release-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** Another platform's ripgrep, at the version and checksum in the lockfile. */
async function ripgrepFor(target: string): Promise<string | undefined> {
  if (target === HOST_TARGET) return undefined;
  const [os = "", cpu = ""] = target.replace("windows", "win32").split("-");
  for (const file of ["package.json", "bun.lock"]) cpSync(join(root, file), join(scratch, file));
  await Bun.$`${process.execPath} install --frozen-lockfile --production --ignore-scripts --os ${os} --cpu ${cpu}`
    .cwd(scratch)
    .quiet();
  return join(scratch, `node_modules/@vscode/ripgrep-${os}-${cpu}/bin/rg${os === "win32" ? ".exe" : ""}`);
}

mkdirSync(out, { recursive: true });
for (const target of TARGETS) rmSync(join(out, `ama-${target}.tar.gz`), { force: true });
rmSync(join(out, "ama.rb"), { force: true });
const bytecodeOrder = await recordStartOrder(scratch);
const published: string[] = [];
for (const target of targets) {
  const folder = join(scratch, target);
  const program = target.startsWith("windows") ? "ama.exe" : "ama";
  const archive = `ama-${target}.tar.gz`;
  const inputs = await build(join(folder, program), {
    target,
    ripgrep: await ripgrepFor(target),
    releaseUrl,
    bytecodeOrder,
  });
  cpSync(join(root, "LICENSE"), join(folder, "LICENSE"));
  writeFileSync(join(folder, "THIRD-PARTY.md"), thirdPartyLicences(inputs));
  await Bun.$`tar -czf ${join(out, archive)} ${program} LICENSE THIRD-PARTY.md`.cwd(folder);
  published.push(archive);
  const mib = (file: string) => `${(Bun.file(file).size / 2 ** 20).toFixed(1)} MiB`;
  console.log(`${archive}: ${mib(join(out, archive))}, unpacked ${mib(join(folder, program))}`);
}

const installer = readFileSync(join(import.meta.dir, "install.sh"), "utf8");
writeFileSync(
  join(out, "install.sh"),
  installer.replace("default_url=''", () => `default_url='${releaseUrl ?? ""}'`),
  { mode: 0o755 },
);
writeFileSync(join(out, "VERSION"), `${AMA_VERSION}\n`);
cpSync(join(root, "schemas"), out, { recursive: true });
cpSync(join(root, "integrations/harbor/ama_harbor.py"), join(out, "ama_harbor.py"));
published.push("install.sh", "VERSION", "ama_harbor.py", ...readdirSync(join(root, "schemas")).sort());

const checksumOf = (name: string) => Bun.CryptoHasher.hash("sha256", readFileSync(join(out, name)), "hex");
const formula = versionUrl && homebrewFormula(versionUrl, targets, checksumOf);
if (formula) {
  writeFileSync(join(out, "ama.rb"), formula);
  published.push("ama.rb");
} else console.log("There is no Homebrew formula: it needs --url, and a target for macOS or glibc.");
writeFileSync(join(out, "SHA256SUMS"), published.map((name) => `${checksumOf(name)}  ${name}\n`).join(""));
