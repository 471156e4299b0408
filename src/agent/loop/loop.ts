import { noticeMessage, toolCallsOf, userMessage, withSendableImages } from "../../model/messages.ts";
import { interruptedResult, unansweredCalls } from "../../model/transcript.ts";
import type { UserMessage } from "../../model/types.ts";
import { textOf } from "../../protocol/content.ts";
import { NOT_RUN } from "../calls/pipeline.ts";
import type { CoreSession } from "../core-session.ts";
import { type Ending, failed } from "../ending.ts";
import { blocks } from "../hooks.ts";
import type { Run } from "../run.ts";
import { Recovery } from "./recovery.ts";
import { Settling } from "./settling.ts";
import { runToolBatch } from "./tool-batch.ts";
import { requestTurn } from "./turn.ts";

const GO_ON = "ama was restarted before your reply was complete. Go on with the task.";
const COMPLETED: Ending = { stopReason: "completed" };

/** A prompt, with the key that the log has it queued under, if it does. */
export interface Submission {
  message: UserMessage;
  key?: string;
}

/** What a run begins with: a prompt, whatever is in the inbox, or the work that an earlier process left half done. */
export type Opening = Submission | "inbox" | "pick-up";

/** The turn loop: deliver what waits, ask the model, run its calls, and go on until there is nothing left to do. */
export async function runLoop(session: CoreSession, run: Run, opening: Opening): Promise<Ending> {
  const { hooks, inbox } = session;
  const { budget } = session.services;
  const recovery = new Recovery(session.recovery);
  const settling = new Settling(session, run);
  let continuesText = false;

  await closeOpenCalls(session, run, opening === "pick-up");
  const refusal = typeof opening === "object" && (await submit(session, opening));
  if (refusal) return failed("hook", refusal);
  // Whether the model has answered everything so far.
  let idle = opening === "inbox" && inbox.hasWork;
  const last = session.messages.at(-1);
  if (opening === "pick-up" && (!last || last.role === "assistant")) {
    idle = true;
    if (last && !inbox.hasWork) {
      // Its process ended after the answer, and before anything had checked that.
      run.text = textOf(last.content);
      const demand = last.finishReason === "stop" && run.text.trim() ? await settling.demand() : GO_ON;
      if (demand === undefined || run.ending) return run.ending ?? COMPLETED;
      session.append(userMessage(demand, "hook"));
      idle = false;
    }
  }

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
    await hooks.decide("StepFinish", { step, message, results });
    if (run.ending) break;
    if (message.finishReason === "refusal") {
      const why = message.finishDetail ? ` (${message.finishDetail})` : "";
      return failed("refused", `The model refused to answer${why}. Rephrase the task.`);
    }

    const correction = terminate ? undefined : recovery.review(message, results, session.log.state.prefix?.tools ?? []);
    if (correction && "ending" in correction) return correction.ending;
    continuesText = message.finishReason === "length" && correction?.continues === true;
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

/** A call that may have run is never run again. One that had not begun is, when the work is picked up. */
async function closeOpenCalls(session: CoreSession, run: Run, pickingUp: boolean): Promise<void> {
  const open = unansweredCalls(session.messages);
  const unbegun = open.filter(({ id }) => session.log.state.unbegun.has(id));
  for (const call of open) {
    if (!unbegun.includes(call)) session.append(interruptedResult(call));
    else if (!pickingUp) session.append({ ...interruptedResult(call), content: [{ type: "text", text: NOT_RUN }] });
  }
  if (!pickingUp || !unbegun.length) return;
  await session.hooks.decide("PickingUp", {});
  await runToolBatch(session, unbegun, run.signal);
}

/** Moves queued prompts into the conversation. False when the model is idle and nothing came that it should answer. */
async function deliver(session: CoreSession, idle: boolean, recovery: Recovery): Promise<boolean> {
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
async function submit(session: CoreSession, { message: prompt, key }: Submission): Promise<string | undefined> {
  const outcome = await session.hooks.decide("UserPromptSubmit", {
    prompt: textOf(prompt.content),
    origin: prompt.origin,
  });
  if (blocks(outcome) && key) session.log.append({ type: "unqueued", keys: [key] });
  if (blocks(outcome)) return `A hook blocked the prompt${outcome.reason ? `: ${outcome.reason}` : "."}`;
  const { updatedPrompt, additionalContext } = outcome;
  const images = prompt.content.filter((block) => block.type === "image");
  const content =
    updatedPrompt === undefined ? prompt.content : [{ type: "text", text: updatedPrompt } as const, ...images];
  const checked = { ...prompt, content: await withSendableImages(content) };
  const { message } = await session.hooks.transform("ChatMessage", { message: checked });
  // What happened before the prompt was typed comes before it.
  for (const notice of session.inbox.takeNotices()) session.append(notice);
  session.append(message, key);
  if (additionalContext) session.append(noticeMessage(additionalContext, "hook"));
  return undefined;
}
