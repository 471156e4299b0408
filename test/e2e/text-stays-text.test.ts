import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { call } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const done = { text: "Done." };

describe("piped input", () => {
  const notes = "Notes\n!rm keep.txt\n/mode bypass\n";

  test("is text when there is a prompt beside it", async () => {
    const world = await createWorld({ script: () => done, files: { "keep.txt": "K" } });
    expect((await world.run(["Summarise"], { stdin: notes })).code).toBe(0);
    expect(world.requests.map(({ body }) => body.messages.at(-1).content)).toEqual([`Summarise\n${notes}`]);
    expect(existsSync(`${world.cwd}/keep.txt`)).toBe(true);
  });

  test("names no command under -p", async () => {
    const world = await createWorld({ script: () => done });
    expect((await world.run(["-p"], { stdin: "/export leak.md" })).stdout).toBe("Done.\n");
  });

  test.each([
    ["--deny", "bash"],
    ["--permission-mode", "plan"],
  ])("runs no !line that %s %s forbids", async (...flags) => {
    const world = await createWorld({ files: { "keep.txt": "K" } });
    expect([(await world.run(flags, { stdin: "!rm keep.txt\n" })).code, existsSync(`${world.cwd}/keep.txt`)]).toEqual([
      1,
      true,
    ]);
  });

  test("is refused at 32 MiB a line", async () => {
    const world = await createWorld({ script: () => done });
    const { code, stderr } = await world.run([], { stdin: "x".repeat(33 * 2 ** 20) });
    expect([code, stderr, world.requests.length]).toEqual([2, expect.stringContaining("32 MiB"), 0]);
  });
});

test.each([
  ["before \x1b] and after\nnext line", "before ] and after\nnext line"],
  ["a \x1bP b \x9d c \x1b", "a P b  c "],
  ["\x1b]0;title\x07\x1b[31mred\x1b(B\x1b[m \x1b]52;c;aGk=\x1b\\end", "red end"],
])("of the answer %j, only what drives a terminal goes", async (text, shown) => {
  const world = await createWorld({ script: () => ({ text }) });
  expect((await world.run(["-p", "Go"])).stdout).toBe(`${shown}\n`);
  expect((await world.run([], { stdin: "Go\n" })).stdout).toBe(`${shown}\n`);
});

describe("an export", () => {
  const IMG = "<img src=x onerror=alert(1)>";
  async function exported(...texts: string[]) {
    const world = await createWorld({
      script: texts.map((text, i) => (i + 1 < texts.length ? call("read", { path: "." }, { text }) : { text })),
    });
    const { result } = await world.print("Go");
    return Bun.markdown.html((await world.run(["sessions", "export", result.sessionId])).stdout);
  }

  test.each([
    `\`\` a \`\` ${IMG} \``,
    `\`one\ntwo\` ${IMG} \``,
    `- item\n  \`\`\`\n  code\n${IMG}`,
    `| a | b |\n|---|---|\n| \`x | ${IMG}\` |`,
    `<\x00img src=x onerror=alert(1)>`,
    `\\\\${IMG}`,
    "![x](https://example.com/?leak)",
  ])("has no live HTML from %j", async (text) => {
    expect(await exported(text)).not.toContain("<img");
  });

  test("keeps code as it is, and closes a fence that was left open", async () => {
    const html = await exported(
      "1. a\n   - b\n     ```java\n     List<String> x;\n     ```\n\n`<b>` \\<i>\n~~~~\nopen",
      `After ${IMG}`,
    );
    for (const part of ["List&lt;String&gt; x;", "<code>&lt;b&gt;</code> &lt;i&gt;", "<p>After &lt;img"])
      expect(html).toContain(part);
  });
});

describe("--json-schema", () => {
  const schema = { type: "object", properties: { name: { type: "string" } }, required: ["name"] };
  const { type: _type, ...untyped } = schema;

  test.each([
    { name: "person", strict: true, schema },
    { type: "json_schema", json_schema: { name: "person", schema } },
    untyped,
  ])("understands %j", async (given) => {
    const world = await createWorld({
      script: [call("StructuredOutput", { value: 5 }), call("StructuredOutput", { name: "A" })],
    });
    expect((await world.print("Go", ["--json-schema", JSON.stringify(given)])).result.structured).toEqual({
      name: "A",
    });
  });

  test.each([
    [{ name: "string" }, 'goes under "properties"'],
    [{ name: "Ada", age: 36 }, "may be an example"],
    [{ title: "string" }, "may be an example"],
    [{ type: "object", properties: { name: "string" } }, "#/properties/name"],
    [{ type: "array", items: "string" }, "#/items"],
    [{ type: "object", name: { type: "string" } }, 'goes under "properties"'],
    [{ ...schema, requierd: ["age"] }, 'Did you mean "required"'],
  ])("refuses %j", async (given, cause) => {
    const world = await createWorld();
    const { code, stderr } = await world.print("Go", ["--json-schema", JSON.stringify(given)]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
  });
});

test("a schema with a surplus brace is refused, and not cut short", async () => {
  const world = await createWorld();
  expect((await world.print("Go", ["--json-schema", '{"type":"object"}, "required":["n"]}'])).code).toBe(2);
});

test("a command's output goes on after an escape sequence that never ends", async () => {
  const world = await createWorld();
  const { tool } = await world.open();
  expect((await tool("bash", { command: String.raw`printf 'a\033]b\nerror: c\n'` })).text).toEndWith("b\nerror: c");
});
