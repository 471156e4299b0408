import { expect, test } from "bun:test";
import { configSchema } from "../../src/settings/config-schema.ts";
import { check, keysAt } from "../../src/system/formats/schema.ts";

test("the schema built for one file gives the verdict and the words of the whole schema", () => {
  const whole = configSchema();
  const values = [true, 1, "HIGH", null, [], {}, { enabled: false }, { enabld: false }, { a: { maxTurns: 0 } }];
  const files = [...keysAt(whole, []), "permision"].flatMap((key) => values.map((value) => ({ [key]: value })));
  for (const file of [...values, ...files]) expect(check(configSchema(file), file)).toEqual(check(whole, file));
  expect(new Set(files.map((file) => check(whole, file).ok))).toEqual(new Set([true, false]));
});
