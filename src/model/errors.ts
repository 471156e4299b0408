import { codeOf, messageOf } from "../system/errors.ts";
import { ProxyError } from "../system/network/hosts.ts";
import { isRecord } from "../system/records.ts";
import { oneLine } from "../system/text.ts";

export type ModelErrorKind =
  | "auth"
  | "quota"
  | "rate-limit"
  | "overflow"
  | "not-found"
  | "rejected"
  | "server"
  | "network"
  | "stream"
  | "unreadable-call"
  | "proxy"
  | "certificate";

const TRANSIENT: readonly ModelErrorKind[] = ["rate-limit", "server", "network", "stream"];

const QUOTA =
  /insufficient_quota|credit_balance_exhausted|spend_limit_(?:exceeded|reached)|billing_error|PerDay|^(?:1113|1308)$/m;
const NO_MONEY = /credit balance is too low|reached your specified .{0,40}usage limits/i;
const BAD_KEY = /pass a valid API key|API key not valid|Incorrect API key provided/i;
const RATE_LIMIT = /rate.?limit|too many requests|slow_down|ramp_limit_exceeded|throttlingException/i;
const OVERFLOW = new RegExp(
  [
    "context.length.exceeded",
    "exceeds the context window",
    "maximum context length",
    "input token count.*exceeds the maximum",
    "maximum prompt length is",
    "reduce the length of the messages",
    "exceeded model token limit",
    "prompt (?:is )?too long",
    "prompt exceeds max length",
    "range of input length should be",
    "exceeds the available context size",
    "greater than the context length",
    "request_too_large",
    "exceeds? (?:the )?(?:model's )?(?:max(?:imum)? )?context (?:limit|length|size|window)",
    "(?:longer|larger) than the (?:model's )?(?:max(?:imum)? )?(?:context|model) (?:length|size|window)",
    "(?:input|prompt|request) (?:length )?(?:is )?too (?:long|large) for",
    "input is too long",
    "too many (?:input|prompt|total text) (?:tokens|bytes)",
    "context (?:window|size) (?:has been |is )?exceed",
    "`inputs` tokens \\+ `max_new_tokens` must be",
    "exceeds the maximum allowed (?:input )?length",
  ].join("|"),
  "i",
);

const NO_IMAGES =
  /(?:image|vision|multimodal).{0,40}(?:not (?:\w+ )?supported|unsupported)|(?:not support|unsupported).{0,30}(?:image|vision|multimodal)/i;

export class ModelError extends Error {
  readonly kind: ModelErrorKind;
  readonly status: number | undefined;
  /** The provider's own name for the error. */
  readonly code: string | undefined;
  readonly retryAfterMs: number | undefined;
  /** The provider's own word on whether to try again, which outranks the kind. */
  readonly shouldRetry: boolean | undefined;

  constructor(
    kind: ModelErrorKind,
    message: string,
    more: { status?: number; code?: string; retryAfterMs?: number; shouldRetry?: boolean } = {},
  ) {
    super(message);
    this.name = "ModelError";
    this.kind = kind;
    this.status = more.status;
    this.code = more.code;
    this.retryAfterMs = more.retryAfterMs;
    this.shouldRetry = more.shouldRetry;
  }

  get transient(): boolean {
    return this.shouldRetry ?? TRANSIENT.includes(this.kind);
  }
}

export function mentionsOverflow(text: string): boolean {
  return !RATE_LIMIT.test(text) && OVERFLOW.test(text);
}

/** Providers wrap the same few fields in arrays and in `error` keys, to different depths. */
function readErrorBody(body: unknown): { message: string; codes: string[]; resetsInMs?: number } {
  if (Array.isArray(body)) return readErrorBody(body[0]);
  if (!isRecord(body)) return { message: String(body ?? ""), codes: [] };
  if (body.error) return readErrorBody(body.error);
  const raw = isRecord(body.metadata) ? body.metadata.raw : undefined;
  const details = isRecord(body.details) ? body.details.error_code : undefined;
  const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  const param = typeof body.param === "string" && body.param ? ` (${body.param})` : "";
  return {
    message: asText(body.message ?? body.detail ?? body) + (raw ? `: ${asText(raw)}` : "") + param,
    codes: [...quotaIds(body.details), details, body.error_code, body.code, body.type]
      .filter((code) => code != null)
      .map(String),
    resetsInMs: resetsInMs(body),
  };
}

