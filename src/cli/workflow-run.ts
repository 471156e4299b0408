import { MAX_AGENT_REPORTS } from "../agent/run.ts";
import { MAX_CONCURRENCY } from "../features/workflow/engine.ts";
import { beginRun, openJournal, type RunSource, runJournalled, sourceOf } from "../features/workflow/saved-runs.ts";
import { exitCodeFor } from "../protocol/exit-code.ts";
import type { AgentReport } from "../protocol/shapes.ts";
import { Conversation } from "../runtime/conversation.ts";
import { EXIT, messageOf } from "../system/errors.ts";
import { refuseRounded } from "../system/exact-numbers.ts";
import { readTextFile } from "../system/files.ts";
import { resolvePath } from "../system/paths.ts";
import { shellQuote } from "../system/processes/shell.ts";
import { usageError } from "./arguments.ts";
import type { Invocation } from "./command.ts";
import { startEngine } from "./engine.ts";
import { agentsTable } from "./print/agent-reports.ts";
import { diagnosticFor } from "./print/progress.ts";
import { readFlagFile, settingsFor } from "./session-flags.ts";
import { watchSignals, withConversation } from "./signals.ts";
import { WorkflowProgressView } from "./workflow-progress.ts";

function argsFrom(invocation: Invocation): unknown {
  const given = invocation.args.text("args");
  if (given === undefined) return undefined;
  const text = given.startsWith("@") ? readFlagFile("--args", given.slice(1), invocation) : given;
  try {
    const args = Bun.JSON5.parse(text);
    refuseRounded(args);
    return args;
  } catch (error) {
    throw usageError(`--args takes JSON, such as '{"base": "main"}', or @FILE. ${messageOf(error)}`);
  }
}

/** What is given now, over what the run was given before. An edit to its file counts. */
function resumed(given: Partial<RunSource>, earlier: RunSource | undefined): RunSource {
  const file = given.file ?? earlier?.file;
  const script = given.script ?? (file && readTextFile(file)) ?? earlier?.script;
  if (!script?.trim())
    throw usageError(file ? `${file} is empty.` : "Name the script, as in: ama workflow run review.js");
  return { script, file, args: given.args ?? earlier?.args };
}

export async function runWorkflowFile(invocation: Invocation, path: string | undefined): Promise<number> {
  const { args, console, cwd, env } = invocation;
  const format = args.choice("output-format", ["text", "json"]) ?? "text";
  const maxConcurrency = args.positive("max-concurrency", "whole number");
  if (maxConcurrency && maxConcurrency > MAX_CONCURRENCY)
    throw usageError(`--max-concurrency is at most ${MAX_CONCURRENCY}.`);
  const given = {
    args: argsFrom(invocation),
    ...(path && { file: resolvePath(cwd, path, env), script: readFlagFile("workflow run", path, invocation) }),
  };
  const settings = await settingsFor(invocation);
  const interruption = watchSignals();
  const view = new WorkflowProgressView(env.TERM);
  const conversation = new Conversation({ engine: startEngine(invocation), frontEnd: "print", settings });
  const agents: AgentReport[] = [];
  const denials = new Set<string>();
  conversation.subscribe((event) => {
    const diagnostic = diagnosticFor(event);
    if (diagnostic) view.line(`ama: ${diagnostic}`);
    if (event.type === "subagent_end" && agents.length < MAX_AGENT_REPORTS) agents.push(event.agent);
  });

  const log = openJournal(settings.dirs.data, settings.cwd, args.text("resume"));
  const runId = log.header.id;
  const source = resumed(given, sourceOf(log));
  const ended = await withConversation(conversation, interruption, async () => {
    // The journal is the root session's log too, so it holds what was spent, and the agents' logs lie beside it.
    const session = await conversation.adopt(log, "new");
    beginRun(log, source);
    view.line(`run: ${runId}`);
    return runJournalled(log, {
      ...conversation.services,
      maxConcurrency,
      signal: interruption.signal,
      runAgent: (call, signal) => session.runAgent(call, signal),
      onLog: (line) => view.line(line),
      onProgress(event) {
        if (event.type === "phase") view.phase(event.phase);
        if (event.type !== "agent_end" || !event.outcome.diagnostics.unanswered) return;
        for (const { toolName, reason } of event.outcome.diagnostics.deniedTools)
          if (denials.size < 20) denials.add(`${toolName} was denied: ${reason}`);
      },
    });
  });

  const { result, phases, budget, stopReason, error, errorKind } = ended;
  const warnings = [...conversation.services.warnings.take(), ...ended.warnings];
  const exitCode = interruption.exitCode ?? exitCodeFor(ended);
  if (format === "json")
    console.json({ runId, result, phases, budget, stopReason, error, errorKind, warnings, agents });
  else if (typeof result === "string") console.print(result);
  else if (result !== null) console.json(result, 2);
  if (exitCode === EXIT.limit && format === "text") console.note(agentsTable(agents));
  for (const line of [...denials, error]) if (line) console.note(line);
  if (log.file && (exitCode !== EXIT.ok || phases.some(({ failed }) => failed))) {
    console.note(
      `To go on, and pay only for what is unfinished: ama workflow run ${path ? `${shellQuote(path)} ` : ""}--resume ${runId}`,
    );
  }
  return exitCode;
}
