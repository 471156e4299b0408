import { f as Question, r as ApprovalRequest } from "./given-schema.js";
import * as z from "zod/mini";
/** What any agent may send. */
declare const OWN_EVENTS: {
  session_start: {
    sessionId: z.ZodMiniString<string>;
    sessionFile: z.ZodMiniOptional<z.ZodMiniString<string>>;
    cwd: z.ZodMiniString<string>;
    reason: z.ZodMiniEnum<{
      fork: "fork";
      new: "new";
      resume: "resume";
      startup: "startup";
    }>;
  };
  session_shutdown: {};
  /** These two are sent only once a client has subscribed. */
  snapshot: {
    view: z.ZodMiniObject<{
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
  };
  state_update: {
    state: z.ZodMiniObject<{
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
    commands: z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniObject<{
      name: z.ZodMiniString<string>;
      description: z.ZodMiniString<string>;
      argumentHint: z.ZodMiniOptional<z.ZodMiniString<string>>;
    }, z.core.$strip>>>;
  };
  before_agent_start: {
    prompt: z.ZodMiniString<string>;
  };
  agent_start: {};
  turn_start: {};
  /** A prompt or a notice has entered the conversation. */
  user_message: {
    text: z.ZodMiniString<string>;
    images: z.ZodMiniNumber<number>;
    origin: z.ZodMiniOptional<z.ZodMiniString<string>>;
  };
  message_start: {};
  message_update: {
    kind: z.ZodMiniEnum<{
      text: "text";
      thinking: "thinking";
      toolInput: "toolInput";
    }>;
    delta: z.ZodMiniString<string>;
    toolName: z.ZodMiniOptional<z.ZodMiniString<string>>;
    toolCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
  };
  message_end: {
    text: z.ZodMiniString<string>;
    finishReason: z.ZodMiniEnum<{
      aborted: "aborted";
      length: "length";
      pause: "pause";
      refusal: "refusal";
      stop: "stop";
      toolUse: "toolUse";
    }>;
    model: z.ZodMiniObject<{
      provider: z.ZodMiniString<string>;
      id: z.ZodMiniString<string>;
    }, z.core.$strip>;
    usage: z.ZodMiniObject<{
      inputTokens: z.ZodMiniNumber<number>;
      outputTokens: z.ZodMiniNumber<number>;
      cacheReadTokens: z.ZodMiniNumber<number>;
      cacheWriteTokens: z.ZodMiniNumber<number>;
      estimated: z.ZodMiniOptional<z.ZodMiniLiteral<true>>;
    }, z.core.$strip>;
    costUsd: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
  };
  /** The request is sent again. What was streamed since `message_start` is void. */
  retry: {
    attempt: z.ZodMiniNumber<number>;
    maxAttempts: z.ZodMiniNumber<number>;
    delayMs: z.ZodMiniNumber<number>;
    waitLeftMs: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    model: z.ZodMiniObject<{
      provider: z.ZodMiniString<string>;
      id: z.ZodMiniString<string>;
    }, z.core.$strip>;
    error: z.ZodMiniString<string>;
  };
  turn_end: {};
  agent_before_settle: {};
  agent_end: {
    stopReason: z.ZodMiniEnum<{
      aborted: "aborted";
      budget: "budget";
      completed: "completed";
      error: "error";
      "max-turns": "max-turns";
      "text-loop-recovery": "text-loop-recovery";
      truncated: "truncated";
    }>;
    willRetry: z.ZodMiniBoolean<boolean>;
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
    unanswered: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>>;
  };
  agent_settled: {
    warning: z.ZodMiniOptional<z.ZodMiniString<string>>;
  };
  tool_execution_start: {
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
  };
  /** The latest output of a running call. It replaces the one before. */
  tool_execution_update: {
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
    partial: z.ZodMiniString<string>;
  };
  tool_execution_end: {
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
  };
  tool_approval_requested: {
    requestId: z.ZodMiniString<string>;
    toolName: z.ZodMiniString<string>;
  };
  tool_approval_resolved: {
    requestId: z.ZodMiniString<string>;
    decision: z.ZodMiniEnum<{
      allow: "allow";
      allow_session: "allow_session";
      always: "always";
      deny: "deny";
    }>;
  };
  permission_request: {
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
  };
  question_request: {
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
    requestId: z.ZodMiniString<string>;
  };
  /** Answered, timed out or aborted: its dialog can go. */
  question_resolved: {
    requestId: z.ZodMiniString<string>;
  };
  /** For the client that sent `set_callbacks`. */
  callback_request: {
    requestId: z.ZodMiniString<string>;
    kind: z.ZodMiniEnum<{
      approval: "approval";
      hook: "hook";
      memory: "memory";
      question: "question";
      tool: "tool";
    }>;
    name: z.ZodMiniString<string>;
    input: z.ZodMiniUnknown;
    context: z.ZodMiniObject<{
      sessionId: z.ZodMiniString<string>;
      cwd: z.ZodMiniString<string>;
      depth: z.ZodMiniNumber<number>;
      toolCallId: z.ZodMiniOptional<z.ZodMiniString<string>>;
    }, z.core.$strip>;
  };
  callback_cancelled: {
    requestId: z.ZodMiniString<string>;
  };
  queue_update: {
    steering: z.ZodMiniArray<z.ZodMiniString<string>>;
    followUps: z.ZodMiniArray<z.ZodMiniString<string>>;
  };
  model_select: {
    model: z.ZodMiniObject<{
      provider: z.ZodMiniString<string>;
      id: z.ZodMiniString<string>;
    }, z.core.$strip>;
  };
  thinking_select: {
    level: z.ZodMiniOptional<z.ZodMiniEnum<{
      high: "high";
      low: "low";
      max: "max";
      medium: "medium";
      off: "off";
      xhigh: "xhigh";
    }>>;
  };
  mode_select: {
    mode: z.ZodMiniEnum<{
      "auto-edit": "auto-edit";
      bypass: "bypass";
      default: "default";
      "dont-ask": "dont-ask";
      "full-auto": "full-auto";
      plan: "plan";
    }>;
  };
  /** Earlier messages have changed or gone. */
  context_rewrite: {
    cause: z.ZodMiniString<string>;
  };
  task_update: {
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
  };
  /** Without `card`, it has gone. */
  card_update: {
    cardId: z.ZodMiniString<string>;
    card: z.ZodMiniOptional<z.ZodMiniObject<{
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
  };
  subagent_end: {
    agent: z.ZodMiniObject<{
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
  };
  notification: {
    level: z.ZodMiniEnum<{
      error: "error";
      info: "info";
      warn: "warn";
    }>;
    message: z.ZodMiniString<string>;
  };
  /** An item for the status line. Without text, it is removed. */
  status: {
    key: z.ZodMiniString<string>;
    text: z.ZodMiniOptional<z.ZodMiniString<string>>;
  };
  hook_executed: {
    event: z.ZodMiniString<string>;
    command: z.ZodMiniString<string>;
    exitCode: z.ZodMiniNullable<z.ZodMiniNumber<number>>;
    durationMs: z.ZodMiniNumber<number>;
  };
  session_compact: {
    tokensBefore: z.ZodMiniNumber<number>;
  };
  cache_miss: {
    missedTokens: z.ZodMiniNumber<number>;
    missedCost: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    reason: z.ZodMiniString<string>;
    detail: z.ZodMiniOptional<z.ZodMiniString<string>>;
    idleMs: z.ZodMiniNumber<number>;
  };
  context_pressure: {
    percent: z.ZodMiniNumber<number>;
    threshold: z.ZodMiniLiteral<70 | 90>;
    remainingTokens: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
    estimatedTurnsLeft: z.ZodMiniOptional<z.ZodMiniNumber<number>>;
  };
};
type PayloadsOf<Events extends Record<string, z.core.$ZodShape>> = { [T in keyof Events]: keyof Events[T] extends never ? Record<never, never> : z.output<z.ZodMiniObject<Events[T]>>; };
type OwnPayloads = PayloadsOf<typeof OWN_EVENTS>;
type OwnEvent = { [T in keyof OwnPayloads]: {
  type: T;
} & OwnPayloads[T]; }[keyof OwnPayloads];
interface EventPayloads extends OwnPayloads {
  subagent_event: {
    agentId: string;
    depth: number;
    taskCallId?: string;
    event: OwnEvent;
  };
}
type EventType = keyof EventPayloads;
/** An event as it happens. */
type AgentEvent<T extends EventType = EventType> = { [K in T]: {
  type: K;
} & EventPayloads[K]; }[T];
/** An event as a client gets it. `sessionId` is empty until a session is open, and `seq` only ever rises. */
type NumberedEvent<T extends EventType = EventType> = AgentEvent<T> & {
  sessionId: string;
  seq: number;
};
declare const job: z.ZodMiniObject<{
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
/** A conversation seen from outside. */
type JobView = z.infer<typeof job>;
declare const DECISIONS: readonly ["allow", "deny", "allow_session"];
type ApprovalDecision = (typeof DECISIONS)[number];
interface Approval {
  decision: ApprovalDecision;
  /** For the model, whatever the decision. */
  note?: string;
  /** What runs in place of the call's input. Deny rules and hooks still judge it. */
  input?: Record<string, unknown>;
}
type Answer<T> = T | undefined | Promise<T | undefined>;
interface Callbacks {
  /** Answers when a call needs approval. Without an answer, the call is denied. */
  onApproval?(request: ApprovalRequest, signal: AbortSignal): Answer<ApprovalDecision | Approval>;
  /** Gives the model `ask_user`. The answer is an option's `value` or any text; without one, the model decides. */
  onQuestion?(question: Question, signal: AbortSignal): Answer<string>;
  /** By default, warnings go to `console.warn`. */
  onWarning?(message: string): void;
}
export { AgentEvent as a, JobView as i, ApprovalDecision as n, EventPayloads as o, Callbacks as r, NumberedEvent as s, Approval as t };