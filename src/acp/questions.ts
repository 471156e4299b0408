import { type AgentContext, methods, type PermissionOption, type ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { ApprovalRequest, Question } from "../protocol/shapes.ts";
import { APPROVAL_DECISIONS, type ApprovalDecision } from "../protocol/vocabulary.ts";
import { isRecord } from "../system/records.ts";
import { describeToolCall, diffContent, type Place, verbatim } from "./tool-calls.ts";

const MAX_BUTTONS = 12;

/** One request to the editor. */
export interface Asking {
  client: AgentContext;
  sessionId: string;
  /** Aborted when the answer is no longer wanted. */
  signal: AbortSignal;
}

async function pick(
  asking: Asking,
  toolCall: ToolCallUpdate,
  options: PermissionOption[],
): Promise<string | undefined> {
  const { client, sessionId, signal } = asking;
  const { outcome } = await client.request(
    methods.client.session.requestPermission,
    { sessionId, toolCall, options },
    { cancellationSignal: signal, stopWaitingOnCancel: true },
  );
  const chosen = outcome.outcome === "selected" ? outcome.optionId : undefined;
  return options.find(({ optionId }) => optionId === chosen)?.optionId;
}

/** Anything but one of the choices offered is a refusal. */
export async function askApproval(asking: Asking, place: Place, request: ApprovalRequest): Promise<ApprovalDecision> {
  const { toolName, category, input, preview, rules, context } = request;
  const call = describeToolCall(place, { toolCallId: context.toolCallId, toolName, category, input });
  const content = [
    ...(preview.diff ? diffContent(call.locations?.[0]?.path, preview.diff) : []),
    // The title holds only the start of a long command.
    ...(category === "command" && isRecord(input) ? [verbatim(String(input.command), "sh")] : []),
    verbatim(preview.facts.join("\n")),
  ];
  const lasting: PermissionOption[] = [
    { optionId: "allow_session", name: "Allow for this session", kind: "allow_always" },
    { optionId: "always", name: `Always allow ${rules?.join(", ")}`, kind: "allow_always" },
  ];
  const chosen = await pick(asking, { ...call, status: "pending", content }, [
    { optionId: "allow", name: "Allow", kind: "allow_once" },
    ...(rules ? lasting : []),
    { optionId: "deny", name: "Deny", kind: "reject_once" },
  ]);
  return APPROVAL_DECISIONS.find((decision) => decision === chosen) ?? "deny";
}

/** As a form, in an editor that has them. */
export async function askInForm(
  { client, sessionId, signal }: Asking,
  question: Question,
): Promise<string | undefined> {
  const { title, body, options, freeText, current } = question;
  const oneOf = options.map(({ value, label, description }) => ({ const: value, title: label, description }));
  const properties = {
    ...(options.length > 0 && { choice: { type: "string", title: "Choose", oneOf, default: current } }),
    ...(freeText && { text: { type: "string", title: options.length ? "Or type an answer" : "Answer" } }),
  };
  const message = [title, body].filter(Boolean).join("\n\n");
  const reply = await client.request(
    methods.client.elicitation.create,
    { mode: "form", sessionId, message, requestedSchema: { type: "object", properties } },
    { cancellationSignal: signal, stopWaitingOnCancel: true },
  );
  const { choice, text } = reply.action === "accept" && isRecord(reply.content) ? reply.content : {};
  return (freeText && typeof text === "string" && text) || options.find(({ value }) => value === choice)?.value;
}

/** As the buttons of a permission request, which every editor has. Nothing can be typed there. */
export async function askWithButtons(
  asking: Asking,
  toolCallId: string,
  question: Question,
): Promise<string | undefined> {
  const { title, body, options } = question;
  const buttons = options
    .slice(0, MAX_BUTTONS)
    .map(({ label }, index): PermissionOption => ({ optionId: String(index), name: label, kind: "allow_once" }));
  const content = body ? [{ type: "content", content: { type: "text", text: body } } as const] : [];
  const chosen = await pick(asking, { toolCallId, title, kind: "other", status: "pending", content }, [
    ...buttons,
    { optionId: "dismiss", name: "Dismiss", kind: "reject_once" },
  ]);
  return options[Number(chosen)]?.value;
}
