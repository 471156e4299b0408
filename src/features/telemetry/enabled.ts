import type { Env } from "../../system/paths.ts";

const isTrue = (value: string | undefined): boolean => value?.trim().toLowerCase() === "true";

/** Whether the standard variables ask for spans to be exported. With none of them set, they do not. */
export function exportIsConfigured(env: Env): boolean {
  const exporters = env.OTEL_TRACES_EXPORTER?.trim();
  if (isTrue(env.OTEL_SDK_DISABLED)) return false;
  if (exporters) return /(?:^|,)\s*otlp\s*(?:,|$)/i.test(exporters);
  return Boolean(env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT?.trim() || env.OTEL_EXPORTER_OTLP_ENDPOINT?.trim());
}

export const capturesContent = (env: Env): boolean =>
  /^(?:true|span_only|span_and_event)$/i.test(env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT?.trim() ?? "");
