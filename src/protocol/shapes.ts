// The data that commands and events share, and its types. What ama sends is open: a later version may add fields.
import * as z from "zod/mini";
import { contentBlock } from "./content-block.ts";
import { PERMISSION_MODES } from "./modes.ts";
import {
  type ApprovalDecision,
  ERROR_KINDS,
  NOTIFICATION_LEVELS,
  STOP_REASONS,
  THINKING_LEVELS,
  TOOL_CATEGORIES,
} from "./vocabulary.ts";

export const text = z.string();
export const number = z.number();
export const flag = z.boolean();
export const maybe = z.optional;

export const thinkingLevel = z.enum(THINKING_LEVELS);
export const permissionMode = z.enum(PERMISSION_MODES);
export const stopReason = z.enum(STOP_REASONS);
export const errorKind = z.enum(ERROR_KINDS);
export const notice = z.object({ level: z.enum(NOTIFICATION_LEVELS), message: text });

export const modelRef = z.object({ provider: text, id: text });
export type ModelRef = z.infer<typeof modelRef>;

export type Content = z.infer<typeof contentBlock>;

export const usage = z.object({
  /** Cached tokens included. */
  inputTokens: number,
  outputTokens: number,
  cacheReadTokens: number,
  cacheWriteTokens: number,
  /** Set when the provider gave no believable count, and these were worked out from the text. */
  estimated: maybe(z.literal(true)),
});
export type Usage = z.infer<typeof usage>;
export const totalUsage = z.extend(usage, { totalTokens: number });

export const limits = z.partial(
  z.object({ maxTurns: number, maxCostUsd: number, maxTotalTokens: number, maxTimeMs: number }),
);
export type Limits = z.infer<typeof limits>;

export const queued = z.object({ steering: z.array(text), followUps: z.array(text) });
export type Queued = z.infer<typeof queued>;

export const state = z.object({
  sessionId: text,
  sessionFile: maybe(text),
  name: maybe(text),
  /** The start of the first prompt. */
  title: text,
  cwd: text,
  model: text,
  thinking: maybe(thinkingLevel),
  /** Those that the model takes. */
  thinkingLevels: z.array(thinkingLevel),
  mode: permissionMode,
  limits,
  running: flag,
  queued,
  messageCount: number,
  contextTokens: number,
  contextWindow: number,
  usage: totalUsage,
  costUsd: maybe(number),
});
export type State = z.infer<typeof state>;

export const commandInfo = z.object({
  name: text,
  description: text,
  /** Such as `[focus]`. */ argumentHint: maybe(text),
});
export type CommandInfo = z.infer<typeof commandInfo>;

export const commandResult = z.object({
  /** Shown to the user, and not to the model. */
  text: maybe(text),
  format: maybe(z.enum(["plain", "markdown", "diff"])),
  /** To be sent to the model as the user's next prompt. */
  prompt: maybe(text),
  /** Put into the editor, for the user to change and send. */
  draft: maybe(text),
});
export type CommandResult = z.infer<typeof commandResult>;

const category = maybe(z.enum(TOOL_CATEGORIES));

export const callRef = z.object({
  toolCallId: text,
  toolName: text,
  category,
  /** Set for a call that another tool made. */
  parentToolCallId: maybe(text),
});

export const callStart = z.extend(callRef, {
  input: z.unknown(),
  /** What to show in place of the tool's name. */
  label: maybe(text),
});

export const callEnd = z.object({
  result: z.object({ content: z.array(contentBlock), details: maybe(z.unknown()) }),
  isError: flag,
  durationMs: number,
});

/** Both forms of each text beside it that a module gave in two languages. The text itself is one of the two. */
export const translations = z.array(z.object({ en: text, zh: text }));
export type Translations = z.infer<typeof translations>;

const preview = z.object({
  /** One fact a line. */
  facts: z.array(text),
  /** How the tool itself puts the question. It may be among the facts too. */
  question: maybe(text),
  /** A unified diff. */
  diff: maybe(text),
  translations: maybe(translations),
});
/** What a call would do, for the person who is asked to allow it. */
export type Preview = z.infer<typeof preview>;

export const approvalRequest = z.object({
  requestId: text,
  toolName: text,
  category,
  input: z.unknown(),
  reason: z.enum(["mode", "dangerous", "hook"]),
  hookReason: maybe(text),
  preview,
  /** The rules that "always" would save. Without any, it is not offered. */
  rules: maybe(z.array(text)),
  /** It is an edit that `auto-edit` mode would not ask about. */
  isPlainEdit: maybe(flag),
  context: z.object({ depth: number, toolCallId: text, parentToolCallId: maybe(text), taskCallId: maybe(text) }),
});
export type ApprovalRequest = z.infer<typeof approvalRequest>;

export interface ApprovalAnswer {
  decision: ApprovalDecision;
  /** For the model. */
  note?: string;
  /** What `allow_session` or `always` is to allow, in place of the request's rules. */
  rules?: string[];
  /** What is to run in place of the call's input. */
  input?: Record<string, unknown>;
}

