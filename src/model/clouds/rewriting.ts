import { ModelError } from "../errors.ts";
import type { Outgoing } from "../types.ts";

const MESSAGES_PATH = "/v1/messages";

/** One part of a path. The clouds' ids hold `:` and `@`, which stay as they are. */
export const pathPart = (text: string): string => encodeURIComponent(text).replace(/%(?:3A|40)/g, decodeURIComponent);

/** Takes a request for Anthropic's API apart. The clouds want its model in the address, and its version in the body. */
export function takenApart({ url, headers: given, body: text }: Outgoing) {
  if (!url.endsWith(MESSAGES_PATH)) throw new ModelError("not-found", "This cloud has no list of models to ask for.");
  const headers = new Headers(given);
  const { model, ...fields }: { model: string; stream?: boolean } = JSON.parse(text);
  const body = { anthropic_version: headers.get("anthropic-version"), ...fields };
  headers.delete("anthropic-version");
  return { base: url.slice(0, -MESSAGES_PATH.length), model: pathPart(model), headers, body };
}
