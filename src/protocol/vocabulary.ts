// The protocol's fixed words. They need no schema, so anything may load them at start-up.

export const PROTOCOL_VERSION = 1;
export const MAX_LINE_CHARS = 32 * 1024 * 1024;
/** How much of a session's id people are shown. */
export const SHORT_ID_LENGTH = 8;
/** The name under which the user's own `!command` is shown, as if it were a tool. */
export const USER_SHELL = "!";

export const THINKING_LEVELS = ["off", "low", "medium", "high", "xhigh", "max"] as const;
export type ThinkingLevel = (typeof THINKING_LEVELS)[number];

export const FINISH_REASONS = ["stop", "toolUse", "length", "pause", "refusal", "aborted"] as const;
export type FinishReason = (typeof FINISH_REASONS)[number];

export const STOP_REASONS = [
  "completed",
  "max-turns",
  "aborted",
  "error",
  "truncated",
  "text-loop-recovery",
  "budget",
] as const;
export type StopReason = (typeof STOP_REASONS)[number];

/** docs/cli.md says what each means. */
export const ERROR_KINDS = [
  "auth",
  "quota",
  "unavailable",
  "rejected",
  "context",
  "refused",
  "no-answer",
  "loop",
  "limit",
  "hook",
  "verify",
  "storage",
  "interrupted",
  "usage",
  "config",
  "session",
  "other",
] as const;
export type ErrorKind = (typeof ERROR_KINDS)[number];

/** What kind of thing a tool does, for clients to choose how its calls are shown. */
export const TOOL_CATEGORIES = [
  "read",
  "edit",
  "search",
  "lookup",
  "command",
  "script",
  "fetch",
  "agent",
  "plan",
  "question",
] as const;
export type ToolCategory = (typeof TOOL_CATEGORIES)[number];

export const JOB_STATES = ["running", "waiting", "retrying", "done", "failed", "stopped", "interrupted"] as const;

/** What a locked-down session has unless its starter chooses. */
export const LOCKED_DOWN_TOOLS: readonly string[] = ["read", "grep", "glob"];

export const APPROVAL_DECISIONS = ["allow", "allow_session", "always", "deny"] as const;
export type ApprovalDecision = (typeof APPROVAL_DECISIONS)[number];

/** What becomes of a request: it is asked, with a deadline; it waits for as long as it takes; or it goes unanswered. */
export const ATTENDANCES = ["ask", "wait", "deny"] as const;
export type Attendance = (typeof ATTENDANCES)[number];

export const NOTIFICATION_LEVELS = ["info", "warn", "error"] as const;
export type NotificationLevel = (typeof NOTIFICATION_LEVELS)[number];

export const START_REASONS = ["startup", "resume", "new", "fork"] as const;
export type StartReason = (typeof START_REASONS)[number];

export const DELIVERIES = ["steer", "follow_up"] as const;
export type Delivery = (typeof DELIVERIES)[number];
