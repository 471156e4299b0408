import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import kit from "../../../lib/module-kit.json";
import { checkStyle } from "../../../src/features/modules/checks/style.ts";
import { CLIENT_SINCE, PUBLIC_CLASSES } from "../../../src/features/modules/kit.ts";
import { clientMembers } from "../../../src/server/page/build.ts";
import { readText, tempDir, writeFiles } from "../../support/files.ts";
import { moduleWorld, reader, withClient } from "../../support/modules.ts";

const ROOT = join(import.meta.dir, "../../..");
const CARD = "export const Card = () => <p>Hi</p>;";
const TASKS = {
  before: 'const runs = deps.longTasks.create({ key: "k", run() {}, view: () => ({ label: "x" }) });',
  members: "longTasks: runs, card: () => ({}),",
};

const FAULTY: [check: string, message: string, files: object][] = [
  ["source", "No card is built from this file", { ...reader("m", "1"), "src/client.jsx": CARD }],
  [
    "kit",
    '"Sparkle" from ama-agent/client does not exist',
    withClient("m", 'import { Sparkle } from "ama-agent/client";\nexport const Card = () => <Sparkle />;'),
  ],
  [
    "kit",
    '"Button" from ama-agent/client came with ama 0.2.0',
    withClient("m", 'import { Button } from "ama-agent/client";\nexport const Card = () => <Button />;', {
      oldest: "0.1.0",
    }),
  ],
  [
    "source",
    '"node:fs" does not exist in a browser',
    {
      ...withClient("m", 'import { read } from "./io.ts";\nexport const Card = () => read();'),
      "src/io.ts": 'export { readFileSync as read } from "node:fs";',
    },
  ],
  [
    "source",
    '"ama-agent/module" does not exist in a browser',
    withClient("m", 'import { sessionIdOf } from "ama-agent/module";\nexport const Card = () => sessionIdOf();'),
  ],
  [
    "source",
    '"./host.ts" is the host\'s',
    withClient("m", 'import { mount } from "./host.ts";\nexport const Card = () => mount.name;'),
  ],
  [
    "source",
    '"ama-agent/client" runs only in a browser',
    withClient("m", CARD, { before: 'await import("ama-agent/client");' }),
  ],
  [
    "source",
    "would bundle a React of its own",
    {
      ...withClient("m", 'import { useId } from "../node_modules/react/index.js";\nexport const Card = () => useId();'),
      "node_modules/react/index.js": "export const useId = () => 1;",
    },
  ],
  [
    "source",
    "holds a React of its own",
    {
      ...withClient("m", 'import { useId } from "./vendor.js";\nexport const Card = () => useId();'),
      "src/vendor.js": readText(ROOT, "node_modules/react/cjs/react.production.js"),
    },
  ],
  ["source", 'exports "aproval", which ama does not read', withClient("m", `${CARD}\nexport const aproval = {};`)],
  ["style", "Plain CSS", { ...withClient("m", CARD), "src/page.css": ".a { color: red }" }],
  ["style", ".ama-button has ama's prefix", withClient("m", CARD, { css: ".ama-button { color: red }" })],
  [
    "style",
    ".request is not one of the page's public classes",
    withClient("m", CARD, { css: ".a :global(.request) { display: none }" }),
  ],
  ["style", '"button" has no class of the module\'s', withClient("m", CARD, { css: ".a, button { color: red }" })],
  ["contracts", "its client draws none", withClient("m", CARD, TASKS)],
];

test.each(FAULTY)("the %s check stops an installation: %s", async (check, message, files) => {
  const world = await moduleWorld();
  const folder = world.write("m", files as never);
  const [checked, installed] = await Promise.all([
    world.module("check", folder, "--json", "--only", check),
    world.module("install", folder),
  ]);
  expect(JSON.parse(checked.stdout).faults.at(-1)).toMatchObject({ check, message: expect.stringContaining(message) });
  expect(installed).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect(existsSync(join(world.dataDir, "modules/installed.json"))).toBe(false);
});

test("failing checks stop the model's installations too, with and without an approval", async () => {
  const world = await moduleWorld();
  writeFiles(join(world.cwd, "m"), withClient("m", CARD, TASKS));
  await world.succeed("build", "m");
  const { tool } = await world.open({ preset: "diy", permissionMode: "bypass" });
  for (const [name, input] of [
    ["diy_install", { unit: "m" }],
    ["modules_install", { path: "m" }],
  ] as const)
    expect(await tool(name, input)).toMatchObject({ isError: true, text: expect.stringContaining("fails its checks") });
  expect((await world.succeed("list")).stdout).toContain("No module is installed");
});

