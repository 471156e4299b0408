import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { HOST_TARGET, root } from "../../scripts/build.ts";
import { checkInstalled } from "../../scripts/package/installed.ts";
import { homebrewFormula } from "../../scripts/release/homebrew.ts";
import { AMA_VERSION } from "../../src/system/version.ts";
import { readText, tempDir } from "../support/files.ts";
import { ARCHIVE, releaseAround, releaseOf } from "../support/release.ts";

const release = mkdtempSync(join(tmpdir(), "ama-release-test-"));
/** Served in place of the release's own files, under a path that a test picks. */
const variants = new Map<string, Record<string, string | Uint8Array | (() => Response)>>();
let server: Bun.Server<undefined>;

beforeAll(async () => {
  server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      const [name = "", variant = ""] = new URL(request.url).pathname.split("/").reverse();
      const replaced = variants.get(variant)?.[name];
      return typeof replaced === "function" ? replaced() : new Response(replaced ?? Bun.file(join(release, name)));
    },
    error: () => new Response("", { status: 404 }),
  });
  await Bun.$`${process.execPath} ${root}/scripts/release/release.ts --target ${HOST_TARGET} --url ${server.url.origin} --out ${release}`.quiet();
}, 120_000);

afterAll(async () => {
  await server.stop(true);
  rmSync(release, { recursive: true });
});

function serving(files: Record<string, string | Uint8Array | (() => Response)>): string {
  variants.set(`v${variants.size}`, files);
  return `${server.url.origin}/v${variants.size - 1}`;
}

