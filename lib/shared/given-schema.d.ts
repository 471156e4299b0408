import * as z from "zod/mini";
declare const contentBlock: z.ZodMiniUnion<readonly [z.ZodMiniObject<{
  type: z.ZodMiniLiteral<"text">;
  text: z.ZodMiniString<string>;
}, z.core.$strip>, z.ZodMiniObject<{
  type: z.ZodMiniLiteral<"image">;
  mimeType: z.ZodMiniString<string>;
  data: z.ZodMiniString<string>;
}, z.core.$strip>]>;
declare const PROTOCOL_VERSION = 1;
declare const THINKING_LEVELS: readonly ["off", "low", "medium", "high", "xhigh", "max"];
type ThinkingLevel = (typeof THINKING_LEVELS)[number];
declare const FINISH_REASONS: readonly ["stop", "toolUse", "length", "pause", "refusal", "aborted"];
type FinishReason = (typeof FINISH_REASONS)[number];
declare const STOP_REASONS: readonly ["completed", "max-turns", "aborted", "error", "truncated", "text-loop-recovery", "budget"];
type StopReason = (typeof STOP_REASONS)[number];
/** docs/cli.md says what each means. */
declare const ERROR_KINDS: readonly ["auth", "quota", "unavailable", "rejected", "context", "refused", "no-answer", "loop", "limit", "hook", "verify", "storage", "interrupted", "usage", "config", "session", "other"];
type ErrorKind = (typeof ERROR_KINDS)[number];
/** What kind of thing a tool does, for clients to choose how its calls are shown. */
declare const TOOL_CATEGORIES: readonly ["read", "edit", "search", "lookup", "command", "script", "fetch", "agent", "plan", "question"];
type ToolCategory = (typeof TOOL_CATEGORIES)[number];
declare const NOTIFICATION_LEVELS: readonly ["info", "warn", "error"];
type NotificationLevel = (typeof NOTIFICATION_LEVELS)[number];
declare const START_REASONS: readonly ["startup", "resume", "new", "fork"];
type StartReason = (typeof START_REASONS)[number];
declare const modelRef: z.ZodMiniObject<{
  provider: z.ZodMiniString<string>;
  id: z.ZodMiniString<string>;
}, z.core.$strip>;
type ModelRef = z.infer<typeof modelRef>;
type Content = z.infer<typeof contentBlock>;
declare const usage: z.ZodMiniObject<{
  inputTokens: z.ZodMiniNumber<number>;
  outputTokens: z.ZodMiniNumber<number>;
  cacheReadTokens: z.ZodMiniNumber<number>;
  cacheWriteTokens: z.ZodMiniNumber<number>;
  estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
}, z.core.$strip>;
type Usage = z.infer<typeof usage>;
declare const limits: z.ZodMiniObject<{
  maxTurns: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
  maxCostUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
  maxTotalTokens: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
  maxTimeMs: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
}, z.core.$strip>;
type Limits = z.infer<typeof limits>;
declare const commandResult: z.ZodMiniObject<{
  text: z.ZodMiniOptional<z.ZodMiniString<string>>;
  format: z.ZodMiniOptional<z.ZodMiniEnum<{
    diff: "diff";
    markdown: "markdown";
    plain: "plain";
  }>>;
  prompt: z.ZodMiniOptional<z.ZodMiniString<string>>;
  draft: z.ZodMiniOptional<z.ZodMiniString<string>>;
}, z.core.$strip>;
type CommandResult = z.infer<typeof commandResult>;
declare const preview: z.ZodMiniObject<{
  facts: z.ZodMiniArray<z.ZodMiniString<string>>;
  question: z.ZodMiniOptional<z.ZodMiniString<string>>;
  diff: z.ZodMiniOptional<z.ZodMiniString<string>>;
  translations: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
    en: z.ZodMiniString<string>;
    zh: z.ZodMiniString<string>;
  }, z.core.$strip>>>;
}, z.core.$strip>;
/** What a call would do, for the person who is asked to allow it. */
type Preview = z.infer<typeof preview>;
declare const approvalRequest: z.ZodMiniObject<{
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
}, z.core.$strip>;
type ApprovalRequest = z.infer<typeof approvalRequest>;
declare const question: z.ZodMiniObject<{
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
}, z.core.$strip>;
type Question = z.infer<typeof question>;
declare const openRequest: z.ZodMiniUnion<readonly [z.ZodMiniObject<{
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
}, z.core.$strip>]>;
type OpenRequest = z.infer<typeof openRequest>;
declare const agentReport: z.ZodMiniObject<{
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
}, z.core.$strip>;
/** What one agent did and spent, for the result of the run that it was part of. */
type AgentReport = z.infer<typeof agentReport>;
declare const result: z.ZodMiniObject<{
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
}, z.core.$strip>;
/** How a run went, as programs are told. */
type Result = z.infer<typeof result>;
type Denial = Result["deniedTools"][number];
declare const item: z.ZodMiniUnion<readonly [z.ZodMiniObject<{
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
}, z.core.$strip>]>;
/** One thing in a transcript. */
type Item = z.infer<typeof item>;
declare const view: z.ZodMiniObject<{
  state: z.ZodMiniOptional<z.ZodMiniObject<{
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
  }, z.core.$strip>>;
  commands: z.ZodMiniArray<z.ZodMiniObject<{
    name: z.ZodMiniString<string>;
    description: z.ZodMiniString<string>;
    argumentHint: z.ZodMiniOptional<z.ZodMiniString<string>>;
  }, z.core.$strip>>;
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
  earlier: z.ZodMiniNumber<number>;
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
  todos: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
    content: z.ZodMiniString<string>;
    status: z.ZodMiniEnum<{
      completed: "completed";
      in_progress: "in_progress";
      pending: "pending";
    }>;
  }, z.core.$strip>>>;
  status: z.ZodMiniRecord<z.ZodMiniString<string>, z.ZodMiniString<string>>;
}, z.core.$strip>;
/** All that a client shows of a conversation. */
type View = z.infer<typeof view>;
/** A schema of zod 4, classic or mini, of whichever copy the program has. */
interface ZodSchema<T = unknown> {
  _zod: {
    output: T;
  };
}
/** How a program may describe a tool's input or a run's answer: as JSON Schema, or with zod. */
type GivenSchema<T = unknown> = Record<string, unknown> | ZodSchema<T>;
export { ToolCategory as C, ThinkingLevel as S, FinishReason as _, Content as a, StartReason as b, Limits as c, Preview as d, Question as f, ErrorKind as g, View as h, CommandResult as i, ModelRef as l, Usage as m, AgentReport as n, Denial as o, Result as p, ApprovalRequest as r, Item as s, GivenSchema as t, OpenRequest as u, NotificationLevel as v, StopReason as x, PROTOCOL_VERSION as y };