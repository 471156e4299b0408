import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { command as agentCommand } from "../../src/cli/agent-command.ts";
import { Arguments, HELP_FLAG } from "../../src/cli/arguments.ts";
import { COMMANDS } from "../../src/cli/command-table.ts";
import { EVENTS } from "../../src/protocol/events.ts";
import { configSchema } from "../../src/settings/config-schema.ts";
import { check, keysAt } from "../../src/system/formats/schema.ts";
import { readText } from "../support/files.ts";
import { createWorld } from "../support/world.ts";
import { pages, proseOf, root, slug } from "./manual.ts";

const prose = pages.map(proseOf).join("\n");
const spans = [...prose.matchAll(/(?<!`)`([^`]+)`/g)].map(([, span]) => span!.replace(/\s+/g, " "));

const commands = new Map([["", agentCommand]]);
for (const [name, { load }] of COMMANDS) commands.set(name, (await load()).command);

test("every link leads to a file, and to a heading in it", () => {
  const others = ["CHANGELOG.md", ...new Bun.Glob("{examples,integrations}/**/README.md").scanSync(root)];
  const broken = [...pages, ...others].flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const file = path ? join(dirname(page), path) : page;
      const headings = () => [...proseOf(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) => slug(heading!));
      return existsSync(join(root, file)) && (!anchor || headings().includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
  expect(pages.slice(1).filter((page) => !proseOf("README.md").includes(`(${page})`))).toEqual([]);
});

test("every page that the source names, and every file of the repository that a page names, is there", () => {
  const source = [...new Bun.Glob("{src,integrations,examples}/**/*.{ts,tsx,js,py,yml}").scanSync(root)];
  const named = [
    ...source.flatMap((file) => readText(root, file).match(/\bdocs\/[a-z-]+\.md/g) ?? []),
    ...spans.flatMap((span) => /^(?:scripts|test|examples|integrations)\/[\w./-]*/.exec(span) ?? []),
  ];
  expect(named.length).toBeGreaterThan(20);
  expect(named.filter((path) => !existsSync(join(root, path)))).toEqual([]);
});

test("every command, flag, script and setting that a sentence shows is a real one", () => {
  const { scripts } = JSON.parse(readText(root, "package.json"));
  const wrong = spans.filter((span) => {
    const script = /^scripts\/bun run (\S+)/.exec(span)?.[1];
    if (script) return !scripts[script];
    if (/^"\w+": /.test(span) && keysAt(configSchema(), []).includes(span.split('"')[1]!))
      return !check(configSchema(), JSON.parse(`{${span}}`)).ok;
    const [, name = "", action] = /^ama(?: ([a-z]+))?(?: ([a-z-]+))?(?: |$)/.exec(span) ?? [];
    if (!/^ama\b(?![.-])/.test(span)) return false;
    const command = commands.get(name);
    const known = command && [...command.usage, ...command.flags.map(([spelling]) => spelling), "--help"].join(" ");
    const words = [...(name && action && name !== "review" ? [action] : []), ...(span.match(/--[a-z][\w-]*/g) ?? [])];
    return !known || words.some((word) => !known.includes(word));
  });
  expect(wrong).toEqual([]);
});

test("every example in --help is one that ama takes", () => {
  const lines = [...commands.values()].flatMap(({ examples }) => examples).join("\n");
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

test("every /command is in the manual", async () => {
  const { stdout } = await (await createWorld()).run([], { stdin: "/help\n" });
  const names = stdout.match(/^\/[\w-]+/gm)!;
  expect(names.length).toBeGreaterThan(30);
  expect(names.filter((name) => !proseOf("docs/terminal.md").includes(`\`${name}`))).toEqual([]);
});
