import { THINKING_LEVELS, type ThinkingLevel } from "../protocol/vocabulary.ts";
import type { Env } from "../system/paths.ts";
import type { Api, Compat, ModelInfo } from "./types.ts";

/** A provider whose address follows from the user's account. */
export interface Cloud {
  /** Undefined until the variables are set that `needs` names. */
  address(env: Env): string | undefined;
  needs?: string;
  /** Whose credentials sign a request that has no key. */
  credentials?: "aws" | "google";
  /** Variables that show that the user means to use it. Credentials alone do not. */
  chosenBy?: string[];
}

export interface Provider {
  name: string;
  api: Api;
  baseUrl: string;
  /** Variables that hold its key, in the order tried. Empty for a local server. */
  keyEnv: string[];
  baseUrlEnv?: string;
  cloud?: Cloud;
  /** The first is the default. */
  models: ModelInfo[];
  compat?: Compat;
  extraBody?: Record<string, unknown>;
}

const MINUTE = 60_000;
const ALWAYS_THINKS: ThinkingLevel[] = THINKING_LEVELS.filter((level) => level !== "off");
const MAY_THINK: ThinkingLevel[] = [...THINKING_LEVELS];

type ListPrice = [input: number, output: number, cacheRead: number];

const prices = ([input, output, cacheRead]: ListPrice) => ({ input, output, cacheRead, cacheWrite: input * 1.25 });

const claude = (id: string, price: ListPrice, more?: Partial<ModelInfo>): ModelInfo => ({
  id: `claude-${id}`,
  contextWindow: 1_000_000,
  maxOutputTokens: 128_000,
  cacheTtlMs: 5 * MINUTE,
  cost: prices(price),
  thinkingLevels: ALWAYS_THINKS,
  temperature: false,
  forcedToolChoice: false,
  ...more,
});

/** The window is set where the price doubles, so that a session compacts before it gets there. */
const gpt = (id: string, price: ListPrice, thinkingLevels: ThinkingLevel[]): ModelInfo => ({
  id: `gpt-${id}`,
  contextWindow: 272_000,
  maxInputTokens: 922_000,
  maxOutputTokens: 128_000,
  cacheTtlMs: 30 * MINUTE,
  cost: { ...prices(price), longContext: { aboveTokens: 272_000, input: 2, output: 1.5 } },
  thinkingLevels,
});

const CLAUDE: ModelInfo[] = [
  claude("sonnet-5-5", [2, 10, 0.1]),
  claude("opus-5-5", [4, 20, 0.2]),
  claude("fable-5-2", [8, 40, 0.2]),
  claude("haiku-5-5", [0.1, 0.5, 0.01], {
    cost: { ...prices([0.1, 0.5, 0.01]), longContext: { aboveTokens: 100_000, input: 5, output: 5 } },
    thinkingLevels: MAY_THINK,
    forcedToolChoice: true,
  }),
  claude("sonnet-5-6", [2, 10, 0.1]),
  claude("opus-5-6", [4, 20, 0.2]),
];

const GPT: ModelInfo[] = [
  gpt("6.2-sol", [2, 10, 0.1], ALWAYS_THINKS),
  gpt("6.3-astra", [8, 40, 0.4], ALWAYS_THINKS),
  gpt("6.1-terra", [1, 5, 0.05], MAY_THINK),
  gpt("6-luna", [0.1, 0.5, 0.01], MAY_THINK),
];

export const OPENAI_COMPAT: Compat = {
  promptCacheKey: true,
  maxTokensField: "max_completion_tokens",
  developerMessage: true,
};

/** OpenAI's regions, and the clouds that serve its API as it is. */
export const OPENAI_HOST =
  /^(?:\w+\.)?api\.openai\.com$|\.openai\.azure\.com$|\.(?:cognitiveservices|services\.ai)\.azure\.com$|^bedrock-mantle\.[\w-]+\.api\.aws$/;

