// Many agents at once, against a model that takes 200 ms a reply.
import type { LoggedRequest, Turn } from "../../../test/support/model-server/server.ts";
import type { Figure } from "../figure.ts";
import { runScenario } from "../rig.ts";

const [AGENTS, REPLIES, CONCURRENCY, REPLY_MS] = [200, 5, 50, 200];

const workflow = `const outcomes = await parallel(Array.from({ length: args.agents }, (_, i) => () => agent("Job " + i)));
return outcomes.filter((outcome) => outcome?.diagnostics.turnCount === ${REPLIES}).length;`;

async function reply({ body }: LoggedRequest): Promise<Turn> {
  await Bun.sleep(REPLY_MS);
  const turn = body.messages.filter(({ role }: { role: string }) => role === "assistant").length + 1;
  return turn < REPLIES
    ? { toolCalls: [{ name: "read", args: { path: "notes.txt", offset: turn } }] }
    : { text: "Done." };
}

export async function measure(ama: string): Promise<Figure[]> {
  const run = async (agents: number) => {
    const { stdout, wallMs, treeMiB } = await runScenario(ama, {
      args: ["workflow", "run", "w.js", "--args", JSON.stringify({ agents }), "--max-concurrency", String(CONCURRENCY)],
      files: { "w.js": workflow, "notes.txt": "A line of notes.\n".repeat(120) },
      script: reply,
      watchMemory: true,
    });
    if (Number(stdout) !== agents) throw new Error(`Only ${stdout.trim()} of ${agents} agents finished.`);
    return { wallMs, treeMiB };
  };
  const [few, many] = [await run(AGENTS), await run(AGENTS * 10)];
  const idealMs = (AGENTS / CONCURRENCY) * REPLIES * REPLY_MS;
  const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;
  return [
    {
      name: `${AGENTS} agents, to the ideal time`,
      value: few.wallMs / idealMs,
      unit: "×",
      atMost: 1.5,
      detail: `${seconds(few.wallMs)}; ${seconds(idealMs)}`,
    },
    { name: `${AGENTS} agents, memory of all processes`, value: few.treeMiB, unit: "MiB", atMost: 250 },
    {
      name: "Ten times the agents, time",
      value: many.wallMs / few.wallMs,
      unit: "×",
      atMost: 12,
      detail: seconds(many.wallMs),
    },
    {
      name: "Ten times the agents, memory",
      value: many.treeMiB / few.treeMiB,
      unit: "×",
      atMost: 2,
      detail: `${many.treeMiB.toFixed(0)} MiB`,
    },
  ];
}
