import { noticeMessage, textOf, toolCallsOf, userMessage, withSendableImages } from "../model/messages.ts";
import { interruptedResult, unansweredCalls } from "../model/transcript.ts";
import type { UserMessage } from "../model/types.ts";
import { blocks } from "./hooks.ts";
import { Recovery } from "./recovery.ts";
import type { Ending, Run } from "./run.ts";
import type { Session } from "./session.ts";
import { runToolBatch } from "./tool-batch.ts";
import { requestTurn } from "./turn.ts";

const MAX_STOP_BLOCKS = 3;
const COMPLETED: Ending = { stopReason: "completed" };

/** The turn loop: deliver what waits, ask the model, run its calls, and go on until there is nothing left to do. */
export async function runLoop(session: Session, run: Run, prompt: UserMessage | undefined): Promise<Ending> {
  const { hooks, inbox } = session;
  const { budget } = session.services;
  const recovery = new Recovery(session.recovery);
  let stopBlocks = 0;
  let continuesText = false;

  for (const call of unansweredCalls(session.messages)) session.append(interruptedResult(call));
  const refusal = prompt && (await submit(session, prompt));
  if (refusal) return { stopReason: "error", error: refusal };
  // Whether the model has answered everything so far.
  let idle = !prompt && inbox.hasWork;

  for (let step = 1; !run.ending; step++) {
    if (!(await deliver(session, idle))) {
      if (inbox.hasWork) continue;
      return COMPLETED;
    }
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
    run.text = continuesText ? run.text + text : text || run.text;
    continuesText = message.finishReason === "length" && !calls.length;
    await hooks.decide("StepFinish", { step, message, results });
    if (run.ending) break;
    if (message.finishReason === "refusal")
      return { stopReason: "error", error: "The model refused to answer. Rephrase the task." };
    if (terminate) return COMPLETED;

    const correction = recovery.review(message, results);
    if (correction && "ending" in correction) return correction.ending;
    if (correction) session.append(noticeMessage(correction.nudge));
    idle = !calls.length && !correction;
    if (!idle || inbox.hasWork) continue;

    session.emit({ type: "agent_before_settle" });
    const demand = await stopHookDemand(session, run.text, stopBlocks);
    if (run.ending) break;
    if (demand === undefined) {
      if (inbox.hasWork) continue;
      return text ? COMPLETED : { ...COMPLETED, warning: "The model's last reply was empty." };
    }
    if (stopBlocks++ === MAX_STOP_BLOCKS) {
      return {
        ...COMPLETED,
        warning: `A stop hook still wanted more after ${MAX_STOP_BLOCKS} extra rounds: ${demand}`,
      };
    }
    session.append(userMessage(demand, "hook"));
    idle = false;
  }
  return run.ending ?? COMPLETED;
}

/** Moves queued prompts into the conversation. False when the model is idle and nothing came that it should answer. */
async function deliver(session: Session, idle: boolean): Promise<boolean> {
  const prompts = session.inbox.takePrompts(idle);
  let hasWork = !idle || (!prompts.length && session.inbox.hasWork);
  for (const prompt of prompts) {
    const refusal = await submit(session, prompt);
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

/** What the stop hooks want done before the run may end, if anything. */
async function stopHookDemand(
  session: Session,
  lastAssistantText: string,
  blockCount: number,
): Promise<string | undefined> {
  const stopping = { lastAssistantText, stopHookActive: blockCount > 0, blockCount };
  for (const name of session.depth ? (["SubagentStop", "ActorPreStop"] as const) : (["Stop"] as const)) {
    const outcome = await session.hooks.decide(name, stopping);
    if (blocks(outcome)) return outcome.reason || "The task is not finished. Go on.";
  }
  return undefined;
}
