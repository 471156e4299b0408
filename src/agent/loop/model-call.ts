import { cachesForAnHour } from "../../model/adapter.ts";
import { ModelError } from "../../model/errors.ts";
import type { AssistantMessage, Message, Model, ModelRequest, Reply, RequestParams } from "../../model/types.ts";
import { costOf, estimateBlocks, estimateMessages, estimatePrefix, estimateText, NO_USAGE } from "../../model/usage.ts";
import { modelName } from "../../protocol/content.ts";
import type { Usage } from "../../protocol/shapes.ts";
import type { ThinkingLevel } from "../../protocol/vocabulary.ts";
import { THINKING_LEVELS } from "../../protocol/vocabulary.ts";
import type { Prefix } from "../../session/entries.ts";
import { systemTexts } from "../../session/state.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import type { CoreSession } from "../core-session.ts";
import type { PreparedRequest } from "../plugin.ts";
import { hasAnswered, type SendOptions, send } from "./sending.ts";

/** Below this, a server's count and ours may differ by half for innocent reasons. */
const MIN_TOKENS_TO_SUSPECT_A_CUT = 4096;

export interface CallOptions extends SendOptions {
  purpose: string;
  /** Our own count of the request, when the caller has it already. */
  estimatedTokens?: number;
}

function supportedLevel(wanted: ThinkingLevel, levels: ThinkingLevel[]): ThinkingLevel | undefined {
  const atLeastAsHigh = THINKING_LEVELS.slice(THINKING_LEVELS.indexOf(wanted));
  return atLeastAsHigh.find((level) => levels.includes(level)) ?? levels.at(-1);
}

/** Drops or changes what the model is known to reject, with one warning for each. */
function fitParams<P extends RequestParams>(session: CoreSession, params: P): P {
  const { model } = session;
  const fitted = { ...params };
  if (model.temperature === false && (params.temperature ?? params.topP) !== undefined) {
    session.warnOnce(`${modelName(model)} takes no temperature or top-p, so they are left out.`);
    fitted.temperature = fitted.topP = undefined;
  }
  if (model.forcedToolChoice === false && (params.toolChoice === "required" || typeof params.toolChoice === "object")) {
    session.warnOnce(`${modelName(model)} cannot be made to call a tool, so it is asked to instead.`);
    fitted.toolChoice = undefined;
  }
  if (params.thinking && model.thinkingLevels) {
    fitted.thinking = supportedLevel(params.thinking, model.thinkingLevels);
    if (fitted.thinking !== params.thinking && (fitted.thinking || params.thinking !== "off")) {
      session.warnOnce(
        `${modelName(model)} has no thinking level "${params.thinking}", so it uses ${fitted.thinking ?? "none"}.`,
      );
    }
  }
  return fitted;
}

export async function prepareRequest(
  session: CoreSession,
  prefix: Prefix,
  history: readonly Message[],
): Promise<PreparedRequest> {
  const { hooks } = session;
  const changedBy = new Set<string>();
  const { system } = await hooks.transform("SystemTransform", { system: systemTexts(prefix) }, changedBy);
  const tools = hooks.has("ToolDefinition")
    ? await Promise.all(prefix.tools.map((tool) => hooks.transform("ToolDefinition", tool, changedBy)))
    : prefix.tools;
  const { messages } = await hooks.transform("MessagesTransform", { messages: [...history] }, changedBy);
  const params = await hooks.transform("ChatParams", { thinking: session.thinking, ...session.params });
  const { headers } = await hooks.transform("ChatHeaders", { headers: {} });
  const request = {
    ...fitParams(session, params),
    model: session.model,
    system,
    tools,
    messages,
    headers,
    cacheKey: session.root.id,
  };
  return { request, transformedBy: [...changedBy] };
}

/** Whether a first request was counted at about what it holds besides its tools. */
function seemsToLackTools({ tools, messages }: ModelRequest, counted: number, estimate: number): boolean {
  if (!tools.length || messages.some(({ role }) => role === "assistant")) return false;
  const ofTools = estimateText(JSON.stringify(tools));
  return counted < estimate - 0.75 * ofTools && counted > (estimate - ofTools) / 2;
}

