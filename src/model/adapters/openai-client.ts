import { OpenAI } from "openai";
import { type Fetch, SDK_OPTIONS } from "../adapter.ts";

export function postToOpenAI(path: string, baseUrl: string, body: Uint8Array, fetch: Fetch): Promise<Response> {
  return new OpenAI({ ...SDK_OPTIONS, baseURL: baseUrl, fetch }).post(path, { body, stream: true }).asResponse();
}
