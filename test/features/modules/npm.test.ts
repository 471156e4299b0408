import { expect, test } from "bun:test";
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { libInstallation } from "../../../src/features/modules/authoring/install-needs.ts";
import { linkCommand } from "../../../src/features/modules/authoring/link-command.ts";
import { type Files, readText, tempDir } from "../../support/files.ts";
import { serve } from "../../support/mcp.ts";

interface Package {
  json?: object;
  files?: Files;
  dist?(bytes: Uint8Array): object;
}

const hash = (algorithm: any, bytes: Uint8Array | string) =>
  `${algorithm}-${Bun.CryptoHasher.hash(algorithm, bytes, "base64")}`;
const gives = (code: string) => ({ "index.js": `module.exports = ${code};` });

/** Installs `lib` from a registry of these packages, each named as NAME or NAME@VERSION. */
async function install(packages: Record<string, Package>, otherLibs: string[] = []) {
  const answers: Record<string, any> = {};
  for (const [id, { json, files, dist }] of Object.entries(packages)) {
    const [name = "", version = "1.0.0"] = id.split(/(?<!^)@/);
    const all = { "package.json": JSON.stringify({ name, version, ...json }), ...gives(`"${id}"`), ...files };
    const entries = Object.entries(all).map(([path, text]) => [`package/${path}`, text]);
    const bytes = await new Bun.Archive(Object.fromEntries(entries), { compress: "gzip" }).bytes();
    answers[`/${id}.tgz`] = bytes;
    answers[`/${name}`] ??= { "dist-tags": { latest: version }, versions: {} };
    const checksums = dist?.(bytes) ?? { integrity: hash("sha512", bytes) };
    answers[`/${name}`].versions[version] = { version, ...json, dist: { tarball: `/${id}.tgz`, ...checksums } };
  }
  const { url } = serve((_request, { pathname }) => {
    const answer = answers[decodeURIComponent(pathname)];
    return answer?.versions ? Response.json(answer) : new Response(answer, { status: answer ? 200 : 404 });
  });
  const home = tempDir();
  const [need, ...others] = ["lib", ...otherLibs].map((name) => ({
    name,
    registryEnv: "NONE",
    registryDefault: url,
    purpose: "",
  }));
  await libInstallation(need!, [need!, ...others], { home, env: {} } as any).run();
  const folder = join(home, "node_modules/lib");
  return { load: () => require(folder), has: (name: string) => existsSync(join(folder, "node_modules", name)) };
}

test("an alias is installed under its own name, beside the package that it renames", async () => {
  const dependencies = { old: "npm:word@^1", word: "^2", scoped: "npm:@a/b", user: "1" };
  const { load } = await install({
    lib: { json: { dependencies }, files: gives('["old", "word", "scoped", "user"].map((name) => require(name))') },
    "word@2.0.0": {},
    "word@1.0.0": {},
    "@a/b": {},
    user: { json: { dependencies: { old: "^1" } }, files: gives('require("old")') },
    old: {},
  });
  expect(load()).toEqual(["word@1.0.0", "word@2.0.0", "@a/b", "old"]);
  const escaping = { lib: { json: { dependencies: { "../x": "npm:word@1" } } }, word: {} };
  await expect(install(escaping)).rejects.toThrow("not a registry's package");
});

test("peers are installed once, but for optional ones and those that the module already has", async () => {
  const peerDependencies = { peer: "^1", spare: "^1", mine: "^1", "ama-agent": "*" };
  const json = { peerDependencies, peerDependenciesMeta: { spare: { optional: true } }, dependencies: { addon: "1" } };
  const { load, has } = await install(
    {
      lib: { json, files: gives('require("peer") === require("addon")') },
      addon: { json: { peerDependencies: { peer: "*", lib: "*" } }, files: gives('require("peer")') },
      peer: { files: gives("{}") },
      spare: {},
      mine: {},
    },
    ["mine"],
  );
  expect([load(), ["spare", "mine", "lib"].filter(has)]).toEqual([true, []]);
});

