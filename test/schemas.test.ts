import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Validator } from "@cfworker/json-schema";
import { jsonSchemas } from "../scripts/schemas.ts";
import { checkManifest } from "../src/features/modules/manifest.ts";
import { parseKeybindings } from "../src/tui/keybindings.ts";
import { readText, writeFiles } from "./support/files.ts";
import { createWorld } from "./support/world.ts";

const folder = join(import.meta.dir, "../schemas");
const stored = (file: string) => JSON.parse(readText(folder, file));
const fits = (name: string, value: unknown) => new Validator(stored(`${name}.schema.json`), "7").validate(value).valid;

const SAMPLES = {
  config: "config-v1.json",
  hooks: "policy-v1/hooks.json",
  mcp: "mcp-v1.json",
  keybindings: "keybindings-v1.json",
  profile: "profile-v1.json",
  auth: "auth-v1.json",
  trust: "policy-v1/trust.json",
  permissions: "policy-v1/permissions.json",
};

test("schemas/ is current; if it is not, run: scripts/bun run schemas", () => {
  expect(Object.fromEntries(readdirSync(folder).map((file) => [file, stored(file)]))).toEqual(jsonSchemas());
});

test.each(Object.entries(SAMPLES))("the schema of %s takes a released file, and no unknown key", (name, sample) => {
  const written = Bun.JSONC.parse(readText(import.meta.dir, "fixtures", sample)) as object;
  expect([fits(name, { $schema: "x", ...written }), fits(name, { ...written, verison: 1 })]).toEqual([true, false]);
});

test.each([
  ["config", { sandbox: true }, { sandbox: "yes" }],
  ["config", { sandbox: { network: false } }, { sandbox: { netwrok: false } }],
  ["config", { permission: { mode: "plan" } }, { permission: { mode: "careful" } }],
  ["profile", { skillDirs: "skills", instructions: { kind: "text", text: "Hi" } }, { skillDirs: 1 }],
  ["mcp", { mcpServers: { a: { command: "a", args: [80, true] } } }, { mcpServers: { a: { args: [{}] } } }],
])("the schema of %s takes %j, as ama does, and not %j", (name, good, bad) => {
  expect([fits(name, good), fits(name, bad)]).toEqual([true, false]);
});

test("the schema of a module takes the examples, and no unknown key under ama", () => {
  for (const name of ["releases", "test-runner"]) {
    const written = JSON.parse(readText(import.meta.dir, `../examples/modules/${name}/package.json`));
    const named = { $schema: "x", ...written };
    expect([fits("module", named), checkManifest(named).ok]).toEqual([true, true]);
    expect(fits("module", { ...written, ama: { ...written.ama, tolls: [] } })).toBe(false);
  }
});

test("every file may name its schema, and keeps the name when ama changes it", async () => {
  const $schema = "./some.schema.json";
  const world = await createWorld({
    script: [{ text: "Hi." }],
    config: { $schema },
    files: { ".ama/config.json": { $schema }, ".ama/hooks.json": { $schema }, ".mcp.json": { $schema } },
  });
  const names = Object.keys(SAMPLES).filter((name) => name !== "config");
  writeFiles(world.configDir, Object.fromEntries(names.map((name) => [`${name}.json`, { $schema }])));
  const { result } = await world.print("Hello", ["--trust", "--profile", join(world.configDir, "profile.json")]);
  expect(result).toMatchObject({ text: "Hi.", warnings: [] });
  expect(parseKeybindings(JSON.stringify({ $schema })).problems).toEqual([]);
  await world.run(["permissions", "trust"]);
  await world.run(["auth", "set", "mock"], { stdin: "sk-another-0123456789" });
  await world.run(["mcp", "add", "notes", "--", "true"]);
  await world.run(["config", "set", "thinking", "low"]);
  const changed = { trust: "folders", auth: "providers", mcp: "mcpServers", config: "thinking" };
  for (const [name, key] of Object.entries(changed))
    expect(JSON.parse(readText(world.configDir, `${name}.json`))).toMatchObject({ $schema, [key]: expect.anything() });
});