/** The provider's count where it can be believed, and otherwise a labelled estimate. */
function believableUsage(session: CoreSession, request: ModelRequest, reply: Reply, estimate: number): Usage {
  const { usage } = reply;
  const { contextWindow = Number.POSITIVE_INFINITY, maxInputTokens = 0 } = request.model;
  const window = Math.max(contextWindow, maxInputTokens);
  const estimated: Usage = {
    ...NO_USAGE,
    inputTokens: estimate,
    outputTokens: estimateBlocks(reply.content),
    estimated: true,
  };
  if (!usage || !(usage.inputTokens > 0) || usage.inputTokens > window) return estimated;
  if (usage.inputTokens > estimate * 0.4) return usage;
  if (estimate < MIN_TOKENS_TO_SUSPECT_A_CUT * 1.5) {
    if (seemsToLackTools(request, usage.inputTokens, estimate))
      session.warnOnce(
        `${modelName(request.model)} counted ${usage.inputTokens} prompt tokens where about ${estimate} were sent, so ` +
          "it may not be shown the tools. Use a model whose chat template has them.",
        "tools dropped",
      );
    return usage;
  }
  session.warnOnce(
    `${modelName(request.model)} counted ${usage.inputTokens} prompt tokens where about ${estimate} were sent, so the ` +
      "server may be cutting the prompt. Raise its context size (for Ollama, OLLAMA_CONTEXT_LENGTH).",
    "prompt cut",
  );
  return { ...usage, estimated: true };
}

async function exchangeWith(
  session: CoreSession,
  prepared: PreparedRequest,
  options: CallOptions,
): Promise<AssistantMessage> {
  const { request } = prepared;
  const { model } = request;
  const exchange = { ...prepared, purpose: options.purpose, startedAt: Date.now() };
  await session.hooks.decide("ModelRequest", exchange);
  let reply: Reply;
  try {
    reply = await send(session, request, options);
  } catch (error) {
    await session.hooks.decide("ModelResponse", { ...exchange, error });
    throw error;
  }
  const estimate = options.estimatedTokens ?? estimatePrefix(request) + estimateMessages(request.messages);
  const usage = believableUsage(session, request, reply, estimate);
  const { hourCacheTokens = cachesForAnHour(model) ? usage.cacheWriteTokens : 0, costUsd: charged, ...said } = reply;
  const forSearches = (reply.search?.count ?? 0) * (request.webSearch?.costUsd ?? 0);
  const forTokens = costOf(model.cost, usage, hourCacheTokens);
  const priced = forSearches ? (forTokens ?? 0) + forSearches : forTokens;
  if (reply.finishDetail && reply.finishReason !== "refusal")
    session.warnOnce(
      `${modelName(model)} ended a reply with "${reply.finishDetail}", which ama does not know. It may be incomplete.`,
    );
  const message: AssistantMessage = {
    role: "assistant",
    ...said,
    model: { provider: model.provider, id: model.id },
    api: reply.api ?? model.api,
    usage,
    costUsd: model.compat.reportsCost ? (charged ?? priced) : (priced ?? charged),
  };
  await session.hooks.decide("ModelResponse", { ...exchange, message });
  return message;
}

/** Whether a failure is the model's or its provider's, so that another could take the same request. */
const cannotBeHad = (error: unknown): error is ModelError =>
  error instanceof ModelError && error.kind !== "overflow" && error.kind !== "rejected";

/** The one way to a model. The caller logs the reply and charges for it. */
export async function callModel(
  session: CoreSession,
  prepared: PreparedRequest,
  options: CallOptions,
): Promise<AssistantMessage> {
  const { fallbackModel } = session.services;
  const { model, warmOnly } = prepared.request;
  if (!fallbackModel || !session.run || warmOnly || modelName(fallbackModel) === modelName(model))
    return exchangeWith(session, prepared, options);

  const tryOut = async (each: Model): Promise<AssistantMessage | ModelError> => {
    const request = fitParams(session, { ...prepared.request, model: each });
    return exchangeWith(session, { ...prepared, request }, { ...options, mayWait: () => false }).catch(
      (error: unknown) => (cannotBeHad(error) ? error : Promise.reject(error)),
    );
  };
  const first = await tryOut(model);
  if (!(first instanceof ModelError)) return first;
  session.warn(`${modelName(model)} failed, so ${modelName(fallbackModel)} takes over for this run: ${first.message}`);
  session.standIn(fallbackModel);
  const second = await tryOut(fallbackModel);
  if (!(second instanceof ModelError)) return second;
  session.warn(`${modelName(fallbackModel)} failed too: ${second.message}`);
  session.standIn(undefined);
  if (!first.transient || model.maxRetries !== undefined || !(session.services.patient || hasAnswered(session, model)))
    throw first;
  return exchangeWith(session, prepared, options);
}

export async function sideRequest(
  session: CoreSession,
  purpose: string,
  prepared: PreparedRequest,
  signal: AbortSignal,
): Promise<AssistantMessage> {
  const exhausted = session.services.budget.exhausted();
  if (exhausted) throw new AmaError(EXIT.limit, exhausted.error ?? exhausted.stopReason);
  const message = await callModel(session, prepared, { purpose, signal });
  const { model, usage, costUsd } = message;
  session.log.append({ type: "usage", purpose, model, usage, costUsd });
  session.charge(message);
  return message;
}
