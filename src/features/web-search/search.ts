import type { PluginSession } from "../../agent/plugin.ts";
import type { ToolResult } from "../../agent/tool.ts";
import { userMessage } from "../../model/messages.ts";
import type { Source } from "../../model/types.ts";
import { modelName, textOf } from "../../protocol/content.ts";
import type { Settings } from "../../settings/settings.ts";
import { oneLine, redact } from "../../system/text.ts";
import { askEngine } from "./engines.ts";

const MAX_SOURCES = 10;
const MAX_ANSWER_TOKENS = 4000;
/** US dollars for one search, unless `webSearch.costUsd` says otherwise. */
const PRICES = { provider: 0.01, brave: 0.005, searxng: 0 };

const INSTRUCTIONS =
  "Search the web for the user's query. Report what the sources say in a few sentences, with exact names, versions and code. Add nothing from memory.";

async function askProvider(
  query: string,
  costUsd: number,
  session: PluginSession,
  reference: string | undefined,
  signal: AbortSignal,
) {
  const model = reference ? await session.services.resolveModel(reference) : session.model;
  const advice = "The user can set webSearch.engine or webSearch.model.";
  if (model.api === "openai-completions") throw new Error(`${modelName(model)} has no web search. ${advice}`);
  const { request } = await session.prepareRequest({ sections: [], tools: [] }, [userMessage(query)]);
  const thinking = model.thinkingLevels?.find((level) => level !== "off");
  const own = { model, system: [INSTRUCTIONS], tools: [], messages: [userMessage(query)], headers: request.headers };
  const prepared = {
    request: { ...own, thinking, maxTokens: MAX_ANSWER_TOKENS, webSearch: { costUsd } },
    transformedBy: [],
  };
  const { search, content } = await session.sideRequest("web search", prepared, signal);
  if (search?.error && !search.sources.length) throw new Error(`The provider's search failed: ${search.error}.`);
  // Without a search, the answer is from the model's memory.
  if (!search?.count) throw new Error(`${modelName(model)} did not search. Its host may have no web search. ${advice}`);
  const text = content.map((block) => textOf([block])).join("");
  return { answer: text.trim(), sources: search.sources };
}

export async function search(
  given: string,
  session: PluginSession,
  settings: Settings,
  signal: AbortSignal,
): Promise<ToolResult> {
  const { engine = "provider", model, costUsd: price } = settings.config.webSearch ?? {};
  const costUsd = price ?? PRICES[engine];
  const query = redact(given, session.services.secrets);
  let found: { answer?: string; sources: Source[] };
  if (engine === "provider") found = await askProvider(query, costUsd, session, model, signal);
  else {
    const overspent = session.services.budget.overspent();
    if (overspent) throw new Error(overspent.error);
    found = { sources: await askEngine(engine, query, settings, session.services.processes, signal) };
    if (costUsd) session.chargeFor("web search", engine, costUsd);
  }
  const onTheWeb = found.sources.filter(({ url }) => /^https?:\/\/\S{1,2000}$/i.test(url));
  const sources = [...Map.groupBy(onTheWeb, ({ url }) => url).values()]
    .map((same) => same.find(({ title }) => title) ?? (same[0] as Source))
    .slice(0, MAX_SOURCES);
  const rows = sources.map(({ url, title, snippet }, index) =>
    [`${index + 1}. ${title ? `${oneLine(title, 200)}: ` : ""}${url}`, snippet ? `   ${oneLine(snippet, 400)}` : []]
      .flat()
      .join("\n"),
  );
  return {
    content: [found.answer, rows.length ? `Sources:\n${rows.join("\n")}` : "No sources were found."]
      .filter(Boolean)
      .join("\n\n"),
    details: { sources: sources.map(({ url, title }) => ({ url, title: title && oneLine(title, 200) })) },
  };
}
