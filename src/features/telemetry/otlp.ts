import { readFileSync } from "node:fs";
import type { AgentOptions } from "node:https";
import { BatchSpanProcessor, type SpanExporter, type SpanProcessor } from "@opentelemetry/sdk-trace";
import type { Plugin } from "../../agent/plugin.ts";
import { within } from "../../system/abort.ts";
import { codeOf } from "../../system/errors.ts";
import { routeTo } from "../../system/network/routing.ts";
import type { Env } from "../../system/paths.ts";
import { AMA_VERSION } from "../../system/version.ts";
import { capturesContent } from "./enabled.ts";
import { contextFrom, positiveNumber, tracerProvider } from "./provider.ts";
import { tracing } from "./spans.ts";

/** How long a collector may hold up the exit. */
const FLUSH_MS = 3000;
const DEFAULT_ENDPOINT = "http://localhost:4318";

export interface ExportOptions {
  /** The collector's address, without `/v1/traces`. */
  endpoint?: string;
  headers?: Record<string, string>;
  protocol?: "http/protobuf" | "http/json";
}

/** In place of the exporter's own, which has another rule for proxies. The certificates come with them. */
async function agentOptions(url: URL, env: Env): Promise<AgentOptions> {
  const file = (name: string): Buffer | undefined => {
    const path = env[`OTEL_EXPORTER_OTLP_TRACES_${name}`]?.trim() || env[`OTEL_EXPORTER_OTLP_${name}`]?.trim();
    return path ? readFileSync(path) : undefined;
  };
  const proxy = await routeTo(url, env);
  return {
    keepAlive: true,
    ca: file("CERTIFICATE"),
    cert: file("CLIENT_CERTIFICATE"),
    key: file("CLIENT_KEY"),
    proxyEnv: proxy ? { HTTP_PROXY: proxy, HTTPS_PROXY: proxy } : undefined,
  };
}

async function exporterFor(env: Env, { endpoint, headers, protocol: chosen }: ExportOptions): Promise<SpanExporter> {
  const given = chosen ?? (env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL);
  const protocol = given?.trim().toLowerCase() || "http/protobuf";
  if (protocol !== "http/protobuf" && protocol !== "http/json")
    throw new Error(`The OTLP protocol "${protocol}" is not supported. Use http/protobuf or http/json.`);
  const address =
    endpoint ?? (env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT?.trim() || env.OTEL_EXPORTER_OTLP_ENDPOINT?.trim());
  if (address && !(/^https?:\/\//i.test(address) && URL.canParse(address)))
    throw new Error("The OTLP endpoint must be an address that starts with http:// or https://.");
  const { OTLPTraceExporter } = await (protocol === "http/json"
    ? import("@opentelemetry/exporter-trace-otlp-http")
    : import("@opentelemetry/exporter-trace-otlp-proto"));
  const whole = !endpoint && env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT?.trim();
  const url = whole || (address || DEFAULT_ENDPOINT).replace(/(?:\/v1\/traces|(?<!\/))\/*$/, "/v1/traces");
  return new OTLPTraceExporter({ url, headers, httpAgentOptions: await agentOptions(new URL(url), env) });
}

/** Sends spans to a collector in batches. It throws for settings that cannot work, and warns once when sending fails. */
export async function otlpProcessor(
  env: Env,
  options: ExportOptions,
  warn: (message: string) => void,
): Promise<SpanProcessor> {
  const otlp = await exporterFor(env, options);
  let failing = false;
  const exporter: SpanExporter = {
    export: (spans, done) =>
      otlp.export(spans, (result) => {
        const { error } = result;
        if (error && !failing) warn(`Telemetry could not be exported: ${error.message || codeOf(error)}`);
        failing = error !== undefined;
        done(result);
      }),
    shutdown: () => otlp.shutdown(),
  };
  return new BatchSpanProcessor({
    exporter,
    scheduledDelayMillis: positiveNumber(env.OTEL_BSP_SCHEDULE_DELAY),
    exportTimeoutMillis: positiveNumber(env.OTEL_BSP_EXPORT_TIMEOUT),
    maxQueueSize: positiveNumber(env.OTEL_BSP_MAX_QUEUE_SIZE),
    maxExportBatchSize: positiveNumber(env.OTEL_BSP_MAX_EXPORT_BATCH_SIZE),
  });
}

/** Sends what is left. A failure has been reported already, by the exporter. */
export async function closeProcessor(processor: SpanProcessor, warn: (message: string) => void): Promise<void> {
  const closed = await within(FLUSH_MS, Promise.allSettled([processor.shutdown()]));
  if (!closed) warn(`The telemetry collector did not take the last spans in ${FLUSH_MS / 1000} s.`);
}

/** Traces every session of a conversation, and exports as the `OTEL_*` variables say. Telemetry never stops the work. */
export async function otlpTelemetry(env: Env, warn: (message: string) => void): Promise<Plugin | undefined> {
  const processor = await otlpProcessor(env, {}, warn).catch((error: Error) =>
    warn(`Telemetry is off. ${error.message}`),
  );
  if (!processor) return undefined;
  const tracer = tracerProvider(env, processor).getTracer("ama", AMA_VERSION);
  const options = { tracer, root: contextFrom(env.TRACEPARENT), captureContent: capturesContent(env) };
  return { ...tracing(options), dispose: () => closeProcessor(processor, warn) };
}
