import * as z from "zod/mini";
import type { Source } from "../../model/types.ts";
import type { Settings } from "../../settings/settings.ts";
import { messageOf } from "../../system/errors.ts";
import { routedFetch } from "../../system/network/routing.ts";
import type { ProcessRunner } from "../../system/processes/process.ts";
import { readUpTo } from "../../system/streams.ts";

const TIMEOUT_MS = 30_000;
const MAX_ANSWER_BYTES = 4 * 1024 * 1024;
const BRAVE = "https://api.search.brave.com/res/v1/web/search";
const ENTITIES: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'", "#39": "'" };

const text = z.nullish(z.string());
const results = z.array(z.object({ url: text, title: text, content: text, description: text }));
const ANSWERS = {
  searxng: z.object({ results, unresponsive_engines: z.optional(z.array(z.unknown())) }),
  brave: z.union([z.object({ web: z.object({ results }) }), z.object({ type: z.literal("search") })]),
};

/** Brave marks the words that match. */
const withoutMarkup = (html: string): string =>
  html.replace(/<\/?strong>|&(amp|lt|gt|quot|#x27|#39);/g, (_, name = "") => ENTITIES[name] ?? "");

function adviceFor(engine: keyof typeof ANSWERS, status: number): string {
  if (status === 403 && engine === "searxng") return " Add json to search.formats in its settings.yml.";
  return [401, 403, 422].includes(status) ? " Check webSearch.apiKey." : "";
}

export async function askEngine(
  engine: keyof typeof ANSWERS,
  query: string,
  { config, credentials, env }: Settings,
  processes: ProcessRunner,
  signal: AbortSignal,
): Promise<Source[]> {
  const { url: address = engine === "brave" ? BRAVE : undefined, apiKey } = config.webSearch ?? {};
  if (!address) throw new Error("SearXNG has no address. The user can set webSearch.url.");
  if (engine === "brave" && !apiKey) throw new Error("Brave has no key. The user can set webSearch.apiKey.");
  const key = apiKey && (await credentials.expand(apiKey, "webSearch.apiKey", processes));
  if (key) credentials.secrets.add(key);
  const url = new URL(address);
  url.searchParams.set("q", query);
  if (engine === "searxng") {
    url.pathname = url.pathname.replace(/(?:\/search)?\/*$/, "/search");
    url.searchParams.set("format", "json");
  }
  const headers = new Headers({ accept: "application/json" });
  if (key && engine === "brave") headers.set("x-subscription-token", key);
  else if (key) headers.set("authorization", `Bearer ${key}`);
  const response = await routedFetch(env, url, {
    headers,
    // It would take the key and the query to another host.
    redirect: "error",
    signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
  }).catch((error: unknown) => {
    throw new Error(`${url.host} could not be searched: ${messageOf(error)}`);
  });
  const body = await readUpTo(response, MAX_ANSWER_BYTES);
  if (!response.ok)
    throw new Error(`${url.host} answered with status ${response.status}.${adviceFor(engine, response.status)}`);
  const answer = await Promise.try(() => ANSWERS[engine].parse(JSON.parse(new TextDecoder().decode(body.bytes)))).catch(
    () => {
      throw new Error(`${url.host} did not answer as ${engine} does. Check webSearch.url.`);
    },
  );
  if ("results" in answer && !answer.results.length && answer.unresponsive_engines?.length)
    throw new Error(`${url.host} found nothing, and some of its engines did not answer.`);
  const found = "results" in answer ? answer.results : "web" in answer ? answer.web.results : [];
  return found.map(({ url, title, content, description }) => ({
    url: url ?? "",
    title: withoutMarkup(title ?? ""),
    snippet: content ?? withoutMarkup(description ?? ""),
  }));
}