const other = (
  id: string,
  [input, output, cacheRead]: ListPrice,
  [contextWindow, maxOutputTokens]: [window: number, output?: number],
  thinkingLevels: ThinkingLevel[],
): ModelInfo => ({ id, contextWindow, maxOutputTokens, cost: { input, output, cacheRead }, thinkingLevels });

const GLM = other("glm-5.4", [1.4, 4.4, 0.26], [1_000_000, 128_000], ["low", "high", "max"]);
const DEEPSEEK_LEVELS: ThinkingLevel[] = ["off", "low", "high", "max"];
const GEMINI_PRICE_DOUBLES = Date.UTC(2027, 0, 1);

const prefixed = (prefix: string, models: ModelInfo[]): ModelInfo[] =>
  models.map((model) => ({ ...model, id: prefix + model.id }));

export const awsRegion = (env: Env): string => env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-1";
export const googleRegion = (env: Env): string => env.CLOUD_ML_REGION || "global";

function vertexAddress(env: Env): string {
  const region = googleRegion(env);
  if (region === "us" || region === "eu") return `https://aiplatform.${region}.rep.googleapis.com/v1`;
  return `https://${region === "global" ? "" : `${region}-`}aiplatform.googleapis.com/v1`;
}

const compatible = (name: string, baseUrl: string, keyEnv: string[], more?: Partial<Provider>): Provider => ({
  name,
  api: "openai-completions",
  baseUrl,
  keyEnv,
  models: [],
  ...more,
});

