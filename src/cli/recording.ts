import { join, resolve } from "node:path";
import { NOT_RUN } from "../agent/calls/pipeline.ts";
import { INTERRUPTED } from "../model/transcript.ts";
import type {
  AssistantBlock,
  JsonSchema,
  Message,
  ToolCallBlock,
  ToolResultMessage,
  UserMessage,
} from "../model/types.ts";
import { textOf } from "../protocol/content.ts";
import { SessionLog } from "../session/log.ts";
import { ANSWER_SCHEMA_ENTRY, schemaIn } from "../session/run-record.ts";
import { sessionFolder } from "../session/store.ts";
import { worktreeOf } from "../settings/worktree.ts";
import { namesIn } from "../system/files.ts";

/** A session's prompts and model turns, with its folder's path changed to the one that it is replayed in. */
export interface Recording {
  steps: ({ prompt: UserMessage; schema?: JsonSchema } | { turn: AssistantBlock[] })[];
  calls: Map<string, { call: ToolCallBlock; result: ToolResultMessage; turn: number }>;
}

const wasInterrupted = (result: ToolResultMessage): boolean =>
  result.isError && [INTERRUPTED, NOT_RUN].some((mark) => textOf(result.content).includes(mark));

function movedTo(message: Message, from: string, to: string): Message {
  if (from === to || from === "/") return message;
  const folder = new RegExp(`(?<![\\w.-])${RegExp.escape(from)}(?![\\w.-])`, "g");
  return JSON.parse(JSON.stringify(message), (_key, value: unknown) =>
    typeof value === "string" ? value.replace(folder, () => to) : value,
  );
}

/** Calls that were interrupted are left out: there is no result to compare, and the user did not let them finish. */
export function recordingOf(log: SessionLog, cwd: string): Recording {
  const worktree = worktreeOf(log);
  const from = worktree ? resolve(worktree.folder, worktree.prefix) : log.header.cwd;
  const messages: Message[] = [];
  const schemas = new Map<number, JsonSchema | undefined>();
  let schema: JsonSchema | undefined;
  for (const entry of [...log.branch()].reverse()) {
    if (entry.type === "custom" && entry.customType === ANSWER_SCHEMA_ENTRY) schema = schemaIn(entry);
    if (entry.type !== "message") continue;
    schemas.set(messages.length, schema);
    messages.push(movedTo(entry.message, from, cwd));
  }
  const recording: Recording = { steps: [], calls: new Map() };
  let turn = 0;
  for (const [index, message] of messages.entries()) {
    if (message.role === "user" && !message.origin)
      recording.steps.push({ prompt: message, schema: schemas.get(index) });
    if (message.role !== "assistant") continue;
    turn++;
    const following = messages.slice(index + 1, index + 1 + message.content.length);
    const blocks = message.content.flatMap((block): AssistantBlock[] => {
      if (block.type !== "toolCall") return [block];
      const result = following.find((each) => each.role === "tool" && each.toolCallId === block.id);
      if (result?.role !== "tool" || wasInterrupted(result)) return [];
      // An id may be used again after a compaction.
      const call = recording.calls.has(block.id) ? { ...block, id: `${block.id}-${turn}` } : block;
      recording.calls.set(call.id, { call, result, turn });
      return [call];
    });
    recording.steps.push({ turn: blocks });
  }
  return recording;
}

/** Gives the turns of a session's subagents, each of which is known by its prompt. */
export function subagentTurns(
  log: SessionLog,
  cwd: string,
): (messages: readonly Message[]) => AssistantBlock[] | undefined {
  const folder = join(sessionFolder(log.path ?? ""), "agents");
  const unplayed = namesIn(folder)
    .filter((name) => name.endsWith(".jsonl"))
    .map((name) => SessionLog.open(join(folder, name), { readOnly: true }))
    .sort((a, b) => a.header.createdAt.localeCompare(b.header.createdAt))
    .map((child) => recordingOf(child, cwd).steps);
  const playing = new WeakMap<Message, Recording["steps"]>();
  return (messages) => {
    const prompt = messages.find((message) => message.role === "user" && !message.origin);
    if (!prompt) return undefined;
    if (!playing.has(prompt)) {
      const index = unplayed.findIndex(([first]) => first && "prompt" in first && Bun.deepEquals(first.prompt, prompt));
      playing.set(prompt, index < 0 ? [] : (unplayed.splice(index, 1)[0]?.slice(1) ?? []));
    }
    const step = playing.get(prompt)?.shift();
    return step && "turn" in step ? step.turn : undefined;
  };
}

/** A result's lines, without what differs on every run: durations, task ids, the place of spilled output. */
export function comparableLines({ content, isError }: Pick<ToolResultMessage, "content" | "isError">): string[] {
  const text = content
    .map((block) => (block.type === "text" ? block.text : `[image ${Bun.hash(block.data)}]`))
    .join("\n");
  const steady = text
    .replace(/(?<=\s)\S*[/\\]outputs[/\\][\w-]+\.txt/g, "<file>")
    .replace(/\b\d+(?:\.\d+)? ?(?:ms|µs|s|seconds?)\b|(?<=duration_ms:? )[\d.]+/g, "<time>")
    .replace(/\b(bash|agent|workflow)-[0-9a-f]{6}\b/g, "$1-<id>")
    .replace(/\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|(?<=\bama\/[\w-]+-)[0-9a-f]{8}\b/g, "<id>")
    .replace(/\b\d+ tokens\b/g, "<tokens>");
  return [...steady.split("\n"), isError ? "(an error)" : "(a success)"];
}
