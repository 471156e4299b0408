import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterTest } from "../../support/cleanup.ts";
import { commitAll, type Files, tempDir, writeFiles } from "../../support/files.ts";
import { moduleWorld, reader } from "../../support/modules.ts";
import { call, toolResults } from "../../support/wire.ts";

test("installing, hiding, showing and uninstalling each ask, with the consequence", async () => {
  const world = await moduleWorld();
  await world.rebuild("a", reader("a", '"here"'));
  const { tool, answer, conversation, asked } = await world.open();
  const steps = [
    ["modules_install", { path: world.folderOf("a") }, "Its code runs inside ama, with all your rights", true],
    ["panels_hide", { name: "a" }, "The agent loses its tools: a_get", false],
    ["panels_show", { name: "a" }, "The agent gets its tools: a_get", true],
    ["modules_uninstall", { name: "a" }, "It leaves 1 workspace, with its tools: a_get", false],
  ] as const;
  for (const [index, [name, input, fact, shown]] of steps.entries()) {
    const [{ isError }, { preview }] = await Promise.all([tool(name, input), answer(index, "allow")]);
    expect([isError, preview.facts]).toEqual([false, expect.arrayContaining([fact])]);
    const cards = await conversation.services.cards.open();
    expect([(await tool("a_get", {})).text === "here", cards.length]).toEqual([shown, Number(shown)]);
  }
  expect((await tool("panels_show", { name: "a" })).text).toContain("No module named");
  expect((await tool("diy_install", { unit: "a" })).text).toContain("not found");
  expect(asked().length).toBe(steps.length);
});

test("the diy tools ask nobody, take only this workspace's modules, and do nothing in plan mode", async () => {
  const world = await moduleWorld();
  await world.rebuild("outside", reader("outside", "1"));
  await world.succeed("new", "tools/demo");
  const { tool, asked, session } = await world.open({ preset: "diy", permissionMode: "plan" });
  const text = async (name: string, unit = "demo") => (await tool(name, { unit })).text;
  expect(await text("diy_install")).toContain("has not been built");
  await world.succeed("build", "tools/demo");
  expect(await text("diy_install")).toMatch(/^Denied: .*plan/);
  session.setMode("default");
  for (const unit of ["outside", world.folderOf("outside")])
    expect(await text("diy_install", unit)).toContain("has no module");
  expect(await text("diy_install")).toStartWith("Installed demo");
  expect(await text("diy_install")).toContain("already installed");
  await world.succeed("hide", "demo");
  expect(await text("diy_status")).toEndWith("Next: Call diy_show.");
  await text("diy_show");
  expect([(await tool("demo_status", {})).text, asked()]).toEqual(["demo is ready", []]);
});

