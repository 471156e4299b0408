import { MAX_AGENT_REPORTS } from "../../agent/run.ts";
import { MAX_CONCURRENCY, REMOTE_CONCURRENCY } from "../../features/workflow/engine.ts";
import { beginRun, openJournal, type RunSource, runJournalled, sourceOf } from "../../features/workflow/saved-runs.ts";
import { scriptedModel, scriptedTransport } from "../../model/scripted.ts";
import { totalTokens } from "../../model/usage.ts";
import { exitCodeFor } from "../../protocol/exit-code.ts";
import type { AgentReport } from "../../protocol/shapes.ts";
import type { ConversationOptions } from "../../runtime/conversation.ts";
import { Conversation } from "../../runtime/conversation.ts";
import { FEATURES } from "../../runtime/features.ts";
import { EXIT, messageOf } from "../../system/errors.ts";
import { refuseRounded } from "../../system/exact-numbers.ts";
import { readTextFile } from "../../system/files.ts";
import { resolvePath } from "../../system/paths.ts";
import { shellQuote } from "../../system/processes/shell.ts";
import { usageError } from "../arguments.ts";
import type { Invocation } from "../command.ts";
import { startEngine } from "../engine.ts";
import { agentsTable } from "../print/agent-reports.ts";
import { diagnosticFor } from "../print/progress.ts";
import { readFlagFile, settingsFor } from "../session-flags.ts";
import { watchSignals, withConversation } from "../signals.ts";
import { WorkflowProgressView } from "./progress.ts";
import { queueFor } from "./queue-flags.ts";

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

/** A coordinator asks no model and runs no tool, so it needs no key, and starts none of the user's programs. */
const withoutModel = (): Partial<ConversationOptions> => ({
  model: scriptedModel("none"),
  features: FEATURES.filter(({ reachesOut }) => !reachesOut),
  transport: scriptedTransport(() => []),
});

export async function runWorkflowFile(invocation: Invocation, path: string | undefined): Promise<number> {
  const { args, console, cwd, env } = invocation;
  const format = args.choice("output-format", ["text", "json"]) ?? "text";
  const maxConcurrency = args.positive("max-concurrency", "whole number");
  const isRemote = args.has("queue");
  const atMost = isRemote ? REMOTE_CONCURRENCY.atMost : MAX_CONCURRENCY;
  if (maxConcurrency && maxConcurrency > atMost) throw usageError(`--max-concurrency is at most ${atMost}.`);
  if (args.has("queue-ca") && !isRemote) throw usageError("--queue-ca needs --queue.");
  const given = {
    args: argsFrom(invocation),
    ...(path && { file: resolvePath(cwd, path, env), script: readFlagFile("workflow run", path, invocation) }),
  };
  const { settings, server } = isRemote
    ? await queueFor(invocation)
    : { settings: await settingsFor(invocation), server: undefined };
  const interruption = watchSignals();
  const view = new WorkflowProgressView(env.TERM);
  const conversation = new Conversation({
    engine: startEngine(invocation),
    frontEnd: "print",
    settings,
    ...(isRemote && withoutModel()),
  });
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
    const toQueue =
      server && (await (await import("../../worker/dispatching.ts")).prepareQueue(server, conversation, view));
    // The journal is the root session's log too, so it holds what was spent, and the agents' logs lie beside it.
    const session = await conversation.adopt(log, "new");
    beginRun(log, source);
    view.line(`run: ${runId}`);
    const coordinator = await toQueue?.(session);
    return runJournalled(log, {
      ...conversation.services,
      isRemote,
      maxConcurrency,
      signal: interruption.signal,
      runAgent: (call, signal) => session.runAgent(call, signal),
      onLog: (line) => view.line(line),
      onProgress(event) {
        if (event.type === "phase") view.phase(event.phase);
        if (event.type === "agent_end") coordinator?.release(event.id);
        if (event.type !== "agent_end" || !event.outcome.diagnostics.unanswered) return;
        for (const { toolName, reason } of event.outcome.diagnostics.deniedTools)
          if (denials.size < 20) denials.add(`${toolName} was denied: ${reason}`);
      },
    }).finally(() => coordinator?.close());
  });
  view.status("");

  // Attempts that were lost belong to no call's outcome.
  const { costUsd, ...usage } = conversation.services.budget.spent;
  const budget = isRemote ? { ...ended.budget, spent: totalTokens(usage), usage, costUsd } : ended.budget;
  const { result, phases, stopReason, error, errorKind } = ended;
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
      `To go on, and pay only for what is unfinished: ama workflow run ${path ? `${shellQuote(path)} ` : ""}--resume ${runId}${isRemote ? " --queue" : ""}`,
    );
  }
  return exitCode;
}
