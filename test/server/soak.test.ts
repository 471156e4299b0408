import { expect, test } from "bun:test";
import { soak } from "./soak.ts";

test("whenever the server is killed, each prompt is answered, no command runs twice, and no event is lost or repeated", async () => {
  const { problems, prompts, commands } = await soak({ jobs: 5, kills: 12, seed: 16 });
  expect(problems).toEqual([]);
  expect(commands).toBeGreaterThan(prompts / 2);
}, 180_000);
