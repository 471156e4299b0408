// Anthropic Messages.
import { checkToolName, reject, segment, sign, sse } from "./common.ts";
import type { Json, Protocol, Reply, Segment } from "./types.ts";

const ERROR_TYPES: Record<number, string> = {
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

const blocksOf = (content: Json): Json[] =>
  !content ? [] : typeof content === "string" ? [{ type: "text", text: content }] : content;
const nestedIn = (block: Json): Json[] =>
  block.type === "tool_result" && Array.isArray(block.content) ? block.content : [];
const markersIn = (block: Json): number => [block, ...nestedIn(block)].filter((b) => b.cache_control).length;
const isObject = (value: unknown) => typeof value === "object" && value !== null && !Array.isArray(value);

function checkText(block: Json, path: string): void {
  if (block.type !== "text" || block.text.trim()) return;
  reject(`${path}: text content blocks must ${block.text ? "contain non-whitespace text" : "be non-empty"}`);
}

/** Hashes of what precedes each message, then of the whole prompt. Thinking, cache markers and tool order do not count. */
function bindings(body: Json): string[] {
  const hasher = new Bun.CryptoHasher("sha256");
  const text = (value: Json) => segment(value).text;
  hasher.update([...(body.tools ?? []).map(text).sort(), ...blocksOf(body.system).map(text)].join());
  const hashes = [hasher.copy().digest("hex")];
  for (const { role, content } of body.messages) {
    for (const block of blocksOf(content)) if (block.type !== "thinking") hasher.update(text({ role, ...block }));
    hashes.push(hasher.copy().digest("hex"));
  }
  return hashes;
}

/** Consecutive messages of one role count as one turn, whose tool results must come first. */
function checkMessages(body: Json): void {
  const messages: Json[] = body.messages;
  const bound = body.thinking?.block_binding?.prefix_mismatch_behavior === "drop_block" ? undefined : bindings(body);
  const seen = new Set<string>();
  const open = new Set<string>();
  let openedAt = 0;
  const requireAnswered = () => {
    if (!open.size) return;
    reject(
      `messages.${openedAt}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${[...open].join(", ")}.`,
    );
  };
  for (const [i, { role, content }] of messages.entries()) {
    const blocks = blocksOf(content);
    if (!blocks.length && !(role === "assistant" && i === messages.length - 1)) {
      reject(`messages.${i}: all messages must have non-empty content except for the optional final assistant message`);
    }
    if (role === "assistant" && messages[i - 1]?.role !== "assistant") requireAnswered();
    for (const [j, block] of blocks.entries()) {
      const path = `messages.${i}.content.${j}`;
      for (const each of [block, ...nestedIn(block)]) checkText(each, path);
      if (block.type === "tool_result") {
        if (role !== "user" || !open.delete(block.tool_use_id)) {
          reject(`${path}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${block.tool_use_id}.`);
        }
        if (block.is_error && !block.content?.length)
          reject(`${path}.tool_result: content cannot be empty if \`is_error\` is true`);
      } else if (role !== "assistant") requireAnswered();
      else if (block.type === "thinking") {
        const [signature, binding] = String(block.signature).split(".");
        if (signature !== sign(block.thinking)) reject(`${path}: Invalid \`signature\` in \`thinking\` block`);
        if (bound && binding !== bound[i])
          reject(`${path}: Invalid \`signature\` in \`thinking\` block. It is bound to a different conversation.`);
        if (block.cache_control) reject(`${path}.thinking.cache_control: Extra inputs are not permitted`);
      } else if (block.type === "tool_use") {
        checkToolName(block.name, `${path}.tool_use.name`);
        if (!/^[a-zA-Z0-9_-]+$/.test(block.id ?? ""))
          reject(`${path}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'`);
        if (!isObject(block.input)) reject(`${path}.tool_use.input: Input should be a valid dictionary`);
        if (seen.has(block.id)) reject(`${path}: \`tool_use\` ids must be unique`);
        seen.add(block.id);
        open.add(block.id);
        openedAt = i;
      }
    }
  }
  requireAnswered();
}

/** Malformed argument text can only be streamed; a whole message carries an empty input for it. */
function inputOf(args: string): Json {
  try {
    return JSON.parse(args);
  } catch {
    return {};
  }
}

const contentOf = ({ thinking, text, calls }: Reply, body: Json): Json[] => [
  ...(thinking === undefined
    ? []
    : [{ type: "thinking", thinking, signature: `${sign(thinking)}.${bindings(body).at(-1)}` }]),
  ...(text === undefined ? [] : [{ type: "text", text }]),
  ...calls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: inputOf(args) })),
];

