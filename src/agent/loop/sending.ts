import * as z from "zod/mini";
import { adjustmentFor, describeAdjustment } from "../../model/adjustments.ts";
import { ModelError } from "../../model/errors.ts";
import { withRetries } from "../../model/retry.ts";
import type { Delta, Model, ModelRequest, Reply } from "../../model/types.ts";
import { modelName } from "../../protocol/content.ts";
import { redact } from "../../system/text.ts";
import type { CoreSession } from "../core-session.ts";
import { notifyHooks } from "../notification.ts";
import { stateSlot } from "../stored-state.ts";

const PATIENT_WAIT_MS = 24 * 3_600_000;
const ADJUSTMENTS = stateSlot("ama.adjustments", () => z.record(z.string(), z.array(z.string())));

export interface SendOptions {
  signal: AbortSignal;
  /** False fails after the usual few tries, where an outage would be sat out. */
  mayWait?(error: ModelError): boolean;
  onAttempt?(): void;
  onDelta?(delta: Delta): void;
}

/** Whether the provider has answered in this conversation, so that its address and key are known to be good. */
export function hasAnswered({ services, root }: CoreSession, { provider }: Model): boolean {
  return (
    services.answered.has(provider) ||
    root.messages.some(
      (each) => each.role === "assistant" && each.model.provider === provider && each.usage.inputTokens,
    )
  );
}

function sendWithRetries(session: CoreSession, request: ModelRequest, options: SendOptions): Promise<Reply> {
  const { transport, limiter, secrets, patient } = session.services;
  const { model } = request;
  const attempt = (): Promise<Reply> => {
    options.onAttempt?.();
    return transport(request, options.onDelta ?? (() => {}), options.signal);
  };
  return withRetries(attempt, {
    model,
    limiter,
    signal: options.signal,
    maxWaitMs: patient ? PATIENT_WAIT_MS : undefined,
    isWorthWaiting: (error) => options.mayWait?.(error) !== false && (patient || hasAnswered(session, model)),
    hasAlternative: (error) => options.mayWait?.(error) === false,
    onRetry({ error, ...retry }) {
      const message = redact(error.message, secrets);
      session.emit({ type: "retry", ...retry, model: { provider: model.provider, id: model.id }, error: message });
      void notifyHooks(session, "retry", message, { state: "retrying", error: message });
    },
  });
}

/**
 * Sends a request to its model, with retries. A host that refuses an optional field is asked again without it, and
 * that is remembered. A key that has expired is renewed once.
 */
export async function send(session: CoreSession, request: ModelRequest, options: SendOptions): Promise<Reply> {
  const { services } = session;
  const { model } = request;
  const learned = session.state.get(ADJUSTMENTS) ?? {};
  const known = learned[modelName(model)] ?? [];
  const keys = { apiKey: model.apiKey, headers: model.headers };
  let renewed = false;
  for (let adjustments = known; ; ) {
    try {
      const reply = await sendWithRetries(session, { ...request, adjustments }, options);
      services.answered.add(model.provider);
      if (adjustments !== known) {
        session.state.set(ADJUSTMENTS, { ...learned, [modelName(model)]: adjustments });
        for (const made of adjustments.slice(known.length)) session.warn(describeAdjustment(made));
      }
      return reply;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      const adjustment = adjustmentFor(error, adjustments);
      if (adjustment) adjustments = [...adjustments, adjustment];
      else if (error.kind === "auth" && !renewed && (await services.renewKeys(model, keys))) renewed = true;
      else throw new ModelError(error.kind, redact(error.message, services.secrets), error);
    }
  }
}