describe("outside needs", () => {
  async function startRegistry(packages: Record<string, { json?: object; files: Files; integrity?: string }>) {
    const routes: Record<string, Response> = {};
    for (const [name, { json, files, integrity }] of Object.entries(packages)) {
      const all = { "package.json": JSON.stringify({ name, version: "1.0.0", ...json }), ...files };
      const entries = Object.entries(all).map(([path, text]) => [`package/${path}`, text]);
      const bytes = await new Bun.Archive(Object.fromEntries(entries), { compress: "gzip" }).bytes();
      const dist = { tarball: `${name}.tgz`, integrity: integrity ?? `sha512-${Bun.SHA512.hash(bytes, "base64")}` };
      routes[`/${name}.tgz`] = new Response(bytes);
      routes[`/${name}`] = Response.json({
        "dist-tags": { latest: "1.0.0" },
        versions: { "1.0.0": { version: "1.0.0", ...json, dist } },
      });
    }
    const server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      routes,
      fetch: () => new Response("", { status: 404 }),
    });
    afterTest(() => server.stop(true));
    return server.url.origin;
  }
  const need = { name: "greet", registryEnv: "MY_REGISTRY", registryDefault: "file:///none", purpose: "Greets" };
  const greeter = reader(
    "a",
    `import("greet").then((lib) => lib.default(), () => libInstallCommand({ need: ${JSON.stringify(need)} }))`,
    { ama: { env: { libs: [need] } } },
  );
  const greet = {
    json: { main: "lib.js", dependencies: { word: "^1" }, scripts: { postinstall: "exit 1" } },
    files: { "lib.js": 'module.exports = () => require("word");' },
  };
  const word = { files: { "index.js": 'module.exports = "Hello";' } };

  test("an entry of deps.needs() gives the same command as the manifest's", async () => {
    const world = await moduleWorld();
    await world.install(
      "a",
      reader("a", "libInstallCommand({ need: deps.needs()[0] })", { ama: { env: { libs: [need] } } }),
    );
    const { tool } = await world.open();
    expect((await tool("a_get", {})).text).toBe("ama module install --lib greet --registry file:///none");
  });

  test("a missing library names its command, and works as soon as it is installed", async () => {
    const registry = await startRegistry({ greet, word });
    const install = call("tool_call", { name: "modules_install_needs", input: { name: "a" } });
    const list = call("tool_call", { name: "modules_list", input: {} });
    const script = [call("a_get"), list, install, call("a_get"), { text: "." }];
    const world = await moduleWorld({ script, env: { MY_REGISTRY: registry } });
    await world.install("a", greeter);
    await world.print("Go");
    const command = `ama module install --lib greet --registry ${registry}`;
    expect(toolResults(world.requests.at(-1)!)).toEqual([
      command,
      expect.stringContaining(`lib greet: missing. ${command}`),
      "Installed greet.\nlib greet: ready",
      "Hello",
    ]);
    expect(existsSync(join(world.dataDir, "modules/a/node_modules/greet/lib.js"))).toBe(true);
  });

  test("that command works, and a damaged download leaves nothing", async () => {
    const world = await moduleWorld();
    await world.install("a", greeter);
    const damaged = await startRegistry({ greet, word: { ...word, integrity: "sha512-AAAA" } });
    const failed = await world.module("install", "--lib", "greet", "--registry", damaged);
    expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining("does not match its checksum") });
    expect((await world.module("list")).stdout).toContain("lib greet: missing");
    await world.succeed("install", "--lib", "greet", "--registry", await startRegistry({ greet, word }));
    expect((await world.module("list")).stdout).toContain("lib greet: ready");
  });

  test("plugins come from npm, git and a folder, only after a yes, and their commands can be run", async () => {
    const script = (name: string) => `#!/bin/sh\necho ${name}`;
    const registry = await startRegistry({ one: { json: { bin: { one: "cli" } }, files: { cli: script("1") } } });
    const [repository, local] = [tempDir({ "bin/two": script("2") }), tempDir()];
    commitAll(repository);
    writeFiles(local, { three: script("3") });
    const plugins = Object.entries({
      one: { kind: "npm", package: "one", registryEnv: "MY_REGISTRY" },
      two: { kind: "git", url: `file://${repository}` },
      three: { kind: "local", env: "THREE" },
    }).map(([name, installSource]) => ({ name, commands: [name], installSource }));
    const world = await moduleWorld({ env: { MY_REGISTRY: registry, THREE: local } });
    const answer = '(await deps.run(["sh", "-c", "one; two; three"])).stdout';
    await world.install("a", reader("a", answer, { ama: { env: { command: "two", plugins } } }));
    const { tool, answer: reply } = await world.open();
    const [, { preview }] = await Promise.all([tool("modules_install_needs", { name: "a" }), reply(0, "deny")]);
    for (const source of [registry, repository, local]) expect(preview.facts.join()).toContain(source);
    expect((await tool("modules_list", {})).text.match(/: missing/g)?.length).toBe(4);
    await Promise.all([tool("modules_install_needs", { name: "a" }), reply(1, "allow")]);
    expect((await tool("modules_list", {})).text.match(/: ready/g)?.length).toBe(4);
    expect((await tool("a_get", {})).text).toBe("1\n2\n3\n");
  });
});
