import { expect } from "bun:test";
import { anthropic } from "./model-server/anthropic.ts";
import { chat } from "./model-server/chat.ts";
import { responses } from "./model-server/responses.ts";
import type { LoggedRequest, Turn } from "./model-server/server.ts";

export { APIS } from "../../src/model/types.ts";

export const PROTOCOLS = { "openai-completions": chat, "openai-responses": responses, "anthropic-messages": anthropic };

/** A model turn that calls one tool. */
export const call = (name: string, args: object = {}, more: Turn = {}): Turn => ({
  toolCalls: [{ name, args }],
  ...more,
});

/** The tools, system prompt and messages of a request, each as JSON without cache markers. */
export function promptParts({ protocol, body }: Pick<LoggedRequest, "protocol" | "body">): string[] {
  return { chat, responses, anthropic }[protocol].segments(body).map(({ text }) => text);
}

export function expectEachExtendsTheLast(requests: Pick<LoggedRequest, "protocol" | "body">[]): void {
  expect(requests.length).toBeGreaterThan(1);
  const prompts = requests.map(promptParts);
  for (const [i, earlier] of prompts.slice(0, -1).entries())
    expect(prompts[i + 1]!.slice(0, earlier.length)).toEqual(earlier);
}

/** The text of each tool result in a request, on any protocol. */
export function toolResults({ protocol, body }: LoggedRequest): string[] {
  const text = (content: any) =>
    typeof content === "string" ? content : content.map((part: any) => part.text ?? "[image]").join("\n");
  if (protocol === "chat") return body.messages.filter((m: any) => m.role === "tool").map((m: any) => text(m.content));
  if (protocol === "responses")
    return body.input.filter((m: any) => m.type?.endsWith("_call_output")).map((m: any) => text(m.output));
  return body.messages
    .flatMap((m: any) => m.content)
    .filter((b: any) => b.type === "tool_result")
    .map((b: any) => text(b.content));
}

export const toolNames = ({ body }: LoggedRequest): string[] =>
  (body.tools ?? []).map((tool: any) => tool.function?.name ?? tool.name);
