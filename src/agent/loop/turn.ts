import { explainModelError } from "../../model/advice.ts";
import { ModelError } from "../../model/errors.ts";
import { withoutSignedThinking, withUniqueCallIds } from "../../model/transcript.ts";
import type { AssistantBlock, AssistantMessage } from "../../model/types.ts";
import { costOf, estimateMessages, estimateText, NO_USAGE, type Spend } from "../../model/usage.ts";
import { textOf } from "../../protocol/content.ts";
import { formatTokens } from "../../protocol/wording.ts";
import type { CoreSession } from "../core-session.ts";
import { failed, KIND_OF_MODEL_ERROR } from "../ending.ts";
import type { Run } from "../run.ts";
import { callModel, prepareRequest } from "./model-call.ts";
import { mayBeTheImage, oversizePrompt, type Repair, repairsFor, withPromptCut } from "./repair.ts";

const MAX_OVERFLOW_RETRIES = 3;

/** The attempts at one turn. After a refusal, it mends the history where it can. */
class Turn {
  readonly #session: CoreSession;
  readonly #run: Run;
  readonly #tried = new Set<string>();
  #overflows = 0;
  #streamed = "";

  constructor(session: CoreSession, run: Run) {
    this.#session = session;
    this.#run = run;
  }

  async take(): Promise<AssistantMessage | undefined> {
    const [session, run] = [this.#session, this.#run];
    while (!run.ending) {
      try {
        const message = await this.#ask().catch((error: unknown) =>
          error instanceof ModelError && !run.ending ? this.#mend(error) : Promise.reject(error),
        );
        if (message) return record(session, { ...message, content: await finalContent(session, message) });
      } catch (error) {
        if (!run.ending) throw error;
        if (this.#streamed) run.text = textOf(record(session, interruptedMessage(session, this.#streamed)).content);
      }
    }
    return undefined;
  }

  /** With `trial`, asks as if that repair had been made. */
  async #ask(trial?: Repair): Promise<AssistantMessage> {
    const [session, run] = [this.#session, this.#run];
    this.#streamed = "";
    const prepared = trial
      ? await prepareRequest(session, await session.context.currentPrefix(), withoutSignedThinking(trial.messages))
      : await prepareRequest(session, await session.context.prepare(), session.messages);
    return callModel(session, prepared, {
      purpose: "turn",
      signal: run.signal,
      estimatedTokens: trial || prepared.transformedBy.length ? undefined : session.log.state.estimatedTokens,
      mayWait: (error) => !trial && (this.#tried.size > 0 || !mayBeTheImage(error, session.messages)),
      onAttempt: () => {
        this.#streamed = "";
        // Other agents may have spent the rest while this one waited.
        const limit = session.services.budget.overspent();
        if (limit) run.end(limit);
        run.signal.throwIfAborted();
        session.emit({ type: "message_start" });
      },
      onDelta: (delta) => {
        if (delta.kind === "text") this.#streamed += delta.delta;
        session.emit({ type: "message_update", ...delta });
      },
    });
  }

  /** Gives a reply if mending brought one. Otherwise the turn is tried again, unless this has ended the run. */
  async #mend(error: ModelError): Promise<AssistantMessage | undefined> {
    const session = this.#session;
    const { revision } = session.context;
    const repairs = repairsFor(error, session.messages).filter(({ cause }) => !this.#tried.has(cause));
    for (const repair of repairs) {
      this.#tried.add(repair.cause);
      const reply = repair.isGuess ? await this.#tryOut(repair) : undefined;
      if (repair.isGuess && !reply) continue;
      session.warn(repair.notice);
      await session.context.rewrite(repair.cause, repair.messages);
      return reply;
    }
    // It was not the image, so it is an outage after all.
    if (repairs.length && error.transient) return undefined;
    if (error.kind === "overflow") {
      if (this.#overflows++ < MAX_OVERFLOW_RETRIES)
        await session.hooks.decide("ContextOverflow", { error, attempt: this.#overflows });
      if (session.context.revision === revision) await this.#cutOversizePrompt(error);
    }
    if (session.context.revision === revision)
      this.#run.end(failed(KIND_OF_MODEL_ERROR[error.kind], explainModelError(error, session.model)));
    return undefined;
  }

  #tryOut(repair: Repair): Promise<AssistantMessage | undefined> {
    return this.#ask(repair).catch((error: unknown) =>
      error instanceof ModelError ? undefined : Promise.reject(error),
    );
  }

  /** Left in the conversation, it would make every later prompt fail too. */
  async #cutOversizePrompt(error: ModelError): Promise<void> {
    const { messages, context } = this.#session;
    const index = oversizePrompt(messages);
    if (index === undefined) return;
    const size = formatTokens(estimateMessages(messages.slice(index, index + 1)));
    const what = `A prompt of about ${size} tokens does not fit the model, and only its start stays in the conversation.`;
    const hasLaterPrompt = messages.slice(index + 1).some((message) => message.role === "user" && !message.origin);
    await context.rewrite("oversize prompt", withPromptCut(messages, index));
    if (hasLaterPrompt) this.#session.warn(what);
    else this.#run.end(failed("context", `${error.message}\n${what} Save it to a file, and name that in the prompt.`));
  }
}

/** Gets the model's next message and logs it. Undefined when the run has ended instead. */
export const requestTurn = (session: CoreSession, run: Run): Promise<AssistantMessage | undefined> =>
  new Turn(session, run).take();

export async function finalContent(session: CoreSession, message: AssistantMessage): Promise<AssistantBlock[]> {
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
function interruptedMessage({ model, log }: CoreSession, text: string): AssistantMessage {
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

function record(session: CoreSession, message: AssistantMessage): AssistantMessage {
  session.append(message);
  session.charge(message);
  const { finishReason, model, usage, costUsd } = message;
  session.emit({ type: "message_end", text: textOf(message.content), finishReason, model, usage, costUsd });
  return message;
}
