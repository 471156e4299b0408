import { THINKING_LEVELS, type ThinkingLevel } from "../protocol/vocabulary.ts";
import type { Api, Compat, ModelInfo } from "./types.ts";

export interface Provider {
  name: string;
  api: Api;
  baseUrl: string;
  /** Variables that hold its key, in the order tried. Empty for a local server. */
  keyEnv: string[];
  baseUrlEnv?: string;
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
  maxOutputTokens: 128_000,
  cacheTtlMs: 30 * MINUTE,
  cost: { ...prices(price), longContext: { aboveTokens: 272_000, input: 2, output: 1.5 } },
  thinkingLevels,
});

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
    models: [
      claude("sonnet-5-5", [2, 10, 0.1]),
      claude("opus-5-5", [4, 20, 0.2]),
      claude("fable-5-2", [8, 40, 0.2]),
      claude("haiku-5-5", [0.1, 0.5, 0.01], {
        cost: { ...prices([0.1, 0.5, 0.01]), longContext: { aboveTokens: 100_000, input: 5, output: 5 } },
        thinkingLevels: MAY_THINK,
        forcedToolChoice: true,
      }),
      { id: "claude-sonnet-5-6", temperature: false, forcedToolChoice: false },
      { id: "claude-opus-5-6", temperature: false, forcedToolChoice: false },
    ],
  },
  openai: {
    name: "OpenAI",
    api: "openai-responses",
    baseUrl: "https://api.openai.com/v1",
    keyEnv: ["OPENAI_API_KEY"],
    baseUrlEnv: "OPENAI_BASE_URL",
    models: [
      gpt("6.2-sol", [2, 10, 0.1], ALWAYS_THINKS),
      gpt("6.3-astra", [8, 40, 0.4], ALWAYS_THINKS),
      gpt("6.1-terra", [1, 5, 0.05], MAY_THINK),
      gpt("6-luna", [0.1, 0.5, 0.01], MAY_THINK),
    ],
    compat: { promptCacheKey: true, maxTokensField: "max_completion_tokens" },
  },
  gemini: compatible("Google Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", ["GEMINI_API_KEY"], {
    models: [{ id: "gemini-flash-latest" }],
    compat: { requiresThoughtSignature: true },
  }),
  deepseek: compatible("DeepSeek", "https://api.deepseek.com", ["DEEPSEEK_API_KEY"], {
    models: [{ id: "deepseek-v4-pro" }, { id: "deepseek-flash" }],
    compat: { thinkingFormat: "deepseek", requiresReasoningContent: true },
  }),
  moonshot: compatible("Moonshot", "https://api.moonshot.ai/v1", ["MOONSHOT_API_KEY"], {
    models: [{ id: "kimi-k3.1-pro", thinkingLevels: ["low", "high", "max"] }],
    compat: { requiresReasoningContent: true },
  }),
  zhipu: compatible("Zhipu", "https://open.bigmodel.cn/api/paas/v4", ["ZHIPU_API_KEY"], {
    models: [{ id: "glm-5.4" }],
    compat: { thinkingFormat: "zhipu" },
    extraBody: { tool_stream: true },
  }),
  zai: compatible("Z.ai", "https://api.z.ai/api/paas/v4", ["ZAI_API_KEY"], {
    models: [{ id: "glm-5.4" }],
    compat: { thinkingFormat: "zhipu" },
    extraBody: { tool_stream: true },
  }),
  qwen: compatible("Qwen", "https://dashscope.aliyuncs.com/compatible-mode/v1", ["DASHSCOPE_API_KEY"], {
    models: [{ id: "qwen-plus" }],
    compat: { thinkingFormat: "qwen" },
  }),
  openrouter: compatible("OpenRouter", "https://openrouter.ai/api/v1", ["OPENROUTER_API_KEY"], {
    models: [{ id: "openrouter/auto" }],
    compat: { thinkingFormat: "openrouter" },
  }),
  groq: compatible("Groq", "https://api.groq.com/openai/v1", ["GROQ_API_KEY"], {
    models: [{ id: "openai/gpt-oss-120b" }],
  }),
  xai: compatible("xAI", "https://api.x.ai/v1", ["XAI_API_KEY"], {
    api: "openai-responses",
    models: [{ id: "grok-4.7" }],
  }),
  mistral: compatible("Mistral", "https://api.mistral.ai/v1", ["MISTRAL_API_KEY"], {
    models: [{ id: "mistral-large-latest" }],
    compat: { toolCallIds: "nine-alphanumerics", toolResultName: true, assistantAfterToolResult: true },
  }),
  ollama: compatible("Ollama", "http://127.0.0.1:11434/v1", []),
  lmstudio: compatible("LM Studio", "http://127.0.0.1:1234/v1", []),
  llamacpp: compatible("llama.cpp", "http://127.0.0.1:8080/v1", [], { compat: { thinkingFormat: "chat-template" } }),
  vllm: compatible("vLLM", "http://localhost:8000/v1", [], { compat: { thinkingFormat: "chat-template" } }),
};

/** What a model's id says about it, on whichever host it is served. */
export function inferredInfo(api: Api, id: string): Partial<ModelInfo> {
  if (!id.includes("claude")) return {};
  if (api === "openai-completions") return id.startsWith("anthropic/") ? { compat: { cacheControl: true } } : {};
  const predatesAdaptiveThinking = /claude-(?:3|\w+-4(?:-[015])?(?:-\d{8})?$)/.test(id);
  return predatesAdaptiveThinking ? { compat: { thinkingFormat: "budget" } } : {};
}

/** The window that is assumed for a model that no table or setting describes. */
export const ASSUMED_CONTEXT_WINDOW = 128_000;
