import * as z from "zod/mini";
import { APIS } from "../model/types.ts";
import { RULE_ACTIONS } from "../permissions/rules.ts";
import { normalizeMode, PERMISSION_MODES } from "../protocol/modes.ts";
import { THINKING_LEVELS } from "../protocol/vocabulary.ts";
import { isRecord } from "../system/records.ts";
import { CODEMODE_MODES, OTHER_AGENTS, TOOL_PRESETS } from "./setup.ts";

/** An object in which every key may be left out, and none may be misspelt. */
const section = <Shape extends z.core.$ZodLooseShape>(shape: Shape) => z.partial(z.strictObject(shape));

/** One of `values`, in any letter case. */
const choice = <const T extends readonly string[]>(
  values: T,
  normalize = (text: string): string => text.toLowerCase(),
) =>
  z.pipe(
    z.transform((value: unknown) => (typeof value === "string" ? normalize(value) : value)),
    z.enum(values),
  );

const text = z.string();
const texts = z.array(text);
const flag = z.boolean();
const amount = z.number().check(z.minimum(0));
const positive = z.int().check(z.minimum(1));
const thinkingLevel = choice(THINKING_LEVELS);

const webAddress = () => text.check(z.refine((value) => isHttpUrl(value), "must start with http:// or https://"));

export const isHttpUrl = (value: string): boolean => /^https?:\/\//i.test(value) && URL.canParse(value);

const compatSchema = () =>
  section({
    maxTokensField: choice(["max_tokens", "max_completion_tokens"]),
    thinkingFormat: choice(["effort", "deepseek", "zhipu", "qwen", "openrouter", "chat-template", "budget"]),
    requiresReasoningContent: flag,
    requiresThoughtSignature: flag,
    toolCallIds: choice(["nine-alphanumerics"]),
    toolResultName: flag,
    assistantAfterToolResult: flag,
    cacheControl: flag,
    promptCacheKey: flag,
    customTools: flag,
    authHeader: choice(["bearer", "x-api-key", "both"]),
    acceptUnfinishedStream: flag,
    developerMessage: flag,
    streamedToolInput: flag,
    progressNotes: flag,
    currentVersion: flag,
    reportsCost: flag,
  });

const modelSchema = (compat: ReturnType<typeof compatSchema>) =>
  z.strictObject({
    id: text.check(z.minLength(1)),
    ...section({
      contextWindow: positive,
      maxInputTokens: positive,
      maxOutputTokens: positive,
      cacheTtlMs: positive,
      cost: z.strictObject({
        input: amount,
        output: amount,
        cacheRead: z.optional(amount),
        cacheWrite: z.optional(amount),
      }),
      thinkingLevels: z.array(thinkingLevel),
      images: flag,
      temperature: flag,
      forcedToolChoice: flag,
      compat,
    }).shape,
  });

export const providerSchema = (compat = compatSchema()) =>
  section({
    api: choice(APIS),
    baseUrl: text.check(z.refine(isHttpUrl, "must be an address that starts with http:// or https://")),
    apiKey: text,
    headers: z.record(text, text),
    query: z.record(text, text),
    extraBody: z.record(text, z.unknown()),
    models: z.array(modelSchema(compat)),
    idleTimeoutMs: positive,
    maxRetries: z.int().check(z.minimum(0), z.maximum(100)),
    maxWaitMs: positive,
    compat,
  });

const ruleList = () =>
  z.array(
    z.union([
      text,
      z.strictObject({ permission: text, pattern: z.optional(text), action: z.optional(z.enum(RULE_ACTIONS)) }),
    ]),
  );

/** `"sandbox": true` is short for `"sandbox": {"enabled": true}`. */
const sandbox = () =>
  z.pipe(
    z.transform((value: unknown) => (typeof value === "boolean" ? { enabled: value } : value)),
    section({ enabled: flag, network: flag, writable: texts }),
  );

/** config.json. Each key is described in docs/configuration.md. */
const KEYS = {
  $schema: () => text,
  version: () => z.literal(1),
  defaultModel: () => text,
  thinking: () => thinkingLevel,
  providers: () => z.record(text, providerSchema()),

  permission: (rules = ruleList()) =>
    section({ mode: choice(PERMISSION_MODES, normalizeMode), allow: rules, ask: rules, deny: rules }),
  useSetup: () => z.union([z.literal(false), z.array(choice(OTHER_AGENTS))]),
  hooks: () => section({ timeoutMs: positive.check(z.maximum(600_000)) }),
  sandbox,

  tools: () => section({ preset: choice(TOOL_PRESETS), maxToolResultChars: z.int().check(z.minimum(2000)) }),

  codemode: () => section({ mode: choice(CODEMODE_MODES), inlineBudget: amount, requireStrict: flag }),

  mcp: () => section({ inlineBudget: amount, startupWaitMs: amount.check(z.maximum(600_000)) }),

  ui: () => section({ theme: choice(["auto", "dark", "light", "plain"]), notify: flag }),

  agents: () =>
    z.record(
      text,
      section({
        description: text,
        systemPrompt: text,
        model: text,
        thinking: thinkingLevel,
        temperature: amount.check(z.maximum(2)),
        tools: texts,
        maxTurns: positive,
        worktree: flag,
      }),
    ),

  worktree: () => section({ setup: text }),

  lsp: () =>
    z.union([
      flag,
      z.record(
        text,
        z.strictObject({
          command: texts.check(z.minLength(1)),
          extensions: texts.check(z.minLength(1)),
          initializationOptions: z.optional(z.record(text, z.unknown())),
        }),
      ),
    ]),

  webSearch: () =>
    section({
      engine: choice(["provider", "searxng", "brave"]),
      url: webAddress(),
      apiKey: text,
      model: text,
      costUsd: amount,
    }),

  bash: () => section({ passEnv: texts }),

  tasks: () => section({ idleWaitMs: amount }),

  detachOnHangup: () => flag,
  server: () =>
    section({ maxJobs: positive, maxCostUsdPerDay: z.number().check(z.positive()), publicUrls: z.array(webAddress()) }),
  notify: () =>
    z.array(
      z.strictObject({
        url: webAddress(),
        format: z.optional(choice(["json", "slack", "ntfy"])),
        headers: z.optional(z.record(text, text)),
        on: z.optional(z.array(choice(["waiting", "done", "failed", "interrupted"]))),
      }),
    ),

  cache: () => section({ warming: choice(["off", "streaming", "idle"]), ttl: choice(["5m", "1h"]) }),
  compaction: () => section({ auto: flag }),
  checkpoints: () => section({ enabled: flag }),
  memory: () => section({ enabled: flag }),
};

type ConfigShape = { [Key in keyof typeof KEYS]: ReturnType<(typeof KEYS)[Key]> };

/** The whole schema, or one that is good for checking `written` alone: building the rest would slow every start. */
export function configSchema(written?: unknown) {
  const absent = z.never();
  const entries = Object.entries(KEYS).map(([key, build]) => [
    key,
    !isRecord(written) || key in written ? build() : absent,
  ]);
  return section(Object.fromEntries(entries) as ConfigShape);
}

export type Config = z.infer<ReturnType<typeof configSchema>>;
export type ProviderConfig = z.infer<ReturnType<typeof providerSchema>>;
