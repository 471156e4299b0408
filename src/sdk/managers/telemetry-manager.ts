import { type Attributes, ROOT_CONTEXT, SpanStatusCode, type Tracer } from "@opentelemetry/api";
import type { ReadableSpan, SpanProcessor } from "@opentelemetry/sdk-trace";
import type { Plugin } from "../../agent/plugin.ts";
import { capturesContent, exportIsConfigured } from "../../features/telemetry/enabled.ts";
import { closeProcessor, type ExportOptions, otlpProcessor } from "../../features/telemetry/otlp.ts";
import { tracerProvider } from "../../features/telemetry/provider.ts";
import { SPAN_TYPE, type SpanType, tracing } from "../../features/telemetry/spans.ts";
import { printWarning } from "../../protocol/program/arguments.ts";
import { AMA_VERSION } from "../../system/version.ts";
import { AS_PLUGIN } from "../internal.ts";

const DEFAULT_MAX_SPANS = 10_000;

export interface TelemetryOptions {
  serviceName?: string;
  /** Records prompts, replies, arguments and results too. */
  captureContent?: boolean;
  /** How many finished spans `getSpans` keeps. The oldest go first. */
  maxSpans?: number;
  onWarning?(message: string): void;
}

export interface TelemetrySpan {
  name: string;
  /** `custom` is from `record`. */
  type: SpanType | "custom";
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  /** Epoch milliseconds. */
  startTime: number;
  durationMs: number;
  status: "ok" | "error";
  attributes: Attributes;
}

const toMs = ([seconds, nanoseconds]: [number, number]): number => seconds * 1000 + nanoseconds / 1e6;

function plainSpan(span: ReadableSpan): TelemetrySpan {
  const { traceId, spanId } = span.spanContext();
  return {
    name: span.name,
    type: (span.attributes[SPAN_TYPE] as SpanType | undefined) ?? "custom",
    traceId,
    spanId,
    parentSpanId: span.parentSpanContext?.spanId,
    startTime: toMs(span.startTime),
    durationMs: toMs(span.duration),
    status: span.status.code === SpanStatusCode.ERROR ? "error" : "ok",
    attributes: { ...span.attributes },
  };
}

/** Collects the spans of the agents that it is given to. It sends them nowhere before `init`. */
export class TelemetryManager {
  readonly #spans = new Set<TelemetrySpan>();
  readonly #tracer: Tracer;
  readonly #captureContent: boolean;
  readonly #warn: (message: string) => void;
  #export: SpanProcessor | undefined;

  constructor(options: TelemetryOptions = {}) {
    const { maxSpans = DEFAULT_MAX_SPANS, serviceName } = options;
    const onEnd = (span: ReadableSpan): void => {
      this.#spans.add(plainSpan(span));
      const [oldest] = this.#spans;
      if (oldest && this.#spans.size > maxSpans) this.#spans.delete(oldest);
      this.#export?.onEnd(span);
    };
    const processor = { onStart() {}, onEnd, async forceFlush() {}, async shutdown() {} };
    this.#tracer = tracerProvider(process.env, processor, serviceName).getTracer("ama", AMA_VERSION);
    this.#captureContent = options.captureContent ?? capturesContent(process.env);
    this.#warn = options.onWarning ?? printWarning;
  }

  /** Starts exporting over OTLP, to `endpoint` or as the `OTEL_*` variables say. False when neither names a collector. */
  async init(options: ExportOptions = {}): Promise<boolean> {
    if (!options.endpoint && !exportIsConfigured(process.env)) return false;
    const processor = await otlpProcessor(process.env, options, this.#warn);
    await this.shutdown();
    this.#export = processor;
    return true;
  }

  /** Adds a span of the program's own, which ends now. */
  record(name: string, attributes: Attributes = {}, durationMs = 0): void {
    const now = Date.now();
    this.#tracer
      .startSpan(name, { attributes, startTime: new Date(now - durationMs) }, ROOT_CONTEXT)
      .end(new Date(now));
  }

  /** The finished spans, in the order in which they ended. */
  getSpans(): TelemetrySpan[] {
    return [...this.#spans];
  }

  /** Sends what is left, and stops exporting. */
  async shutdown(): Promise<void> {
    const processor = this.#export;
    this.#export = undefined;
    if (processor) await closeProcessor(processor, this.#warn);
  }

  /** @internal */
  [AS_PLUGIN](): Plugin {
    return tracing({ tracer: this.#tracer, root: ROOT_CONTEXT, captureContent: this.#captureContent });
  }
}
