import * as z from "zod/mini";
import type { DecisionEvents, HookOutcome, ToolUse, TransformEvents } from "../../agent/hook-events.ts";
import type { Model } from "../../model/types.ts";
import { textOf } from "../../protocol/content.ts";
import { shown } from "../../protocol/program/answers.ts";
import type { AgentHookEventName, HookFields, HookPayloads } from "../../protocol/program/hook-types.ts";
import { hasOnlyPath, withFilePath } from "../../protocol/program/tools.ts";
import { THINKING_LEVELS } from "../../protocol/vocabulary.ts";
import { checked } from "../../system/formats/schema.ts";
import { isRecord } from "../../system/records.ts";
import { blocksOf, checkMessages, toChat, withEdits } from "./chat-messages.ts";

/** A copy, so that only `modifiedArgs` can change a call, and the change is validated. */
export const argsOf = (input: unknown): Record<string, unknown> => (isRecord(input) ? structuredClone(input) : {});

export const guardedArgs = (input: unknown): Record<string, unknown> => withFilePath(argsOf(input));

function withOwnNames(modified: unknown, input: unknown): unknown {
  if (!hasOnlyPath(input) || !isRecord(modified) || !Object.keys(modified).includes("filePath")) return modified;
  const { filePath: path, ...rest } = modified;
  return { ...rest, path };
}

const callFields = ({ toolCallId, toolName, toolInput }: Omit<ToolUse, "effects">) => ({
  toolCallId,
  toolName,
  args: guardedArgs(toolInput),
});
const stopping = ({ lastAssistantText: text, blockCount }: DecisionEvents["Stop"]) => ({ text, blockCount });
const same = <T>(value: T): T => value;

/** The bus's events, with the SDK's names for their fields. */
export const FIELDS: { [N in keyof HookFields]: (event: DecisionEvents[N]) => HookFields[N] } = {
  SessionStart: () => ({}),
  StepStart: same,
  PreToolUse: callFields,
  PostToolUse: (event) => ({
    ...callFields(event),
    status: event.toolResult.isError ? "error" : "success",
    output: event.toolResult.content,
    durationMs: event.durationMs,
  }),
  StepFinish: ({ step, message: { content, finishReason, usage } }) => ({
    step,
    text: textOf(content),
    finishReason,
    usage,
  }),
  SessionStop: same,
  PermissionAsk: ({ context, toolName, input, reason, preview }) => ({
    ...callFields({ toolCallId: context.toolCallId, toolName, toolInput: input }),
    reason,
    preview,
  }),
  ActorPreStop: stopping,
  ActorPostStop: ({ lastAssistantText: text, status }) => ({ text, status }),
  Stop: stopping,
  PreCompact: same,
  PostCompact: same,
  SessionEnd: same,
  PermissionDenied: (event) => ({ ...callFields(event), reason: event.reason }),
};

const afterToolSchema = z.object({ updatedOutput: z.optional(z.string()), additionalContext: z.optional(z.string()) });

const DECISIONS = ["allow", "ask", "deny", "block"] as const;
const ABOUT_A_CALL = ["decision", "cancel", "allow", "modifiedArgs", "reason"];
const ABOUT_STOPPING = ["blockingError", "preventContinuation"];
const ANSWER_KEYS: Partial<Record<AgentHookEventName, string[]>> = {
  PreToolUse: ABOUT_A_CALL,
  PermissionAsk: ["decision", "reason", "cancel", "allow"],
  PostToolUse: ["updatedOutput", "additionalContext"],
  Stop: ABOUT_STOPPING,
  ActorPreStop: ABOUT_STOPPING,
  ActorPostStop: ABOUT_STOPPING,
};

/**
 * Why an answer that seems meant to do something does not. A handler that only observes may return a count, a flag or
 * a collection.
 */
