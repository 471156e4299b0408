import { isRecord } from "../system/records.ts";
import type { ModelError } from "./errors.ts";

/** Body fields that a request can do without, should a host refuse them by name. */
const OPTIONAL_FIELDS = [
  "stream_options",
  "prompt_cache_key",
  "prompt_cache_options",
  "temperature",
  "top_p",
  "tool_choice",
  "reasoning_effort",
  "reasoning.summary",
  "reasoning.effort",
  "output_config",
  "chat_template_kwargs",
] as const;

const REFUSES_FIELD =
  /unsupported|not (?:be )?(?:supported|permitted|allowed)|unknown|unrecognized|unexpected|extra.inputs/i;

export const ADJUSTMENTS = {
  noCacheMarkers: "omit:cache_control",
  noReasoning: "omit:reasoning_content",
  alwaysReasoning: "require:reasoning_content",
  maxCompletionTokens: "rename:max_tokens",
  noStreamedInput: "omit:eager_input_streaming",
  noProgressNotes: "omit:progress notes",
  responses: "use:Responses",
} as const;

/** A change to the request that answers the host's refusal, if the refusal names one that has not been made. */
export function adjustmentFor(error: ModelError, made: readonly string[]): string | undefined {
  if (error.kind !== "rejected") return undefined;
  const { message } = error;
  const refuses = REFUSES_FIELD.test(message);
  const candidates = [
    /Function tools with reasoning_effort are not supported/.test(message) && ADJUSTMENTS.responses,
    message.includes("eager_input_streaming") && ADJUSTMENTS.noStreamedInput,
    /thinking\W(?:\w+\W)?display|thinking-display-updates|anthropic[-_]beta|beta flag/.test(message) &&
      ADJUSTMENTS.noProgressNotes,
    message.includes("cache_control") && ADJUSTMENTS.noCacheMarkers,
    message.includes("reasoning_content") && (refuses ? ADJUSTMENTS.noReasoning : ADJUSTMENTS.alwaysReasoning),
    refuses && message.includes("max_completion_tokens") && ADJUSTMENTS.maxCompletionTokens,
    ...OPTIONAL_FIELDS.map((field) => message.includes(field) && `omit:${field}`),
  ];
  return candidates.find((candidate): candidate is string => candidate !== false && !made.includes(candidate));
}

export function describeAdjustment(adjustment: string): string {
  const [action, field] = adjustment.split(":");
  if (action === "use") return `The server takes this model's tools only on ${field}, which this session now speaks.`;
  if (action === "omit") return `The server refused "${field}", so this session leaves it out.`;
  return `The server wants "${field}" sent differently, and this session now does so.`;
}

export function withoutRefusedFields(body: object, adjustments: readonly string[] = []): object {
  if (!adjustments.length || !isRecord(body)) return body;
  const without = (fields: object, above = ""): object =>
    Object.fromEntries(Object.entries(fields).filter(([field]) => !adjustments.includes(`omit:${above}${field}`)));
  return without(isRecord(body.reasoning) ? { ...body, reasoning: without(body.reasoning, "reasoning.") } : body);
}
