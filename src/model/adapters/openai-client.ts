import { OpenAI } from "openai/client";
import { type Fetch, SDK_OPTIONS } from "../adapter.ts";

/** A client builds all of its resources, so one serves every request, and each request brings its own `fetch`. */
const relay: Fetch = (url, init) => (init as RequestInit & { ownFetch: Fetch }).ownFetch(url, init);
const client = new OpenAI({ ...SDK_OPTIONS, baseURL: "http://unused.invalid", fetch: relay });

export function postToOpenAI(path: string, baseURL: string, body: Uint8Array, ownFetch: Fetch): Promise<Response> {
  return client.post(baseURL + path, { body, stream: true, fetchOptions: { ownFetch } as object }).asResponse();
}
