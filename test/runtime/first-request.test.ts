import { expect, test } from "bun:test";
import { createWorld } from "../support/world.ts";

test("the binary declares the same tools as the source, whose schemas are not made beforehand", async () => {
  const world = await createWorld({ script: [{ text: "One" }, { text: "Two" }] });
  await world.print("Hi");
  await (await world.open()).session.prompt("Hi");
  const [built, fromSource] = world.requests.map(({ body }) => body.tools);
  expect(built.length).toBeGreaterThan(5);
  expect(built).toEqual(fromSource);
});

// These are 25 hours apart, so one of them is always on another day than UTC. Neither form needs zone files.
test.each([
  ["Pacific/Kiritimati", "<+14>-14"],
  ["Pacific/Pago_Pago", "<-11>11"],
  ["Pacific/Kiritimati", "Pacific/Kiritimati"],
  ["Pacific/Pago_Pago", "Pacific/Pago_Pago"],
])("the model is told the date in %s with TZ=%s", async (timeZone, TZ) => {
  const world = await createWorld({ script: [{ text: "Hi" }], env: { TZ, TZDIR: "/nonexistent" } });
  const today = () => new Date().toLocaleDateString("sv", { timeZone });
  const before = today();
  await world.print("Hi");
  expect(JSON.stringify(world.requests[0].body)).toMatch(new RegExp(`${before}|${today()}`));
});
