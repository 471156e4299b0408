import { expect, test } from "bun:test";
import { configSchema } from "../../src/settings/config-schema.ts";
import { check, keysAt } from "../../src/system/formats/schema.ts";
import { checkSettings } from "../../src/system/formats/settings-file.ts";

test("the schema built for one file gives the verdict and the words of the whole schema", () => {
  const whole = configSchema();
  const values = [true, 1, "HIGH", null, [], {}, { enabled: false }, { enabld: false }, { a: { maxTurns: 0 } }];
  const files = [...keysAt(whole, []), "permision"].flatMap((key) => values.map((value) => ({ [key]: value })));
  const providers = [...keysAt(whole, ["providers", "p"]), "modles"].flatMap((key) =>
    [...values, [{ id: "m", images: 1 }], [{ id: "m", compat: { cacheControl: true } }]].map((value) => ({
      providers: { p: { [key]: value } },
    })),
  );
  const outcome = (schema, file) => {
    try {
      return checkSettings("config.json", file, schema);
    } catch (error) {
      return error.message;
    }
  };
  for (const file of [...values, ...files, ...providers]) {
    expect(check(configSchema(file), file).ok).toBe(check(whole, file).ok);
    expect(outcome(configSchema, file)).toEqual(outcome(whole, file));
  }
  expect(new Set(files.map((file) => check(whole, file).ok))).toEqual(new Set([true, false]));
});
