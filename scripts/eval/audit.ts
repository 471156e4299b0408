// Whether a run of ama ended truthfully, whatever the model sent.
import { startModelServer } from "../../test/support/model-server/server.ts";
import { type Agent, SCRIPTED_MODEL } from "./agents.ts";
import type { Box } from "./box.ts";
import { type Bounds, startRelay } from "./relay.ts";

const GONE_ON = "The log was continued.";

export const jsonLines = (text: string): any[] => Bun.JSONL.parseChunk(text).values;

/** Where the exit code, the printed result and the log's last `end` entry disagree. */
export function disagreements(ran: { code: number; stdout: string; timedOut: boolean }, log: string): string[] {
  if (ran.timedOut) return ["it did not end by itself"];
  const result = jsonLines(ran.stdout).at(-1);
  if (result?.type !== "result") return [`it printed no result, and exited with ${ran.code}`];
  const end = jsonLines(log).findLast(({ type }) => type === "end");
  if (!end) return ["the log has no end entry"];
  const completed = result.stopReason === "completed";
  const code = completed ? (end.unanswered ? 7 : 0) : ["max-turns", "budget"].includes(result.stopReason) ? 8 : 1;
  return [
    ...(ran.code === code ? [] : [`it exited with ${ran.code} after "${result.stopReason}"`]),
    ...(completed === !result.error ? [] : [`"${result.stopReason}" came with ${completed ? "an" : "no"} error`]),
    ...["stopReason", "errorKind", "error"].flatMap((key) =>
      result[key] === end[key] ? [] : `the result and the log differ in ${key}`,
    ),
  ];
}

/** Continues the box's session against the scripted server, which refuses a conversation that a provider would. */
export async function continuationFaults(box: Box, agent: Agent, bounds: Bounds): Promise<string[]> {
  const server = await startModelServer({ script: () => ({ text: GONE_ON }) });
  try {
    const baseUrl = `${server.url}/v1`;
    const endpoint = { provider: "scripted", id: "m", api: "openai-completions", baseUrl, compat: {} } as const;
    using _relay = startRelay(box.socket, { ...endpoint, apiKey: "none" }, bounds);
    const command = [agent.program, "-p", "Go on.", "--continue", "--model", SCRIPTED_MODEL];
    const { code, stdout, stderr } = await box.run(command, { online: true });
    const refused = server.requests.find(({ rejected }) => rejected)?.rejected;
    if (refused || code !== 0 || !stdout.includes(GONE_ON))
      return [`the log could not be continued: ${refused ?? stderr.trim()}`];
    const prompts = server.requests[0]!.body.messages.filter(({ role }: any) => role === "user");
    return prompts.length > 1 ? [] : ["the continued conversation had lost its history"];
  } finally {
    await server.stop();
  }
}
