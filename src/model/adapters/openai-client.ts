import { OpenAI } from "openai";
import { type Fetch, SDK_OPTIONS } from "../adapter.ts";

/** A client builds all of its resources, so one serves every request, and each request brings its own `fetch`. */
const relay: Fetch = (url, init) => (init as RequestInit & { ownFetch: Fetch }).ownFetch(url, init);
let client: OpenAI | undefined;

export function postToOpenAI(path: string, baseURL: string, body: Uint8Array, ownFetch: Fetch): Promise<Response> {
  if (client?.baseURL !== baseURL) client = new OpenAI({ ...SDK_OPTIONS, baseURL, fetch: relay });
  return client.post(path, { body, stream: true, fetchOptions: { ownFetch } as object }).asResponse();
}
