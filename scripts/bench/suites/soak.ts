// The long form of the server's soak test. SOAK_SEED picks other moments for the kills.
import { soak } from "../../../test/server/soak.ts";
import { runCleanups } from "../../../test/support/cleanup.ts";
import type { Figure } from "../figure.ts";

export async function measure(): Promise<Figure[]> {
  const seed = Number(process.env.SOAK_SEED ?? 16);
  const { problems, prompts, commands } = await soak({ jobs: 20, kills: 200, seed }).finally(runCleanups);
  for (const problem of problems) console.error(problem);
  return [
    {
      name: "Faults in 20 jobs, over 200 kills of the server",
      value: problems.length,
      unit: "",
      atMost: 0,
      detail: `${prompts} prompts, ${commands} commands, seed ${seed}`,
    },
  ];
}
