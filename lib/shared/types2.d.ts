import * as z from "zod/mini";
import { S as ThinkingLevel, _ as FinishReason, a as Content, c as Limits, i as CommandResult, m as Usage, p as Result, r as ApprovalRequest, s as Item, t as GivenSchema, x as StopReason } from "./given-schema.js";
import { r as Callbacks, s as NumberedEvent } from "./answers.js";
import "./tools.js";
type ContentPart = {
  type: "text";
  text: string;
} | {
  type: "image_url";
  image_url: {
    url: string;
  };
};
/** A message as Chat Completions has it, whichever protocol the model speaks. */
interface AgentQueryMessage {
  role: "system" | "developer" | "user" | "assistant" | "tool";
  content?: string | ContentPart[] | null;
  tool_calls?: {
    id: string;
    type: "function";
    function: {
      name: string;
      arguments: string;
    };
  }[];
  tool_call_id?: string;
  reasoning_content?: string;
  /** On a tool's result. */
  is_error?: boolean;
  /** What else a later run needs to go on from here: signed thinking, and which file was read. It is JSON. */
  ama?: unknown;
}
interface MemoryRecord {
  id: string;
  content: string;
  metadata?: Record<string, unknown>;
}
interface MemoryStore {
  search(query: string): Promise<MemoryRecord[]>;
  /** The few records that are worth showing the model unasked. */
  recall(query: string): Promise<MemoryRecord[]>;
  save(record: MemoryRecord): Promise<void>;
  delete(id: string): Promise<void>;
}
interface AgentMemoryHook {
  store: MemoryStore;
  /** Gives the model the `memory` tool, to save and search with. */
  tool?: boolean;
  /** By default, the last prompt. */
  recallQuery?(messages: AgentQueryMessage[]): AgentQueryMessage["content"];
  /** By default, a `<recalled_memories>` block. */
  format?(hits: MemoryRecord[]): string;
}
declare const PERMISSION_MODES: readonly ["plan", "default", "auto-edit", "full-auto", "dont-ask", "bypass"];
type PermissionMode = (typeof PERMISSION_MODES)[number];
interface Sampling {
  temperature?: number;
  topP?: number;
  maxTokens?: number;
  thinking?: ThinkingLevel;
}
interface ToolCallFields {
  toolCallId: string;
  toolName: string;
  args: Record<string, unknown>;
}
interface Stopping {
  /** The last answer. */
  text: string;
  /** How often a hook has kept this run going. */
  blockCount: number;
}
/** What each event that notifies or decides carries. */
interface HookFields {
  SessionStart: Record<never, never>;
  StepStart: {
    step: number;
  };
  PreToolUse: ToolCallFields;
  PostToolUse: ToolCallFields & {
    status: "success" | "error";
    output: string;
    durationMs: number;
  };
  StepFinish: {
    step: number;
    text: string;
    finishReason: FinishReason;
    usage: Usage;
  };
  SessionStop: {
    status: StopReason;
  };
  PermissionAsk: ToolCallFields & Pick<ApprovalRequest, "reason" | "preview">;
  ActorPreStop: Stopping;
  ActorPostStop: {
    text: string;
    status: StopReason;
  };
  Stop: Stopping;
  PreCompact: {
    trigger: "auto" | "manual";
    tokensBefore: number;
  };
  PostCompact: {
    trigger: "auto" | "manual";
    tokensBefore: number;
    tokensAfter: number;
  };
  SessionEnd: {
    reason: "exit" | "new" | "switch";
  };
  PermissionDenied: ToolCallFields & {
    reason: string;
  };
}
/** The `payload` of each event that transforms. */
interface HookPayloads {
  ChatHeaders: {
    headers: Record<string, string>;
  };
  SystemTransform: {
    system: string[];
  };
  SessionCompacting: {
    context: string[];
    prompt: string;
  };
  TextComplete: {
    text: string;
  };
  ShellEnv: {
    env: Record<string, string | undefined>;
    cwd: string;
  };
  CommandExecuteBefore: {
    command: string;
    cwd: string;
  };
  ChatParams: Sampling;
  ChatMessage: {
    message: AgentQueryMessage;
  };
  MessagesTransform: {
    messages: AgentQueryMessage[];
  };
  ToolDefinition: {
    name: string;
    description: string;
    parameters: Record<string, unknown>;
    strict?: boolean;
  };
}
interface ToolCallDecision {
  /** False stops the call. True changes nothing: the rules still apply. */
  allow?: boolean;
  reason?: string;
  modifiedArgs?: Record<string, unknown>;
}
interface StopDecision {
  /** Sent to the model, which then goes on. */
  blockingError?: string;
  /** Ends the run, whatever other handlers say. */
  preventContinuation?: boolean;
}
interface PostToolUseAnswer {
  /** In place of the result's text: in the log, for the model, and for later handlers. */
  updatedOutput?: string;
  /** Added to the result, for the model. */
  additionalContext?: string;
}
interface HookDecisions {
  PreToolUse: ToolCallDecision & {
    cancel?: boolean;
    decision?: "allow" | "ask" | "deny";
  };
  PermissionAsk: {
    decision?: "allow" | "ask" | "deny";
    reason?: string;
  };
  Stop: StopDecision;
  ActorPreStop: StopDecision;
  ActorPostStop: StopDecision;
}
type AgentHookEventName = keyof HookFields | keyof HookPayloads;
type AgentHookEvent<N extends AgentHookEventName = AgentHookEventName> = { [K in N]: {
  type: K;
  sessionId: string;
  depth: number;
} & (K extends keyof HookPayloads ? {
  payload: HookPayloads[K];
} : K extends keyof HookFields ? HookFields[K] : never); }[N];
type Maybe<T> = T | undefined | void | Promise<T | undefined | void>;
type AgentHookHandler<N extends AgentHookEventName> = (event: AgentHookEvent<N>) => N extends keyof HookPayloads ? Maybe<{
  payload: Partial<HookPayloads[N]>;
}> : N extends "PostToolUse" ? Maybe<PostToolUseAnswer> | NonNullable<unknown> | null : N extends keyof HookDecisions ? Maybe<HookDecisions[N]> : unknown;
/** A handler for each event that the program cares about. */
type HookHandlers = { [N in AgentHookEventName]?: AgentHookHandler<N>; };
/** A run that has begun. `for await` gives its events, and leaving that loop early aborts it. */
interface RunStream<Event, Result> extends AsyncIterable<Event> {
  readonly result: Promise<Result>;
}
declare const none: () => {};
declare const cardCall: () => {
  cardId: z.ZodMiniString<string>;
  tool: z.ZodMiniString<string>;
  input: z.ZodMiniOptional<z.ZodMiniRecord<z.ZodMiniString<string>, z.ZodMiniUnknown>>;
  confirmed: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
  readOnly: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
};
declare function message(): {
  message: z.ZodMiniString<string>;
  images: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
    type: z.ZodMiniOptional<z.ZodMiniLiteral<"image">>;
    mimeType: z.ZodMiniString<string>;
    data: z.ZodMiniString<string>;
  }, z.core.$strict>>>;
  /** They follow the message, and nothing in them is a command. */
  attachments: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
    type: z.ZodMiniLiteral<"text">;
    text: z.ZodMiniString<string>;
  }, z.core.$strip>, z.ZodMiniObject<{
    type: z.ZodMiniLiteral<"image">;
    mimeType: z.ZodMiniString<string>;
    data: z.ZodMiniString<string>;
  }, z.core.$strip>]>>>;
};
/** Every command, by its `type`. The checks, the types and the JSON Schema follow from this and from responses.ts. */
declare const COMMANDS: {
  open: {
    about: string;
    input: () => {
      resume: z.ZodMiniOptional<z.ZodMiniString<string>>;
      latest: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      pick: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      /** With no model or key, questions lead through setting one up. */
      guided: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      /** Goes on exactly where a killed process left off: in its mode, under its limits, with its queue. */
      pickUp: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
    };
  };
  subscribe: {
    about: string;
    input: () => {
      after: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    };
    immediate: true;
  };
  cancel: {
    about: string;
    input: () => {
      commandId: z.ZodMiniUnion<readonly [z.ZodMiniString<string>, z.ZodMiniNumber<number>]>;
    };
    immediate: true;
  };
  prompt: {
    about: string;
    input: () => {
      message: z.ZodMiniString<string>;
      images: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
        type: z.ZodMiniOptional<z.ZodMiniLiteral<"image">>;
        mimeType: z.ZodMiniString<string>;
        data: z.ZodMiniString<string>;
      }, z.core.$strict>>>;
      /** They follow the message, and nothing in them is a command. */
      attachments: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
        type: z.ZodMiniLiteral<"text">;
        text: z.ZodMiniString<string>;
      }, z.core.$strip>, z.ZodMiniObject<{
        type: z.ZodMiniLiteral<"image">;
        mimeType: z.ZodMiniString<string>;
        data: z.ZodMiniString<string>;
      }, z.core.$strip>]>>>;
      wait: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      literal: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      queue: z.ZodMiniOptional<z.ZodMiniEnum<{
        follow_up: "follow_up";
        steer: "steer";
      }>>;
      /** A JSON Schema. The run ends with a value that fits it, in its result's `structured`. */
      schema: z.ZodMiniOptional<z.ZodMiniRecord<z.ZodMiniString<string>, z.ZodMiniUnknown>>;
    };
  };
  steer: {
    about: string;
    input: typeof message;
  };
  follow_up: {
    about: string;
    input: typeof message;
  };
  abort: {
    about: string;
    input: typeof none;
  };
  interrupt: {
    about: string;
    input: typeof none;
    immediate: true;
  };
  clear_queue: {
    about: string;
    input: typeof none;
  };
  settle: {
    about: string;
    input: () => {
      tasks: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
    };
  };
  run_command: {
    about: string;
    input: () => {
      name: z.ZodMiniString<string>;
      args: z.ZodMiniOptional<z.ZodMiniString<string>>;
    };
  };
  run_shell: {
    about: string;
    input: () => {
      command: z.ZodMiniString<string>;
      private: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      ran: z.ZodMiniOptional<z.ZodMiniObject<{
        output: z.ZodMiniString<string>;
        exitCode: z.ZodMiniNullable<z.ZodMiniInt>;
      }, z.core.$strict>>;
    };
  };
  get_requests: {
    about: string;
    input: typeof none;
    immediate: true;
  };
  permission_response: {
    about: string;
    input: () => {
      requestId: z.ZodMiniString<string>;
      decision: z.ZodMiniEnum<{
        allow: "allow";
        allow_session: "allow_session";
        always: "always";
        deny: "deny";
      }>;
      note: z.ZodMiniOptional<z.ZodMiniString<string>>;
      input: z.ZodMiniOptional<z.ZodMiniRecord<z.ZodMiniString<string>, z.ZodMiniUnknown>>;
      rules: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
    };
    immediate: true;
  };
  question_response: {
    about: string;
    input: () => {
      requestId: z.ZodMiniString<string>;
      answer: z.ZodMiniOptional<z.ZodMiniString<string>>;
    };
    immediate: true;
  };
  set_attendance: {
    about: string;
    input: () => {
      attendance: z.ZodMiniEnum<{
        ask: "ask";
        deny: "deny";
        wait: "wait";
      }>;
    };
    immediate: true;
  };
  set_callbacks: {
    about: string;
    input: () => {
      tools: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
        name: z.ZodMiniString<string>;
        description: z.ZodMiniOptional<z.ZodMiniString<string>>;
        parameters: z.ZodMiniOptional<z.ZodMiniRecord<z.ZodMiniString<string>, z.ZodMiniUnknown>>;
        permission: z.ZodMiniOptional<z.ZodMiniEnum<{
          execute: "execute";
          read: "read";
          write: "write";
        }>>;
        asks: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
        strict: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
        deferred: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
        guidelines: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
      }, z.core.$strict>>>;
      hooks: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
      memory: z.ZodMiniOptional<z.ZodMiniObject<{
        tool: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      }, z.core.$strict>>;
      approvals: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      questions: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
    };
  };
  callback_progress: {
    about: string;
    input: () => {
      requestId: z.ZodMiniString<string>;
      partial: z.ZodMiniString<string>;
    };
    immediate: true;
  };
  callback_response: {
    about: string;
    input: () => {
      requestId: z.ZodMiniString<string>;
      result: z.ZodMiniOptional<z.ZodMiniUnknown>;
      error: z.ZodMiniOptional<z.ZodMiniString<string>>;
    };
    immediate: true;
  };
  end_callbacks: {
    about: string;
    input: typeof none;
    immediate: true;
  };
  watch_subagents: {
    about: string;
    input: () => {
      enabled: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
    };
  };
  get_tools: {
    about: string;
    input: typeof none;
  };
  get_state: {
    about: string;
    input: typeof none;
  };
  get_messages: {
    about: string;
    input: () => {
      last: z.ZodMiniOptional<z.ZodMiniInt>;
    };
  };
  get_transcript: {
    about: string;
    input: typeof none;
  };
  get_commands: {
    about: string;
    input: typeof none;
  };
  get_models: {
    about: string;
    input: typeof none;
  };
  get_files: {
    about: string;
    input: typeof none;
  };
  get_image: {
    about: string;
    input: () => {
      path: z.ZodMiniString<string>;
    };
  };
  set_model: {
    about: string;
    input: () => {
      model: z.ZodMiniString<string>;
      duringRun: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
    };
  };
  set_thinking: {
    about: string;
    input: () => {
      level: z.ZodMiniOptional<z.ZodMiniEnum<{
        high: "high";
        low: "low";
        max: "max";
        medium: "medium";
        off: "off";
        xhigh: "xhigh";
      }>>;
      duringRun: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
    };
  };
  set_mode: {
    about: string;
    input: () => {
      mode: z.ZodMiniType<"auto-edit" | "bypass" | "default" | "dont-ask" | "full-auto" | "plan", "auto-edit" | "bypass" | "default" | "dont-ask" | "full-auto" | "plan", z.core.$ZodTypeInternals<"auto-edit" | "bypass" | "default" | "dont-ask" | "full-auto" | "plan", "auto-edit" | "bypass" | "default" | "dont-ask" | "full-auto" | "plan">>;
    };
  };
  get_sessions: {
    about: string;
    input: () => {
      all: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
    };
  };
  new_session: {
    about: string;
    input: typeof none;
  };
  resume: {
    about: string;
    input: () => {
      sessionId: z.ZodMiniOptional<z.ZodMiniString<string>>;
    };
  };
  fork: {
    about: string;
    input: () => {
      turn: z.ZodMiniOptional<z.ZodMiniInt>;
      name: z.ZodMiniOptional<z.ZodMiniString<string>>;
    };
  };
  compact: {
    about: string;
    input: () => {
      focus: z.ZodMiniOptional<z.ZodMiniString<string>>;
    };
  };
  get_turns: {
    about: string;
    input: typeof none;
  };
  drop_turn: {
    about: string;
    input: typeof none;
  };
  rewind: {
    about: string;
    input: () => {
      turn: z.ZodMiniOptional<z.ZodMiniInt>;
      restore: z.ZodMiniOptional<z.ZodMiniEnum<{
        both: "both";
        conversation: "conversation";
        files: "files";
      }>>;
      overwrite: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      dryRun: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      undo: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
    };
  };
  get_diff: {
    about: string;
    input: typeof none;
  };
  get_changes: {
    about: string;
    input: () => {
      turn: z.ZodMiniOptional<z.ZodMiniInt>;
      path: z.ZodMiniOptional<z.ZodMiniString<string>>;
    };
  };
  get_tree: {
    about: string;
    input: typeof none;
  };
  go_to_turn: {
    about: string;
    input: () => {
      number: z.ZodMiniInt;
    };
  };
  get_tasks: {
    about: string;
    input: typeof none;
  };
  get_task_output: {
    about: string;
    input: () => {
      taskId: z.ZodMiniString<string>;
    };
  };
  stop_task: {
    about: string;
    input: () => {
      taskId: z.ZodMiniString<string>;
    };
  };
  get_cards: {
    about: string;
    input: typeof none;
  };
  press_button: {
    about: string;
    input: () => {
      cardId: z.ZodMiniString<string>;
      buttonId: z.ZodMiniString<string>;
      confirmed: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
    };
  };
  call_tool: {
    about: string;
    input: typeof cardCall;
  };
  get_panels: {
    about: string;
    input: () => {
      changedFrom: z.ZodMiniOptional<z.ZodMiniString<string>>;
    };
    server: true;
  };
  get_panel: {
    about: string;
    input: () => {
      cwd: z.ZodMiniString<string>;
      changedFrom: z.ZodMiniOptional<z.ZodMiniString<string>>;
    };
    server: true;
  };
  set_panel: {
    about: string;
    input: () => {
      cwd: z.ZodMiniString<string>;
      modules: z.ZodMiniArray<z.ZodMiniString<string>>;
    };
    server: true;
  };
  call_panel_tool: {
    about: string;
    input: () => {
      cardId: z.ZodMiniString<string>;
      tool: z.ZodMiniString<string>;
      input: z.ZodMiniOptional<z.ZodMiniRecord<z.ZodMiniString<string>, z.ZodMiniUnknown>>;
      confirmed: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
      readOnly: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      cwd: z.ZodMiniString<string>;
    };
    server: true;
  };
  stop_panel_task: {
    about: string;
    input: () => {
      cwd: z.ZodMiniString<string>;
      taskId: z.ZodMiniString<string>;
    };
    server: true;
  };
  report_card_error: {
    about: string;
    input: () => {
      cardId: z.ZodMiniString<string>;
      build: z.ZodMiniString<string>;
      message: z.ZodMiniString<string>;
    };
    server: true;
  };
  get_jobs: {
    about: string;
    input: () => {
      all: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      changedFrom: z.ZodMiniOptional<z.ZodMiniString<string>>;
    };
    server: true;
  };
  get_job: {
    about: string;
    input: () => {
      sessionId: z.ZodMiniString<string>;
    };
    server: true;
  };
  get_matches: {
    about: string;
    input: () => {
      query: z.ZodMiniString<string>;
    };
    server: true;
  };
  get_history: {
    about: string;
    input: () => {
      sessionId: z.ZodMiniString<string>;
      before: z.ZodMiniOptional<z.ZodMiniInt>;
      last: z.ZodMiniOptional<z.ZodMiniInt>;
    };
    server: true;
  };
  get_folder: {
    about: string;
    input: () => {
      path: z.ZodMiniString<string>;
    };
    server: true;
  };
  get_spending: {
    about: string;
    input: () => {
      days: z.ZodMiniInt;
    };
    server: true;
  };
  start: {
    about: string;
    input: () => {
      images: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
        type: z.ZodMiniOptional<z.ZodMiniLiteral<"image">>;
        mimeType: z.ZodMiniString<string>;
        data: z.ZodMiniString<string>;
      }, z.core.$strict>>>;
      /** They follow the message, and nothing in them is a command. */
      attachments: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
        type: z.ZodMiniLiteral<"text">;
        text: z.ZodMiniString<string>;
      }, z.core.$strip>, z.ZodMiniObject<{
        type: z.ZodMiniLiteral<"image">;
        mimeType: z.ZodMiniString<string>;
        data: z.ZodMiniString<string>;
      }, z.core.$strip>]>>>;
      mode: z.ZodMiniOptional<z.ZodMiniType<"auto-edit" | "bypass" | "default" | "dont-ask" | "full-auto" | "plan", "auto-edit" | "bypass" | "default" | "dont-ask" | "full-auto" | "plan", z.core.$ZodTypeInternals<"auto-edit" | "bypass" | "default" | "dont-ask" | "full-auto" | "plan", "auto-edit" | "bypass" | "default" | "dont-ask" | "full-auto" | "plan">>>;
      model: z.ZodMiniOptional<z.ZodMiniString<string>>;
      name: z.ZodMiniOptional<z.ZodMiniString<string>>;
      worktree: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      limits: z.ZodMiniOptional<z.ZodMiniObject<{
        maxTurns: z.ZodMiniOptional<z.ZodMiniInt>;
        maxCostUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
        maxTotalTokens: z.ZodMiniOptional<z.ZodMiniInt>;
        maxTimeMs: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      }, z.core.$strict>>;
      /** More of them, as on the command line. */
      flags: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
      cwd: z.ZodMiniString<string>;
      message: z.ZodMiniOptional<z.ZodMiniString<string>>;
      literal: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      schema: z.ZodMiniOptional<z.ZodMiniRecord<z.ZodMiniString<string>, z.ZodMiniUnknown>>;
      resume: z.ZodMiniOptional<z.ZodMiniString<string>>;
      pickUp: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
    };
    server: true;
  };
  unsubscribe: {
    about: string;
    input: () => {
      sessionId: z.ZodMiniString<string>;
    };
    server: true;
  };
  resume_job: {
    about: string;
    input: () => {
      sessionId: z.ZodMiniString<string>;
    };
    server: true;
  };
  stop_job: {
    about: string;
    input: () => {
      sessionId: z.ZodMiniString<string>;
    };
    server: true;
  };
  rename_job: {
    about: string;
    input: () => {
      sessionId: z.ZodMiniString<string>;
      name: z.ZodMiniString<string>;
    };
    server: true;
  };
  remove_job: {
    about: string;
    input: () => {
      sessionId: z.ZodMiniString<string>;
    };
    server: true;
  };
  identify: {
    about: string;
    input: () => {
      env: z.ZodMiniRecord<z.ZodMiniString<string>, z.ZodMiniString<string>>;
      pid: z.ZodMiniOptional<z.ZodMiniInt>;
    };
    server: true;
  };
  get_server: {
    about: string;
    input: typeof none;
    server: true;
  };
  open_page: {
    about: string;
    input: () => {
      listen: z.ZodMiniOptional<z.ZodMiniString<string>>;
    };
    server: true;
  };
  get_schedules: {
    about: string;
    input: typeof none;
    server: true;
  };
  add_schedule: {
    about: string;
    input: () => {
      mode: z.ZodMiniOptional<z.ZodMiniType<"auto-edit" | "bypass" | "default" | "dont-ask" | "full-auto" | "plan", "auto-edit" | "bypass" | "default" | "dont-ask" | "full-auto" | "plan", z.core.$ZodTypeInternals<"auto-edit" | "bypass" | "default" | "dont-ask" | "full-auto" | "plan", "auto-edit" | "bypass" | "default" | "dont-ask" | "full-auto" | "plan">>>;
      model: z.ZodMiniOptional<z.ZodMiniString<string>>;
      name: z.ZodMiniOptional<z.ZodMiniString<string>>;
      worktree: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      limits: z.ZodMiniOptional<z.ZodMiniObject<{
        maxTurns: z.ZodMiniOptional<z.ZodMiniInt>;
        maxCostUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
        maxTotalTokens: z.ZodMiniOptional<z.ZodMiniInt>;
        maxTimeMs: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      }, z.core.$strict>>;
      /** More of them, as on the command line. */
      flags: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
      cron: z.ZodMiniString<string>;
      timeZone: z.ZodMiniOptional<z.ZodMiniString<string>>;
      cwd: z.ZodMiniString<string>;
      message: z.ZodMiniString<string>;
    };
    server: true;
  };
  set_schedule: {
    about: string;
    input: () => {
      scheduleId: z.ZodMiniString<string>;
      paused: z.ZodMiniBoolean<boolean>;
    };
    server: true;
  };
  remove_schedule: {
    about: string;
    input: () => {
      scheduleId: z.ZodMiniString<string>;
    };
    server: true;
  };
  reload_schedules: {
    about: string;
    input: typeof none;
    server: true;
  };
  run_schedule: {
    about: string;
    input: () => {
      scheduleId: z.ZodMiniString<string>;
    };
    server: true;
  };
};
type CommandType = keyof typeof COMMANDS;
type ShapeOf<T extends CommandType> = ReturnType<(typeof COMMANDS)[T]["input"]>;
/** A command's fields, besides `id` and `type`. */
type Fields<T extends CommandType> = keyof ShapeOf<T> extends never ? Record<never, never> : z.input<z.ZodMiniObject<ShapeOf<T>, z.core.$strict>>;
/** The `data` of each command's response. */
declare const RESPONSES: {
  open: z.ZodMiniObject<{
    sessionId: z.ZodMiniString<string>;
    sessionFile: z.ZodMiniOptional<z.ZodMiniString<string>>;
    name: z.ZodMiniOptional<z.ZodMiniString<string>>;
    title: z.ZodMiniString<string>;
    cwd: z.ZodMiniString<string>;
    model: z.ZodMiniString<string>;
    thinking: z.ZodMiniOptional<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    thinkingLevels: z.ZodMiniArray<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    mode: z.ZodMiniEnum<{
      "auto-edit": "auto-edit";
      bypass: "bypass";
      default: "default";
      "dont-ask": "dont-ask";
      "full-auto": "full-auto";
      plan: "plan";
    }>;
    limits: z.ZodMiniObject<{
      maxTurns: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxCostUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTotalTokens: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTimeMs: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>;
    running: z.ZodMiniBoolean<boolean>;
    queued: z.ZodMiniObject<{
      steering: z.ZodMiniArray<z.ZodMiniString<string>>;
      followUps: z.ZodMiniArray<z.ZodMiniString<string>>;
    }, z.core.$strip>;
    messageCount: z.ZodMiniNumber<number>;
    contextTokens: z.ZodMiniNumber<number>;
    contextWindow: z.ZodMiniNumber<number>;
    usage: z.ZodMiniObject<{
      inputTokens: z.ZodMiniNumber<number>;
      outputTokens: z.ZodMiniNumber<number>;
      cacheReadTokens: z.ZodMiniNumber<number>;
      cacheWriteTokens: z.ZodMiniNumber<number>;
      estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
      totalTokens: z.ZodMiniNumber<number>;
    }, z.core.$strip>;
    costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
  }, z.core.$strip>;
  subscribe: z.ZodMiniObject<{}, z.core.$strip>;
  cancel: z.ZodMiniObject<{}, z.core.$strip>;
  prompt: z.ZodMiniObject<{
    text: z.ZodMiniOptional<z.ZodMiniString<string>>;
    format: z.ZodMiniOptional<z.ZodMiniEnum<{
      diff: "diff";
      markdown: "markdown";
      plain: "plain";
    }>>;
    draft: z.ZodMiniOptional<z.ZodMiniString<string>>;
    status: z.ZodMiniEnum<{
      handled: "handled";
      queued: "queued";
      settled: "settled";
      started: "started";
    }>;
    result: z.ZodMiniOptional<z.ZodMiniObject<{
      sessionId: z.ZodMiniString<string>;
      model: z.ZodMiniString<string>;
      text: z.ZodMiniString<string>;
      stopReason: z.ZodMiniEnum<{
        aborted: "aborted";
        budget: "budget";
        completed: "completed";
        error: "error";
        "max-turns": "max-turns";
        "text-loop-recovery": "text-loop-recovery";
        truncated: "truncated";
      }>;
      error: z.ZodMiniOptional<z.ZodMiniString<string>>;
      errorKind: z.ZodMiniOptional<z.ZodMiniEnum<{
        auth: "auth";
        config: "config";
        context: "context";
        hook: "hook";
        interrupted: "interrupted";
        limit: "limit";
        loop: "loop";
        "no-answer": "no-answer";
        other: "other";
        quota: "quota";
        refused: "refused";
        rejected: "rejected";
        session: "session";
        storage: "storage";
        unavailable: "unavailable";
        usage: "usage";
        verify: "verify";
      }>>;
      warnings: z.ZodMiniArray<z.ZodMiniString<string>>;
      durationMs: z.ZodMiniNumber<number>;
      changedFiles: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
      branch: z.ZodMiniOptional<z.ZodMiniString<string>>;
      turnCount: z.ZodMiniNumber<number>;
      toolCallCount: z.ZodMiniNumber<number>;
      deniedTools: z.ZodMiniArray<z.ZodMiniObject<{
        toolName: z.ZodMiniString<string>;
        reason: z.ZodMiniString<string>;
      }, z.core.$strip>>;
      usage: z.ZodMiniObject<{
        inputTokens: z.ZodMiniNumber<number>;
        outputTokens: z.ZodMiniNumber<number>;
        cacheReadTokens: z.ZodMiniNumber<number>;
        cacheWriteTokens: z.ZodMiniNumber<number>;
        estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
        totalTokens: z.ZodMiniNumber<number>;
      }, z.core.$strip>;
      costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      structured: z.ZodMiniOptional<z.ZodMiniUnknown>;
      agents: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
        sessionId: z.ZodMiniString<string>;
        label: z.ZodMiniString<string>;
        depth: z.ZodMiniNumber<number>;
        text: z.ZodMiniString<string>;
        stopReason: z.ZodMiniEnum<{
          aborted: "aborted";
          budget: "budget";
          completed: "completed";
          error: "error";
          "max-turns": "max-turns";
          "text-loop-recovery": "text-loop-recovery";
          truncated: "truncated";
        }>;
        error: z.ZodMiniOptional<z.ZodMiniString<string>>;
        usage: z.ZodMiniObject<{
          inputTokens: z.ZodMiniNumber<number>;
          outputTokens: z.ZodMiniNumber<number>;
          cacheReadTokens: z.ZodMiniNumber<number>;
          cacheWriteTokens: z.ZodMiniNumber<number>;
          estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
          totalTokens: z.ZodMiniNumber<number>;
        }, z.core.$strip>;
        costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
        branch: z.ZodMiniOptional<z.ZodMiniString<string>>;
      }, z.core.$strip>>>;
    }, z.core.$strip>>;
  }, z.core.$strip>;
  steer: z.ZodMiniObject<{
    status: z.ZodMiniEnum<{
      queued: "queued";
      started: "started";
    }>;
  }, z.core.$strip>;
  follow_up: z.ZodMiniObject<{
    status: z.ZodMiniEnum<{
      queued: "queued";
      started: "started";
    }>;
  }, z.core.$strip>;
  abort: z.ZodMiniObject<{
    unsent: z.ZodMiniArray<z.ZodMiniString<string>>;
  }, z.core.$strip>;
  interrupt: z.ZodMiniObject<{}, z.core.$strip>;
  clear_queue: z.ZodMiniObject<{
    unsent: z.ZodMiniArray<z.ZodMiniString<string>>;
  }, z.core.$strip>;
  settle: z.ZodMiniObject<{}, z.core.$strip>;
  run_command: z.ZodMiniObject<{
    text: z.ZodMiniOptional<z.ZodMiniString<string>>;
    format: z.ZodMiniOptional<z.ZodMiniEnum<{
      diff: "diff";
      markdown: "markdown";
      plain: "plain";
    }>>;
    prompt: z.ZodMiniOptional<z.ZodMiniString<string>>;
    draft: z.ZodMiniOptional<z.ZodMiniString<string>>;
  }, z.core.$strip>;
  run_shell: z.ZodMiniObject<{
    output: z.ZodMiniString<string>;
    failed: z.ZodMiniBoolean<boolean>;
  }, z.core.$strip>;
  get_requests: z.ZodMiniObject<{
    requests: z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
      requestId: z.ZodMiniString<string>;
      toolName: z.ZodMiniString<string>;
      category: z.ZodMiniOptional<z.ZodMiniEnum<{
        agent: "agent";
        command: "command";
        edit: "edit";
        fetch: "fetch";
        lookup: "lookup";
        plan: "plan";
        question: "question";
        read: "read";
        script: "script";
        search: "search";
      }>>;
      input: z.ZodMiniUnknown;
      reason: z.ZodMiniEnum<{
        dangerous: "dangerous";
        hook: "hook";
        mode: "mode";
      }>;
      hookReason: z.ZodMiniOptional<z.ZodMiniString<string>>;
      preview: z.ZodMiniObject<{
        facts: z.ZodMiniArray<z.ZodMiniString<string>>;
        question: z.ZodMiniOptional<z.ZodMiniString<string>>;
        diff: z.ZodMiniOptional<z.ZodMiniString<string>>;
        translations: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
          en: z.ZodMiniString<string>;
          zh: z.ZodMiniString<string>;
        }, z.core.$strip>>>;
      }, z.core.$strip>;
      rules: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
      isPlainEdit: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      context: z.ZodMiniObject<{
        depth: z.ZodMiniNumber<number>;
        toolCallId: z.ZodMiniString<string>;
        parentToolCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
        taskCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
      }, z.core.$strip>;
      type: z.ZodMiniLiteral<"permission_request">;
    }, z.core.$strip>, z.ZodMiniObject<{
      title: z.ZodMiniString<string>;
      body: z.ZodMiniOptional<z.ZodMiniString<string>>;
      options: z.ZodMiniArray<z.ZodMiniObject<{
        value: z.ZodMiniString<string>;
        label: z.ZodMiniString<string>;
        description: z.ZodMiniOptional<z.ZodMiniString<string>>;
      }, z.core.$strip>>;
      freeText: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      secret: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
      toolCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
      kind: z.ZodMiniOptional<z.ZodMiniLiteral<"plan">>;
      current: z.ZodMiniOptional<z.ZodMiniString<string>>;
      type: z.ZodMiniLiteral<"question_request">;
      requestId: z.ZodMiniString<string>;
    }, z.core.$strip>]>>;
  }, z.core.$strip>;
  permission_response: z.ZodMiniObject<{}, z.core.$strip>;
  question_response: z.ZodMiniObject<{}, z.core.$strip>;
  set_attendance: z.ZodMiniObject<{}, z.core.$strip>;
  set_callbacks: z.ZodMiniObject<{}, z.core.$strip>;
  callback_progress: z.ZodMiniObject<{}, z.core.$strip>;
  callback_response: z.ZodMiniObject<{}, z.core.$strip>;
  end_callbacks: z.ZodMiniObject<{}, z.core.$strip>;
  watch_subagents: z.ZodMiniObject<{}, z.core.$strip>;
  get_tools: z.ZodMiniObject<{
    tools: z.ZodMiniArray<z.ZodMiniObject<{
      name: z.ZodMiniString<string>;
      description: z.ZodMiniString<string>;
      parameters: z.ZodMiniRecord<z.ZodMiniString<string>, z.ZodMiniUnknown>;
      permission: z.ZodMiniString<string>;
      deferred: z.ZodMiniBoolean<boolean>;
    }, z.core.$strip>>;
  }, z.core.$strip>;
  get_state: z.ZodMiniObject<{
    sessionId: z.ZodMiniString<string>;
    sessionFile: z.ZodMiniOptional<z.ZodMiniString<string>>;
    name: z.ZodMiniOptional<z.ZodMiniString<string>>;
    title: z.ZodMiniString<string>;
    cwd: z.ZodMiniString<string>;
    model: z.ZodMiniString<string>;
    thinking: z.ZodMiniOptional<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    thinkingLevels: z.ZodMiniArray<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    mode: z.ZodMiniEnum<{
      "auto-edit": "auto-edit";
      bypass: "bypass";
      default: "default";
      "dont-ask": "dont-ask";
      "full-auto": "full-auto";
      plan: "plan";
    }>;
    limits: z.ZodMiniObject<{
      maxTurns: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxCostUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTotalTokens: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTimeMs: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>;
    running: z.ZodMiniBoolean<boolean>;
    queued: z.ZodMiniObject<{
      steering: z.ZodMiniArray<z.ZodMiniString<string>>;
      followUps: z.ZodMiniArray<z.ZodMiniString<string>>;
    }, z.core.$strip>;
    messageCount: z.ZodMiniNumber<number>;
    contextTokens: z.ZodMiniNumber<number>;
    contextWindow: z.ZodMiniNumber<number>;
    usage: z.ZodMiniObject<{
      inputTokens: z.ZodMiniNumber<number>;
      outputTokens: z.ZodMiniNumber<number>;
      cacheReadTokens: z.ZodMiniNumber<number>;
      cacheWriteTokens: z.ZodMiniNumber<number>;
      estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
      totalTokens: z.ZodMiniNumber<number>;
    }, z.core.$strip>;
    costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
  }, z.core.$strip>;
  get_messages: z.ZodMiniObject<{
    messages: z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
      role: z.ZodMiniLiteral<"user">;
      content: z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
        type: z.ZodMiniLiteral<"text">;
        text: z.ZodMiniString<string>;
      }, z.core.$strip>, z.ZodMiniObject<{
        type: z.ZodMiniLiteral<"image">;
        mimeType: z.ZodMiniString<string>;
        data: z.ZodMiniString<string>;
      }, z.core.$strip>]>>;
      origin: z.ZodMiniOptional<z.ZodMiniString<string>>;
    }, z.core.$strip>, z.ZodMiniObject<{
      role: z.ZodMiniLiteral<"assistant">;
      content: z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
        type: z.ZodMiniLiteral<"text">;
        text: z.ZodMiniString<string>;
      }, z.core.$strip>, z.ZodMiniObject<{
        type: z.ZodMiniLiteral<"thinking">;
        text: z.ZodMiniString<string>;
      }, z.core.$strip>, z.ZodMiniObject<{
        type: z.ZodMiniLiteral<"toolCall">;
        id: z.ZodMiniString<string>;
        name: z.ZodMiniString<string>;
        input: z.ZodMiniUnknown;
      }, z.core.$strip>]>>;
    }, z.core.$strip>, z.ZodMiniObject<{
      role: z.ZodMiniLiteral<"tool">;
      toolCallId: z.ZodMiniString<string>;
      toolName: z.ZodMiniString<string>;
      content: z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
        type: z.ZodMiniLiteral<"text">;
        text: z.ZodMiniString<string>;
      }, z.core.$strip>, z.ZodMiniObject<{
        type: z.ZodMiniLiteral<"image">;
        mimeType: z.ZodMiniString<string>;
        data: z.ZodMiniString<string>;
      }, z.core.$strip>]>>;
      isError: z.ZodMiniBoolean<boolean>;
      details: z.ZodMiniOptional<z.ZodMiniUnknown>;
    }, z.core.$strip>]>>;
  }, z.core.$strip>;
  get_transcript: z.ZodMiniObject<{
    items: z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
      kind: z.ZodMiniLiteral<"prompt">;
      text: z.ZodMiniString<string>;
      images: z.ZodMiniNumber<number>;
      origin: z.ZodMiniOptional<z.ZodMiniString<string>>;
    }, z.core.$strip>, z.ZodMiniObject<{
      kind: z.ZodMiniLiteral<"reply">;
      thinking: z.ZodMiniString<string>;
      text: z.ZodMiniString<string>;
      streaming: z.ZodMiniBoolean<boolean>;
    }, z.core.$strip>, z.ZodMiniObject<{
      toolCallId: z.ZodMiniString<string>;
      toolName: z.ZodMiniString<string>;
      category: z.ZodMiniOptional<z.ZodMiniEnum<{
        agent: "agent";
        command: "command";
        edit: "edit";
        fetch: "fetch";
        lookup: "lookup";
        plan: "plan";
        question: "question";
        read: "read";
        script: "script";
        search: "search";
      }>>;
      parentToolCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
      input: z.ZodMiniUnknown;
      label: z.ZodMiniOptional<z.ZodMiniString<string>>;
      kind: z.ZodMiniLiteral<"call">;
      partial: z.ZodMiniOptional<z.ZodMiniString<string>>;
      end: z.ZodMiniOptional<z.ZodMiniObject<{
        result: z.ZodMiniObject<{
          content: z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
            type: z.ZodMiniLiteral<"text">;
            text: z.ZodMiniString<string>;
          }, z.core.$strip>, z.ZodMiniObject<{
            type: z.ZodMiniLiteral<"image">;
            mimeType: z.ZodMiniString<string>;
            data: z.ZodMiniString<string>;
          }, z.core.$strip>]>>;
          details: z.ZodMiniOptional<z.ZodMiniUnknown>;
        }, z.core.$strip>;
        isError: z.ZodMiniBoolean<boolean>;
        durationMs: z.ZodMiniNumber<number>;
      }, z.core.$strip>>;
    }, z.core.$strip>, z.ZodMiniObject<{
      level: z.ZodMiniEnum<{
        error: "error";
        info: "info";
        warn: "warn";
      }>;
      message: z.ZodMiniString<string>;
      kind: z.ZodMiniLiteral<"notice">;
    }, z.core.$strip>]>>;
  }, z.core.$strip>;
  get_commands: z.ZodMiniObject<{
    commands: z.ZodMiniArray<z.ZodMiniObject<{
      name: z.ZodMiniString<string>;
      description: z.ZodMiniString<string>;
      argumentHint: z.ZodMiniOptional<z.ZodMiniString<string>>;
    }, z.core.$strip>>;
  }, z.core.$strip>;
  get_models: z.ZodMiniObject<{
    models: z.ZodMiniArray<z.ZodMiniObject<{
      model: z.ZodMiniString<string>;
      contextWindow: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      description: z.ZodMiniString<string>;
    }, z.core.$strip>>;
  }, z.core.$strip>;
  get_files: z.ZodMiniObject<{
    paths: z.ZodMiniArray<z.ZodMiniString<string>>;
  }, z.core.$strip>;
  get_image: z.ZodMiniObject<{
    image: z.ZodMiniOptional<z.ZodMiniObject<{
      mimeType: z.ZodMiniString<string>;
      data: z.ZodMiniString<string>;
    }, z.core.$strip>>;
  }, z.core.$strip>;
  set_model: z.ZodMiniObject<{
    sessionId: z.ZodMiniString<string>;
    sessionFile: z.ZodMiniOptional<z.ZodMiniString<string>>;
    name: z.ZodMiniOptional<z.ZodMiniString<string>>;
    title: z.ZodMiniString<string>;
    cwd: z.ZodMiniString<string>;
    model: z.ZodMiniString<string>;
    thinking: z.ZodMiniOptional<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    thinkingLevels: z.ZodMiniArray<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    mode: z.ZodMiniEnum<{
      "auto-edit": "auto-edit";
      bypass: "bypass";
      default: "default";
      "dont-ask": "dont-ask";
      "full-auto": "full-auto";
      plan: "plan";
    }>;
    limits: z.ZodMiniObject<{
      maxTurns: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxCostUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTotalTokens: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTimeMs: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>;
    running: z.ZodMiniBoolean<boolean>;
    queued: z.ZodMiniObject<{
      steering: z.ZodMiniArray<z.ZodMiniString<string>>;
      followUps: z.ZodMiniArray<z.ZodMiniString<string>>;
    }, z.core.$strip>;
    messageCount: z.ZodMiniNumber<number>;
    contextTokens: z.ZodMiniNumber<number>;
    contextWindow: z.ZodMiniNumber<number>;
    usage: z.ZodMiniObject<{
      inputTokens: z.ZodMiniNumber<number>;
      outputTokens: z.ZodMiniNumber<number>;
      cacheReadTokens: z.ZodMiniNumber<number>;
      cacheWriteTokens: z.ZodMiniNumber<number>;
      estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
      totalTokens: z.ZodMiniNumber<number>;
    }, z.core.$strip>;
    costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
  }, z.core.$strip>;
  set_thinking: z.ZodMiniObject<{
    sessionId: z.ZodMiniString<string>;
    sessionFile: z.ZodMiniOptional<z.ZodMiniString<string>>;
    name: z.ZodMiniOptional<z.ZodMiniString<string>>;
    title: z.ZodMiniString<string>;
    cwd: z.ZodMiniString<string>;
    model: z.ZodMiniString<string>;
    thinking: z.ZodMiniOptional<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    thinkingLevels: z.ZodMiniArray<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    mode: z.ZodMiniEnum<{
      "auto-edit": "auto-edit";
      bypass: "bypass";
      default: "default";
      "dont-ask": "dont-ask";
      "full-auto": "full-auto";
      plan: "plan";
    }>;
    limits: z.ZodMiniObject<{
      maxTurns: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxCostUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTotalTokens: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTimeMs: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>;
    running: z.ZodMiniBoolean<boolean>;
    queued: z.ZodMiniObject<{
      steering: z.ZodMiniArray<z.ZodMiniString<string>>;
      followUps: z.ZodMiniArray<z.ZodMiniString<string>>;
    }, z.core.$strip>;
    messageCount: z.ZodMiniNumber<number>;
    contextTokens: z.ZodMiniNumber<number>;
    contextWindow: z.ZodMiniNumber<number>;
    usage: z.ZodMiniObject<{
      inputTokens: z.ZodMiniNumber<number>;
      outputTokens: z.ZodMiniNumber<number>;
      cacheReadTokens: z.ZodMiniNumber<number>;
      cacheWriteTokens: z.ZodMiniNumber<number>;
      estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
      totalTokens: z.ZodMiniNumber<number>;
    }, z.core.$strip>;
    costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
  }, z.core.$strip>;
  set_mode: z.ZodMiniObject<{
    sessionId: z.ZodMiniString<string>;
    sessionFile: z.ZodMiniOptional<z.ZodMiniString<string>>;
    name: z.ZodMiniOptional<z.ZodMiniString<string>>;
    title: z.ZodMiniString<string>;
    cwd: z.ZodMiniString<string>;
    model: z.ZodMiniString<string>;
    thinking: z.ZodMiniOptional<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    thinkingLevels: z.ZodMiniArray<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    mode: z.ZodMiniEnum<{
      "auto-edit": "auto-edit";
      bypass: "bypass";
      default: "default";
      "dont-ask": "dont-ask";
      "full-auto": "full-auto";
      plan: "plan";
    }>;
    limits: z.ZodMiniObject<{
      maxTurns: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxCostUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTotalTokens: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTimeMs: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>;
    running: z.ZodMiniBoolean<boolean>;
    queued: z.ZodMiniObject<{
      steering: z.ZodMiniArray<z.ZodMiniString<string>>;
      followUps: z.ZodMiniArray<z.ZodMiniString<string>>;
    }, z.core.$strip>;
    messageCount: z.ZodMiniNumber<number>;
    contextTokens: z.ZodMiniNumber<number>;
    contextWindow: z.ZodMiniNumber<number>;
    usage: z.ZodMiniObject<{
      inputTokens: z.ZodMiniNumber<number>;
      outputTokens: z.ZodMiniNumber<number>;
      cacheReadTokens: z.ZodMiniNumber<number>;
      cacheWriteTokens: z.ZodMiniNumber<number>;
      estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
      totalTokens: z.ZodMiniNumber<number>;
    }, z.core.$strip>;
    costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
  }, z.core.$strip>;
  get_sessions: z.ZodMiniObject<{
    sessions: z.ZodMiniArray<z.ZodMiniObject<{
      id: z.ZodMiniString<string>;
      file: z.ZodMiniString<string>;
      cwd: z.ZodMiniString<string>;
      title: z.ZodMiniString<string>;
      name: z.ZodMiniOptional<z.ZodMiniString<string>>;
      createdAt: z.ZodMiniString<string>;
      updatedAt: z.ZodMiniString<string>;
    }, z.core.$strip>>;
  }, z.core.$strip>;
  new_session: z.ZodMiniObject<{
    sessionId: z.ZodMiniString<string>;
    sessionFile: z.ZodMiniOptional<z.ZodMiniString<string>>;
    name: z.ZodMiniOptional<z.ZodMiniString<string>>;
    title: z.ZodMiniString<string>;
    cwd: z.ZodMiniString<string>;
    model: z.ZodMiniString<string>;
    thinking: z.ZodMiniOptional<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    thinkingLevels: z.ZodMiniArray<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    mode: z.ZodMiniEnum<{
      "auto-edit": "auto-edit";
      bypass: "bypass";
      default: "default";
      "dont-ask": "dont-ask";
      "full-auto": "full-auto";
      plan: "plan";
    }>;
    limits: z.ZodMiniObject<{
      maxTurns: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxCostUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTotalTokens: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTimeMs: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>;
    running: z.ZodMiniBoolean<boolean>;
    queued: z.ZodMiniObject<{
      steering: z.ZodMiniArray<z.ZodMiniString<string>>;
      followUps: z.ZodMiniArray<z.ZodMiniString<string>>;
    }, z.core.$strip>;
    messageCount: z.ZodMiniNumber<number>;
    contextTokens: z.ZodMiniNumber<number>;
    contextWindow: z.ZodMiniNumber<number>;
    usage: z.ZodMiniObject<{
      inputTokens: z.ZodMiniNumber<number>;
      outputTokens: z.ZodMiniNumber<number>;
      cacheReadTokens: z.ZodMiniNumber<number>;
      cacheWriteTokens: z.ZodMiniNumber<number>;
      estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
      totalTokens: z.ZodMiniNumber<number>;
    }, z.core.$strip>;
    costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
  }, z.core.$strip>;
  resume: z.ZodMiniObject<{
    sessionId: z.ZodMiniString<string>;
    sessionFile: z.ZodMiniOptional<z.ZodMiniString<string>>;
    name: z.ZodMiniOptional<z.ZodMiniString<string>>;
    title: z.ZodMiniString<string>;
    cwd: z.ZodMiniString<string>;
    model: z.ZodMiniString<string>;
    thinking: z.ZodMiniOptional<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    thinkingLevels: z.ZodMiniArray<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    mode: z.ZodMiniEnum<{
      "auto-edit": "auto-edit";
      bypass: "bypass";
      default: "default";
      "dont-ask": "dont-ask";
      "full-auto": "full-auto";
      plan: "plan";
    }>;
    limits: z.ZodMiniObject<{
      maxTurns: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxCostUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTotalTokens: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTimeMs: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>;
    running: z.ZodMiniBoolean<boolean>;
    queued: z.ZodMiniObject<{
      steering: z.ZodMiniArray<z.ZodMiniString<string>>;
      followUps: z.ZodMiniArray<z.ZodMiniString<string>>;
    }, z.core.$strip>;
    messageCount: z.ZodMiniNumber<number>;
    contextTokens: z.ZodMiniNumber<number>;
    contextWindow: z.ZodMiniNumber<number>;
    usage: z.ZodMiniObject<{
      inputTokens: z.ZodMiniNumber<number>;
      outputTokens: z.ZodMiniNumber<number>;
      cacheReadTokens: z.ZodMiniNumber<number>;
      cacheWriteTokens: z.ZodMiniNumber<number>;
      estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
      totalTokens: z.ZodMiniNumber<number>;
    }, z.core.$strip>;
    costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
  }, z.core.$strip>;
  fork: z.ZodMiniObject<{
    sessionId: z.ZodMiniString<string>;
    sessionFile: z.ZodMiniOptional<z.ZodMiniString<string>>;
    name: z.ZodMiniOptional<z.ZodMiniString<string>>;
    title: z.ZodMiniString<string>;
    cwd: z.ZodMiniString<string>;
    model: z.ZodMiniString<string>;
    thinking: z.ZodMiniOptional<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    thinkingLevels: z.ZodMiniArray<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    mode: z.ZodMiniEnum<{
      "auto-edit": "auto-edit";
      bypass: "bypass";
      default: "default";
      "dont-ask": "dont-ask";
      "full-auto": "full-auto";
      plan: "plan";
    }>;
    limits: z.ZodMiniObject<{
      maxTurns: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxCostUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTotalTokens: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTimeMs: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>;
    running: z.ZodMiniBoolean<boolean>;
    queued: z.ZodMiniObject<{
      steering: z.ZodMiniArray<z.ZodMiniString<string>>;
      followUps: z.ZodMiniArray<z.ZodMiniString<string>>;
    }, z.core.$strip>;
    messageCount: z.ZodMiniNumber<number>;
    contextTokens: z.ZodMiniNumber<number>;
    contextWindow: z.ZodMiniNumber<number>;
    usage: z.ZodMiniObject<{
      inputTokens: z.ZodMiniNumber<number>;
      outputTokens: z.ZodMiniNumber<number>;
      cacheReadTokens: z.ZodMiniNumber<number>;
      cacheWriteTokens: z.ZodMiniNumber<number>;
      estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
      totalTokens: z.ZodMiniNumber<number>;
    }, z.core.$strip>;
    costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    parentSession: z.ZodMiniString<string>;
    prompt: z.ZodMiniOptional<z.ZodMiniString<string>>;
  }, z.core.$strip>;
  compact: z.ZodMiniUnion<readonly [z.ZodMiniObject<{
    compacted: z.ZodMiniLiteral<true>;
    tokensBefore: z.ZodMiniNumber<number>;
    tokensAfter: z.ZodMiniNumber<number>;
    summary: z.ZodMiniString<string>;
  }, z.core.$strip>, z.ZodMiniObject<{
    compacted: z.ZodMiniLiteral<false>;
    reason: z.ZodMiniString<string>;
  }, z.core.$strip>]>;
  get_turns: z.ZodMiniObject<{
    turns: z.ZodMiniArray<z.ZodMiniObject<{
      turn: z.ZodMiniNumber<number>;
      prompt: z.ZodMiniString<string>;
      time: z.ZodMiniString<string>;
    }, z.core.$strip>>;
  }, z.core.$strip>;
  drop_turn: z.ZodMiniObject<{
    sessionId: z.ZodMiniString<string>;
    sessionFile: z.ZodMiniOptional<z.ZodMiniString<string>>;
    name: z.ZodMiniOptional<z.ZodMiniString<string>>;
    title: z.ZodMiniString<string>;
    cwd: z.ZodMiniString<string>;
    model: z.ZodMiniString<string>;
    thinking: z.ZodMiniOptional<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    thinkingLevels: z.ZodMiniArray<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    mode: z.ZodMiniEnum<{
      "auto-edit": "auto-edit";
      bypass: "bypass";
      default: "default";
      "dont-ask": "dont-ask";
      "full-auto": "full-auto";
      plan: "plan";
    }>;
    limits: z.ZodMiniObject<{
      maxTurns: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxCostUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTotalTokens: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTimeMs: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>;
    running: z.ZodMiniBoolean<boolean>;
    queued: z.ZodMiniObject<{
      steering: z.ZodMiniArray<z.ZodMiniString<string>>;
      followUps: z.ZodMiniArray<z.ZodMiniString<string>>;
    }, z.core.$strip>;
    messageCount: z.ZodMiniNumber<number>;
    contextTokens: z.ZodMiniNumber<number>;
    contextWindow: z.ZodMiniNumber<number>;
    usage: z.ZodMiniObject<{
      inputTokens: z.ZodMiniNumber<number>;
      outputTokens: z.ZodMiniNumber<number>;
      cacheReadTokens: z.ZodMiniNumber<number>;
      cacheWriteTokens: z.ZodMiniNumber<number>;
      estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
      totalTokens: z.ZodMiniNumber<number>;
    }, z.core.$strip>;
    costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
  }, z.core.$strip>;
  rewind: z.ZodMiniObject<{
    applied: z.ZodMiniBoolean<boolean>;
    turn: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    prompt: z.ZodMiniOptional<z.ZodMiniString<string>>;
    conversation: z.ZodMiniBoolean<boolean>;
    files: z.ZodMiniArray<z.ZodMiniObject<{
      path: z.ZodMiniString<string>;
      action: z.ZodMiniEnum<{
        chmod: "chmod";
        delete: "delete";
        recreate: "recreate";
        restore: "restore";
      }>;
      folder: z.ZodMiniBoolean<boolean>;
    }, z.core.$strip>>;
    conflicts: z.ZodMiniArray<z.ZodMiniObject<{
      path: z.ZodMiniString<string>;
      reason: z.ZodMiniString<string>;
    }, z.core.$strip>>;
    unrecoverable: z.ZodMiniArray<z.ZodMiniObject<{
      path: z.ZodMiniString<string>;
      reason: z.ZodMiniString<string>;
    }, z.core.$strip>>;
    leftOut: z.ZodMiniArray<z.ZodMiniObject<{
      path: z.ZodMiniString<string>;
      reason: z.ZodMiniString<string>;
    }, z.core.$strip>>;
    failed: z.ZodMiniArray<z.ZodMiniObject<{
      path: z.ZodMiniString<string>;
      reason: z.ZodMiniString<string>;
    }, z.core.$strip>>;
    complete: z.ZodMiniBoolean<boolean>;
    commits: z.ZodMiniArray<z.ZodMiniObject<{
      id: z.ZodMiniString<string>;
      subject: z.ZodMiniString<string>;
    }, z.core.$strip>>;
    gaps: z.ZodMiniArray<z.ZodMiniString<string>>;
  }, z.core.$strip>;
  get_diff: z.ZodMiniObject<{
    diff: z.ZodMiniString<string>;
    gaps: z.ZodMiniArray<z.ZodMiniString<string>>;
  }, z.core.$strip>;
  get_changes: z.ZodMiniObject<{
    files: z.ZodMiniArray<z.ZodMiniObject<{
      path: z.ZodMiniString<string>;
      status: z.ZodMiniEnum<{
        added: "added";
        changed: "changed";
        deleted: "deleted";
      }>;
      added: z.ZodMiniNumber<number>;
      removed: z.ZodMiniNumber<number>;
      diff: z.ZodMiniOptional<z.ZodMiniString<string>>;
      omitted: z.ZodMiniOptional<z.ZodMiniEnum<{
        content: "content";
        room: "room";
      }>>;
      notes: z.ZodMiniArray<z.ZodMiniString<string>>;
    }, z.core.$strip>>;
    more: z.ZodMiniNumber<number>;
    gaps: z.ZodMiniArray<z.ZodMiniString<string>>;
  }, z.core.$strip>;
  get_tree: z.ZodMiniObject<{
    turns: z.ZodMiniArray<z.ZodMiniObject<{
      number: z.ZodMiniNumber<number>;
      parent: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      prompt: z.ZodMiniString<string>;
      time: z.ZodMiniString<string>;
      active: z.ZodMiniBoolean<boolean>;
    }, z.core.$strip>>;
  }, z.core.$strip>;
  go_to_turn: z.ZodMiniObject<{
    sessionId: z.ZodMiniString<string>;
    sessionFile: z.ZodMiniOptional<z.ZodMiniString<string>>;
    name: z.ZodMiniOptional<z.ZodMiniString<string>>;
    title: z.ZodMiniString<string>;
    cwd: z.ZodMiniString<string>;
    model: z.ZodMiniString<string>;
    thinking: z.ZodMiniOptional<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    thinkingLevels: z.ZodMiniArray<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    mode: z.ZodMiniEnum<{
      "auto-edit": "auto-edit";
      bypass: "bypass";
      default: "default";
      "dont-ask": "dont-ask";
      "full-auto": "full-auto";
      plan: "plan";
    }>;
    limits: z.ZodMiniObject<{
      maxTurns: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxCostUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTotalTokens: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTimeMs: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>;
    running: z.ZodMiniBoolean<boolean>;
    queued: z.ZodMiniObject<{
      steering: z.ZodMiniArray<z.ZodMiniString<string>>;
      followUps: z.ZodMiniArray<z.ZodMiniString<string>>;
    }, z.core.$strip>;
    messageCount: z.ZodMiniNumber<number>;
    contextTokens: z.ZodMiniNumber<number>;
    contextWindow: z.ZodMiniNumber<number>;
    usage: z.ZodMiniObject<{
      inputTokens: z.ZodMiniNumber<number>;
      outputTokens: z.ZodMiniNumber<number>;
      cacheReadTokens: z.ZodMiniNumber<number>;
      cacheWriteTokens: z.ZodMiniNumber<number>;
      estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
      totalTokens: z.ZodMiniNumber<number>;
    }, z.core.$strip>;
    costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
  }, z.core.$strip>;
  get_tasks: z.ZodMiniObject<{
    tasks: z.ZodMiniArray<z.ZodMiniObject<{
      id: z.ZodMiniString<string>;
      kind: z.ZodMiniString<string>;
      label: z.ZodMiniString<string>;
      state: z.ZodMiniEnum<{
        failed: "failed";
        "needs-login": "needs-login";
        ok: "ok";
        running: "running";
        stopped: "stopped";
      }>;
      workspace: z.ZodMiniString<string>;
      owner: z.ZodMiniOptional<z.ZodMiniString<string>>;
      startedAt: z.ZodMiniNumber<number>;
      endedAt: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>>;
  }, z.core.$strip>;
  get_task_output: z.ZodMiniObject<{
    task: z.ZodMiniObject<{
      id: z.ZodMiniString<string>;
      kind: z.ZodMiniString<string>;
      label: z.ZodMiniString<string>;
      state: z.ZodMiniEnum<{
        failed: "failed";
        "needs-login": "needs-login";
        ok: "ok";
        running: "running";
        stopped: "stopped";
      }>;
      workspace: z.ZodMiniString<string>;
      owner: z.ZodMiniOptional<z.ZodMiniString<string>>;
      startedAt: z.ZodMiniNumber<number>;
      endedAt: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>;
    output: z.ZodMiniString<string>;
  }, z.core.$strip>;
  stop_task: z.ZodMiniObject<{
    task: z.ZodMiniObject<{
      id: z.ZodMiniString<string>;
      kind: z.ZodMiniString<string>;
      label: z.ZodMiniString<string>;
      state: z.ZodMiniEnum<{
        failed: "failed";
        "needs-login": "needs-login";
        ok: "ok";
        running: "running";
        stopped: "stopped";
      }>;
      workspace: z.ZodMiniString<string>;
      owner: z.ZodMiniOptional<z.ZodMiniString<string>>;
      startedAt: z.ZodMiniNumber<number>;
      endedAt: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>;
  }, z.core.$strip>;
  get_cards: z.ZodMiniObject<{
    cards: z.ZodMiniArray<z.ZodMiniObject<{
      id: z.ZodMiniString<string>;
      place: z.ZodMiniNumber<number>;
      tools: z.ZodMiniArray<z.ZodMiniString<string>>;
      client: z.ZodMiniOptional<z.ZodMiniObject<{
        build: z.ZodMiniString<string>;
        styled: z.ZodMiniBoolean<boolean>;
        revision: z.ZodMiniNumber<number>;
      }, z.core.$strip>>;
      title: z.ZodMiniString<string>;
      state: z.ZodMiniEnum<{
        failed: "failed";
        loading: "loading";
        ready: "ready";
      }>;
      text: z.ZodMiniOptional<z.ZodMiniString<string>>;
      error: z.ZodMiniOptional<z.ZodMiniString<string>>;
      fix: z.ZodMiniOptional<z.ZodMiniString<string>>;
      facts: z.ZodMiniArray<z.ZodMiniObject<{
        label: z.ZodMiniString<string>;
        value: z.ZodMiniString<string>;
      }, z.core.$strip>>;
      table: z.ZodMiniOptional<z.ZodMiniObject<{
        columns: z.ZodMiniArray<z.ZodMiniString<string>>;
        rows: z.ZodMiniArray<z.ZodMiniArray<z.ZodMiniString<string>>>;
      }, z.core.$strip>>;
      tasks: z.ZodMiniArray<z.ZodMiniObject<{
        id: z.ZodMiniString<string>;
        kind: z.ZodMiniString<string>;
        label: z.ZodMiniString<string>;
        state: z.ZodMiniEnum<{
          failed: "failed";
          "needs-login": "needs-login";
          ok: "ok";
          running: "running";
          stopped: "stopped";
        }>;
        workspace: z.ZodMiniString<string>;
        owner: z.ZodMiniOptional<z.ZodMiniString<string>>;
        startedAt: z.ZodMiniNumber<number>;
        endedAt: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
        detail: z.ZodMiniOptional<z.ZodMiniString<string>>;
        stoppable: z.ZodMiniBoolean<boolean>;
      }, z.core.$strip>>;
      buttons: z.ZodMiniArray<z.ZodMiniObject<{
        id: z.ZodMiniString<string>;
        label: z.ZodMiniString<string>;
        tool: z.ZodMiniString<string>;
        input: z.ZodMiniUnknown;
      }, z.core.$strip>>;
      translations: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
        en: z.ZodMiniString<string>;
        zh: z.ZodMiniString<string>;
      }, z.core.$strip>>>;
    }, z.core.$strip>>;
  }, z.core.$strip>;
  press_button: z.ZodMiniObject<{
    outcome: z.ZodMiniEnum<{
      confirm: "confirm";
      done: "done";
      failed: "failed";
    }>;
    text: z.ZodMiniOptional<z.ZodMiniString<string>>;
    facts: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
  }, z.core.$strip>;
  call_tool: z.ZodMiniObject<{
    outcome: z.ZodMiniEnum<{
      confirm: "confirm";
      done: "done";
      failed: "failed";
    }>;
    text: z.ZodMiniOptional<z.ZodMiniString<string>>;
    facts: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
    structured: z.ZodMiniOptional<z.ZodMiniUnknown>;
    translations: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
      en: z.ZodMiniString<string>;
      zh: z.ZodMiniString<string>;
    }, z.core.$strip>>>;
  }, z.core.$strip>;
  get_panels: z.ZodMiniObject<{
    panels: z.ZodMiniArray<z.ZodMiniObject<{
      cwd: z.ZodMiniString<string>;
      modules: z.ZodMiniArray<z.ZodMiniString<string>>;
      running: z.ZodMiniArray<z.ZodMiniObject<{
        id: z.ZodMiniString<string>;
        kind: z.ZodMiniString<string>;
        label: z.ZodMiniString<string>;
        state: z.ZodMiniEnum<{
          failed: "failed";
          "needs-login": "needs-login";
          ok: "ok";
          running: "running";
          stopped: "stopped";
        }>;
        workspace: z.ZodMiniString<string>;
        owner: z.ZodMiniOptional<z.ZodMiniString<string>>;
        startedAt: z.ZodMiniNumber<number>;
        endedAt: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      }, z.core.$strip>>;
    }, z.core.$strip>>;
    stamp: z.ZodMiniString<string>;
  }, z.core.$strip>;
  get_panel: z.ZodMiniObject<{
    cards: z.ZodMiniArray<z.ZodMiniObject<{
      id: z.ZodMiniString<string>;
      place: z.ZodMiniNumber<number>;
      tools: z.ZodMiniArray<z.ZodMiniString<string>>;
      client: z.ZodMiniOptional<z.ZodMiniObject<{
        build: z.ZodMiniString<string>;
        styled: z.ZodMiniBoolean<boolean>;
        revision: z.ZodMiniNumber<number>;
      }, z.core.$strip>>;
      title: z.ZodMiniString<string>;
      state: z.ZodMiniEnum<{
        failed: "failed";
        loading: "loading";
        ready: "ready";
      }>;
      text: z.ZodMiniOptional<z.ZodMiniString<string>>;
      error: z.ZodMiniOptional<z.ZodMiniString<string>>;
      fix: z.ZodMiniOptional<z.ZodMiniString<string>>;
      facts: z.ZodMiniArray<z.ZodMiniObject<{
        label: z.ZodMiniString<string>;
        value: z.ZodMiniString<string>;
      }, z.core.$strip>>;
      table: z.ZodMiniOptional<z.ZodMiniObject<{
        columns: z.ZodMiniArray<z.ZodMiniString<string>>;
        rows: z.ZodMiniArray<z.ZodMiniArray<z.ZodMiniString<string>>>;
      }, z.core.$strip>>;
      tasks: z.ZodMiniArray<z.ZodMiniObject<{
        id: z.ZodMiniString<string>;
        kind: z.ZodMiniString<string>;
        label: z.ZodMiniString<string>;
        state: z.ZodMiniEnum<{
          failed: "failed";
          "needs-login": "needs-login";
          ok: "ok";
          running: "running";
          stopped: "stopped";
        }>;
        workspace: z.ZodMiniString<string>;
        owner: z.ZodMiniOptional<z.ZodMiniString<string>>;
        startedAt: z.ZodMiniNumber<number>;
        endedAt: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
        detail: z.ZodMiniOptional<z.ZodMiniString<string>>;
        stoppable: z.ZodMiniBoolean<boolean>;
      }, z.core.$strip>>;
      buttons: z.ZodMiniArray<z.ZodMiniObject<{
        id: z.ZodMiniString<string>;
        label: z.ZodMiniString<string>;
        tool: z.ZodMiniString<string>;
        input: z.ZodMiniUnknown;
      }, z.core.$strip>>;
      translations: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
        en: z.ZodMiniString<string>;
        zh: z.ZodMiniString<string>;
      }, z.core.$strip>>>;
    }, z.core.$strip>>;
    hidden: z.ZodMiniArray<z.ZodMiniString<string>>;
    files: z.ZodMiniString<string>;
    stamp: z.ZodMiniString<string>;
  }, z.core.$strip>;
  set_panel: z.ZodMiniObject<{}, z.core.$strip>;
  call_panel_tool: z.ZodMiniObject<{
    outcome: z.ZodMiniEnum<{
      confirm: "confirm";
      done: "done";
      failed: "failed";
    }>;
    text: z.ZodMiniOptional<z.ZodMiniString<string>>;
    facts: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
    structured: z.ZodMiniOptional<z.ZodMiniUnknown>;
    translations: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
      en: z.ZodMiniString<string>;
      zh: z.ZodMiniString<string>;
    }, z.core.$strip>>>;
  }, z.core.$strip>;
  stop_panel_task: z.ZodMiniObject<{
    task: z.ZodMiniObject<{
      id: z.ZodMiniString<string>;
      kind: z.ZodMiniString<string>;
      label: z.ZodMiniString<string>;
      state: z.ZodMiniEnum<{
        failed: "failed";
        "needs-login": "needs-login";
        ok: "ok";
        running: "running";
        stopped: "stopped";
      }>;
      workspace: z.ZodMiniString<string>;
      owner: z.ZodMiniOptional<z.ZodMiniString<string>>;
      startedAt: z.ZodMiniNumber<number>;
      endedAt: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>;
  }, z.core.$strip>;
  report_card_error: z.ZodMiniObject<{}, z.core.$strip>;
  get_jobs: z.ZodMiniObject<{
    jobs: z.ZodMiniArray<z.ZodMiniObject<{
      sessionId: z.ZodMiniString<string>;
      name: z.ZodMiniOptional<z.ZodMiniString<string>>;
      title: z.ZodMiniString<string>;
      cwd: z.ZodMiniString<string>;
      state: z.ZodMiniEnum<{
        done: "done";
        failed: "failed";
        interrupted: "interrupted";
        retrying: "retrying";
        running: "running";
        stopped: "stopped";
        waiting: "waiting";
      }>;
      updatedAt: z.ZodMiniString<string>;
      costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      error: z.ZodMiniOptional<z.ZodMiniString<string>>;
      branch: z.ZodMiniOptional<z.ZodMiniString<string>>;
      requests: z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
        requestId: z.ZodMiniString<string>;
        toolName: z.ZodMiniString<string>;
        category: z.ZodMiniOptional<z.ZodMiniEnum<{
          agent: "agent";
          command: "command";
          edit: "edit";
          fetch: "fetch";
          lookup: "lookup";
          plan: "plan";
          question: "question";
          read: "read";
          script: "script";
          search: "search";
        }>>;
        input: z.ZodMiniUnknown;
        reason: z.ZodMiniEnum<{
          dangerous: "dangerous";
          hook: "hook";
          mode: "mode";
        }>;
        hookReason: z.ZodMiniOptional<z.ZodMiniString<string>>;
        preview: z.ZodMiniObject<{
          facts: z.ZodMiniArray<z.ZodMiniString<string>>;
          question: z.ZodMiniOptional<z.ZodMiniString<string>>;
          diff: z.ZodMiniOptional<z.ZodMiniString<string>>;
          translations: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
            en: z.ZodMiniString<string>;
            zh: z.ZodMiniString<string>;
          }, z.core.$strip>>>;
        }, z.core.$strip>;
        rules: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
        isPlainEdit: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
        context: z.ZodMiniObject<{
          depth: z.ZodMiniNumber<number>;
          toolCallId: z.ZodMiniString<string>;
          parentToolCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
          taskCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
        }, z.core.$strip>;
        type: z.ZodMiniLiteral<"permission_request">;
      }, z.core.$strip>, z.ZodMiniObject<{
        title: z.ZodMiniString<string>;
        body: z.ZodMiniOptional<z.ZodMiniString<string>>;
        options: z.ZodMiniArray<z.ZodMiniObject<{
          value: z.ZodMiniString<string>;
          label: z.ZodMiniString<string>;
          description: z.ZodMiniOptional<z.ZodMiniString<string>>;
        }, z.core.$strip>>;
        freeText: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
        secret: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
        toolCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
        kind: z.ZodMiniOptional<z.ZodMiniLiteral<"plan">>;
        current: z.ZodMiniOptional<z.ZodMiniString<string>>;
        type: z.ZodMiniLiteral<"question_request">;
        requestId: z.ZodMiniString<string>;
      }, z.core.$strip>]>>;
      retryAt: z.ZodMiniOptional<z.ZodMiniString<string>>;
      schedule: z.ZodMiniOptional<z.ZodMiniString<string>>;
      host: z.ZodMiniOptional<z.ZodMiniString<string>>;
    }, z.core.$strip>>;
    stamp: z.ZodMiniString<string>;
  }, z.core.$strip>;
  get_job: z.ZodMiniObject<{
    job: z.ZodMiniOptional<z.ZodMiniObject<{
      sessionId: z.ZodMiniString<string>;
      name: z.ZodMiniOptional<z.ZodMiniString<string>>;
      title: z.ZodMiniString<string>;
      cwd: z.ZodMiniString<string>;
      state: z.ZodMiniEnum<{
        done: "done";
        failed: "failed";
        interrupted: "interrupted";
        retrying: "retrying";
        running: "running";
        stopped: "stopped";
        waiting: "waiting";
      }>;
      updatedAt: z.ZodMiniString<string>;
      costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      error: z.ZodMiniOptional<z.ZodMiniString<string>>;
      branch: z.ZodMiniOptional<z.ZodMiniString<string>>;
      requests: z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
        requestId: z.ZodMiniString<string>;
        toolName: z.ZodMiniString<string>;
        category: z.ZodMiniOptional<z.ZodMiniEnum<{
          agent: "agent";
          command: "command";
          edit: "edit";
          fetch: "fetch";
          lookup: "lookup";
          plan: "plan";
          question: "question";
          read: "read";
          script: "script";
          search: "search";
        }>>;
        input: z.ZodMiniUnknown;
        reason: z.ZodMiniEnum<{
          dangerous: "dangerous";
          hook: "hook";
          mode: "mode";
        }>;
        hookReason: z.ZodMiniOptional<z.ZodMiniString<string>>;
        preview: z.ZodMiniObject<{
          facts: z.ZodMiniArray<z.ZodMiniString<string>>;
          question: z.ZodMiniOptional<z.ZodMiniString<string>>;
          diff: z.ZodMiniOptional<z.ZodMiniString<string>>;
          translations: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
            en: z.ZodMiniString<string>;
            zh: z.ZodMiniString<string>;
          }, z.core.$strip>>>;
        }, z.core.$strip>;
        rules: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
        isPlainEdit: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
        context: z.ZodMiniObject<{
          depth: z.ZodMiniNumber<number>;
          toolCallId: z.ZodMiniString<string>;
          parentToolCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
          taskCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
        }, z.core.$strip>;
        type: z.ZodMiniLiteral<"permission_request">;
      }, z.core.$strip>, z.ZodMiniObject<{
        title: z.ZodMiniString<string>;
        body: z.ZodMiniOptional<z.ZodMiniString<string>>;
        options: z.ZodMiniArray<z.ZodMiniObject<{
          value: z.ZodMiniString<string>;
          label: z.ZodMiniString<string>;
          description: z.ZodMiniOptional<z.ZodMiniString<string>>;
        }, z.core.$strip>>;
        freeText: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
        secret: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
        toolCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
        kind: z.ZodMiniOptional<z.ZodMiniLiteral<"plan">>;
        current: z.ZodMiniOptional<z.ZodMiniString<string>>;
        type: z.ZodMiniLiteral<"question_request">;
        requestId: z.ZodMiniString<string>;
      }, z.core.$strip>]>>;
      retryAt: z.ZodMiniOptional<z.ZodMiniString<string>>;
      schedule: z.ZodMiniOptional<z.ZodMiniString<string>>;
      host: z.ZodMiniOptional<z.ZodMiniString<string>>;
    }, z.core.$strip>>;
  }, z.core.$strip>;
  get_matches: z.ZodMiniObject<{
    matches: z.ZodMiniArray<z.ZodMiniObject<{
      job: z.ZodMiniObject<{
        sessionId: z.ZodMiniString<string>;
        name: z.ZodMiniOptional<z.ZodMiniString<string>>;
        title: z.ZodMiniString<string>;
        cwd: z.ZodMiniString<string>;
        state: z.ZodMiniEnum<{
          done: "done";
          failed: "failed";
          interrupted: "interrupted";
          retrying: "retrying";
          running: "running";
          stopped: "stopped";
          waiting: "waiting";
        }>;
        updatedAt: z.ZodMiniString<string>;
        costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
        error: z.ZodMiniOptional<z.ZodMiniString<string>>;
        branch: z.ZodMiniOptional<z.ZodMiniString<string>>;
        requests: z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
          requestId: z.ZodMiniString<string>;
          toolName: z.ZodMiniString<string>;
          category: z.ZodMiniOptional<z.ZodMiniEnum<{
            agent: "agent";
            command: "command";
            edit: "edit";
            fetch: "fetch";
            lookup: "lookup";
            plan: "plan";
            question: "question";
            read: "read";
            script: "script";
            search: "search";
          }>>;
          input: z.ZodMiniUnknown;
          reason: z.ZodMiniEnum<{
            dangerous: "dangerous";
            hook: "hook";
            mode: "mode";
          }>;
          hookReason: z.ZodMiniOptional<z.ZodMiniString<string>>;
          preview: z.ZodMiniObject<{
            facts: z.ZodMiniArray<z.ZodMiniString<string>>;
            question: z.ZodMiniOptional<z.ZodMiniString<string>>;
            diff: z.ZodMiniOptional<z.ZodMiniString<string>>;
            translations: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
              en: z.ZodMiniString<string>;
              zh: z.ZodMiniString<string>;
            }, z.core.$strip>>>;
          }, z.core.$strip>;
          rules: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
          isPlainEdit: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
          context: z.ZodMiniObject<{
            depth: z.ZodMiniNumber<number>;
            toolCallId: z.ZodMiniString<string>;
            parentToolCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
            taskCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
          }, z.core.$strip>;
          type: z.ZodMiniLiteral<"permission_request">;
        }, z.core.$strip>, z.ZodMiniObject<{
          title: z.ZodMiniString<string>;
          body: z.ZodMiniOptional<z.ZodMiniString<string>>;
          options: z.ZodMiniArray<z.ZodMiniObject<{
            value: z.ZodMiniString<string>;
            label: z.ZodMiniString<string>;
            description: z.ZodMiniOptional<z.ZodMiniString<string>>;
          }, z.core.$strip>>;
          freeText: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
          secret: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
          toolCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
          kind: z.ZodMiniOptional<z.ZodMiniLiteral<"plan">>;
          current: z.ZodMiniOptional<z.ZodMiniString<string>>;
          type: z.ZodMiniLiteral<"question_request">;
          requestId: z.ZodMiniString<string>;
        }, z.core.$strip>]>>;
        retryAt: z.ZodMiniOptional<z.ZodMiniString<string>>;
        schedule: z.ZodMiniOptional<z.ZodMiniString<string>>;
        host: z.ZodMiniOptional<z.ZodMiniString<string>>;
      }, z.core.$strip>;
      snippet: z.ZodMiniOptional<z.ZodMiniString<string>>;
    }, z.core.$strip>>;
  }, z.core.$strip>;
  get_history: z.ZodMiniObject<{
    items: z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
      kind: z.ZodMiniLiteral<"prompt">;
      text: z.ZodMiniString<string>;
      images: z.ZodMiniNumber<number>;
      origin: z.ZodMiniOptional<z.ZodMiniString<string>>;
    }, z.core.$strip>, z.ZodMiniObject<{
      kind: z.ZodMiniLiteral<"reply">;
      thinking: z.ZodMiniString<string>;
      text: z.ZodMiniString<string>;
      streaming: z.ZodMiniBoolean<boolean>;
    }, z.core.$strip>, z.ZodMiniObject<{
      toolCallId: z.ZodMiniString<string>;
      toolName: z.ZodMiniString<string>;
      category: z.ZodMiniOptional<z.ZodMiniEnum<{
        agent: "agent";
        command: "command";
        edit: "edit";
        fetch: "fetch";
        lookup: "lookup";
        plan: "plan";
        question: "question";
        read: "read";
        script: "script";
        search: "search";
      }>>;
      parentToolCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
      input: z.ZodMiniUnknown;
      label: z.ZodMiniOptional<z.ZodMiniString<string>>;
      kind: z.ZodMiniLiteral<"call">;
      partial: z.ZodMiniOptional<z.ZodMiniString<string>>;
      end: z.ZodMiniOptional<z.ZodMiniObject<{
        result: z.ZodMiniObject<{
          content: z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
            type: z.ZodMiniLiteral<"text">;
            text: z.ZodMiniString<string>;
          }, z.core.$strip>, z.ZodMiniObject<{
            type: z.ZodMiniLiteral<"image">;
            mimeType: z.ZodMiniString<string>;
            data: z.ZodMiniString<string>;
          }, z.core.$strip>]>>;
          details: z.ZodMiniOptional<z.ZodMiniUnknown>;
        }, z.core.$strip>;
        isError: z.ZodMiniBoolean<boolean>;
        durationMs: z.ZodMiniNumber<number>;
      }, z.core.$strip>>;
    }, z.core.$strip>, z.ZodMiniObject<{
      level: z.ZodMiniEnum<{
        error: "error";
        info: "info";
        warn: "warn";
      }>;
      message: z.ZodMiniString<string>;
      kind: z.ZodMiniLiteral<"notice">;
    }, z.core.$strip>]>>;
    before: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
  }, z.core.$strip>;
  get_folder: z.ZodMiniObject<{
    folders: z.ZodMiniArray<z.ZodMiniString<string>>;
    workspace: z.ZodMiniOptional<z.ZodMiniObject<{
      cwd: z.ZodMiniString<string>;
      models: z.ZodMiniArray<z.ZodMiniObject<{
        model: z.ZodMiniString<string>;
        contextWindow: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
        description: z.ZodMiniString<string>;
      }, z.core.$strip>>;
      model: z.ZodMiniOptional<z.ZodMiniString<string>>;
      mode: z.ZodMiniEnum<{
        "auto-edit": "auto-edit";
        bypass: "bypass";
        default: "default";
        "dont-ask": "dont-ask";
        "full-auto": "full-auto";
        plan: "plan";
      }>;
      isRepository: z.ZodMiniBoolean<boolean>;
    }, z.core.$strip>>;
  }, z.core.$strip>;
  get_spending: z.ZodMiniObject<{
    days: z.ZodMiniArray<z.ZodMiniString<string>>;
    rows: z.ZodMiniArray<z.ZodMiniObject<{
      inputTokens: z.ZodMiniNumber<number>;
      outputTokens: z.ZodMiniNumber<number>;
      cacheReadTokens: z.ZodMiniNumber<number>;
      cacheWriteTokens: z.ZodMiniNumber<number>;
      estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
      day: z.ZodMiniString<string>;
      model: z.ZodMiniString<string>;
      cwd: z.ZodMiniString<string>;
      requests: z.ZodMiniNumber<number>;
      costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>>;
  }, z.core.$strip>;
  start: z.ZodMiniObject<{
    sessionId: z.ZodMiniString<string>;
    sessionFile: z.ZodMiniOptional<z.ZodMiniString<string>>;
    name: z.ZodMiniOptional<z.ZodMiniString<string>>;
    title: z.ZodMiniString<string>;
    cwd: z.ZodMiniString<string>;
    model: z.ZodMiniString<string>;
    thinking: z.ZodMiniOptional<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    thinkingLevels: z.ZodMiniArray<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    mode: z.ZodMiniEnum<{
      "auto-edit": "auto-edit";
      bypass: "bypass";
      default: "default";
      "dont-ask": "dont-ask";
      "full-auto": "full-auto";
      plan: "plan";
    }>;
    limits: z.ZodMiniObject<{
      maxTurns: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxCostUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTotalTokens: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTimeMs: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>;
    running: z.ZodMiniBoolean<boolean>;
    queued: z.ZodMiniObject<{
      steering: z.ZodMiniArray<z.ZodMiniString<string>>;
      followUps: z.ZodMiniArray<z.ZodMiniString<string>>;
    }, z.core.$strip>;
    messageCount: z.ZodMiniNumber<number>;
    contextTokens: z.ZodMiniNumber<number>;
    contextWindow: z.ZodMiniNumber<number>;
    usage: z.ZodMiniObject<{
      inputTokens: z.ZodMiniNumber<number>;
      outputTokens: z.ZodMiniNumber<number>;
      cacheReadTokens: z.ZodMiniNumber<number>;
      cacheWriteTokens: z.ZodMiniNumber<number>;
      estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
      totalTokens: z.ZodMiniNumber<number>;
    }, z.core.$strip>;
    costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    warnings: z.ZodMiniArray<z.ZodMiniString<string>>;
  }, z.core.$strip>;
  unsubscribe: z.ZodMiniObject<{}, z.core.$strip>;
  resume_job: z.ZodMiniObject<{
    sessionId: z.ZodMiniString<string>;
    sessionFile: z.ZodMiniOptional<z.ZodMiniString<string>>;
    name: z.ZodMiniOptional<z.ZodMiniString<string>>;
    title: z.ZodMiniString<string>;
    cwd: z.ZodMiniString<string>;
    model: z.ZodMiniString<string>;
    thinking: z.ZodMiniOptional<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    thinkingLevels: z.ZodMiniArray<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
    mode: z.ZodMiniEnum<{
      "auto-edit": "auto-edit";
      bypass: "bypass";
      default: "default";
      "dont-ask": "dont-ask";
      "full-auto": "full-auto";
      plan: "plan";
    }>;
    limits: z.ZodMiniObject<{
      maxTurns: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxCostUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTotalTokens: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      maxTimeMs: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    }, z.core.$strip>;
    running: z.ZodMiniBoolean<boolean>;
    queued: z.ZodMiniObject<{
      steering: z.ZodMiniArray<z.ZodMiniString<string>>;
      followUps: z.ZodMiniArray<z.ZodMiniString<string>>;
    }, z.core.$strip>;
    messageCount: z.ZodMiniNumber<number>;
    contextTokens: z.ZodMiniNumber<number>;
    contextWindow: z.ZodMiniNumber<number>;
    usage: z.ZodMiniObject<{
      inputTokens: z.ZodMiniNumber<number>;
      outputTokens: z.ZodMiniNumber<number>;
      cacheReadTokens: z.ZodMiniNumber<number>;
      cacheWriteTokens: z.ZodMiniNumber<number>;
      estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
      totalTokens: z.ZodMiniNumber<number>;
    }, z.core.$strip>;
    costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
  }, z.core.$strip>;
  stop_job: z.ZodMiniObject<{
    job: z.ZodMiniObject<{
      sessionId: z.ZodMiniString<string>;
      name: z.ZodMiniOptional<z.ZodMiniString<string>>;
      title: z.ZodMiniString<string>;
      cwd: z.ZodMiniString<string>;
      state: z.ZodMiniEnum<{
        done: "done";
        failed: "failed";
        interrupted: "interrupted";
        retrying: "retrying";
        running: "running";
        stopped: "stopped";
        waiting: "waiting";
      }>;
      updatedAt: z.ZodMiniString<string>;
      costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
      error: z.ZodMiniOptional<z.ZodMiniString<string>>;
      branch: z.ZodMiniOptional<z.ZodMiniString<string>>;
      requests: z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
        requestId: z.ZodMiniString<string>;
        toolName: z.ZodMiniString<string>;
        category: z.ZodMiniOptional<z.ZodMiniEnum<{
          agent: "agent";
          command: "command";
          edit: "edit";
          fetch: "fetch";
          lookup: "lookup";
          plan: "plan";
          question: "question";
          read: "read";
          script: "script";
          search: "search";
        }>>;
        input: z.ZodMiniUnknown;
        reason: z.ZodMiniEnum<{
          dangerous: "dangerous";
          hook: "hook";
          mode: "mode";
        }>;
        hookReason: z.ZodMiniOptional<z.ZodMiniString<string>>;
        preview: z.ZodMiniObject<{
          facts: z.ZodMiniArray<z.ZodMiniString<string>>;
          question: z.ZodMiniOptional<z.ZodMiniString<string>>;
          diff: z.ZodMiniOptional<z.ZodMiniString<string>>;
          translations: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
            en: z.ZodMiniString<string>;
            zh: z.ZodMiniString<string>;
          }, z.core.$strip>>>;
        }, z.core.$strip>;
        rules: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
        isPlainEdit: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
        context: z.ZodMiniObject<{
          depth: z.ZodMiniNumber<number>;
          toolCallId: z.ZodMiniString<string>;
          parentToolCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
          taskCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
        }, z.core.$strip>;
        type: z.ZodMiniLiteral<"permission_request">;
      }, z.core.$strip>, z.ZodMiniObject<{
        title: z.ZodMiniString<string>;
        body: z.ZodMiniOptional<z.ZodMiniString<string>>;
        options: z.ZodMiniArray<z.ZodMiniObject<{
          value: z.ZodMiniString<string>;
          label: z.ZodMiniString<string>;
          description: z.ZodMiniOptional<z.ZodMiniString<string>>;
        }, z.core.$strip>>;
        freeText: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
        secret: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
        toolCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
        kind: z.ZodMiniOptional<z.ZodMiniLiteral<"plan">>;
        current: z.ZodMiniOptional<z.ZodMiniString<string>>;
        type: z.ZodMiniLiteral<"question_request">;
        requestId: z.ZodMiniString<string>;
      }, z.core.$strip>]>>;
      retryAt: z.ZodMiniOptional<z.ZodMiniString<string>>;
      schedule: z.ZodMiniOptional<z.ZodMiniString<string>>;
      host: z.ZodMiniOptional<z.ZodMiniString<string>>;
    }, z.core.$strip>;
  }, z.core.$strip>;
  rename_job: z.ZodMiniObject<{}, z.core.$strip>;
  remove_job: z.ZodMiniObject<{
    kept: z.ZodMiniArray<z.ZodMiniString<string>>;
  }, z.core.$strip>;
  identify: z.ZodMiniObject<{}, z.core.$strip>;
  get_server: z.ZodMiniObject<{
    pid: z.ZodMiniNumber<number>;
    version: z.ZodMiniString<string>;
    url: z.ZodMiniOptional<z.ZodMiniString<string>>;
    loaded: z.ZodMiniNumber<number>;
    problems: z.ZodMiniArray<z.ZodMiniString<string>>;
    moduleTasks: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
      label: z.ZodMiniString<string>;
      cwd: z.ZodMiniString<string>;
    }, z.core.$strip>>>;
    demo: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
  }, z.core.$strip>;
  open_page: z.ZodMiniObject<{
    url: z.ZodMiniString<string>;
    publicUrl: z.ZodMiniOptional<z.ZodMiniString<string>>;
    code: z.ZodMiniString<string>;
  }, z.core.$strip>;
  get_schedules: z.ZodMiniObject<{
    schedules: z.ZodMiniArray<z.ZodMiniObject<{
      id: z.ZodMiniString<string>;
      name: z.ZodMiniOptional<z.ZodMiniString<string>>;
      cron: z.ZodMiniString<string>;
      timeZone: z.ZodMiniString<string>;
      cwd: z.ZodMiniString<string>;
      prompt: z.ZodMiniString<string>;
      paused: z.ZodMiniBoolean<boolean>;
      nextRun: z.ZodMiniOptional<z.ZodMiniString<string>>;
      lastRun: z.ZodMiniOptional<z.ZodMiniObject<{
        sessionId: z.ZodMiniString<string>;
        name: z.ZodMiniOptional<z.ZodMiniString<string>>;
        title: z.ZodMiniString<string>;
        cwd: z.ZodMiniString<string>;
        state: z.ZodMiniEnum<{
          done: "done";
          failed: "failed";
          interrupted: "interrupted";
          retrying: "retrying";
          running: "running";
          stopped: "stopped";
          waiting: "waiting";
        }>;
        updatedAt: z.ZodMiniString<string>;
        costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
        error: z.ZodMiniOptional<z.ZodMiniString<string>>;
        branch: z.ZodMiniOptional<z.ZodMiniString<string>>;
        requests: z.ZodMiniArray<z.ZodMiniUnion<readonly [z.ZodMiniObject<{
          requestId: z.ZodMiniString<string>;
          toolName: z.ZodMiniString<string>;
          category: z.ZodMiniOptional<z.ZodMiniEnum<{
            agent: "agent";
            command: "command";
            edit: "edit";
            fetch: "fetch";
            lookup: "lookup";
            plan: "plan";
            question: "question";
            read: "read";
            script: "script";
            search: "search";
          }>>;
          input: z.ZodMiniUnknown;
          reason: z.ZodMiniEnum<{
            dangerous: "dangerous";
            hook: "hook";
            mode: "mode";
          }>;
          hookReason: z.ZodMiniOptional<z.ZodMiniString<string>>;
          preview: z.ZodMiniObject<{
            facts: z.ZodMiniArray<z.ZodMiniString<string>>;
            question: z.ZodMiniOptional<z.ZodMiniString<string>>;
            diff: z.ZodMiniOptional<z.ZodMiniString<string>>;
            translations: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
              en: z.ZodMiniString<string>;
              zh: z.ZodMiniString<string>;
            }, z.core.$strip>>>;
          }, z.core.$strip>;
          rules: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>>;
          isPlainEdit: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
          context: z.ZodMiniObject<{
            depth: z.ZodMiniNumber<number>;
            toolCallId: z.ZodMiniString<string>;
            parentToolCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
            taskCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
          }, z.core.$strip>;
          type: z.ZodMiniLiteral<"permission_request">;
        }, z.core.$strip>, z.ZodMiniObject<{
          title: z.ZodMiniString<string>;
          body: z.ZodMiniOptional<z.ZodMiniString<string>>;
          options: z.ZodMiniArray<z.ZodMiniObject<{
            value: z.ZodMiniString<string>;
            label: z.ZodMiniString<string>;
            description: z.ZodMiniOptional<z.ZodMiniString<string>>;
          }, z.core.$strip>>;
          freeText: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
          secret: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
          toolCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
          kind: z.ZodMiniOptional<z.ZodMiniLiteral<"plan">>;
          current: z.ZodMiniOptional<z.ZodMiniString<string>>;
          type: z.ZodMiniLiteral<"question_request">;
          requestId: z.ZodMiniString<string>;
        }, z.core.$strip>]>>;
        retryAt: z.ZodMiniOptional<z.ZodMiniString<string>>;
        schedule: z.ZodMiniOptional<z.ZodMiniString<string>>;
        host: z.ZodMiniOptional<z.ZodMiniString<string>>;
      }, z.core.$strip>>;
      blockedBy: z.ZodMiniOptional<z.ZodMiniString<string>>;
      problem: z.ZodMiniOptional<z.ZodMiniString<string>>;
    }, z.core.$strip>>;
  }, z.core.$strip>;
  add_schedule: z.ZodMiniObject<{
    scheduleId: z.ZodMiniString<string>;
    nextRun: z.ZodMiniString<string>;
    warnings: z.ZodMiniArray<z.ZodMiniString<string>>;
  }, z.core.$strip>;
  set_schedule: z.ZodMiniObject<{}, z.core.$strip>;
  remove_schedule: z.ZodMiniObject<{}, z.core.$strip>;
  reload_schedules: z.ZodMiniObject<{}, z.core.$strip>;
  run_schedule: z.ZodMiniObject<{
    sessionId: z.ZodMiniString<string>;
  }, z.core.$strip>;
};
type Data<T extends CommandType> = z.output<(typeof RESPONSES)[T]>;
type PermissionModeName = PermissionMode | "acceptEdits" | "bypassPermissions" | "dontAsk";
/** An entry of mcp.json. Its values are taken as they are. */
type McpServerConfig = {
  command: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
} | {
  url: string;
  type?: "http" | "sse";
  headers?: Record<string, string>;
};
interface SessionOptions extends Callbacks {
  cwd?: string;
  /** By default, the process's. Providers' keys come from it. */
  env?: Record<string, string | undefined>;
  /** As `provider/id`. */
  model?: string;
  thinking?: ThinkingLevel;
  systemPrompt?: string;
  appendSystemPrompt?: string;
  permissionMode?: PermissionModeName;
  limits?: Limits;
  /** Only these of the built-in tools. */
  builtInTools?: string[];
  /** For strangers' input: nothing in the folder is obeyed, and the built-in tools are by default read, grep and glob. */
  lockedDown?: boolean;
  /** Loads the project's hooks, skills, agents and MCP servers. */
  trust?: boolean;
  mcpServers?: Record<string, McpServerConfig>;
  /** In place of the built-in memory. */
  memory?: AgentMemoryHook;
  /** Runs the user's modules that are shown in this folder. By default, it follows `userFiles`. */
  modules?: boolean;
  /** Uses the user's configuration and data folders, as the command does. */
  userFiles?: boolean;
  /** Saves the session in this folder. */
  sessionDir?: string;
  /** The id or the file of a saved session. */
  resume?: string;
}
type Prompt = string | Content[];
interface PromptOptions<T = unknown> {
  /** The run ends with a value that fits it, in the result's `structured`. */
  schema?: GivenSchema<T>;
  /** Ends the run, with what it has so far. */
  abortSignal?: AbortSignal;
}
type PromptResult<T = unknown> = Omit<Result, "structured"> & {
  structured?: T;
};
type ToolInfo = Data<"get_tools">["tools"][number];
interface ProgramSession {
  readonly id: string;
  /** Undefined until something has been saved. */
  readonly file: string | undefined;
  readonly model: string;
  /** Every event, as `stream-json` has them. Gives the function that ends the subscription. */
  subscribe(listener: (event: NumberedEvent) => unknown): () => void;
  /** Rejects with the code `busy` during a run. */
  prompt<T = unknown>(content: Prompt, options?: PromptOptions<T>): Promise<PromptResult<T>>;
  /** The same, as its events, with those of its subagents. */
  stream<T = unknown>(content: Prompt, options?: PromptOptions<T>): RunStream<NumberedEvent, PromptResult<T>>;
  abort(): Promise<void>;
  /** Resolves when no run is in progress. */
  idle(): Promise<void>;
  setModel(model: string): Promise<void>;
  /** Runs what the terminal has as `/name`, such as `compact`. */
  command(name: string, args?: string): Promise<CommandResult>;
  /** The tools that the model may call. */
  tools(): Promise<ToolInfo[]>;
  /** All that was said and done, with what compaction has dropped. */
  transcript(): Promise<Item[]>;
  dispose(): Promise<void>;
}
export { MemoryRecord as C, ContentPart as E, AgentMemoryHook as S, AgentQueryMessage as T, HookPayloads as _, PromptOptions as a, ToolCallDecision as b, ToolInfo as c, Fields as d, RunStream as f, HookHandlers as g, AgentHookHandler as h, Prompt as i, Data as l, AgentHookEventName as m, PermissionModeName as n, PromptResult as o, AgentHookEvent as p, ProgramSession as r, SessionOptions as s, McpServerConfig as t, CommandType as u, Maybe as v, MemoryStore as w, PermissionMode as x, Sampling as y };