import { describePhase } from "../../features/workflow/phases.ts";
import { endingOf, finishedCalls, sourceOf, workflowStore } from "../../features/workflow/saved-runs.ts";
import { SHORT_ID_LENGTH } from "../../protocol/vocabulary.ts";
import { SessionLog } from "../../session/log.ts";
import { localTime } from "../../session/stats.ts";
import type { SessionStore } from "../../session/store.ts";
import { userDirs } from "../../settings/dirs.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { realPath } from "../../system/paths.ts";
import { oneLine } from "../../system/text.ts";
import { usageError } from "../arguments.ts";
import type { Command, Invocation } from "../command.ts";
import { table } from "../console.ts";
import { HOST_FLAGS, LIMIT_FLAGS, MODEL_FLAGS, PERMISSION_FLAGS, TOOL_FLAGS } from "../session-flags.ts";
import { QUEUE_FLAGS } from "../workflow/queue-flags.ts";

const UNFINISHED = "unfinished";

function runs({ env }: Invocation): SessionStore {
  const { data } = userDirs(env);
  if (!data) throw new AmaError(EXIT.session, "There is no folder for workflow runs. Set HOME or AMA_DATA_DIR.");
  return workflowStore(data);
}

const wantsJson = ({ args }: Invocation): boolean => args.choice("output-format", ["text", "json"]) === "json";

function list(invocation: Invocation): void {
  const { args, console, cwd } = invocation;
  const found = runs(invocation)
    .list(args.has("all") ? undefined : realPath(cwd), (problem) => console.note(problem))
    .map(({ id, title, cwd, updatedAt, file }) => {
      const status = endingOf(SessionLog.open(file, { readOnly: true }))?.stopReason ?? UNFINISHED;
      return { runId: id, name: title, status, cwd, updatedAt };
    });
  const rows = found.map(({ runId, updatedAt, status, name }) => [
    runId.slice(0, SHORT_ID_LENGTH),
    localTime(updatedAt),
    status,
    oneLine(name, 60),
  ]);
  if (wantsJson(invocation)) console.json(found, 2);
  else if (rows.length) console.print(table([["ID", "UPDATED", "STATUS", "NAME"], ...rows]));
  else console.print(`There are no workflow runs${args.has("all") ? "." : " in this folder. Try --all."}`);
}

function show(invocation: Invocation, file: string): void {
  const { console } = invocation;
  const log = SessionLog.open(file, { readOnly: true });
  const { stopReason: status = UNFINISHED, error, result, phases = [], budget } = endingOf(log) ?? {};
  const calls = [...finishedCalls(log)];
  const { id: runId, title: name } = log.header;
  if (wantsJson(invocation))
    console.json({ runId, name, status, error, ...sourceOf(log), result, phases, budget, calls }, 2);
  else {
    const rows = calls.map(({ phase = "", label, outcome }) => [
      oneLine(phase, 20),
      oneLine(label, 40),
      String(outcome.diagnostics.usage.totalTokens),
      oneLine(typeof outcome.result === "string" ? outcome.result : JSON.stringify(outcome.result), 50),
    ]);
    const parts = [
      [`Run ${runId} of ${name}: ${status}`, error, ...phases.map(describePhase)].filter(Boolean).join("\n"),
      rows.length && table([["PHASE", "FINISHED CALL", "TOKENS", "RESULT"], ...rows]),
      result != null && (typeof result === "string" ? result : JSON.stringify(result, null, 2)),
    ];
    console.print(parts.filter(Boolean).join("\n\n"));
  }
}

export const command: Command = {
  about:
    "Runs a script that hands work to many agents. Each finished call is saved, and a resumed run does not repeat it.",
  usage: ["workflow run FILE [--resume ID]", "workflow list [--all]", "workflow show ID", "workflow delete ID"],
  flags: [
    ["--resume <id>", "run: go on with an earlier run"],
    ["--args <json|@file>", "run: the script's args"],
    ["--max-concurrency <n>", "run: how many agents work at once"],
    ...QUEUE_FLAGS,
    ["--output-format <format>", "text or json"],
    ["--all", "list: the runs of every folder"],
    ...MODEL_FLAGS,
    ...PERMISSION_FLAGS,
    ...TOOL_FLAGS,
    ...HOST_FLAGS,
    ...LIMIT_FLAGS,
  ],
  examples: [
    `ama workflow run review-changes.js --args '{"base": "main"}' --max-cost 2`,
    "ama workflow show 3f2a9c1e",
    "ama workflow delete 3f2a9c1e",
  ],
  async run(invocation) {
    const [action, word, surplus] = invocation.args.action("workflow", ["run", "list", "show", "delete"], "list");
    if (surplus !== undefined)
      throw usageError(`ama workflow ${action} takes one name. A script's input goes in --args.`);
    if (action === "run") return (await import("../workflow/run.ts")).runWorkflowFile(invocation, word);
    if (action === "list") return void list(invocation);
    if (!word) throw usageError("Name a run by its id. See: ama workflow list");
    const file = runs(invocation).find(word, invocation.cwd);
    if (action === "show") return void show(invocation, file);
    runs(invocation).delete(file);
    invocation.console.print(`Deleted ${file}`);
  },
};
