import { expect, test } from "bun:test";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterTest } from "../../support/cleanup.ts";
import { moduleWorld, packageOf } from "../../support/modules.ts";

const hostOf = (answer: string, before = "") =>
  `export function mount(deps) { ${before}; return { registerTools: () => [{ name: "hello_get", description: "Get it.", execute: () => "${answer}" }] }; }`;

function tarball(version: string, files: Record<string, string> = {}, more = {}) {
  const json = packageOf(
    "@acme/hello",
    { tools: [{ name: "hello_get" }] },
    { version, peerDependencies: { "ama-agent": ">=0.2.0" }, ...more },
  );
  const all = { "package/package.json": JSON.stringify(json), "package/dist/host.js": hostOf(version), ...files };
  return new Bun.Archive(all, { compress: "gzip" }).bytes();
}

async function registryWorld() {
  const releases = new Map<string, { bytes: Uint8Array; more: object }>();
  const asked: string[] = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ url }) {
      const { pathname } = new URL(url);
      asked.push(pathname);
      const wanted = releases.get(pathname.slice(1, -".tgz".length));
      if (wanted) return new Response(wanted.bytes);
      const versions = [...releases].map(([version, { bytes, more }]) => [
        version,
        {
          version,
          dist: { tarball: `/${version}.tgz`, integrity: `sha512-${Bun.SHA512.hash(bytes, "base64")}` },
          ...more,
        },
      ]);
      return Response.json({
        "dist-tags": { latest: [...releases.keys()].at(-1) },
        versions: Object.fromEntries(versions),
      });
    },
  });
  afterTest(() => void server.stop(true));
  const world = await moduleWorld({ env: { npm_config_registry: server.url.href } });
  const publish = async (version: string, bytes = tarball(version), more = {}) =>
    releases.set(version, { bytes: await bytes, more });
  const answer = async () => (await world.succeed("call", "hello_get")).stdout.trim();
  return { ...world, publish, asked, answer };
}

test("a package is installed by name once that is confirmed, and updated", async () => {
  const world = await registryWorld();
  await world.publish("1.0.0", tarball("1.0.0", { "package/dist/client.js": "export const Card = () => null;" }));
  const unconfirmed = await world.module("install", "@acme/hello");
  expect(unconfirmed).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/hello 1\.0\.0.*@acme\/hello@latest at http.*in its page.*--yes/s),
  });
  expect(existsSync(join(world.dataDir, "modules"))).toBe(false);
  await world.succeed("install", "@acme/hello", "--yes");
  expect(await world.answer()).toBe("1.0.0");
  expect(JSON.parse((await world.succeed("status", "hello", "--json")).stdout)).toMatchObject({
    loads: true,
    card: "client",
  });
  expect((await world.succeed("update", "hello")).stdout).toContain("up to date");

  await world.publish("1.1.0");
  await world.succeed("update", "hello", "--yes");
  expect(await world.answer()).toBe("1.1.0");
});

test("the model's update names the source and both versions, and runs no code before the answer", async () => {
  const world = await registryWorld();
  await world.publish("1.0.0");
  await world.succeed("install", "@acme/hello", "--yes");
  const marking = hostOf("2.0.0", 'require("node:fs").writeFileSync(deps.workspace + "/ran", "")');
  await world.publish("2.0.0", tarball("2.0.0", { "package/dist/host.js": marking }));
  const { tool, question, answer } = await world.open();
  const updating = tool("modules_update", { name: "hello" });
  expect((await question()).preview.facts.join("\n")).toMatch(/from 1\.0\.0 to 2\.0\.0.*@acme\/hello@latest at http/s);
  expect(existsSync(join(world.cwd, "ran"))).toBe(false);
  await answer(0, "allow");
  expect((await updating).text).toContain("Updated hello");
  expect((await tool("hello_get", {})).text).toBe("2.0.0");
});

test("a package's name that a rule denies never reaches the registry", async () => {
  const world = await registryWorld();
  await world.publish("1.0.0");
  const { tool } = await world.open({ permissionMode: "plan" });
  expect((await tool("modules_install", { package: "@acme/hello" })).text).toContain("Denied");
  expect(world.asked).toEqual([]);
  const allowed = await world.open({ permissionMode: "bypass" });
  expect((await allowed.tool("modules_install", { package: "@acme/hello@1" })).text).toContain("Installed hello");
});

test("an update that is bad in any way keeps the old build", async () => {
  const world = await registryWorld();
  await world.publish("1.0.0");
  await world.succeed("install", "@acme/hello", "--yes");
  const bad: [string, Promise<Uint8Array<ArrayBuffer>>, object?][] = [
    ["does not match its checksum", tarball("2.0.0"), { dist: { tarball: "/2.0.0.tgz", integrity: "sha512-AAAA" } }],
    ["needs ama 9.0.0", tarball("2.0.0"), { peerDependencies: { "ama-agent": ">=9" } }],
    ["is damaged", tarball("2.0.0").then((bytes) => bytes.slice(0, -20))],
    ["leaves its folder", tarball("2.0.0", { "package/../../escaped": "x" })],
    ["calls itself other", tarball("2.0.0", {}, { name: "other" })],
    ["does not load", tarball("2.0.0", { "package/dist/host.js": "throw new Error('No')" })],
    [
      "does not exist in the page",
      tarball("2.0.0", { "package/dist/client.js": 'import "node:fs"; export const Card = 1;' }),
    ],
    ["would style the whole page", tarball("2.0.0", { "package/dist/client.css": "body { display: none }" })],
  ];
  for (const [message, bytes, more] of bad) {
    await world.publish("2.0.0", bytes, more);
    expect(await world.module("update", "hello", "--yes")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
  }
  expect(await world.answer()).toBe("1.0.0");
  expect([...new Bun.Glob("**/escaped").scanSync({ cwd: world.root, dot: true })]).toEqual([]);
});

test("a tarball is installed, and a damaged one leaves nothing", async () => {
  const world = await registryWorld();
  const bytes = await tarball("1.0.0");
  writeFileSync(join(world.cwd, "hello.tgz"), bytes.with(bytes.length - 6, bytes.at(-6)! ^ 1));
  expect(await world.module("install", "hello.tgz")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is damaged"),
  });
  expect(existsSync(join(world.dataDir, "modules"))).toBe(false);
  writeFileSync(join(world.cwd, "hello.tgz"), bytes);
  await world.succeed("install", "hello.tgz");
  expect([await world.answer(), world.asked]).toEqual(["1.0.0", []]);
});
