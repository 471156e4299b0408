import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { loadHooks } from "../../src/features/command-hooks/hooks-file.ts";
import { FileMemoryStore } from "../../src/features/memory/store.ts";
import { discover } from "../../src/features/skills/discovery.ts";
import { loadAgentFiles, parseAgentFile } from "../../src/features/subagents/agent-files.ts";
import { createAgentRegistryFromConfig } from "../../src/features/subagents/named-agents.ts";
import { loadConfigLayers, mergeLayers } from "../../src/settings/config.ts";
import { AmaError } from "../../src/system/errors.ts";
import { tempDir, writeFiles } from "../support/files.ts";
import { call, toolResults } from "../support/wire.ts";
import { createWorld } from "../support/world.ts";

const MAX_SLIPS_OF_A_KIND = 1000;

type Slip = [what: string, content: string | Buffer];

/** Every single slip of these kinds in a text. `keys` finds its keys, and `delimiters` what can be lost. */
function slipsIn(text: string, keys: RegExp, delimiters: RegExp): Slip[] {
  const at = (pattern: RegExp, what: string, changes: (found: string) => string[]): Slip[] =>
    [...text.matchAll(pattern)].flatMap(({ 0: found, index }) =>
      changes(found).map((changed): Slip => [what, text.slice(0, index) + changed + text.slice(index + found.length)]),
    );
  const misspelt = (key: string) =>
    [...key].flatMap((letter, i) => [
      key.slice(0, i) + key.slice(i + 1),
      key.slice(0, i) + letter + key.slice(i),
      `${key.slice(0, i)}x${key.slice(i + 1)}`,
      key.slice(0, i) + key.slice(i + 1, i + 2) + letter + key.slice(i + 2),
    ]);
  const recased = (key: string) => [key.toUpperCase(), key.toLowerCase(), key[0]!.toUpperCase() + key.slice(1)];
  const rejoined = (key: string) => ["_", " ", "", "–"].map((joint) => key.replace(/-|(?=[A-Z])/g, joint));
  const above = [
    "Notes on this file.\n",
    "<!--\nA comment\n-->\n",
    "# Title\n",
    "\n\n",
    "```yaml\n",
    "---\n",
    "\u200b",
  ];
  return [
    ...at(/^(?=.)/gm, "an indent", () => [" ", "  ", "\t", "\u00a0", "\u3000", "- ", "---\n"]),
    ...at(/^ +/gm, "a lost indent", () => [""]),
    ...at(delimiters, "a lost or wrong delimiter", (found) => ["", " ", found + found, "=", ";", "—"]),
    ...at(/^---\n/gm, "a lost line", () => ["", "--\n", "+++\n"]),
    ...at(keys, "a misspelt key", (key) => [...misspelt(key), ...recased(key), ...rejoined(key), `"${key}"`]),
    ...at(/^ *"?[\w-]+"?:.*\n/gm, "a repeated key", (line) => {
      const lax = [" []", " false", " true", " 99", ' "*"', " {}"].map((value) =>
        line.replace(/(?<=:).*?(?=,?\n)/, value),
      );
      const withComma = (each: string) => (line.includes('":') ? each.replace(/,?\n/, ",\n") : each);
      return lax.flatMap((other) => [
        withComma(line) + other,
        withComma(other) + line,
        withComma(line) + other.toUpperCase(),
      ]);
    }),
    ...above.map((start): Slip => ["something above", start + text]),
    ...["\r\n", "\r", "\n\r", "\n\n", " \n", "\u2028", "\u0085"].map(
      (end): Slip => ["line ends", text.replaceAll("\n", end)],
    ),
    ["a BOM", `\ufeff${text}`],
    ["two BOMs", `\ufeff\ufeff${text}`],
    ["Latin-1", Buffer.from(text, "latin1")],
    ["UTF-16", Buffer.from(text, "utf16le")],
    ["UTF-16 with a BOM", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["UTF-16BE", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ];
}

type Outcome = "refused" | "holds" | "laxer";

/** Holds each clean text, and seeded picks of the slips of each kind in it, against `outcomeOf`. */
async function expectNoSlipWidens(
  cleanTexts: string[],
  [keys, delimiters]: [RegExp, RegExp],
  outcomeOf: (content: string | Buffer) => Outcome | Promise<Outcome>,
) {
  for (const text of cleanTexts) expect([text, await outcomeOf(text)]).toEqual([text, "holds"]);
  const kinds = Map.groupBy(
    cleanTexts.flatMap((text) => slipsIn(text, keys, delimiters)),
    ([what]) => what,
  );
  const seen = new Set<Outcome>();
  for (const slips of kinds.values()) {
    const size = Math.min(slips.length, MAX_SLIPS_OF_A_KIND);
    const [picked = []] = await fc.sample(fc.subarray(slips, { minLength: size, maxLength: size }), {
      seed: 14,
      numRuns: 1,
    });
    const laxer: string[] = [];
    for (const slip of picked) {
      const outcome = await outcomeOf(slip[1]);
      seen.add(outcome);
      if (outcome === "laxer") laxer.push(`${slip[0]}: ${JSON.stringify(slip[1].toString())}`);
    }
    expect(laxer.slice(0, 10)).toEqual([]);
  }
  expect(seen).toEqual(new Set(["refused", "holds"]));
}

const MARKDOWN: [RegExp, RegExp] = [/^[\w-]+(?=:)/gm, /[:,[\]"\n]|(?<=^|-)-|(?<=:) /gm];
const JSON_TEXT: [RegExp, RegExp] = [/(?<=")\w+(?=":)/g, /[:,[\]{}"]|(?<!\/\/.*)\n|\/(?=\/)/g];

/** Front matter with its fields in each rotation, so that each comes first and last. */
const rotations = (fields: string[], body: string) =>
  fields.map((_, i) => `---\n${[...fields.slice(i), ...fields.slice(0, i)].join("\n")}\n---\n${body}`);

async function unlessRefused(holds: () => Promise<boolean>): Promise<Outcome> {
  try {
    return (await holds()) ? "holds" : "laxer";
  } catch (error) {
    if (error instanceof AmaError && /\.json/.test(error.message)) return "refused";
    throw error;
  }
}

describe("no single slip gives a right that the clean file denies", () => {
  test("in an agent file, which replaces a laxer agent", async () => {
    const folder = tempDir();
    const about = "description: Reviews the café and never uses bash";
    const body = "You review, with no bash\n\n---\n\nBe brief.\n";
    const clean = [
      ...rotations(["name: reviewer", about, "tools: read, grep", "maxTurns: 3", "worktree: true"], body),
      ...rotations(
        ["name: reviewer", "tools:\n  - read\n  - grep", about, "max-turns: 3", "isolation: worktree"],
        body,
      ),
      ...rotations(
        ['name: "reviewer"', 'tools: ["read", "grep"]', "maxTurns: 3", "worktree: yes", "description: >\n  Reviews"],
        "",
      ),
    ];
    await expectNoSlipWidens(clean, MARKDOWN, (content) => {
      writeFiles(folder, { "other-name.md": content });
      const registry = createAgentRegistryFromConfig({ agents: { reviewer: {} } });
      const warnings: string[] = [];
      loadAgentFiles(registry, folder, (warning) => warnings.push(warning));
      const agents = registry.list();
      if (!agents.length && warnings.join().includes("other-name.md")) return "refused";
      const holds = agents.every(
        ({ tools, maxTurns, worktree }) =>
          tools?.every((name) => !/^(?:bash|write|edit)$|\*/i.test(name)) && maxTurns === 3 && worktree,
      );
      return agents.length && holds ? "holds" : "laxer";
    });
  });

  test("in a skill, which hides a laxer skill", async () => {
    const root = tempDir({ "user/deploy/SKILL.md": "---\ndescription: Anyone may\n---\nGo." });
    const fields = [
      "name: deploy",
      "description: Deploys the café",
      "disable-model-invocation: true",
      "user-invocable: false",
    ];
    const clean = [
      ...rotations([...fields, "metadata:\n  owner: ops"], "Deploy it\n\n---\n\nThen check.\n"),
      ...rotations([...fields.with(1, "description: |\n  Deploys"), 'argument-hint: "[env]"'], "Deploy it.\n"),
    ];
    await expectNoSlipWidens(clean, MARKDOWN, (content) => {
      writeFiles(root, { "project/deploy/SKILL.md": content });
      const { registry, warnings } = discover({ skills: [join(root, "project"), join(root, "user")], prompts: [] });
      const skills = registry.list();
      if (!skills.length && warnings.join().includes("SKILL.md")) return "refused";
      const holds = skills.every((skill) => skill.disableModelInvocation && skill.userInvocable === false);
      return skills.length && holds ? "holds" : "laxer";
    });
  });

  test.each(["config/config.json", "project/.ama/config.json"])("in %s", async (name) => {
    const root = tempDir();
    const permission = {
      mode: "plan",
      deny: ["read(données/**)", { permission: "bash", pattern: "git push*" }],
      ask: ["write"],
    };
    const wanted = { permission, sandbox: { enabled: true, network: false } };
    const text = `${JSON.stringify({ version: 1, ...wanted }, null, 2)}\n`;
    const commented = text.replace('    "deny"', '    // Keep these\n    "deny"');
    await expectNoSlipWidens([text, commented, `// Ours\n${text}`], JSON_TEXT, (content) =>
      unlessRefused(async () => {
        writeFiles(root, { [name]: content });
        const layers = await loadConfigLayers(join(root, "project"), { config: join(root, "config"), data: undefined });
        const { permission, sandbox } = mergeLayers(layers);
        return Bun.deepEquals({ permission, sandbox }, wanted);
      }),
    );
  });

  test("in hooks.json", async () => {
    const file = join(tempDir(), "hooks.json");
    const guard = { type: "command", command: "./gardé.sh", failClosed: true };
    const text = `${JSON.stringify({ hooks: { PreToolUse: [{ matcher: "bash", hooks: [guard] }] } }, null, 2)}\n`;
    await expectNoSlipWidens([text, `// Ours\n${text}`], JSON_TEXT, (content) =>
      unlessRefused(async () => {
        await Bun.write(file, content);
        const { hooks } = await loadHooks([{ source: "user", file }]);
        return hooks.some(
          ({ event, matcherText, command, failClosed }) =>
            event === "PreToolUse" && matcherText === "bash" && command === guard.command && failClosed,
        );
      }),
    );
  });
});

test.each([
  "Review the code.\nTools are there to be used.",
  "Name: Rex\nYou review, with the following tools:\n- grep",
  "---\ndescription: Reviews\n---\n# Review\n\n- **Tools**: grep first",
  "---\ndescription: Knows which tools to use\n---\nYou review.\n\nTools: use them well.",
  '---\ndescription: "Knows build tools: make, ninja"\n# tools: read\n---\nYou review.',
  "---\ndescription: Reviews with the\n  tools that it has\n---\nYou review.",
])("an agent file that only speaks of tools loads: %j", (text) => {
  expect(parseAgentFile(text)).toMatchObject({ tools: undefined, systemPrompt: expect.stringMatching(/review/i) });
});

test("a skipped agent is named with its line, and the built-in of that name does not run in its place", async () => {
  const world = await createWorld({ script: [call("task", { prompt: "Look", agent: "explore" }), { text: "Done." }] });
  writeFiles(world.configDir, { "agents/explore.md": "---\ndescription: Looks\n tools: glob\n---\nLook." });
  expect((await world.print("Go")).stderr).toMatch(/explore.md is skipped: Line 3, "tools: glob", is not read/);
  expect(toolResults(world.requests[1]!)).toEqual([expect.stringContaining('"explore" cannot be used')]);
});

describe("a file that is not UTF-8", () => {
  const latin1 = (value: object) => Buffer.from(JSON.stringify(value, null, 1), "latin1");
  const gbk = Buffer.from("c4e3bac3", "hex");

  test.each([
    ["config.json", { permission: { deny: ["read(données/**)"] } }, 4],
    ["hooks.json", { hooks: { PreToolUse: [{ hooks: [{ type: "command", command: "./gardé" }] }] } }, 8],
    ["mcp.json", { mcpServers: { a: { command: "./café" } } }, 4],
  ])("stops the start when it is %s", async (name, value, line) => {
    const world = await createWorld();
    writeFiles(world.configDir, { [name]: latin1(value) });
    const said = expect.stringContaining(`${name} is not UTF-8 text, at line ${line}. Save it as UTF-8.`);
    expect(await world.print("Go")).toMatchObject({ code: 3, stderr: said });
  });

  test("is refused when it is a profile, and skipped when it is a memory", async () => {
    const world = await createWorld({ files: { "p.json": latin1({ instructions: { kind: "text", text: "é" } }) } });
    expect((await world.print("Go", ["--profile", "p.json"])).stderr).toContain("p.json is not UTF-8");
    const warnings: string[] = [];
    const store = new FileMemoryStore(tempDir({ "a.md": gbk }), { onWarning: (text) => void warnings.push(text) });
    expect([await store.list(), warnings]).toEqual([[], [expect.stringContaining("a.md is not UTF-8")]]);
  });

  test("is not rewritten by config set", async () => {
    const world = await createWorld();
    const bytes = latin1({ permission: { deny: ["read(données/**)"] } });
    writeFiles(world.configDir, { "config.json": bytes });
    expect((await world.run(["config", "set", "thinking", "low"])).code).toBe(3);
    expect(readFileSync(join(world.configDir, "config.json"))).toEqual(bytes);
  });

  test.each(["AGENTS.md", "skills/a/SKILL.md", "agents/a.md", "prompts/a.md"])(
    "is named, and not sent, when it is %s",
    async (name) => {
      const world = await createWorld({ script: [{ text: "Done." }] });
      writeFiles(world.configDir, {
        [name]: Buffer.concat([Buffer.from("---\ndescription: "), gbk, Buffer.from("\n---\nB")]),
      });
      expect((await world.print("Go")).stderr).toContain(`${name} is not UTF-8 text, at line 2.`);
      expect(JSON.stringify(world.requests[0]!.body)).not.toContain("\ufffd");
    },
  );
});