/** In the order in which a key that is found picks the default model. */
export const PROVIDERS: Readonly<Record<string, Provider>> = {
  anthropic: {
    name: "Anthropic",
    api: "anthropic-messages",
    baseUrl: "https://api.anthropic.com",
    keyEnv: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    baseUrlEnv: "ANTHROPIC_BASE_URL",
    models: CLAUDE,
  },
  openai: {
    name: "OpenAI",
    api: "openai-responses",
    baseUrl: "https://api.openai.com/v1",
    keyEnv: ["OPENAI_API_KEY"],
    baseUrlEnv: "OPENAI_BASE_URL",
    models: GPT,
    compat: OPENAI_COMPAT,
  },
  gemini: compatible("Google Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", ["GEMINI_API_KEY"], {
    models: [
      {
        ...other("gemini-flash-latest", [0, 0, 0], [1_048_576, 65_536], ["low", "medium", "high"]),
        get cost() {
          const factor = Date.now() < GEMINI_PRICE_DOUBLES ? 1 : 2;
          return { input: 0.75 * factor, output: 3.75 * factor, cacheRead: 0.075 * factor };
        },
      },
    ],
    compat: { requiresThoughtSignature: true },
  }),
  deepseek: compatible("DeepSeek", "https://api.deepseek.com", ["DEEPSEEK_API_KEY"], {
    models: [
      { ...other("deepseek-v4-pro", [1.32, 3.96, 0.044], [1_000_000, 384_000], DEEPSEEK_LEVELS), images: false },
      other("deepseek-flash", [0.3, 1.2, 0.006], [1_000_000, 384_000], DEEPSEEK_LEVELS),
    ],
    compat: { thinkingFormat: "deepseek", requiresReasoningContent: true },
  }),
  moonshot: compatible("Moonshot", "https://api.moonshot.ai/v1", ["MOONSHOT_API_KEY"], {
    models: [{ id: "kimi-k3.1-pro", thinkingLevels: ["low", "high", "max"] }],
    compat: { requiresReasoningContent: true },
  }),
  zhipu: compatible("Zhipu", "https://open.bigmodel.cn/api/paas/v4", ["ZHIPU_API_KEY"], {
    models: [GLM],
    compat: { thinkingFormat: "zhipu" },
    extraBody: { tool_stream: true },
  }),
  zai: compatible("Z.ai", "https://api.z.ai/api/paas/v4", ["ZAI_API_KEY"], {
    models: [GLM],
    compat: { thinkingFormat: "zhipu" },
    extraBody: { tool_stream: true },
  }),
  qwen: compatible("Qwen", "https://dashscope.aliyuncs.com/compatible-mode/v1", ["DASHSCOPE_API_KEY"], {
    models: [{ id: "qwen-plus" }],
    compat: { thinkingFormat: "qwen" },
  }),
  openrouter: compatible("OpenRouter", "https://openrouter.ai/api/v1", ["OPENROUTER_API_KEY"], {
    models: [{ id: "openrouter/auto" }],
    compat: { thinkingFormat: "openrouter", promptCacheKey: true, reportsCost: true },
  }),
  groq: compatible("Groq", "https://api.groq.com/openai/v1", ["GROQ_API_KEY"], {
    models: [other("openai/gpt-oss-120b", [0.15, 0.6, 0.075], [131_072, 65_536], ["low", "medium", "high"])],
  }),
  xai: compatible("xAI", "https://api.x.ai/v1", ["XAI_API_KEY"], {
    api: "openai-responses",
    models: [
      {
        id: "grok-4.7",
        contextWindow: 500_000,
        cost: { input: 2, output: 6, cacheRead: 0.5, longContext: { aboveTokens: 200_000, input: 2, output: 2 } },
        thinkingLevels: ["low", "medium", "high", "xhigh"],
      },
    ],
    compat: { promptCacheKey: true },
  }),
  mistral: compatible("Mistral", "https://api.mistral.ai/v1", ["MISTRAL_API_KEY"], {
    models: [other("mistral-large-latest", [0.5, 1.5, 0.05], [262_144], [])],
    compat: {
      toolCallIds: "nine-alphanumerics",
      toolResultName: true,
      assistantAfterToolResult: true,
      promptCacheKey: true,
    },
  }),
  azure: {
    name: "Azure OpenAI",
    api: "openai-responses",
    baseUrl: "https://RESOURCE.openai.azure.com/openai/v1",
    keyEnv: ["AZURE_OPENAI_API_KEY"],
    cloud: {
      address: (env) =>
        env.AZURE_OPENAI_ENDPOINT?.trim().replace(/(?<=[^/])(?:\/openai(?:[/?].*)?|\/*)$/, "/openai/v1"),
      needs: "AZURE_OPENAI_ENDPOINT",
    },
    models: GPT,
    compat: OPENAI_COMPAT,
  },
  foundry: {
    name: "Microsoft Foundry",
    api: "anthropic-messages",
    baseUrl: "https://RESOURCE.services.ai.azure.com/anthropic",
    keyEnv: ["ANTHROPIC_FOUNDRY_API_KEY"],
    baseUrlEnv: "ANTHROPIC_FOUNDRY_BASE_URL",
    cloud: {
      address: ({ ANTHROPIC_FOUNDRY_RESOURCE: name }) => name && `https://${name}.services.ai.azure.com/anthropic`,
      needs: "ANTHROPIC_FOUNDRY_RESOURCE or ANTHROPIC_FOUNDRY_BASE_URL",
    },
    models: CLAUDE,
    compat: { authHeader: "x-api-key", currentVersion: true },
  },
  bedrock: {
    name: "Amazon Bedrock",
    api: "anthropic-messages",
    baseUrl: "https://bedrock-runtime.REGION.amazonaws.com",
    keyEnv: ["AWS_BEARER_TOKEN_BEDROCK"],
    baseUrlEnv: "ANTHROPIC_BEDROCK_BASE_URL",
    cloud: {
      address: (env) => `https://bedrock-runtime.${awsRegion(env)}.amazonaws.com`,
      credentials: "aws",
      chosenBy: ["CLAUDE_CODE_USE_BEDROCK"],
    },
    models: prefixed("global.anthropic.", CLAUDE),
    compat: { authHeader: "bearer" },
  },
  mantle: {
    name: "Bedrock Mantle, Claude",
    api: "anthropic-messages",
    baseUrl: "https://bedrock-mantle.REGION.api.aws/anthropic",
    keyEnv: ["AWS_BEARER_TOKEN_BEDROCK"],
    baseUrlEnv: "ANTHROPIC_BEDROCK_MANTLE_BASE_URL",
    cloud: { address: (env) => `https://bedrock-mantle.${awsRegion(env)}.api.aws/anthropic` },
    models: prefixed("anthropic.", CLAUDE.slice(0, 2)),
    compat: { authHeader: "bearer" },
  },
  "mantle-openai": {
    name: "Bedrock Mantle, OpenAI",
    api: "openai-responses",
    baseUrl: "https://bedrock-mantle.REGION.api.aws/openai/v1",
    keyEnv: ["AWS_BEARER_TOKEN_BEDROCK"],
    baseUrlEnv: "AWS_BEDROCK_BASE_URL",
    cloud: { address: (env) => `https://bedrock-mantle.${awsRegion(env)}.api.aws/openai/v1` },
    models: prefixed("openai.", GPT.slice(0, 1)),
    compat: OPENAI_COMPAT,
  },
  vertex: {
    name: "Google Vertex AI",
    api: "anthropic-messages",
    baseUrl: "https://aiplatform.googleapis.com/v1",
    keyEnv: [],
    baseUrlEnv: "ANTHROPIC_VERTEX_BASE_URL",
    cloud: {
      address: vertexAddress,
      credentials: "google",
      chosenBy: ["ANTHROPIC_VERTEX_PROJECT_ID", "CLAUDE_CODE_USE_VERTEX"],
    },
    models: CLAUDE,
    compat: { authHeader: "bearer" },
  },
  ollama: compatible("Ollama", "http://127.0.0.1:11434/v1", []),
  lmstudio: compatible("LM Studio", "http://127.0.0.1:1234/v1", []),
  llamacpp: compatible("llama.cpp", "http://127.0.0.1:8080/v1", [], { compat: { thinkingFormat: "chat-template" } }),
  vllm: compatible("vLLM", "http://localhost:8000/v1", [], { compat: { thinkingFormat: "chat-template" } }),
};

/** What a model's id says about it, on whichever host it is served. */
export function inferredInfo(api: Api, id: string): Partial<ModelInfo> {
  if (/gpt-(?:6\.[2-9]|[7-9])/.test(id)) return { compat: { developerMessage: true, customTools: true } };
  if (/gpt-[56]/.test(id)) return { compat: { customTools: true } };
  if (!id.includes("claude")) return {};
  if (api === "openai-completions") return id.startsWith("anthropic/") ? { compat: { cacheControl: true } } : {};
  const predatesAdaptiveThinking = /claude-(?:3|\w+-4(?:-[015])?(?:-\d{8})?$)/.test(makersId(id));
  const progressNotes = /claude-(?:fable-[5-9]|(?:opus|sonnet)-(?:5-[5-9](?!\d)|[6-9]))/.test(id);
  return {
    compat: {
      streamedToolInput: true,
      ...(predatesAdaptiveThinking ? { thinkingFormat: "budget" } : { progressNotes }),
    },
  };
}

/** The maker's own name for a model, without what a cloud puts around it. */
export const makersId = (id: string): string =>
  id.replace(/^(?:arn:.*\/)?(?:[\w-]+\.)?(?:anthropic|openai)\.|-v\d+(?::\d+)?$|@default$/g, "").replace("@", "-");

/** What the table above says of a cloud's model under its maker's name. */
export const makersInfo = (id: string): ModelInfo | undefined =>
  [...CLAUDE, ...GPT].find((model) => model.id === makersId(id));

/** The window that is assumed for a model that no table or setting describes. */
export const ASSUMED_CONTEXT_WINDOW = 128_000;
