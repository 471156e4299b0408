// A session in Harbor's Agent Trajectory Interchange Format.

import { join } from "node:path";
import type { AssistantMessage, ContentBlock, Message, ToolResultMessage } from "../model/types.ts";
import { modelName, textOf } from "../protocol/content.ts";
import { messageOf } from "../system/errors.ts";
import { namesIn } from "../system/files.ts";
import { isRecord } from "../system/records.ts";
import type { Entry } from "./entries.ts";
import { SessionLog } from "./log.ts";
import { sessionFolder } from "./store.ts";

interface Observed {
  source_call_id?: string;
  content: string;
  subagent_trajectory_ref?: { trajectory_id: string }[];
  extra?: object;
}

interface Step {
  timestamp?: string;
  source: "system" | "user" | "agent";
  message: string;
  model_name?: string;
  reasoning_content?: string;
  tool_calls?: { tool_call_id: string; function_name: string; arguments: object }[];
  observation?: { results: Observed[] };
  metrics?: object;
  is_copied_context?: true;
  extra?: object;
}

/** The format has a path for an image, and no place for its bytes. */
const contentText = (content: ContentBlock[]): string =>
  content.map((block) => (block.type === "text" ? block.text : `[an image, ${block.mimeType}]`)).join("\n");

function replyStep({ content, model, usage, costUsd }: AssistantMessage): Step {
  const calls = content.filter((block) => block.type === "toolCall");
  return {
    source: "agent",
    model_name: modelName(model),
    message: textOf(content),
    reasoning_content:
      content.flatMap((block) => (block.type === "thinking" ? block.text : [])).join("\n") || undefined,
    tool_calls: calls.length
      ? calls.map(({ id, name, input }) => ({ tool_call_id: id, function_name: name, arguments: input }))
      : undefined,
    metrics: {
      prompt_tokens: usage.inputTokens,
      completion_tokens: usage.outputTokens,
      cached_tokens: usage.cacheReadTokens,
      cost_usd: costUsd,
      extra: { cache_creation_input_tokens: usage.cacheWriteTokens, estimated: usage.estimated },
    },
  };
}

function observed({ content, isError, details }: ToolResultMessage, subagents: ReadonlySet<unknown>): Observed {
  const subagent = isRecord(details) && subagents.has(details.sessionId) ? String(details.sessionId) : undefined;
  return {
    content: contentText(content),
    subagent_trajectory_ref: subagent ? [{ trajectory_id: subagent }] : undefined,
    extra: isError ? { is_error: true } : undefined,
  };
}

function systemStep(entry: Entry): Step | undefined {
  if (entry.type === "prefix")
    return { source: "system", message: entry.prefix.sections.map(({ text }) => text).join("\n\n") };
  if (entry.type !== "rewrite") return undefined;
  const [first] = entry.snapshot.messages;
  return {
    source: "system",
    message: `The context was rewritten: ${entry.cause}`,
    observation: first?.role === "user" && first.origin ? { results: [{ content: textOf(first.content) }] } : undefined,
    extra: { cause: entry.cause },
  };
}

function* stepsOf(log: SessionLog, subagents: ReadonlySet<string>): Generator<Step> {
  /** The latest reply, which its results may still join, and what has come since. */
  const held: Step[] = [];
  let hasMessages = false;
  function* add(message: Message, common: Partial<Step>): Generator<Step> {
    hasMessages = true;
    if (message.role === "assistant") {
      yield* held.splice(0);
      held.push({ ...common, ...replyStep(message) });
      if (common.is_copied_context) delete held[0]?.metrics;
    } else if (message.role === "user") {
      const { origin, content } = message;
      const extra = origin ? { origin } : undefined;
      held.push({ ...common, source: origin ? "system" : "user", message: contentText(content), extra });
    } else {
      const [reply, result] = [held[0], observed(message, subagents)];
      const placeOf = (id: string | undefined): number =>
        reply?.tool_calls?.findIndex((call) => call.tool_call_id === id) ?? -1;
      if (reply && placeOf(message.toolCallId) >= 0) {
        const results = [...(reply.observation?.results ?? []), { source_call_id: message.toolCallId, ...result }];
        reply.observation = { results: results.sort((a, b) => placeOf(a.source_call_id) - placeOf(b.source_call_id)) };
      } else held.push({ ...common, source: "system", message: "", observation: { results: [result] } });
    }
  }
  for (const entry of log.branchForward()) {
    const timestamp = entry.time;
    if (entry.type === "message") yield* add(entry.message, { timestamp });
    else if (entry.type === "rewrite" && !hasMessages)
      for (const message of entry.snapshot.messages) yield* add(message, { timestamp, is_copied_context: true });
    else {
      const step = systemStep(entry);
      // The system prompt is logged at the first request, which is after the first prompt.
      if (step && entry.type === "prefix" && held[0]?.source !== "agent") held.unshift(step);
      else if (step) held.push({ timestamp, ...step });
    }
  }
  // The format wants at least one step.
  yield* held.length ? held : [{ source: "system", message: "" } as const];
}

function* piecesOf(log: SessionLog, descendants: readonly SessionLog[]): Generator<string> {
  const { header, state } = log;
  const children = descendants.filter((each) => each.header.parentSession === header.id);
  const head = {
    schema_version: "ATIF-v1.8",
    session_id: header.id,
    trajectory_id: header.id,
    agent: {
      name: "ama",
      version: header.agent?.version ?? "unknown",
      model_name: state.model && modelName(state.model),
      tool_definitions: state.prefix?.tools.map(({ name, description, parameters }) => ({
        type: "function",
        function: { name, description, parameters },
      })),
    },
    notes: "final_metrics also counts subagents, summaries, cache warming and turns that were rewound.",
  };
  yield `${JSON.stringify(head).slice(0, -1)},"steps":[`;
  let count = 0;
  for (const step of stepsOf(log, new Set(children.map((child) => child.header.id))))
    yield `${count ? "," : ""}\n${JSON.stringify({ step_id: ++count, ...step })}`;
  const totals = {
    total_prompt_tokens: state.spent.inputTokens,
    total_completion_tokens: state.spent.outputTokens,
    total_cached_tokens: state.spent.cacheReadTokens,
    total_cost_usd: state.spent.costUsd,
    total_steps: count,
  };
  yield `\n],"final_metrics":${JSON.stringify(totals)}`;
  const others = descendants.filter((each) => !children.includes(each));
  for (const [index, child] of children.entries()) {
    yield index ? ",\n" : ',"subagent_trajectories":[\n';
    yield* piecesOf(child, others);
  }
  yield children.length ? "]}" : "}";
}

/** The active branch as one JSON document, a piece at a time, with the subagents' trajectories inside it. */
export function* trajectoryPieces(log: SessionLog): Generator<string> {
  const { path, onWarning } = log;
  const folder = path && join(sessionFolder(path), "agents");
  const files = folder ? namesIn(folder).flatMap((name) => (name.endsWith(".jsonl") ? join(folder, name) : [])) : [];
  const descendants = files
    .flatMap((file) => {
      try {
        return SessionLog.open(file, { readOnly: true, onWarning });
      } catch (error) {
        onWarning(`A subagent is left out. ${messageOf(error)}`);
        return [];
      }
    })
    .sort((a, b) => a.header.createdAt.localeCompare(b.header.createdAt));
  yield* piecesOf(log, descendants);
  yield "\n";
}
