import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { command as agentCommand } from "../src/cli/agent-command.ts";
import { Arguments, HELP_FLAG } from "../src/cli/arguments.ts";
import { COMMANDS } from "../src/cli/command-table.ts";
import { EVENTS } from "../src/protocol/events.ts";
import { configSchema } from "../src/settings/config-schema.ts";
import { check, keysAt } from "../src/system/formats/schema.ts";
import { commitAll, readText, writeFiles } from "./support/files.ts";
import { AMA, createWorld } from "./support/world.ts";

const root = join(import.meta.dir, "..");
const pages = ["README.md", ...new Bun.Glob("docs/*.md").scanSync(root)];
const manual = pages.map((page) => readText(root, page)).join("\n");

const blocksIn = (text: string, languages: string[]): string[] =>
  [...text.matchAll(/^```(\w+)\n(.*?)^```/gms)].flatMap(([, language, code]) =>
    languages.includes(language!) ? code! : [],
  );

test("every link leads to a file, and to a heading in it", () => {
  const slug = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const broken = pages.flatMap((page) =>
    [
      ...readText(root, page)
        .replace(/^```.*?^```/gms, "")
        .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g),
    ].flatMap(([link, path, anchor]) => {
      const file = path ? join(root, dirname(page), path) : join(root, page);
      const headings = () => [...readText(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) => slug(heading!));
      return existsSync(file) && (!anchor || headings().includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
  expect(pages.filter((page) => page !== "README.md" && !readText(root, "README.md").includes(`(${page})`))).toEqual(
    [],
  );
});

test("every ama command in the manual and in --help is one that ama takes", async () => {
  const commands = new Map([["", agentCommand]]);
  for (const [name, { load }] of COMMANDS) commands.set(name, (await load()).command);
  const lines = [...blocksIn(manual, ["sh"]), ...[...commands.values()].flatMap(({ examples }) => examples)]
    .join("\n")
    .replaceAll("\\\n", " ");
  const found = [...lines.matchAll(/(?:^|\$ |\| |&& )ama\b(.*)/gm)].map(
    ([, rest]) => rest!.match(/(?:'[^']*'|"[^"]*"|[^\s'"])+/g) ?? [],
  );
  expect(found.length).toBeGreaterThan(30);
  for (const all of found) {
    const end = all.findIndex((word) => /^(?:#|[|<>]|&&)/.test(word));
    const words = all.slice(0, end < 0 ? undefined : end);
    const name = commands.has(words[0]!) ? words.shift()! : "";
    expect(() => new Arguments(words, [...commands.get(name)!.flags, HELP_FLAG]), `ama ${all.join(" ")}`).not.toThrow();
  }
});

test("every flag, command, setting and event is in the manual", () => {
  const lacking = (names: string[], text: string) => names.filter((name) => !text.includes(name));
  const flags = agentCommand.flags
    .map(([spelling]) => /--[\w-]+/.exec(spelling)![0])
    .filter((flag) => flag !== "--print");
  expect(
    lacking([...flags, ...[...COMMANDS.keys()].map((name) => `ama ${name}`)], readText(root, "docs/cli.md")),
  ).toEqual([]);
  const keys = keysAt(configSchema(), []).flatMap((key) =>
    keysAt(configSchema(), [key]).length ? keysAt(configSchema(), [key]).map((inner) => `${key}.${inner}`) : key,
  );
  expect(
    lacking(
      keys.filter((key) => key !== "$schema").map((key) => `\`${key}\``),
      readText(root, "docs/configuration.md"),
    ),
  ).toEqual([]);
  expect(
    lacking(
      Object.keys(EVENTS).map((name) => `\`${name}\``),
      readText(root, "docs/rpc.md"),
    ),
  ).toEqual([]);
});

test("every example of config.json is valid", () => {
  const settings = keysAt(configSchema(), []).filter((key) => key !== "version");
  const examples = blocksIn(manual, ["jsonc"])
    .filter((block) => block.startsWith("{\n"))
    .map((block): any => Bun.JSONC.parse(block))
    .filter((value) => Object.keys(value).some((key) => settings.includes(key)));
  expect(examples.length).toBeGreaterThan(2);
  for (const example of examples) expect(check(configSchema(), example)).toMatchObject({ ok: true });
});

test("the README's -p commands run", async () => {
  const world = await createWorld({ files: { a: "A" }, script: () => ({ text: "Done." }) });
  commitAll(world.cwd);
  const lines = blocksIn(readText(root, "README.md"), ["sh"])
    .join("")
    .match(/^.*ama -p.*/gm)!;
  const shell = Bun.spawn(["sh", "-ec", `ama() { "$AMA" "$@"; }\n${lines.join("\n")}`], {
    cwd: world.cwd,
    env: { ...world.env, AMA },
  });
  expect([await shell.exited, world.requests.length]).toEqual([0, lines.length]);
});

test("the example scripts run", async () => {
  const example = (page: string) => blocksIn(readText(root, page), ["js"])[0]!;
  const world = await createWorld({ files: { "a.md": "TODO", "b.md": "" }, script: () => ({ text: "Noted." }) });
  const { tool } = await world.open({ codemode: "on" });
  expect((await tool("codemode", { code: example("docs/tools.md") })).text).toEndWith('\n["a.md"]');
  writeFiles(world.cwd, { "research.js": example("docs/agents.md") });
  expect((await world.run(["workflow", "run", "research.js", "--args", '{"topics": ["a", "b"]}'])).stdout).toBe(
    "Noted.\n",
  );
});
