import * as z from "zod/mini";
import { APIS } from "../model/types.ts";
import { RULE_ACTIONS } from "../permissions/rules.ts";
import { normalizeMode, PERMISSION_MODES } from "../protocol/modes.ts";
import { THINKING_LEVELS } from "../protocol/vocabulary.ts";
import { once } from "../system/once.ts";
import { isRecord } from "../system/records.ts";
import { CODEMODE_MODES, OTHER_AGENTS, TOOL_PRESETS } from "./setup.ts";

type Keys = ReadonlySet<string> | undefined;
type Builders = Record<string, (keys: Keys) => z.ZodMiniType>;
type Section<B extends Builders> = z.ZodMiniObject<
  { [Key in keyof B]: z.ZodMiniOptional<ReturnType<B[Key]>> },
  z.core.$strict
>;

/** An object in which every key may be left out, and none may be misspelt. Given `keys`, it builds no others. */
function section<B extends Builders>(builders: B, keys?: Keys): Section<B> {
  const wanted = Object.entries(builders).filter(([key]) => keys?.has(key) ?? true);
  return z.strictObject(Object.fromEntries(wanted.map(([key, build]) => [key, z.optional(build(keys))]))) as Section<B>;
}

/** One of `values`, in any letter case. */
const choice = <const T extends readonly string[]>(
  values: T,
  normalize = (text: string): string => text.toLowerCase(),
) =>
  z.pipe(
    z.transform((value: unknown) => (typeof value === "string" ? normalize(value) : value)),
    z.enum(values),
  );

const text = once(() => z.string());
const texts = once(() => z.array(text()));
const flag = once(() => z.boolean());
const amount = once(() => z.number().check(z.minimum(0)));
const positive = once(() => z.int().check(z.minimum(1)));
const thinkingLevel = () => choice(THINKING_LEVELS);
const textsByName = () => z.record(text(), text());

const webAddress = () => text().check(z.refine((value) => isHttpUrl(value), "must start with http:// or https://"));

export const isHttpUrl = (value: string): boolean => /^https?:\/\//i.test(value) && URL.canParse(value);

const compatSchema = (keys: Keys) =>
  section(
    {
      maxTokensField: () => choice(["max_tokens", "max_completion_tokens"]),
      thinkingFormat: () => choice(["effort", "deepseek", "zhipu", "qwen", "openrouter", "chat-template", "budget"]),
      requiresReasoningContent: flag,
      requiresThoughtSignature: flag,
      toolCallIds: () => choice(["nine-alphanumerics"]),
      toolResultName: flag,
      assistantAfterToolResult: flag,
      cacheControl: flag,
      promptCacheKey: flag,
      customTools: flag,
      authHeader: () => choice(["bearer", "x-api-key", "both"]),
      acceptUnfinishedStream: flag,
      developerMessage: flag,
      streamedToolInput: flag,
      progressNotes: flag,
      currentVersion: flag,
      reportsCost: flag,
    },
    keys,
  );

const modelSchema = (keys: Keys) =>
  z.strictObject({
    id: text().check(z.minLength(1)),
    ...section(
      {
        contextWindow: positive,
        maxInputTokens: positive,
        maxOutputTokens: positive,
        cacheTtlMs: positive,
        cost: () =>
          z.strictObject({
            input: amount(),
            output: amount(),
            cacheRead: z.optional(amount()),
            cacheWrite: z.optional(amount()),
          }),
        thinkingLevels: () => z.array(thinkingLevel()),
        images: flag,
        temperature: flag,
        forcedToolChoice: flag,
        compat: compatSchema,
      },
      keys,
    ).shape,
  });

export const providerSchema = (keys?: Keys) =>
  section(
    {
      api: () => choice(APIS),
      baseUrl: () => text().check(z.refine(isHttpUrl, "must be an address that starts with http:// or https://")),
      apiKey: text,
      headers: textsByName,
      query: textsByName,
      extraBody: () => z.record(text(), z.unknown()),
      models: () => z.array(modelSchema(keys)),
      idleTimeoutMs: positive,
      maxRetries: () => z.int().check(z.minimum(0), z.maximum(100)),
      maxWaitMs: positive,
      compat: compatSchema,
    },
    keys,
  );

