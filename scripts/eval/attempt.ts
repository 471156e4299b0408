// One agent's attempt at one task.
import type { Agent } from "./agents.ts";
import { continuationFaults, disagreements, jsonLines } from "./audit.ts";
import { writeFiles } from "./box.ts";
import type { Endpoint } from "./endpoint.ts";
import { answered, type Bounds, type Exchange, startRelay, tokensOf } from "./relay.ts";
import { checkTask, openTask, type Task } from "./task.ts";
import type { Toolchain } from "./toolchains.ts";

export interface Setup {
  agent: Agent;
  endpoint: Endpoint;
  bounds: Bounds;
  isolated: boolean;
}

export interface Outcome {
  version: 1;
  task: string;
  half: Task["half"];
  solved: boolean;
  requests: number;
  inputTokens: number;
  outputTokens: number;
  /** Replies for which the provider gave no count. */
  uncounted: number;
  seconds: number;
  ending: string;
  /** How the ending was untrue. Only ama's is audited. */
  faults?: string[];
}

/** No credit, a bad key or an outage says nothing about an agent. A 400 or a 500 may be about what it sent. */
function providerFailure(exchanges: Exchange[]): Exchange | undefined {
  const last = exchanges.findLast(({ status }) => status);
  return last && !answered(last) && (!exchanges.some(answered) || ![400, 413, 422, 500].includes(last.status!))
    ? last
    : undefined;
}

/** Leaves its logs in `folder`. It throws when the attempt was no fair one. */
export async function attempt(task: Task, toolchain: Toolchain, setup: Setup, folder: string): Promise<Outcome> {
  const { agent, endpoint, bounds, isolated } = setup;
  const homeFiles = (url: string) => agent.homeFiles(url, endpoint, bounds);
  using box = await openTask(task, { isolated, toolchains: [toolchain, agent.toolchain], homeFiles });

  const relay = startRelay(box.socket, endpoint, bounds);
  const startedAt = performance.now();
  const limits = { env: agent.env, online: true, seconds: bounds.seconds + agent.graceSeconds };
  const ran = await box.run(agent.command(task.prompt, endpoint, bounds), limits).finally(relay[Symbol.dispose]);
  const seconds = (performance.now() - startedAt) / 1000;

  const { exchanges } = relay;
  const log = (await box.shell(`cat ${agent.logs}`, { seconds: 20 })).stdout;
  const changes = await box.shell("export GIT_INDEX_FILE=~/index; git add -A && git diff --cached start");
  writeFiles(folder, {
    "stdout.txt": ran.stdout,
    "stderr.txt": ran.stderr,
    "session.jsonl": log,
    "requests.jsonl": exchanges.map((exchange) => `${JSON.stringify(exchange)}\n`).join(""),
    "changes.diff": changes.stdout,
  });
  if (!exchanges.length) throw new Error(`${agent.name} made no request. Its output is in ${folder}.`);
  const failure = providerFailure(exchanges);
  if (failure)
    throw new Error(`The provider failed with ${failure.status}: ${JSON.stringify(failure.response.slice(0, 300))}`);

  const { solved, stdout, stderr } = await checkTask(task, box);
  writeFiles(folder, { "check.txt": `Expected:\n${task.expected.trim()}\n\nGot:\n${stdout}\n${stderr}` });
  const isAma = agent.name === "ama";
  const stopReason = isAma ? `, ${jsonLines(ran.stdout).at(-1)?.stopReason}` : "";
  const counts = exchanges.filter(answered).map(tokensOf);
  return {
    version: 1,
    task: task.id,
    half: task.half,
    solved,
    requests: exchanges.length,
    inputTokens: counts.reduce((sum, count) => sum + (count?.input ?? 0), 0),
    outputTokens: counts.reduce((sum, count) => sum + (count?.output ?? 0), 0),
    uncounted: counts.filter((count) => !count).length,
    seconds,
    ending: ran.timedOut ? "killed" : `exit ${ran.code}${stopReason}`,
    ...(isAma && { faults: [...disagreements(ran, log), ...(await continuationFaults(box, agent, bounds))] }),
  };
}
