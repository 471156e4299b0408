import { mayLoseDigits, parseKeepingDigits } from "../../system/exact-numbers.ts";
import { isRecord } from "../../system/records.ts";

const EXACT = "ama/structuredContent";
const { rawJSON } = JSON as unknown as { rawJSON(digits: string): unknown };

/**
 * A message on its way to the client library, which rounds large whole numbers. Structured content that has any is
 * added as text. Strings in their place would fail the tool's output schema.
 */
export function withExactResult(json: string): string {
  if (!json.includes('"structuredContent"') || !mayLoseDigits(json)) return json;
  try {
    const message = parseKeepingDigits(json, rawJSON);
    const result = isRecord(message) && message.result;
    if (!isRecord(result)) return json;
    result._meta = { ...(isRecord(result._meta) && result._meta), [EXACT]: JSON.stringify(result.structuredContent) };
    return JSON.stringify(message);
  } catch {
    return json;
  }
}

/** A result's structured content as JSON, with the digits that the server sent. */
export function structuredJson({ _meta: meta, structuredContent }: Record<string, unknown>): string | undefined {
  const exact = isRecord(meta) && meta[EXACT];
  return typeof exact === "string" ? exact : JSON.stringify(structuredContent);
}