export const question = z.object({
  title: text,
  /** Markdown, shown under the title. */
  body: maybe(text),
  options: z.array(z.object({ value: text, label: text, description: maybe(text) })),
  /** Whether an answer may be typed instead of picked. */
  freeText: maybe(flag),
  /** What is typed is a key or a password, and must not be shown. */
  secret: maybe(flag),
  /** The call that asks it. */
  toolCallId: maybe(text),
  /** It puts a finished plan to the user. */
  kind: maybe(z.literal("plan")),
  /** The value of the option to start on. */
  current: maybe(text),
});
export type Question = z.infer<typeof question>;

export const openRequest = z.union([
  z.extend(approvalRequest, { type: z.literal("permission_request") }),
  z.extend(question, { type: z.literal("question_request"), requestId: text }),
]);
export type OpenRequest = z.infer<typeof openRequest>;

export const task = z.object({
  id: text,
  kind: text,
  label: text,
  state: z.enum(["running", "needs-login", "stopped", "ok", "failed"]),
  workspace: text,
  /** The session that started it. Absent when the user did. */
  owner: maybe(text),
  startedAt: number,
  endedAt: maybe(number),
});
export type TaskView = z.infer<typeof task>;
export type TaskState = TaskView["state"];

export const agentReport = z.object({
  sessionId: text,
  label: text,
  depth: number,
  /** The start of its last answer. */
  text,
  stopReason,
  error: maybe(text),
  /** With that of the agents that it started. */
  usage: totalUsage,
  costUsd: maybe(number),
  /** Where its worktree's changes are. */
  branch: maybe(text),
});
/** What one agent did and spent, for the result of the run that it was part of. */
export type AgentReport = z.infer<typeof agentReport>;

export const result = z.object({
  sessionId: text,
  model: text,
  /** The last answer. */
  text,
  stopReason,
  /** Why the run did not finish. */
  error: maybe(text),
  errorKind: maybe(errorKind),
  warnings: z.array(text),
  durationMs: number,
  /** Relative to the workspace. Absent when there is no snapshot to tell. */
  changedFiles: maybe(z.array(text)),
  /** In a worktree: where the changes are committed. */
  branch: maybe(text),
  turnCount: number,
  toolCallCount: number,
  deniedTools: z.array(z.object({ toolName: text, reason: text })),
  usage: totalUsage,
  costUsd: maybe(number),
  structured: maybe(z.unknown()),
  /** The subagents that ended during the run. Absent when there were none. */
  agents: maybe(z.array(agentReport)),
});
/** How a run went, as programs are told. */
export type Result = z.infer<typeof result>;
export type Denial = Result["deniedTools"][number];

export const cardTask = z.extend(task, {
  /** Its latest step or, once it has ended, its outcome. */
  detail: maybe(text),
  /** False when it would go on in spite of a stop, so that none is offered. */
  stoppable: flag,
});

export const card = z.object({
  id: text,
  /** Its position on the panel. */
  place: number,
  tools: z.array(text),
  /** Its browser half, if it has one. `revision` is another whenever the module's data may have changed. */
  client: maybe(z.object({ build: text, styled: flag, revision: number })),
  title: text,
  state: z.enum(["loading", "failed", "ready"]),
  text: maybe(text),
  /** With `failed`: what went wrong, and what to do about it. */
  error: maybe(text),
  fix: maybe(text),
  facts: z.array(z.object({ label: text, value: text })),
  table: maybe(z.object({ columns: z.array(text), rows: z.array(z.array(text)) })),
  tasks: z.array(cardTask),
  buttons: z.array(z.object({ id: text, label: text, tool: text, input: z.unknown() })),
  translations: maybe(translations),
});
/** A view as data, which each client draws in its own way. docs/modules.md describes it. */
export type Card = z.infer<typeof card>;
export type CardTask = Card["tasks"][number];
/** Pressing it calls `tool` with `input`, through the pipeline. */
export type CardButton = Card["buttons"][number];

export const item = z.union([
  z.object({ kind: z.literal("prompt"), text, images: number, origin: maybe(text) }),
  z.object({ kind: z.literal("reply"), thinking: text, text, streaming: flag }),
  z.object({
    kind: z.literal("call"),
    ...callStart.shape,
    /** Its latest output, while it runs. */
    partial: maybe(text),
    end: maybe(callEnd),
  }),
  z.extend(notice, { kind: z.literal("notice") }),
]);
/** One thing in a transcript. */
export type Item = z.infer<typeof item>;

export const view = z.object({
  /** Absent until a session is open. */
  state: maybe(state),
  commands: z.array(commandInfo),
  /** The end of the transcript, and how many items came before it. */
  items: z.array(item),
  earlier: number,
  requests: z.array(openRequest),
  tasks: z.array(task),
  cards: z.array(card),
  /** The agent's checklist, once it has one. */
  todos: maybe(z.array(z.object({ content: text, status: z.enum(["pending", "in_progress", "completed"]) }))),
  /** The status line's items, by key. */
  status: z.record(text, text),
});
/** All that a client shows of a conversation. */
export type View = z.infer<typeof view>;