export function answerProblem(name: AgentHookEventName, answer: unknown): string | undefined {
  const keys = Object.hasOwn(TRANSFORMS, name) ? ["payload"] : ANSWER_KEYS[name];
  if (!keys) return undefined;
  const expected = `An answer is an object with any of: ${keys.join(", ")}.`;
  if (typeof answer === "string" && answer) return `answered with text, which has no effect. ${expected}`;
  if (!isRecord(answer) || Object.getPrototypeOf(answer) !== Object.prototype) return undefined;
  const unread = Object.keys(answer).filter((key) => !keys.includes(key));
  // A transform may hand its whole event back.
  if (unread.length && !(keys.includes("payload") && "payload" in answer))
    return `answered with ${shown(unread)}, which has no effect. ${expected}`;
  if (answer.decision !== undefined && !DECISIONS.some((each) => each === answer.decision))
    return `answered with the decision ${shown(answer.decision)}, which has no effect. There are: allow, ask, deny.`;
  return undefined;
}

/** A handler's answer, in the bus's terms. Only six events take one. `input` is that of the call that it is about. */
export function outcomeOf(name: keyof HookFields, answer: unknown, input?: unknown): HookOutcome | undefined {
  if (!isRecord(answer)) return undefined;
  if (name === "PostToolUse") return checked(afterToolSchema, answer);
  if (name === "Stop" || name === "ActorPreStop" || name === "ActorPostStop") {
    if (answer.preventContinuation) return { continue: false };
    return answer.blockingError ? { decision: "block", reason: String(answer.blockingError) } : undefined;
  }
  if (name !== "PreToolUse" && name !== "PermissionAsk") return undefined;
  const stated = DECISIONS.find((each) => each === answer.decision);
  return {
    decision: answer.allow === false || answer.cancel ? "deny" : stated,
    reason: answer.reason === undefined ? undefined : String(answer.reason),
    updatedInput: withOwnNames(answer.modifiedArgs, input),
    insists: answer.modifiedArgs !== undefined,
  };
}

export const samplingSchema = z.object({
  temperature: z.optional(z.number().check(z.minimum(0), z.maximum(2))),
  topP: z.optional(z.number().check(z.minimum(0), z.maximum(1))),
  maxTokens: z.optional(z.int().check(z.minimum(1))),
  thinking: z.optional(z.enum(THINKING_LEVELS)),
});

interface Transform<Inner, Outer> {
  show(payload: Inner): Outer;
  /** Throws for a payload that would spoil the request. */
  take(edited: Outer, before: Inner, model: Model): Inner;
}

const plain = <Inner extends object, Outer extends Partial<Inner>>(
  schema: z.core.$ZodType<Outer>,
): Transform<Inner, Outer> => ({
  show: (payload) => z.parse(schema, structuredClone(payload)),
  take: (edited, before) => ({ ...before, ...checked(schema, edited) }),
});

const text = z.string();

export const TRANSFORMS: { [N in keyof HookPayloads]: Transform<TransformEvents[N], HookPayloads[N]> } = {
  ChatParams: plain(samplingSchema),
  ChatHeaders: plain(z.object({ headers: z.record(text, text) })),
  SystemTransform: plain(z.object({ system: z.array(text) })),
  SessionCompacting: plain(z.object({ context: z.array(text), prompt: text })),
  TextComplete: plain(z.object({ text })),
  ShellEnv: plain(z.object({ env: z.record(text, z.optional(text)), cwd: text })),
  CommandExecuteBefore: plain(z.object({ command: text, cwd: text })),
  ToolDefinition: {
    show: (tool) => structuredClone(tool),
    take: (edited, before) => ({
      ...before,
      ...checked(z.object({ description: text, parameters: z.record(text, z.unknown()) }), edited),
    }),
  },
  ChatMessage: {
    show: ({ message }) => ({ message: toChat(message) }),
    take({ message }, before) {
      checkMessages([message]);
      return { message: { ...before.message, content: blocksOf(message.content) } };
    },
  },
  MessagesTransform: {
    show: ({ messages }) => ({ messages: messages.map(toChat) }),
    take({ messages }, before, model) {
      checkMessages(messages);
      return { messages: withEdits(before.messages, messages, model) };
    },
  },
};