/** The names of the limits that Google says were reached. */
const quotaIds = (details: unknown): unknown[] =>
  Array.isArray(details) ? details.flatMap((each) => each?.violations ?? []).map((each) => each?.quotaId) : [];

/** When a usage limit resets, as OpenAI and Google say it in the body. */
function resetsInMs({
  resets_in_seconds: seconds,
  resets_at: at,
  details,
  message,
}: Record<string, unknown>): number | undefined {
  const delay: unknown =
    (Array.isArray(details) && details.find((each) => each?.retryDelay)?.retryDelay) ||
    /Please retry in ([\d.]+)s/.exec(String(message))?.[1];
  const left = [seconds, typeof at === "number" && at - Date.now() / 1000, Number.parseFloat(String(delay))].find(
    (each): each is number => typeof each === "number" && each > 0,
  );
  return left && left * 1000;
}

function kindOf(status: number | undefined, codes: string, message: string): ModelErrorKind {
  const all = `${codes}\n${message}`;
  if (status === 402 || QUOTA.test(codes) || NO_MONEY.test(message)) return "quota";
  if (/^tool_use_failed$/m.test(codes)) return "unreadable-call";
  if (BAD_KEY.test(message)) return "auth";
  if (status === 429 || ((status === undefined || status === 413) && RATE_LIMIT.test(all))) return "rate-limit";
  if (status === 413 || mentionsOverflow(all)) return "overflow";
  if (status === 401 || status === 403 || /authentication_error|permission_error|invalid_api_key/.test(codes))
    return "auth";
  if (status === 404) return "not-found";
  // llama.cpp says so with a 500, though no retry could help.
  if (NO_IMAGES.test(message)) return "rejected";
  if (status === undefined) return /invalid_|validationException|^4\d\d$/m.test(codes) ? "rejected" : "server";
  return status >= 500 || status === 408 || status === 409 ? "server" : "rejected";
}

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const precise = Number(headers?.get("retry-after-ms") ?? Number.NaN);
  if (precise >= 0) return precise;
  const value = headers?.get("retry-after");
  if (!value) return undefined;
  const ms = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

/** The error in a response body, or, with no status, in an event of a stream. */
export function providerError(body: unknown, status?: number, headers?: Headers): ModelError {
  const { message, codes, resetsInMs } = readErrorBody(body);
  const label = [status, codes[0]].filter(Boolean).join(" ");
  const text = `${oneLine(message, 1000) || "The server gave no reason."}${label && ` [${label}]`}`;
  const advice = headers?.get("x-should-retry");
  // A daily limit comes with the wait for the minute's, after which it would only refuse again.
  const lastsTheDay = codes.some((code) => code.includes("PerDay"));
  return new ModelError(kindOf(status, codes.join("\n"), message), text, {
    status,
    code: codes[0],
    retryAfterMs: lastsTheDay ? undefined : (retryAfterMs(headers) ?? resetsInMs),
    shouldRetry: advice === "true" || (advice === "false" ? false : undefined),
  });
}

/** The error for a request that failed below HTTP. */
export function connectionError(error: unknown): ModelError {
  if (error instanceof ProxyError) return new ModelError("proxy", error.message);
  const code = codeOf(error);
  const untrusted = /CERT|SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET_ISSUER)|ERR_TLS/.test(code ?? "");
  // Bun appends advice for the programmer, which is of no use to the user.
  const message = messageOf(error)
    .replace(/For more information, pass `verbose.*/s, "")
    .trimEnd();
  return new ModelError(untrusted ? "certificate" : "network", message, { code });
}

/** A failed request to anything but a provider, with the way out where a certificate is the cause. */
export function describeFetchFailure(error: unknown): string {
  const causes = [error, (error as Error | undefined)?.cause].map(connectionError);
  const message = causes[0]?.message ?? "";
  if (!causes.some(({ kind }) => kind === "certificate")) return message;
  return `${message}. For a private certificate authority, set NODE_EXTRA_CA_CERTS to its PEM file`;
}
