import { explainModelError } from "../../model/advice.ts";
import { updatedCatalogueFile } from "../../model/catalogue/catalogue.ts";
import { catalogueFrom, catalogueText, MODELS_DEV_URL } from "../../model/catalogue/models-dev.ts";
import { describeFetchFailure, ModelError } from "../../model/errors.ts";
import { bodyOf } from "../../model/http.ts";
import { listRemoteModels } from "../../model/remote-models.ts";
import type { ModelInfo } from "../../model/types.ts";
import { formatTokens } from "../../protocol/wording.ts";
import { updateUserConfig } from "../../settings/config.ts";
import { ModelCatalog } from "../../settings/model-catalog.ts";
import type { Settings } from "../../settings/settings.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { writeFileSafely } from "../../system/files.ts";
import { routedFetch } from "../../system/network/routing.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import { mergeRecords } from "../../system/records.ts";
import { didYouMean } from "../../system/suggest.ts";
import { count } from "../../system/text.ts";
import { usageError } from "../arguments.ts";
import type { Command } from "../command.ts";
import { table } from "../console.ts";
import { settingsFor } from "../session-flags.ts";

const UPDATE_TIMEOUT_MS = 60_000;

const tokens = (amount: number | undefined): string => (amount === undefined ? "?" : formatTokens(amount));

async function askProvider(catalog: ModelCatalog, provider: string): Promise<ModelInfo[]> {
  const endpoint = await catalog.resolve(`${provider}/models`);
  return listRemoteModels(endpoint).catch((error: unknown) => {
    throw error instanceof ModelError ? new AmaError(EXIT.failed, explainModelError(error, endpoint)) : error;
  });
}

/** Writes what the provider reports of one model into config.json, under what the user has set there. */
async function save(catalog: ModelCatalog, { config, dirs }: Settings, reference: string): Promise<string> {
  const { provider, id } = catalog.identify(reference);
  const offered = await askProvider(catalog, provider);
  const found = offered.find((model) => model.id === id);
  if (!found)
    throw new AmaError(
      EXIT.noModel,
      `${provider} does not list "${id}".${didYouMean(
        id,
        offered.map((model) => model.id),
      )}`,
    );
  const own = config.providers?.[provider]?.models ?? [];
  const index = own.findIndex((model) => model.id === id);
  const path = ["providers", provider, "models", index < 0 ? own.length : index];
  await updateUserConfig(dirs, [{ path, value: mergeRecords(found, own[index] ?? {}) }]);
  return `Saved ${provider}/${id} in config.json.`;
}

async function update({ env, dirs }: Settings, url = MODELS_DEV_URL): Promise<string> {
  if (!dirs.data) throw new AmaError(EXIT.config, "There is no folder to keep the catalogue in. Set AMA_DATA_DIR.");
  try {
    const response = await routedFetch(env, url, { signal: AbortSignal.timeout(UPDATE_TIMEOUT_MS) });
    if (!response.ok) throw new Error(`It answered with ${response.status}.`);
    const catalogue = catalogueFrom(await bodyOf(response), new Date().toISOString().slice(0, 10));
    const file = updatedCatalogueFile(dirs.data);
    writeFileSafely(file, catalogueText(catalogue));
    return `Saved ${count(Object.values(catalogue.providers).flatMap(Object.keys).length, "model")} in ${file}.`;
  } catch (error) {
    throw new AmaError(EXIT.failed, `The catalogue stays as it was. ${url}: ${describeFetchFailure(error)}`);
  }
}

export const command: Command = {
  about:
    "Lists each provider's main models, or all that ama knows of one. An id that is not listed can be used as well. Prices are USD for a million tokens.",
  usage: [
    "models [PROVIDER]",
    "models PROVIDER --remote",
    "models --save PROVIDER/ID",
    "models update            renews the catalogue from models.dev",
  ],
  flags: [
    ["--all", "List the whole catalogue"],
    ["--url <address>", "With update: a copy of models.dev's api.json"],
    ["--remote", "Ask the provider for its own list"],
    ["--save <provider/id>", "Copy a model's limits and prices from that list into config.json"],
    ["--json", "Print JSON"],
  ],
  examples: ["ama models", "ama models openrouter --remote", "ama models update"],
  async run(invocation) {
    const { args, console } = invocation;
    const settings = await settingsFor(invocation);
    const processes = new ProcessRunner();
    const catalog = new ModelCatalog(settings, processes);
    const toSave = args.text("save");
    if (toSave !== undefined) return void console.print(await save(catalog, settings, toSave));
    args.refuseWordsAfter("models", args.words[0] === "list" ? 2 : 1);
    if (args.words[0] === "update") return void console.print(await update(settings, args.text("url")));
    const name = args.words[0] === "list" ? args.words[1] : args.words[0];
    if (args.has("remote") && !name) throw usageError("Name the provider to ask, as in: ama models openai --remote");

    const ready = new Set(catalog.available().map(({ id }) => id));
    const models: (ModelInfo & { provider: string; ready: boolean })[] = [];
    for (const provider of (name ? [name] : catalog.providerIds).map((id) => catalog.provider(id))) {
      const known = (): ModelInfo[] =>
        name || args.has("all")
          ? catalog.allModels(provider)
          : provider.models.flatMap(({ id }) => catalog.describe(provider, id) ?? []);
      const listed = args.has("remote") ? await askProvider(catalog, provider.id) : known();
      models.push(
        ...listed.map((model) => ({
          provider: provider.id,
          ...model,
          ready: args.has("remote") || ready.has(provider.id),
        })),
      );
    }
    if (args.has("json")) return void console.json(models, 2);
    if (!models.length)
      return void console.print(`No models are listed for ${name}. Ask it with: ama models ${name} --remote`);
    const rows = models.map(({ provider, id, contextWindow, maxOutputTokens, cost, ready }) => [
      `${provider}/${id}`,
      tokens(contextWindow),
      tokens(maxOutputTokens),
      cost ? `${cost.input} / ${cost.output} / ${cost.cacheRead ?? cost.input}` : "?",
      ready ? "yes" : "no key",
    ]);
    console.print(table([["MODEL", "CONTEXT", "OUTPUT", "IN / OUT / CACHED", "READY"], ...rows]));
    if (!name && !args.has("all"))
      console.print(`\n"ama models PROVIDER" lists more, from models.dev as of ${catalog.catalogue.date}.`);
  },
};