function searchOf({ id, sources }: Reply): Json[] {
  if (!sources) return [];
  const content = sources.map((source) => ({ type: "web_search_result", ...source, encrypted_content: sign(id) }));
  return [
    { type: "server_tool_use", id: `srvtoolu_${id}`, name: "web_search", input: {} },
    { type: "web_search_tool_result", tool_use_id: `srvtoolu_${id}`, content },
  ];
}

export const anthropic: Protocol = {
  name: "anthropic",
  callIdPrefix: "toolu_",

  validate(body) {
    if (!Number.isInteger(body.max_tokens) || body.max_tokens < 0) reject("max_tokens: Field required");
    if (!Array.isArray(body.messages) || !body.messages.length) reject("messages: at least one message is required");
    for (const [i, tool] of (body.tools ?? []).entries()) checkToolName(tool.name, `tools.${i}.custom.name`);
    for (const [i, block] of blocksOf(body.system).entries()) checkText(block, `system.${i}`);
    checkMessages(body);
    const blocks = [
      body,
      ...(body.tools ?? []),
      ...blocksOf(body.system),
      ...body.messages.flatMap((m: Json) => blocksOf(m.content)),
    ];
    const markers = blocks.reduce((sum, block) => sum + markersIn(block), 0);
    if (markers > 4) reject(`A maximum of 4 blocks with cache_control may be provided. Found ${markers}.`);
  },

  segments(body) {
    const segments: Segment[] = [...(body.tools ?? []), ...blocksOf(body.system)].map((b) =>
      segment(b, markersIn(b) > 0),
    );
    for (const { role, content } of body.messages) {
      for (const block of blocksOf(content)) segments.push(segment({ role, ...block }, markersIn(block) > 0));
    }
    const last = segments.at(-1);
    if (last && body.cache_control) last.breakpoint = true;
    return segments;
  },

  tooLong: (tokens, limit) => ({ status: 400, message: `prompt is too long: ${tokens} tokens > ${limit} maximum` }),

  errorBody: ({ status, message }) => ({
    type: "error",
    error: { type: ERROR_TYPES[status] ?? (status >= 500 ? "api_error" : "invalid_request_error"), message },
  }),

  errorEvent(error) {
    return sse(this.errorBody(error), "error");
  },

  whole(reply, body) {
    const { prompt, cached, written, output } = reply.usage;
    return {
      id: `msg_${reply.id}`,
      type: "message",
      role: "assistant",
      model: body.model,
      content: [...searchOf(reply), ...contentOf(reply, body)],
      stop_reason: reply.truncated ? "max_tokens" : reply.calls.length ? "tool_use" : "end_turn",
      stop_sequence: null,
      usage: {
        input_tokens: prompt - cached - written,
        cache_read_input_tokens: cached,
        cache_creation_input_tokens: written,
        output_tokens: output,
        ...(reply.sources && { server_tool_use: { web_search_requests: 1 } }),
      },
    };
  },

  events(reply, body) {
    const events: string[] = [];
    const emit = (type: string, data: Json = {}) => events.push(sse({ type, ...data }, type));
    const message = this.whole(reply, body);
    emit("message_start", {
      message: { ...message, content: [], stop_reason: null, usage: { ...message.usage, output_tokens: 1 } },
    });
    emit("ping");
    const argumentTexts = reply.calls.map((call) => call.args);
    for (const [index, block] of message.content.entries()) {
      const start = (empty: Json) => emit("content_block_start", { index, content_block: { ...block, ...empty } });
      const delta = (delta: Json) => emit("content_block_delta", { index, delta });
      if (block.type === "thinking") {
        start({ thinking: "", signature: "" });
        for (const thinking of reply.chunks(block.thinking)) delta({ type: "thinking_delta", thinking });
        delta({ type: "signature_delta", signature: block.signature });
      } else if (block.type === "text") {
        start({ text: "" });
        for (const text of reply.chunks(block.text)) delta({ type: "text_delta", text });
      } else if (block.type !== "tool_use") start({});
      else {
        start({ input: {} });
        for (const partial_json of ["", ...reply.chunks(argumentTexts.shift()!)])
          delta({ type: "input_json_delta", partial_json });
      }
      emit("content_block_stop", { index });
    }
    emit("message_delta", { delta: { stop_reason: message.stop_reason, stop_sequence: null }, usage: message.usage });
    emit("message_stop");
    return events;
  },
};
