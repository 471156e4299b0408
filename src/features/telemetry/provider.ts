import { type Context, ROOT_CONTEXT, trace } from "@opentelemetry/api";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import {
  ParentBasedSampler,
  type Sampler,
  type SpanProcessor,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from "@opentelemetry/sdk-trace";
import type { Env } from "../../system/paths.ts";
import { AMA_VERSION } from "../../system/version.ts";

const MAX_ATTRIBUTE_CHARS = 100_000;

export function positiveNumber(value: string | undefined): number | undefined {
  return Number(value) > 0 ? Number(value) : undefined;
}

function samplerFor({ OTEL_TRACES_SAMPLER: given, OTEL_TRACES_SAMPLER_ARG: argument }: Env): Sampler {
  const name = given?.trim().toLowerCase() || "parentbased_always_on";
  const ratio = argument?.trim() && Number(argument) >= 0 ? Number(argument) : 1;
  const root = new TraceIdRatioBasedSampler(
    name.endsWith("always_off") ? 0 : name.endsWith("traceidratio") ? ratio : 1,
  );
  return name.startsWith("parentbased_") ? new ParentBasedSampler({ root }) : root;
}

/** A provider that is registered nowhere, so that it shares nothing with the program around it. */
export function tracerProvider(env: Env, processor: SpanProcessor, serviceName?: string): TracerProvider {
  const resource = resourceFromAttributes({ "service.name": "ama", "service.version": AMA_VERSION })
    .merge(detectResources({ detectors: [envDetector] }))
    .merge(resourceFromAttributes(serviceName ? { "service.name": serviceName } : {}));
  const length = env.OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT ?? env.OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT;
  return new TracerProvider({
    resource,
    sampler: samplerFor(env),
    spanProcessors: [processor],
    spanLimits: { attributeValueLengthLimit: positiveNumber(length) ?? MAX_ATTRIBUTE_CHARS },
  });
}

/** The span that a W3C `traceparent` names, as the parent of ours. */
export function contextFrom(traceparent: string | undefined): Context {
  const [, traceId, spanId, flags] =
    /^00-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})$/.exec(traceparent?.trim() ?? "") ?? [];
  if (!traceId || !spanId || !flags) return ROOT_CONTEXT;
  return trace.setSpanContext(ROOT_CONTEXT, {
    traceId,
    spanId,
    traceFlags: Number.parseInt(flags, 16),
    isRemote: true,
  });
}
