// OpenAI Chat Completions.
import { checkToolName, openaiError, reject, segment, sse } from "./common.ts";
import type { Json, Protocol, Reply } from "./types.ts";

const finishReason = (reply: Reply) => (reply.truncated ? "length" : reply.calls.length ? "tool_calls" : "stop");

const envelope = (reply: Reply, body: Json, object: string) => ({
  id: `chatcmpl-${reply.id}`,
  object,
  created: Math.floor(Date.now() / 1000),
  model: body.model,
});

const usageOf = ({ usage }: Reply) => ({
  prompt_tokens: usage.prompt,
  completion_tokens: usage.output,
  total_tokens: usage.prompt + usage.output,
  prompt_tokens_details: { cached_tokens: usage.cached },
});

export const chat: Protocol = {
  name: "chat",
  callIdPrefix: "call_",

  validate(body) {
    if (!Array.isArray(body.messages) || !body.messages.length)
      reject("'messages' must be a non-empty array.", "messages");
    for (const [i, tool] of (body.tools ?? []).entries())
      checkToolName(tool[tool.type]?.name, `tools[${i}].function.name`);
    const seen = new Set<string>();
    const open = new Set<string>();
    const requireAnswered = () => {
      if (!open.size) return;
      const rule =
        "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'.";
      reject(`${rule} The following tool_call_ids did not have response messages: ${[...open].join(", ")}`, "messages");
    };
    for (const [i, message] of body.messages.entries()) {
      const path = `messages[${i}]`;
      if (message.content == null && !message.tool_calls)
        reject("Invalid value for 'content': expected a string, got null.", `${path}.content`);
      if (message.tool_calls?.length === 0)
        reject(`Invalid '${path}.tool_calls': empty array.`, `${path}.tool_calls`, "empty_array");
      if (message.role === "tool") {
        if (open.delete(message.tool_call_id)) continue;
        reject(
          "Invalid parameter: messages with role 'tool' must be a response to a preceding message with 'tool_calls'.",
          `${path}.role`,
        );
      }
      requireAnswered();
      for (const [j, call] of (message.tool_calls ?? []).entries()) {
        checkToolName(call[call.type]?.name, `${path}.tool_calls[${j}].function.name`);
        if (seen.has(call.id))
          reject(`Duplicate value for 'tool_call_id' of '${call.id}'.`, `${path}.tool_calls[${j}].id`);
        seen.add(call.id);
        open.add(call.id);
      }
    }
    requireAnswered();
  },

  segments: (body) => [...(body.tools ?? []), ...body.messages].map((item) => segment(item)),

  tooLong: (tokens, limit) => ({
    status: 400,
    message: `This model's maximum context length is ${limit} tokens. However, your messages resulted in ${tokens} tokens. Please reduce the length of the messages.`,
    param: "messages",
    code: "context_length_exceeded",
  }),

  errorBody: openaiError,
  errorEvent: (error) => sse(openaiError(error)),

  whole(reply, body) {
    const calls = reply.calls.map(({ id, name, args }) => ({
      id,
      type: "function",
      function: { name, arguments: args },
    }));
    const message = {
      role: "assistant",
      content: reply.text ?? null,
      refusal: null,
      reasoning_content: reply.thinking,
      tool_calls: calls.length ? calls : undefined,
    };
    const choices = [{ index: 0, message, logprobs: null, finish_reason: finishReason(reply) }];
    return { ...envelope(reply, body, "chat.completion"), choices, usage: usageOf(reply) };
  },

  events(reply, body) {
    const head = envelope(reply, body, "chat.completion.chunk");
    const delta = (delta: Json, finish_reason: string | null = null) =>
      sse({ ...head, choices: [{ index: 0, delta, logprobs: null, finish_reason }] });
    return [
      delta({ role: "assistant", content: reply.text === undefined ? null : "" }),
      ...reply.chunks(reply.thinking ?? "").map((reasoning_content) => delta({ reasoning_content })),
      ...reply.chunks(reply.text ?? "").map((content) => delta({ content })),
      ...reply.calls.flatMap(({ id, name, args }, index) => [
        delta({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] }),
        ...reply.chunks(args).map((part) => delta({ tool_calls: [{ index, function: { arguments: part } }] })),
      ]),
      delta({}, finishReason(reply)),
      ...(body.stream_options?.include_usage ? [sse({ ...head, choices: [], usage: usageOf(reply) })] : []),
      "data: [DONE]\n\n",
    ];
  },
};
