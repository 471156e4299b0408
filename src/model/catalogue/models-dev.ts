// Turns models.dev's api.json into the catalogue. It knows both forms that the site's data has had.
import { THINKING_LEVELS, type ThinkingLevel } from "../../protocol/vocabulary.ts";
import { valueAt } from "../../system/formats/schema.ts";
import { isRecord } from "../../system/records.ts";
import type { Prices } from "../types.ts";
import type { Catalogue, Listing } from "./catalogue.ts";

export const MODELS_DEV_URL = "https://models.dev/api.json";

/** Each of ama's providers, with its name there and, for a cloud, the models that it reaches. */
const SOURCES: Readonly<Record<string, [theirs: string, only?: RegExp]>> = {
  anthropic: ["anthropic"],
  openai: ["openai"],
  gemini: ["google"],
  deepseek: ["deepseek"],
  moonshot: ["moonshotai"],
  zhipu: ["zhipuai"],
  zai: ["zai"],
  qwen: ["alibaba"],
  openrouter: ["openrouter"],
  groq: ["groq"],
  xai: ["xai"],
  mistral: ["mistral"],
  azure: ["azure", /^(?!claude)/],
  foundry: ["azure", /^claude/],
  bedrock: ["amazon-bedrock", /anthropic\./],
  mantle: ["amazon-bedrock", /^anthropic\.[^:]+$/],
  "mantle-openai": ["amazon-bedrock", /^openai\.[^:]+$/],
  vertex: ["google-vertex", /^claude/],
};

const at = (value: unknown, path: string): unknown => valueAt(value, path.split("."));
const listAt = (value: unknown, path: string): unknown[] => [at(value, path) ?? []].flat();

/** The first of these places that holds a number. */
function numberAt(value: unknown, ...paths: string[]): number | undefined {
  return paths.map((path) => at(value, path)).find((each): each is number => typeof each === "number" && each >= 0);
}

function longContextOf(cost: unknown, input: number, output: number): Prices["longContext"] {
  const sizeOf = (tier: unknown): number | undefined =>
    numberAt(tier, "tier.size", "when.context.gte", "when.context.gt");
  const firstTier = (path: string): unknown => listAt(cost, path).find(sizeOf);
  const [tier, dearerInput, dearerOutput] = ["tiers", "text.input.overrides", "text.output.overrides"].map(firstTier);
  const aboveTokens = sizeOf(tier ?? dearerInput);
  if (!aboveTokens || !input || !output) return undefined;
  const factor = (price: number | undefined, usual: number): number =>
    Number(((price ?? usual) / usual).toPrecision(4));
  return {
    aboveTokens,
    input: factor(numberAt(tier ?? dearerInput, "input", "price"), input),
    output: factor(numberAt(tier ?? dearerOutput, "output", "price"), output),
  };
}

function pricesOf(cost: unknown): Prices | undefined {
  const [input, output] = [numberAt(cost, "input", "text.input.price"), numberAt(cost, "output", "text.output.price")];
  if (input === undefined || output === undefined) return undefined;
  return {
    input,
    output,
    cacheRead: numberAt(cost, "cache_read", "text.input.cache.read"),
    cacheWrite: numberAt(cost, "cache_write", "text.input.cache.write", "text.input.cache.write.5m"),
    longContext: longContextOf(cost, input, output),
  };
}

/** Undefined for a model that thinks, and whose levels are not given. */
function levelsOf(model: unknown): ThinkingLevel[] | undefined {
  if ((at(model, "reasoning") ?? at(model, "capabilities.reasoning.supported")) === false) return [];
  const options = listAt(model, "reasoning_options");
  const efforts = [
    ...listAt(model, "capabilities.reasoning.effort"),
    ...options.flatMap((option) => listAt(option, "values")),
  ];
  const graded = THINKING_LEVELS.filter((level) => efforts.includes(level));
  const mayBeOff =
    efforts.includes("none") ||
    at(model, "capabilities.reasoning.toggle") === true ||
    options.some((option) => at(option, "type") === "toggle");
  return graded.length ? [...(mayBeOff ? (["off"] as const) : []), ...graded] : undefined;
}

function listingOf(model: unknown): Listing | undefined {
  const takesTools = at(model, "tool_call") ?? at(model, "capabilities.tools.supported");
  const contextWindow = numberAt(model, "limit.input") || numberAt(model, "limit.context");
  if (takesTools !== true || !contextWindow || at(model, "status") === "deprecated") return undefined;
  const unlessRefused = (isTaken: unknown): false | undefined => (isTaken === false ? false : undefined);
  return {
    contextWindow,
    maxOutputTokens: numberAt(model, "limit.output") || undefined,
    cost: pricesOf(at(model, "cost")),
    thinkingLevels: levelsOf(model),
    images: unlessRefused(listAt(model, "modalities.input").some((kind) => String(kind).startsWith("image"))),
    temperature: unlessRefused(at(model, "temperature") ?? at(model, "capabilities.temperature")),
  };
}

/** Throws for data in a form that it does not know, which would otherwise read as models without prices. */
export function catalogueFrom(data: unknown, date: string): Catalogue {
  const providers: Catalogue["providers"] = {};
  for (const [ours, [theirs, only]] of Object.entries(SOURCES)) {
    const models = valueAt(data, [theirs, "models"]);
    const listed = Object.entries(isRecord(models) ? models : {}).flatMap(([id, model]): [string, Listing][] => {
      const listing = /^[!-~]+$/.test(id) && only?.test(id) !== false && listingOf(model);
      return listing ? [[id, listing]] : [];
    });
    if (listed.length) providers[ours] = Object.fromEntries(listed.sort(([a], [b]) => (a < b ? -1 : 1)));
  }
  const all = Object.values(providers).flatMap((models) => Object.values(models));
  if (all.filter(({ cost }) => cost).length * 2 <= all.length)
    throw new Error("Its data is not in a form that this version of ama knows.");
  return { version: 1, date, providers };
}

/** A model a line, so that a renewal makes a readable diff. */
export function catalogueText({ providers, ...head }: Catalogue): string {
  const entries = (record: object, show: (value: object) => string): string =>
    `{\n${Object.entries(record)
      .map(([key, value]) => `${JSON.stringify(key)}:${show(value)}`)
      .join(",\n")}\n}`;
  return `${JSON.stringify(head).slice(0, -1)},"providers":${entries(providers, (models) => entries(models, JSON.stringify))}}\n`;
}
