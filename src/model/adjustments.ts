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
} as const;

/** A change to the request that answers the host's refusal, if the refusal names one that has not been made. */
export function adjustmentFor(error: ModelError, made: readonly string[]): string | undefined {
  if (error.kind !== "rejected") return undefined;
  const { message } = error;
  const refuses = REFUSES_FIELD.test(message);
  const candidates = [
    message.includes("cache_control") && ADJUSTMENTS.noCacheMarkers,
    message.includes("reasoning_content") && (refuses ? ADJUSTMENTS.noReasoning : ADJUSTMENTS.alwaysReasoning),
    refuses && message.includes("max_completion_tokens") && ADJUSTMENTS.maxCompletionTokens,
    ...OPTIONAL_FIELDS.map((field) => message.includes(field) && `omit:${field}`),
  ];
  return candidates.find((candidate): candidate is string => candidate !== false && !made.includes(candidate));
}

export function describeAdjustment(adjustment: string): string {
  const [action, field] = adjustment.split(":");
  if (action === "omit") return `The server refused "${field}", so this session leaves it out.`;
  return `The server wants "${field}" sent differently, and this session now does so.`;
}

export function withoutRefusedFields(body: object, adjustments: readonly string[] = []): object {
  if (!adjustments.length || !isRecord(body)) return body;
  return Object.fromEntries(Object.entries(body).filter(([field]) => !adjustments.includes(`omit:${field}`)));
}
