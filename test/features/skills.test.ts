import { expect, test } from "bun:test";
import { chownSync } from "node:fs";
import { join } from "node:path";
import { skills } from "../../src/features/skills/plugin.ts";
import { parseSkillMarkdown, renderAvailableSkills, SkillRegistry } from "../../src/features/skills/skill.ts";
import { fillArguments } from "../../src/features/skills/template.ts";
import { writeFiles } from "../support/files.ts";
import { call, toolNames, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const skill = (name: string, more = "") =>
  `---\nname: ${name}\ndescription: About ${name}\n${more}---\nBody of ${name}`;
const done = () => ({ text: "Done." });
const lastPrompt = (world: any) => world.requests.at(-1).body.messages.at(-1).content;

test.each([
  ["a colon", "description: Use when: a PDF is involved", "Use when: a PDF is involved"],
  ["a hash and a star", "description: *.pdf files, as in figure #12", "*.pdf files, as in figure #12"],
  ["a comment", "# why\ndescription: Reads PDFs # for now", "Reads PDFs"],
  ["a folded block", "description: >-\n  Reads\n  PDFs", "Reads PDFs"],
  ["a block with tabs", "description: |\n\tReads\n\tPDFs", "Reads PDFs"],
  ["a wrapped line", "description: Reads PDFs,\n  and then: more", "Reads PDFs, and then: more"],
  ["a value on the next line", "description:\n  Reads PDFs", "Reads PDFs"],
  ["quotes", 'description: "Reads \\"PDFs\\""', 'Reads "PDFs"'],
  ["a leading quote or bracket", 'description: "Smart" [beta] reading', '"Smart" [beta] reading'],
  ["a capital and no space", "Description:Reads PDFs", "Reads PDFs"],
  ["a full-width colon", "description：处理 PDF", "处理 PDF"],
  ["other fields", "metadata:\n  name: other\nallowed-tools:\n- read\ndescription: Reads PDFs", "Reads PDFs"],
])("front matter with %s loads, also with a BOM and CRLF", (_what, lines, description) => {
  const text = `---\nname: PDF Tools\n${lines}\n---\n\nBody\n\n---\nmore: body\n`;
  for (const saved of [text, `\ufeff\n${text}`.replaceAll("\n", "\r\n")])
    expect(parseSkillMarkdown(saved)).toEqual({ name: "pdf-tools", description, body: "Body\n\n---\nmore: body" });
});

test("a title may come first, and what cannot be a skill says why", () => {
  expect(parseSkillMarkdown("# My Skill\n---\nname: my-skill\ndescription: ...")).toEqual({
    name: "my-skill",
    description: "...",
    body: "# My Skill",
  });
  expect(() => parseSkillMarkdown("Just text")).toThrow("no front matter");
  expect(() => parseSkillMarkdown("---\nname: a\ndescripton: b\n---")).toThrow('"descripton"');
  expect(() => parseSkillMarkdown("---\nname: a\ndescription: b\n\nThe body starts here")).toThrow("never ends");
  expect(() => parseSkillMarkdown("---\nname: a\nname: b\n---")).toThrow("twice");
});

test("the user's skills always load, a project's only when it is trusted, and a broken one warns", async () => {
  const files = {
    ".ama/skills/shared/SKILL.md": `${skill("shared")}, the project's`,
    ".agents/skills/group/deep/skill.md": skill("deep"),
  };
  const world = await createWorld({ files, script: done });
  writeFiles(world.configDir, {
    "skills/shared/SKILL.md": skill("shared"),
    "skills/broken/SKILL.md": "No front matter",
  });
  writeFiles(world.home, { ".agents/skills/home/SKILL.md": skill("home") });
  writeFiles(world.root, { "host/hosted/SKILL.md": skill("hosted") });
  const listed = () => world.requests.at(-1)!.body.messages[0].content.match(/(?<=- )\w+(?=: About)/g);

  const untrusted = await world.print("/shared");
  expect(untrusted.stderr).toMatch(/broken\/SKILL.md is skipped. It has no front matter/);
  expect([listed(), lastPrompt(world).includes("the project's")]).toEqual([["home", "shared"], false]);
  const { conversation, session } = await world.open({
    trust: true,
    profile: { file: "p", skillDirs: [join(world.root, "host")] },
  });
  await session.prompt("Hi");
  expect(listed()).toEqual(["deep", "home", "hosted", "shared"]);
  expect((await conversation.runCommand("shared", "", new AbortController().signal)).prompt).toContain("the project's");
});

test("a body is sent only when it is loaded, and the skill's files may be read without asking", async () => {
  const world = await createWorld({
    script: [
      call("skill", { name: "PDF" }),
      () => call("read", { path: join(world.configDir, "skills/pdf/forms.md") }),
      call("skill", { name: "deploy" }),
      done,
    ],
  });
  writeFiles(world.configDir, {
    "skills/pdf/SKILL.md": skill("pdf"),
    "skills/pdf/forms.md": "Forms",
    "skills/deploy/SKILL.md": skill("deploy", "disable-model-invocation: true\n"),
  });
  expect((await world.print("Go", ["--permission-mode", "default"])).code).toBe(0);
  expect(JSON.stringify(world.requests[0]!.body)).not.toMatch(/Body of|deploy/);
  expect(toolResults(world.requests.at(-1)!)).toEqual([
    expect.stringMatching(/skills\/pdf\n\nBody of pdf/),
    "Forms",
    "Only the user may start deploy.",
  ]);
});

test("-p expands templates, leaves other slashes alone, and declares no skill tool for templates alone", async () => {
  const world = await createWorld({ script: done });
  writeFiles(world.configDir, {
    "prompts/Review.md": "---\nargument-hint: [file] [why]\n---\nReview $1 for $2.",
    "prompts/plain.md": "Be plain.",
    "prompts/compact.md": "Mine",
  });
  const sent = async (prompt: string) => world.print(prompt).then(() => lastPrompt(world));
  expect(await sent('/review a.ts "race conditions"')).toBe("Review a.ts for race conditions.");
  expect(await sent("/plain about x")).toBe("Be plain.\n\nabout x");
  expect(await sent("/usr/bin is full")).toBe("/usr/bin is full");
  expect(toolNames(world.requests[0]!)).not.toContain("skill");
  expect((await world.print("/compact")).stderr).toContain("/compact is taken");
});

test("arguments stay text, and prices and a skill's scripts are no placeholders", () => {
  expect(fillArguments("$1|$ARGUMENTS|\\$2|$5.99|$10", "$& don't $2", true).text).toBe("$&|$& don't $2|$2|$5.99|$10");
  expect(fillArguments('awk "{print $1}" "$@"', "x", false)).toEqual({ text: 'awk "{print $1}" "$@"', used: false });
});

test.each([
  ["Check $ARGUMENTS; it costs $5 a day.", "src", "Check src; it costs $5 a day."],
  ["Check $1; it costs $5 a day.", "a b c d e", "Check a; it costs $5 a day."],
  ['$ARGUMENTS\n```sh\necho $1 "$@" $ARGUMENTS\n```\n$1', "src", 'src\n```sh\necho $1 "$@" src\n```\nsrc'],
  ["- ~~~\n  ```\n  $1\n  ~~~\n$1", "src", "- ~~~\n  ```\n  $1\n  ~~~\nsrc"],
  ["Run `awk '{print $1}'` on `$1`.", "src", "Run `awk '{print $1}'` on `src`."],
  ["Compare $1 with $2.", "a b", "Compare a with b."],
  ["Compare $1 with $2.", "a", "Compare a with $2."],
])("the template %j, given %j, loses none of its text", (body, args, filled) => {
  expect(fillArguments(body, args, true).text).toBe(filled);
});

test("a program's registry works, a skill that comes later is announced, and a long list is bounded", async () => {
  const world = await createWorld({ script: done });
  const registry = new SkillRegistry();
  registry.register(parseSkillMarkdown(skill("first")));
  const { session, tool } = await world.open({}, { plugins: [skills({ registry })] });
  await session.prompt("One");
  registry.register(parseSkillMarkdown(skill("second")));
  await session.prompt("Two");
  expect(lastPrompt(world)).toContain("- second: About second");
  expect((await tool("skill", { name: "second" })).text).toContain("Body of second");
  const many = Array.from({ length: 200 }, (_, i) => ({ name: `s${i}`, description: "word ".repeat(200), body: "" }));
  expect(renderAvailableSkills(many).length).toBeLessThan(16_500);
});

test("a restriction that is neither a yes nor a no is refused, and never taken for a no", () => {
  expect(() => parseSkillMarkdown(skill("a", "disable-model-invocation: ture\n"))).toThrow('true or false, not "ture"');
  expect(parseSkillMarkdown(skill("a", "disable-model-invocation: 1\n")).disableModelInvocation).toBe(true);
});

test.each([400, 2500])(
  "of %d skills the list stays within its limit, and each is found by its description",
  async (n) => {
    const world = await createWorld({ script: done });
    const about = (i: number) => `Handles many kinds of paperwork for the office, above all the form topic${i}x.`;
    const files = Array.from({ length: n }, (_, i) => [
      `skills/skill-${i}/SKILL.md`,
      `---\ndescription: ${about(i)}\n---\nB`,
    ]);
    writeFiles(world.configDir, Object.fromEntries(files));
    const { session, tool, warnings } = await world.open();
    await session.prompt("Hi");
    const [section] = world.requests[0]!.body.messages[0].content.match(/When a task fits.*<\/available_skills>/s);
    expect(section.length).toBeLessThanOrEqual(16_000);
    expect(section).toContain(`There are ${n}, too many to list in full`);
    for (const i of [0, 99, n - 1])
      for (const input of [{ query: `the topic${i}x form` }, { name: `topic${i}x` }])
        expect((await tool("skill", input)).text).toContain(`name:\n- skill-${i}: ${about(i)}`);
    expect(warnings()).toEqual([]);
  },
);

test("a skill that only the user may start is not found by a search", async () => {
  const world = await createWorld();
  writeFiles(world.configDir, {
    "skills/a/SKILL.md": skill("open"),
    "skills/b/SKILL.md": skill("deploy", "disable-model-invocation: true\n"),
  });
  expect((await (await world.open()).tool("skill", { query: "deploy" })).text).toBe("No skill fits that.");
});

test("a long run of spaces in front matter does not hold up the start", async () => {
  const world = await createWorld({ script: done });
  const gap = " ".repeat(190_000);
  writeFiles(world.configDir, { "skills/a/SKILL.md": `---\ndescription: one${gap}two\n---\nBody` });
  writeFiles(world.configDir, { "agents/a.md": `---\ndescription: one${gap.repeat(5)}two\n---\nBody` });
  // In quadratic time this takes many minutes, and the test's own limit ends it.
  expect(await world.print("Go")).toMatchObject({ code: 0, stderr: "" });
});

test.if(process.getuid?.() === 0)(
  "skills above a trusted project count only when they are the user's own",
  async () => {
    const world = await createWorld();
    writeFiles(world.root, { ".agents/skills/above/SKILL.md": skill("above") });
    const isLoaded = async () => (await world.open({ trust: true })).session.commands.has("above");
    expect(await isLoaded()).toBe(true);
    chownSync(join(world.root, ".agents"), 4321, 4321);
    expect(await isLoaded()).toBe(false);
  },
);