async function run(argv: string[], env: object, stdin = "") {
  const child = Bun.spawn(argv, { env: { PATH: process.env.PATH, ...env }, stdin: Buffer.from(stdin), stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { stdout, stderr, code };
}

const installer = () => readText(release, "install.sh");

/** The connection drops after the first bytes. */
const cutOff = (bytes: Uint8Array) =>
  new Response(
    new ReadableStream({
      async start(stream) {
        stream.enqueue(bytes.subarray(0, 40));
        await Bun.sleep(20);
        stream.error();
      },
    }),
  );

/** A Linux program whose header says SPARC. */
function forAnotherProcessor(): Uint8Array {
  const program = readFileSync(Bun.which("true")!);
  program.writeUInt16LE(2, 18);
  return program;
}

const brokenReleases = async () => {
  const good = await releaseOf("echo 99.0.0");
  return [
    [{ ...good, [ARCHIVE]: (await releaseOf("echo other"))[ARCHIVE]! }, "does not match its checksum"],
    [{ ...good, [ARCHIVE]: (good[ARCHIVE] as Uint8Array).subarray(0, 40) }, "does not match its checksum"],
    [{ ...good, [ARCHIVE]: () => new Response("", { status: 404 }) }, "could not be fetched"],
    [{ ...good, SHA256SUMS: "<html>" }, `has no ${ARCHIVE}`],
    [{ ...good, [ARCHIVE]: () => cutOff(good[ARCHIVE] as Uint8Array) }, "could not be fetched"],
    [releaseAround((good[ARCHIVE] as Uint8Array).subarray(0, 40)), "could not be unpacked"],
    [await releaseOf("exit 127"), "does not start on this machine"],
    [await releaseOf(forAnotherProcessor()), "does not start on this machine"],
  ] as const;
};

test("the archive holds a program within the size limit, and the licences of what is in it", async () => {
  const files = await new Bun.Archive(readFileSync(join(release, ARCHIVE))).files();
  expect([...files.keys()].sort()).toEqual(["LICENSE", "THIRD-PARTY.md", "ama"]);
  expect(files.get("ama")!.size).toBeLessThanOrEqual(125 * 2 ** 20);
  const licences = await files.get("THIRD-PARTY.md")!.text();
  expect(licences).toMatch(/## Bun .*## ripgrep .*## openai .*Apache License.*## zod /s);
  // One that ships no text, one that is inlined in another, and one that is copied into another.
  for (const name of ["@cfworker/json-schema", "ajv ", "openai/internal/qs"])
    expect(licences.split("\n## ").find((each) => each.startsWith(name))).toContain("Copyright (c)");
  const checked = (await Bun.$`sha256sum -c SHA256SUMS`.cwd(release).text()).match(/^.*(?=: OK$)/gm)!;
  expect([...checked, "SHA256SUMS"].sort()).toEqual(readdirSync(release).sort());
  expect(checked).toEqual(expect.arrayContaining([ARCHIVE, "install.sh", "config.schema.json", "ama_harbor.py"]));
});

test.if(!HOST_TARGET.endsWith("musl"))("the Homebrew formula names the archive by its checksum", () => {
  const sum = Bun.CryptoHasher.hash("sha256", readFileSync(join(release, ARCHIVE)), "hex");
  expect(readText(release, "ama.rb").match(/(?:version|url|sha256) ".*"/g)).toEqual([
    `version "${AMA_VERSION}"`,
    `url "${server.url.origin}/${ARCHIVE}"`,
    `sha256 "${sum}"`,
  ]);
  const formula = homebrewFormula("https://h/r/", ["darwin-arm64", "linux-x64", "linux-x64-musl"], () => "0")!;
  expect(formula.match(/on_\w+|https:.*gz/g)!.join(" ")).toBe(
    "on_macos on_arm https://h/r/ama-darwin-arm64.tar.gz on_linux on_intel https://h/r/ama-linux-x64.tar.gz",
  );
});

test("unpacked anywhere, the program runs the demo and a detached job, and serves the page", async () => {
  const folder = tempDir();
  await Bun.$`tar -xzf ${join(release, ARCHIVE)} ama`.cwd(folder);
  await checkInstalled(join(folder, "ama"), folder, { PATH: process.env.PATH, HOME: tempDir() });
  expect(readText(folder, "job.txt")).toBe("worked\n");
});

describe.skipIf(!Bun.which("curl") && !Bun.which("wget"))("install.sh", () => {
  const busybox = Bun.which("busybox");

  test.each([["sh", "curl -fsSL"], ...(busybox ? [["BusyBox", "wget -qO-"]] : [])])(
    "under %s, installs a program that passes the demo, and says how to mend PATH",
    async (name, fetcher) => {
      const HOME = join(tempDir(), "a 'b");
      let { PATH } = process.env;
      if (name === "BusyBox") {
        PATH = tempDir();
        for (const applet of Bun.spawnSync([busybox!, "--list"]).stdout.toString().trim().split("\n"))
          symlinkSync(busybox!, join(PATH, applet));
      }
      const env = { HOME, PATH };
      const { code, stdout } = await run(["sh", "-c", `${fetcher} ${server.url.origin}/install.sh | sh`], env);
      expect([code, readdirSync(join(HOME, ".local/bin"))]).toEqual([0, ["ama"]]);
      const advice = /^ {2}export PATH.*/m.exec(stdout)![0];
      expect(await run(["sh", "-c", `${advice}; ama demo`], env)).toMatchObject({
        code: 0,
        stdout: expect.stringContaining("The tests pass."),
      });
    },
  );

  test("a bad download leaves the old program as it was", async () => {
    const AMA_INSTALL_DIR = tempDir({ ama: "old" });
    for (const [files, message] of await brokenReleases()) {
      expect(await run(["sh"], { AMA_INSTALL_DIR, AMA_RELEASE_URL: serving(files) }, installer())).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(message),
      });
      expect([readdirSync(AMA_INSTALL_DIR), readText(AMA_INSTALL_DIR, "ama")]).toEqual([["ama"], "old"]);
    }
  });

  test("cut off after any line, it changes nothing", async () => {
    const env = { AMA_INSTALL_DIR: tempDir({ ama: "old" }), AMA_RELEASE_URL: serving(await releaseOf("echo 99.0.0")) };
    const lines = installer().trimEnd().split("\n");
    for (let length = 1; length < lines.length; length++) await run(["sh"], env, lines.slice(0, length).join("\n"));
    expect([readdirSync(env.AMA_INSTALL_DIR), readText(env.AMA_INSTALL_DIR, "ama")]).toEqual([["ama"], "old"]);
    expect((await run(["sh"], env, installer())).stdout).toStartWith("Installed ama 99.0.0");
  });

  test.each([
    ["Linux aarch64", "has no ama-linux-arm64"],
    ["Darwin x86_64", "has no ama-darwin-"],
    ["Linux riscv64", "no build for riscv64"],
    ["MINGW64_NT x86_64", "ama-windows-x64.tar.gz"],
  ])("on %s, it looks for the right archive", async (system, message) => {
    const [os, cpu] = system.split(" ");
    const bin = tempDir({ uname: `#!/bin/sh\n[ "$1" = -s ] && echo ${os} || echo ${cpu}` });
    chmodSync(join(bin, "uname"), 0o755);
    const env = {
      HOME: tempDir(),
      PATH: `${bin}:${process.env.PATH}`,
      AMA_RELEASE_URL: serving({ SHA256SUMS: "none" }),
    };
    expect((await run(["sh"], env, installer())).stderr).toContain(message);
  });

  test("with no address, it says which to set", async () => {
    expect((await run(["sh", join(root, "scripts/release/install.sh")], { HOME: tempDir() })).stderr).toContain(
      "Set AMA_RELEASE_URL",
    );
  });
});

test("ama update installs only a newer release that is whole and starts, through a link too", async () => {
  const folder = tempDir();
  await Bun.$`tar -xzf ${join(release, ARCHIVE)} ama`.cwd(folder);
  const link = join(tempDir(), "ama");
  symlinkSync(join(folder, "ama"), link);
  const update = (files?: any, ...flags: string[]) =>
    run([link, "update", ...flags], { AMA_RELEASE_URL: files && serving(files) });
  const { ino } = statSync(link);

  expect((await update()).stdout).toContain(`${AMA_VERSION} is up to date`);
  expect((await update(await releaseOf("echo old", "0.0.1"))).stdout).toContain("up to date");
  expect((await update(await releaseOf("echo new"), "--check")).stdout).toContain("99.0.0 is out");
  for (const [files, message] of [...(await brokenReleases()), [await releaseOf("echo 98.0.0"), 'says "98.0.0"']])
    expect(await update(files)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect((await update(await releaseOf(forAnotherProcessor()))).stderr).toContain("It is for another platform.");
  expect([readdirSync(folder), statSync(link).ino]).toEqual([["ama"], ino]);

  // Killed while it tries the new program, it leaves a file that the next update removes.
  expect((await update(await releaseOf("kill -9 $PPID"))).code).toBe(137);
  expect([(await run([link, "--version"], {})).stdout, readdirSync(folder).length]).toEqual([`${AMA_VERSION}\n`, 2]);

  expect((await update(await releaseOf("echo 99.0.0"))).code).toBe(0);
  expect([(await run([link], {})).stdout, readdirSync(folder)]).toEqual(["99.0.0\n", ["ama"]]);
});
