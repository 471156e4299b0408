// What the suites of the server and of its page share.
import { SessionLog } from "../../src/session/log.ts";
import { byPrompt, serverWorld } from "../../test/support/server.ts";
import { call } from "../../test/support/wire.ts";
import type { WorldOptions } from "../../test/support/world.ts";
import { median } from "./figure.ts";

const RUNS = 9;
/** As many as fill a window of 200,000 tokens. */
const TURNS_IN_WINDOW = 250;

export const script = byPrompt({
  Ask: [call("bash", { command: "touch made" })],
  Read: [call("read", { path: "note.txt" }), { text: "The note has **plain** words in it. ".repeat(8) }],
});
export const newWorld = (more?: WorldOptions) =>
  serverWorld({ script, files: { "note.txt": "".padEnd(2048, "Some plain words.\n") }, ...more });
export type World = Awaited<ReturnType<typeof newWorld>>;

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** The two cases take turns. */
export async function ratio(
  name: string,
  atMost: number | undefined,
  small: () => Promise<number>,
  large: () => Promise<number>,
) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) runs.push({ few: await small(), many: await large() });
  const [few, many] = [median(runs.map((run) => run.few)), median(runs.map((run) => run.many))];
  return {
    name,
    value: many / few,
    unit: "×",
    atMost,
    detail: `${many.toFixed(few < 10 ? 2 : 0)} ms; ${few.toFixed(few < 10 ? 2 : 0)} ms`,
  };
}

/** A finished job. Each turn is a prompt, a read of 2 KB and a reply. */
export async function jobOfTurns(world: World, turns: number, compactsAfter = TURNS_IN_WINDOW): Promise<string> {
  const id = await world.detach("Read");
  await world.jobIn("done", id);
  await world.unloaded();
  const log = SessionLog.open(world.sessionFiles().find((file) => file.includes(id))!);
  const entries = [...log.entries()].map(({ id: _id, parentId: _parent, time: _time, ...body }) => body);
  const turn = entries.filter(({ type }) => type === "message" || type === "began" || type === "end");
  for (let i = 2; i <= turns; i++) {
    if (i % compactsAfter === 1) {
      const snapshot = { ...log.state.snapshot(), messages: log.state.messages.slice(-4) };
      log.append({ type: "rewrite", cause: "compaction", snapshot });
    }
    const text = JSON.stringify(turn).replaceAll(/"call_\w+/g, `$&_${i}`);
    for (const body of JSON.parse(i < turns ? text : text.replaceAll("The note has", "The last has"))) log.append(body);
  }
  log.close();
  return id;
}
