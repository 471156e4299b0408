// Runs an agent and a real model over the tasks in tasks/. docs/performance.md describes the method.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { AGENTS } from "./agents.ts";
import { attempt, type Outcome } from "./attempt.ts";
import { isolationProblem } from "./box.ts";
import { findEndpoint } from "./endpoint.ts";
import { HEADING, summary, taskRow } from "./report.ts";
import type { Task } from "./task.ts";
import { TASKS } from "./tasks/index.ts";
import { findToolchain, programFor, type Toolchain } from "./toolchains.ts";

const USAGE = `Usage: scripts/bun run eval --model PROVIDER/ID [options]

  --model PROVIDER/ID     As for ama, with the same settings and keys
  --agent ama|pi          Default: ama
  --tasks A,B             Task ids, languages, "tuning" or "held-out". Default: all
  --max-turns N           Replies for one task. Default: 30
  --max-output-tokens N   Tokens in one reply. Default: 16000
  --max-time SECONDS      For one task. Default: 600
  --out DIR               Where the results and logs go. Default: .eval/MODEL
  --unisolated            Lets the model's commands run as you, with your files and your network

The same command again goes on where it was cut off. Exit 1 means that a run of ama did not end truthfully,
and 2 that the evaluation could not go on.`;

const readOptions = () =>
  parseArgs({
    options: {
      model: { type: "string" },
      agent: { type: "string", default: "ama" },
      tasks: { type: "string" },
      "max-turns": { type: "string", default: "30" },
      "max-output-tokens": { type: "string", default: "16000" },
      "max-time": { type: "string", default: "600" },
      out: { type: "string" },
      unisolated: { type: "boolean", default: false },
      help: { type: "boolean", short: "h" },
    },
  }).values;

function chosenTasks(list: string | undefined): Task[] {
  if (list === undefined) return TASKS;
  const namesOf = ({ id, language, half }: Task): string[] => [id, language, half];
  const names = list
    .toLowerCase()
    .trim()
    .split(/\s*,\s*/);
  const unknown = names.find((name) => !TASKS.flatMap(namesOf).includes(name));
  if (unknown !== undefined)
    throw new Error(`There is no task "${unknown}". There are: ${TASKS.map(({ id }) => id).join(", ")}`);
  return TASKS.filter((task) => namesOf(task).some((name) => names.includes(name)));
}

function toolchainsFor(tasks: Task[]): Record<string, Toolchain> {
  const found = [...new Set(tasks.map(({ language }) => language))].map((language) => {
    const toolchain = findToolchain(language);
    if (toolchain) return [language, toolchain];
    throw new Error(`The ${language} tasks need ${programFor(language)}. Install it, or choose others with --tasks.`);
  });
  return Object.fromEntries(found);
}

const load = (path: string) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined);

function save(path: string, value: object): void {
  writeFileSync(`${path}.new`, `${JSON.stringify(value, null, 2)}\n`);
  renameSync(`${path}.new`, path);
}

/** Results that were got under other conditions must not be added up with these. */
function claim(folder: string, conditions: Record<string, unknown>): void {
  const path = join(folder, "conditions.json");
  const hasResults = TASKS.some(({ id }) => existsSync(join(folder, id, "outcome.json")));
  const earlier = (hasResults && load(path)) || conditions;
  const changed = Object.keys(conditions).filter((key) => earlier[key] !== conditions[key]);
  if (changed.length)
    throw new Error(`The results in ${folder} differ in: ${changed.join(", ")}. Delete them, or give another --out.`);
  save(path, conditions);
}

async function main(): Promise<number> {
  const options = readOptions();
  if (options.help) {
    console.log(USAGE);
    return 0;
  }
  if (!options.model) throw new Error(USAGE);
  if (!Object.hasOwn(AGENTS, options.agent)) throw new Error(`--agent takes ${Object.keys(AGENTS).join(" or ")}.`);
  const [turns, outputTokens, seconds] = (["max-turns", "max-output-tokens", "max-time"] as const).map((flag) => {
    if (/^[1-9]\d{0,5}$/.test(options[flag])) return Number(options[flag]);
    throw new Error(`--${flag} takes a whole number from 1 to 999999.`);
  });
  const bounds = { turns, outputTokens, seconds };
  const tasks = chosenTasks(options.tasks);
  const isolated = !options.unisolated;
  const problem = isolated && isolationProblem();
  if (problem)
    throw new Error(
      `The model's commands cannot be isolated here: ${problem}.\nOn a machine that you can afford to lose, add --unisolated.`,
    );
  const endpoint = await findEndpoint(options.model);
  const model = `${endpoint.provider}/${endpoint.id}`;
  const toolchains = toolchainsFor(tasks);

  const folder = resolve(options.out ?? join(".eval", model.replace(/[^\w.-]/g, "_")), options.agent);
  mkdirSync(folder, { recursive: true });
  const agent = await AGENTS[options.agent]!(folder);
  claim(folder, { version: 1, model, program: agent.fingerprint, ...bounds, isolated });

  console.log(`${agent.name} on ${model}. Logs: ${folder}\n\n${HEADING}`);
  const outcomes: Outcome[] = [];
  for (const task of tasks) {
    const path = join(folder, task.id, "outcome.json");
    const setup = { agent, endpoint, bounds, isolated };
    if (!existsSync(path)) save(path, await attempt(task, toolchains[task.language]!, setup, join(folder, task.id)));
    outcomes.push(load(path));
    console.log(taskRow(outcomes.at(-1)!));
  }
  console.log(summary(outcomes));
  return outcomes.some(({ faults }) => faults?.length) ? 1 : 0;
}

// Boxes are emptied on exit, which a signal would skip.
for (const [signal, code] of Object.entries({ SIGHUP: 129, SIGINT: 130, SIGTERM: 143 }))
  process.on(signal, () => process.exit(code));

try {
  process.exit(await main());
} catch (error) {
  console.error((error as Error).message);
  process.exit(2);
}