test("types from anywhere are free, and the same stylesheet gives two modules different classes", async () => {
  const world = await moduleWorld();
  const client = `import type { Stats } from "node:fs";\nimport { type ModuleDeps } from "ama-agent/module";\nimport type { mount } from "./host.ts";
    import styles from "./client.module.css";\nexport const Card = (_: [Stats, ModuleDeps, typeof mount]) => <p className={styles.a} />;`;
  const classOf = async (name: string) => {
    await world.succeed("install", world.write(name, withClient(name, client, { css: "\uFEFF.a {\r\n color: red }" })));
    const [found = ""] = /a_[\w-]+/.exec(readText(world.folderOf(name), "dist/client.css")) ?? [];
    expect(readText(world.folderOf(name), "dist/client.js")).toContain(`"${found}"`);
    return found;
  };
  expect(await classOf("one")).not.toBe(await classOf("two"));
});

test("a client that does not build leaves the old build live, and one that is removed leaves the data card", async () => {
  const world = await moduleWorld();
  await world.install("m", withClient("m", CARD));
  const { conversation } = await world.open();
  const clientNow = async () => (await conversation.services.cards.open())[0]?.client?.build;
  const first = await clientNow();
  const broken = await world.module(
    "build",
    world.write("m", { "src/client.tsx": "\nexport const Card = () => <p>;" }),
  );
  expect(broken).toMatchObject({ code: 1, stderr: expect.stringContaining("src/client.tsx:2:") });
  expect([first, await clientNow()]).toEqual([expect.any(String), first]);

  await Bun.file(join(world.folderOf("m"), "src/client.tsx")).delete();
  expect(JSON.parse((await world.succeed("status", "m", "--json")).stdout)).toMatchObject({
    sourceNewer: true,
    card: "client",
  });
  await world.succeed("build", world.folderOf("m"));
  expect(await clientNow()).toBeUndefined();
});

test("publish finds client files that would not be packed", async () => {
  const world = await moduleWorld();
  const files = withClient("m", CARD);
  const folder = world.write("m", {
    ...files,
    "package.json": { ...files["package.json"], private: true, files: ["dist/host.js"] },
  });
  await world.succeed("build", folder);
  expect(JSON.parse((await world.module("publish", folder, "--json")).stdout).problems).toEqual([
    expect.stringContaining("dist/client.js"),
  ]);
});

describe("the style check", () => {
  const messages = (css: string) => {
    const folder = tempDir();
    writeFiles(folder, { "src/a.module.css": css });
    return checkStyle({ folder } as never).map(({ line }) => line);
  };

  test("passes what keeps to the module's own elements", () => {
    const css = `/* body { } */ .a > p, li.b:not(.c, .d) { content: "} body {"; background: url(a.b{c); & > span { color: red } }
      @media (width < 1.5rem) { .a[data-x="a,b"] :global(.ama-row) { gap: .5rem } }
      @keyframes spin { from { opacity: 0.5 } 50.5% { opacity: 1 } }`;
    expect(messages(css)).toEqual([]);
  });

  test.each([
    ":root",
    "*",
    ":global(.ama-row)",
    ":global .ama-row",
    "body:has(.a)",
    "p:not(.a)",
    ":is(.a, p)",
    "[href$='.a']",
  ])("finds %s, on its line", (selector) =>
    expect(messages(`.a {}\r\n@media print {\r\n  ${selector} { color: red }\r\n}`)).toEqual([3]),
  );
});

test("the members that are checked against are the real kit's, and none has come since its version unsaid", async () => {
  expect(kit.members).toEqual(await clientMembers());
  expect(kit.members.filter((name) => !CLIENT_SINCE.later[name]).join(" ")).toBe(
    "ApprovalPlan Badge Button Callout Checkbox Code CopyButton Dialog Diff Empty Failed Field Icon Input LinkButton Loading LongTaskRow Markdown Menu Meter Output Segmented Select Spinner TextArea ago compact dateTime elapsed money percent plural t toast useCall useDebounced useLongTask useNow useQuery",
  );
  const css = [...new Bun.Glob("src/web/kit/**/*.css").scanSync(ROOT)].map((file) => readText(ROOT, file)).join();
  expect(PUBLIC_CLASSES.filter((name) => !css.includes(`.${name} {`))).toEqual([]);
});

test("a scaffold's types resolve with no package installed, and catch a mistake", async () => {
  const world = await moduleWorld();
  await world.succeed("new", "notes");
  writeFiles(world.cwd, {
    "notes/src/wrong.tsx":
      'import { Button } from "ama-agent/client";\nimport type { ModuleDeps } from "ama-agent/module";\nexport const a = (deps: ModuleDeps) => <Button look="loud">{deps.nothing}</Button>;',
  });
  const tsc = Bun.spawn([process.execPath, join(ROOT, "node_modules/.bin/tsc"), "-p", "notes"], { cwd: world.cwd });
  const errors = (await tsc.stdout.text()).match(/^\S+\(\d+/gm);
  expect(errors).toEqual(["notes/src/wrong.tsx(3", "notes/src/wrong.tsx(3"]);
});
