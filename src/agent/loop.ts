import { noticeMessage, textOf, toolCallsOf, userMessage, withSendableImages } from "../model/messages.ts";
import { interruptedResult, unansweredCalls } from "../model/transcript.ts";
import type { UserMessage } from "../model/types.ts";
import { type Ending, failed } from "./ending.ts";
import { blocks } from "./hooks.ts";
import { Recovery } from "./recovery.ts";
import type { Run } from "./run.ts";
import type { Session } from "./session.ts";
import { Settling } from "./settling.ts";
import { runToolBatch } from "./tool-batch.ts";
import { requestTurn } from "./turn.ts";

const COMPLETED: Ending = { stopReason: "completed" };

/** The turn loop: deliver what waits, ask the model, run its calls, and go on until there is nothing left to do. */
export async function runLoop(session: Session, run: Run, prompt: UserMessage | undefined): Promise<Ending> {
  const { hooks, inbox } = session;
  const { budget } = session.services;
  const recovery = new Recovery(session.recovery);
  const settling = new Settling(session, run);
  let continuesText = false;

  for (const call of unansweredCalls(session.messages)) session.append(interruptedResult(call));
  const refusal = prompt && (await submit(session, prompt));
  if (refusal) return failed("hook", refusal);
  // Whether the model has answered everything so far.
  let idle = !prompt && inbox.hasWork;

  for (let step = 1; !run.ending; step++) {
    if (!(await deliver(session, idle, recovery))) {
      if (inbox.hasWork) continue;
      return COMPLETED;
    }
    session.log.ensureSaved();
    if (!budget.exhausted()) await hooks.decide("StepStart", { step });
    for (const notice of inbox.takeNotices()) session.append(notice);
    const stop = run.ending ?? budget.exhausted();
    if (stop) return stop;

    budget.countTurn();
    session.emit({ type: "turn_start" });
    const message = await requestTurn(session, run);
    const calls = message ? toolCallsOf(message) : [];
    const { results, terminate } = await runToolBatch(session, calls, run.signal);
    session.emit({ type: "turn_end" });
    if (!message) break;

    const text = textOf(message.content);
    run.turnCount++;
    run.toolCallCount += calls.length;
    run.text = continuesText ? run.text + text : text.trim() ? text : run.text;
    continuesText = message.finishReason === "length" && !calls.length;
    await hooks.decide("StepFinish", { step, message, results });
    if (run.ending) break;
    if (message.finishReason === "refusal") return failed("refused", "The model refused to answer. Rephrase the task.");

    const correction = terminate ? undefined : recovery.review(message, results, session.log.state.prefix?.tools ?? []);
    if (correction && "ending" in correction) return correction.ending;
    if (correction) session.append(noticeMessage(correction.nudge));
    idle = terminate || (!calls.length && !correction);
    if (!idle) continue;

    // A call that ends the run leaves queued prompts to the next one.
    const hasMore = (): boolean => (terminate ? inbox.hasNews : inbox.hasWork);
    if (!hasMore()) await hooks.decide("Answered", {});
    if (run.ending || hasMore()) continue;
    session.emit({ type: "agent_before_settle" });
    const demand = await settling.demand();
    if (run.ending) break;
    if (demand === undefined) {
      if (hasMore()) continue;
      return COMPLETED;
    }
    session.append(userMessage(demand, "hook"));
    idle = false;
  }
  return run.ending ?? COMPLETED;
}

/** Moves queued prompts into the conversation. False when the model is idle and nothing came that it should answer. */
async function deliver(session: Session, idle: boolean, recovery: Recovery): Promise<boolean> {
  const prompts = session.inbox.takePrompts(idle);
  let hasWork = !idle || (!prompts.length && session.inbox.hasWork);
  for (const prompt of prompts) {
    const refusal = await submit(session, prompt);
    recovery.startAfresh();
    if (refusal) session.warn(refusal);
    else hasWork = true;
  }
  return hasWork;
}

/** Logs a prompt as the hooks leave it, or says why they would not have it. */
async function submit(session: Session, prompt: UserMessage): Promise<string | undefined> {
  const outcome = await session.hooks.decide("UserPromptSubmit", {
    prompt: textOf(prompt.content),
    origin: prompt.origin,
  });
  if (blocks(outcome)) return `A hook blocked the prompt${outcome.reason ? `: ${outcome.reason}` : "."}`;
  const { updatedPrompt, additionalContext } = outcome;
  const images = prompt.content.filter((block) => block.type === "image");
  const content =
    updatedPrompt === undefined ? prompt.content : [{ type: "text", text: updatedPrompt } as const, ...images];
  const checked = { ...prompt, content: await withSendableImages(content) };
  const { message } = await session.hooks.transform("ChatMessage", { message: checked });
  // What happened before the prompt was typed comes before it.
  for (const notice of session.inbox.takeNotices()) session.append(notice);
  session.append(message);
  if (additionalContext) session.append(noticeMessage(additionalContext, "hook"));
  return undefined;
}