test("bundled packages stay as they came, with what they brought", async () => {
  const bundled = (name: string, code: string) => ({
    [`node_modules/${name}/package.json`]: JSON.stringify({ name, version: "1.0.0" }),
    [`node_modules/${name}/index.js`]: `module.exports = ${code};`,
  });
  const files = {
    ...gives('["patched", "@own/unpublished", "other"].map((name) => require(name))'),
    ...bundled("patched", 'require("inner")'),
    ...bundled("inner", '"bundled"'),
    ...bundled("@own/unpublished", '"own"'),
  };
  const dependencies = { patched: "1", "@own/unpublished": "file:../x", other: "1" };
  const { load } = await install({
    lib: { json: { dependencies, bundleDependencies: ["patched", "@own/unpublished"] }, files },
    patched: {},
    other: { json: { dependencies: { inner: "2" } }, files: gives('require("inner")') },
    "inner@2.0.0": {},
  });
  expect(load()).toEqual(["bundled", "own", "inner@2.0.0"]);
});

test("an optional package that cannot be had whole is left out, and a needed one is still fatal", async () => {
  const packages = {
    needy: { json: { dependencies: { helper: "1", shared: "1", middle: "1" } } },
    middle: { json: { dependencies: { missing: "1" } } },
    damaged: { dist: () => ({ integrity: hash("sha512", "") }) },
    helper: {},
    shared: {},
    fine: { json: { dependencies: { shared: "1" } } },
  };
  const optionalDependencies = { needy: "1", damaged: "1", fine: "1" };
  const { has } = await install({ lib: { json: { optionalDependencies } }, ...packages });
  expect(Object.keys(packages).filter(has)).toEqual(["shared", "fine"]);
  const both = { optionalDependencies, dependencies: { user: "1" } };
  const user = { json: { dependencies: { needy: "1" } } };
  await expect(install({ lib: { json: both }, user, ...packages })).rejects.toThrow("missing");
});

test("the strongest checksum that is given decides", async () => {
  const outcome = (integrity: (bytes: Uint8Array) => string) =>
    install({ lib: { dist: (bytes) => ({ integrity: integrity(bytes) }) } }).then(
      () => true,
      (error) => (/checksum/.test(error.message) ? false : error),
    );
  for (const algorithm of ["sha1", "sha256", "sha384", "sha512"]) {
    expect([algorithm, await outcome(() => hash(algorithm, ""))]).toEqual([algorithm, false]);
    expect(await outcome((bytes) => `${hash(algorithm, "")} ${hash(algorithm, bytes)}?option`)).toBe(true);
  }
  expect(await outcome((bytes) => `${hash("sha1", bytes)} ${hash("sha256", "")}`)).toBe(false);
  expect(await outcome(() => "other-AAAA")).toBe(false);
});

test("on Windows a plugin's command is a shim for each shell, and no link", async () => {
  const home = tempDir({
    "plugins/a b/100%.sh": '#!/usr/bin/env -S sh -e\r\necho "ran $1"',
    "plugins/x.exe": "MZ",
    "bin/.keep": "",
  });
  await linkCommand(join(home, "bin/one"), join(home, "plugins/a b/100%.sh"), "win32");
  await linkCommand(join(home, "bin/two"), join(home, "plugins/x.exe"), "win32");
  expect(lstatSync(join(home, "bin/one")).isSymbolicLink()).toBe(false);
  expect(readText(home, "bin/one.cmd")).toBe('@"sh" "-e" "%~dp0..\\plugins\\a b\\100%%.sh" %*\r\n');
  expect(readText(home, "bin/two.cmd")).toBe('@"%~dp0..\\plugins\\x.exe" %*\r\n');
  expect(Bun.spawnSync([join(home, "bin/one"), "x y"]).stdout.toString()).toBe("ran x y\n");
});
