// OpenAI Responses, stateless: nothing is stored, so every request carries its whole input.
import { checkToolName, openaiError, reject, segment, sign, sse } from "./common.ts";
import type { Json, Protocol, Reply } from "./types.ts";

const inputOf = (body: Json): Json[] =>
  typeof body.input === "string" ? [{ role: "user", content: body.input }] : body.input;

function outputOf(reply: Reply, body: Json): Json[] {
  const status = reply.truncated ? "incomplete" : "completed";
  const output: Json[] = [];
  if (reply.thinking !== undefined) {
    const encrypted_content = body.include?.includes("reasoning.encrypted_content")
      ? sign(`rs_${reply.id}`)
      : undefined;
    output.push({
      type: "reasoning",
      id: `rs_${reply.id}`,
      summary: [{ type: "summary_text", text: reply.thinking }],
      encrypted_content,
    });
  }
  if (reply.sources) {
    const sources = reply.sources.map(({ url }) => ({ type: "url", url }));
    output.push({ type: "web_search_call", id: `ws_${reply.id}`, status, action: { type: "search", sources } });
  }
  if (reply.text !== undefined) {
    const annotations = (reply.sources ?? []).map((source) => ({ type: "url_citation", ...source }));
    const content = [{ type: "output_text", text: reply.text, annotations, logprobs: [] }];
    output.push({ type: "message", id: `msg_${reply.id}`, role: "assistant", status, content });
  }
  for (const [i, { id, name, args }] of reply.calls.entries()) {
    if (body.tools?.some((tool: Json) => tool.type === "custom" && tool.name === name)) {
      const input = args.startsWith("{") ? JSON.parse(args).input : args;
      output.push({ type: "custom_tool_call", id: `ctc_${reply.id}${i}`, call_id: id, name, input, status });
    } else output.push({ type: "function_call", id: `fc_${reply.id}${i}`, call_id: id, name, arguments: args, status });
  }
  return output;
}

export const responses: Protocol = {
  name: "responses",
  callIdPrefix: "call_",

  validate(body) {
    const input = inputOf(body);
    if (!Array.isArray(input) || !input.length)
      reject("Missing required parameter: 'input'.", "input", "missing_required_parameter");
    if (body.previous_response_id) {
      reject(
        `Previous response with id '${body.previous_response_id}' not found.`,
        "previous_response_id",
        "previous_response_not_found",
      );
    }
    for (const [i, tool] of (body.tools ?? []).entries()) {
      if (tool.type === "function" || tool.type === "custom") checkToolName(tool.name, `tools[${i}].name`);
    }
    const seen = new Map<string, string>();
    const open = new Set<string>();
    const requireAnswered = () => {
      for (const id of open) reject(`No tool output found for function call ${id}.`, "input");
    };
    for (const [i, item] of input.entries()) {
      if (item.type === "function_call" || item.type === "custom_tool_call") {
        checkToolName(item.name, `input[${i}].name`);
        if (seen.has(item.call_id)) reject(`Duplicate item found with call_id ${item.call_id}.`, "input");
        seen.set(item.call_id, item.type);
        open.add(item.call_id);
      } else if (item.type === "function_call_output" || item.type === "custom_tool_call_output") {
        if (!open.delete(item.call_id) || `${seen.get(item.call_id)}_output` !== item.type)
          reject(`No tool call found for function call output with call_id ${item.call_id}.`, "input");
      } else if (
        item.type === "item_reference" ||
        (item.type === "reasoning" && body.store === false && !item.encrypted_content)
      ) {
        reject(`Item with id '${item.id}' not found. Items are not persisted when \`store\` is set to false.`, "input");
      } else if (
        item.type === "reasoning" &&
        item.id &&
        item.encrypted_content &&
        item.encrypted_content !== sign(item.id)
      ) {
        reject(
          `The encrypted content for item ${item.id} could not be verified.`,
          "input",
          "invalid_encrypted_content",
        );
      } else if (item.role && item.role !== "assistant") requireAnswered();
    }
    requireAnswered();
  },

  segments: (body) =>
    [...(body.tools ?? []), ...(body.instructions ? [body.instructions] : []), ...inputOf(body)].map((item) =>
      segment(item),
    ),

  tooLong: () => ({
    status: 400,
    message: "Your input exceeds the context window of this model. Please adjust your input and try again.",
    param: "input",
    code: "context_length_exceeded",
  }),

  errorBody: openaiError,

  errorEvent(spec, sent) {
    const { code, type, message, param } = openaiError(spec).error;
    return sse({ type: "error", code: code ?? type, message, param, sequence_number: sent }, "error");
  },

  whole(reply, body) {
    const { prompt, cached, written, output } = reply.usage;
    return {
      id: `resp_${reply.id}`,
      object: "response",
      created_at: Math.floor(Date.now() / 1000),
      model: body.model,
      status: reply.truncated ? "incomplete" : "completed",
      incomplete_details: reply.truncated ? { reason: "max_output_tokens" } : null,
      error: null,
      output: outputOf(reply, body),
      usage: {
        input_tokens: prompt,
        input_tokens_details: { cached_tokens: cached, cache_write_tokens: written },
        output_tokens: output,
        output_tokens_details: { reasoning_tokens: 0 },
        total_tokens: prompt + output,
      },
    };
  },

  events(reply, body) {
    const events: string[] = [];
    const emit = (name: string, data: Json) =>
      events.push(sse({ type: `response.${name}`, sequence_number: events.length, ...data }, `response.${name}`));
    const response = this.whole(reply, body);
    const started = { ...response, status: "in_progress", incomplete_details: null, output: [], usage: null };
    emit("created", { response: started });
    emit("in_progress", { response: started });
    for (const [output_index, item] of response.output.entries()) {
      const at = { item_id: item.id, output_index };
      const streamPart = (partName: string, textName: string, part: Json, where: Json) => {
        emit(`${partName}.added`, { ...at, ...where, part: { ...part, text: "" } });
        for (const delta of reply.chunks(part.text))
          emit(`${textName}.delta`, { ...at, ...where, delta, logprobs: part.logprobs });
        emit(`${textName}.done`, { ...at, ...where, text: part.text, logprobs: part.logprobs });
        emit(`${partName}.done`, { ...at, ...where, part });
      };
      if (item.type === "reasoning") {
        emit("output_item.added", { output_index, item: { ...item, summary: [] } });
        streamPart("reasoning_summary_part", "reasoning_summary_text", item.summary[0], { summary_index: 0 });
      } else if (item.type === "message") {
        emit("output_item.added", { output_index, item: { ...item, status: "in_progress", content: [] } });
        streamPart("content_part", "output_text", item.content[0], { content_index: 0 });
      } else if (item.type === "web_search_call") {
        emit("output_item.added", { output_index, item: { type: item.type, id: item.id, status: "in_progress" } });
      } else if (item.type === "custom_tool_call") {
        emit("output_item.added", { output_index, item: { ...item, status: "in_progress", input: "" } });
        for (const delta of reply.chunks(item.input)) emit("custom_tool_call_input.delta", { ...at, delta });
        emit("custom_tool_call_input.done", { ...at, input: item.input });
      } else {
        emit("output_item.added", { output_index, item: { ...item, status: "in_progress", arguments: "" } });
        for (const delta of reply.chunks(item.arguments)) emit("function_call_arguments.delta", { ...at, delta });
        emit("function_call_arguments.done", { ...at, arguments: item.arguments });
      }
      emit("output_item.done", { output_index, item });
    }
    emit(response.status, { response });
    return events;
  },
};