const ruleList = () =>
  z.array(
    z.union([
      text(),
      z.strictObject({ permission: text(), pattern: z.optional(text()), action: z.optional(z.enum(RULE_ACTIONS)) }),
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
  $schema: text,
  version: () => z.literal(1),
  defaultModel: text,
  thinking: thinkingLevel,
  providers: (keys: Keys) => z.record(text(), providerSchema(keys)),

  permission: () =>
    section({ mode: () => choice(PERMISSION_MODES, normalizeMode), allow: ruleList, ask: ruleList, deny: ruleList }),
  useSetup: () => z.union([z.literal(false), z.array(choice(OTHER_AGENTS))]),
  hooks: () => section({ timeoutMs: () => positive().check(z.maximum(600_000)) }),
  sandbox,

  tools: () =>
    section({ preset: () => choice(TOOL_PRESETS), maxToolResultChars: () => z.int().check(z.minimum(2000)) }),

  codemode: () => section({ mode: () => choice(CODEMODE_MODES), inlineBudget: amount, requireStrict: flag }),

  mcp: () => section({ inlineBudget: amount, startupWaitMs: () => amount().check(z.maximum(600_000)) }),

  ui: () => section({ theme: () => choice(["auto", "dark", "light", "plain"]), notify: flag }),

  agents: () =>
    z.record(
      text(),
      section({
        description: text,
        systemPrompt: text,
        model: text,
        thinking: thinkingLevel,
        temperature: () => amount().check(z.maximum(2)),
        tools: texts,
        maxTurns: positive,
        worktree: flag,
      }),
    ),

  worktree: () => section({ setup: text }),

  lsp: () =>
    z.union([
      flag(),
      z.record(
        text(),
        z.strictObject({
          command: texts().check(z.minLength(1)),
          extensions: texts().check(z.minLength(1)),
          initializationOptions: z.optional(z.record(text(), z.unknown())),
        }),
      ),
    ]),

  webSearch: () =>
    section({
      engine: () => choice(["provider", "searxng", "brave"]),
      url: webAddress,
      apiKey: text,
      model: text,
      costUsd: amount,
    }),

  bash: () => section({ passEnv: texts }),

  tasks: () => section({ idleWaitMs: amount }),

  detachOnHangup: flag,
  server: () =>
    section({
      maxJobs: positive,
      maxCostUsdPerDay: () => z.number().check(z.positive()),
      publicUrls: () => z.array(webAddress()),
    }),
  notify: () =>
    z.array(
      z.strictObject({
        url: webAddress(),
        format: z.optional(choice(["json", "slack", "ntfy"])),
        headers: z.optional(textsByName()),
        on: z.optional(z.array(choice(["waiting", "done", "failed", "interrupted"]))),
      }),
    ),

  cache: () => section({ warming: () => choice(["off", "streaming", "idle"]), ttl: () => choice(["5m", "1h"]) }),
  compaction: () => section({ auto: flag }),
  checkpoints: () => section({ enabled: flag }),
  memory: () => section({ enabled: flag }),
};

function keysIn(value: unknown, found = new Set<string>()): Set<string> {
  if (isRecord(value)) for (const key of Object.keys(value)) found.add(key);
  if (isRecord(value) || Array.isArray(value)) for (const inner of Object.values(value)) keysIn(inner, found);
  return found;
}

/** The whole schema, or one that gives the same verdict on `written`: building the rest would slow every start. */
export const configSchema = (written?: unknown) => section(KEYS, written === undefined ? undefined : keysIn(written));

export type Config = z.infer<ReturnType<typeof configSchema>>;
export type ProviderConfig = z.infer<ReturnType<typeof providerSchema>>;
