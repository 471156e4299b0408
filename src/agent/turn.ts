import { explainModelError } from "../model/advice.ts";
import { ModelError } from "../model/errors.ts";
import { textOf } from "../model/messages.ts";
import { withUniqueCallIds } from "../model/transcript.ts";
import type { AssistantBlock, AssistantMessage } from "../model/types.ts";
import { costOf, estimateText, NO_USAGE, type Spend } from "../model/usage.ts";
import { callModel, prepareRequest } from "./model-call.ts";
import { repairFor } from "./repair.ts";
import type { Run } from "./run.ts";
import type { Session } from "./session.ts";

const MAX_OVERFLOW_RETRIES = 3;

/** Gets the model's next message and logs it. Undefined when the run has ended instead. */
export async function requestTurn(session: Session, run: Run): Promise<AssistantMessage | undefined> {
  const repaired = new Set<string>();
  for (let overflows = 0; !run.ending; ) {
    let streamed = "";
    try {
      const prefix = await session.context.prepare();
      const prepared = await prepareRequest(session, prefix, session.messages);
      const message = await callModel(session, prepared, {
        purpose: "turn",
        signal: run.signal,
        estimatedTokens: prepared.transformedBy.length ? undefined : session.log.state.estimatedTokens,
        onAttempt() {
          streamed = "";
          // Other agents may have spent the rest while this one waited.
          const limit = session.services.budget.overspent();
          if (limit) run.end(limit);
          run.signal.throwIfAborted();
          session.emit({ type: "message_start" });
        },
        onDelta(delta) {
          if (delta.kind === "text") streamed += delta.delta;
          session.emit({ type: "message_update", ...delta });
        },
      });
      return record(session, { ...message, content: await finalContent(session, message) });
    } catch (error) {
      if (run.ending) {
        if (streamed) run.text = textOf(record(session, interruptedMessage(session, streamed)).content);
        break;
      }
      if (!(error instanceof ModelError)) throw error;
      const { revision } = session.context;
      const repair = repairFor(error, session.messages);
      if (repair && !repaired.has(repair.cause)) {
        repaired.add(repair.cause);
        session.warn(repair.notice);
        await session.context.rewrite(repair.cause, repair.messages);
      } else if (error.kind === "overflow" && overflows++ < MAX_OVERFLOW_RETRIES) {
        await session.hooks.decide("ContextOverflow", { error, attempt: overflows });
      }
      const mended = session.context.revision !== revision;
      const ending = mended
        ? undefined
        : ({ stopReason: "error", error: explainModelError(error, session.model) } as const);
      if (ending) run.end(ending);
    }
  }
  return undefined;
}

export async function finalContent(session: Session, message: AssistantMessage): Promise<AssistantBlock[]> {
  const content: AssistantBlock[] = [];
  for (const block of message.content) {
    // The calls of a refused reply may be half made.
    if (block.type === "toolCall" && message.finishReason === "refusal") continue;
    if (block.type !== "text") content.push(block);
    else content.push({ ...block, text: (await session.hooks.transform("TextComplete", { text: block.text })).text });
  }
  return withUniqueCallIds(content, session.messages);
}

/** What the user saw of a reply before it was interrupted. The provider charges for it, and sends no count. */
function interruptedMessage({ model, log }: Session, text: string): AssistantMessage {
  const usage: Spend = {
    ...NO_USAGE,
    inputTokens: log.state.contextTokens,
    outputTokens: estimateText(text),
    estimated: true,
  };
  return {
    role: "assistant",
    content: [{ type: "text", text }],
    model: { provider: model.provider, id: model.id },
    api: model.api,
    finishReason: "aborted",
    usage,
    costUsd: costOf(model.cost, usage),
  };
}

function record(session: Session, message: AssistantMessage): AssistantMessage {
  session.append(message);
  session.charge(message);
  const { finishReason, model, usage, costUsd } = message;
  session.emit({ type: "message_end", text: textOf(message.content), finishReason, model, usage, costUsd });
  return message;
}
