import { publicResult, Run } from "../../agent/run.ts";
import type { ContentBlock } from "../../model/types.ts";
import { parseRule } from "../../permissions/rules.ts";
import type { Fields } from "../../protocol/commands.ts";
import { slashCommandIn } from "../../protocol/content.ts";
import { CodedError } from "../../protocol/errors.ts";
import type { CommandResult, Result } from "../../protocol/shapes.ts";
import type { Delivery } from "../../protocol/vocabulary.ts";
import { untilAborted } from "../../system/abort.ts";
import { codeOf, messageOf } from "../../system/errors.ts";
import { expectAnswer } from "../answer-schema.ts";
import type { Conversation } from "../conversation.ts";
import { type Handlers, nobodyWaits } from "./handler.ts";

function contentOf({ message, attachments = [], images = [] }: Fields<"steer">): ContentBlock[] {
  const attached = [...attachments, ...images.map((image): ContentBlock => ({ ...image, type: "image" }))];
  if (message.trim()) return [{ type: "text", text: message }, ...attached];
  if (attached.length) return attached;
  throw new CodedError("invalid", '"message" must not be empty.');
}

/** Undefined when the message is no command. One that only looks like one is a prompt, and the user is told. */
async function runCommandIn(
  conversation: Conversation,
  message: string,
  signal: AbortSignal,
): Promise<CommandResult | undefined> {
  const typed = slashCommandIn(message);
  return (
    typed &&
    conversation.runCommand(typed.name, typed.args, signal).catch((error: unknown) => {
      if (codeOf(error) !== "unknown_command") throw error;
      return void conversation.session.warn(`${messageOf(error)} The prompt is sent as it is.`);
    })
  );
}

/** What a command that started no run has said and spent, in the form of a run's result. */
function resultOfCommand({ session, services }: Conversation, run: Run, text = ""): Result {
  const { spent } = services.budget;
  run.text = text;
  run.charge(spent, spent.costUsd);
  return publicResult(run.result({ stopReason: "completed" }, session.id, session.model, services.warnings.take()));
}

const delivering =
  (delivery: Delivery): Handlers[Delivery] =>
  async (fields, { conversation: { session }, key }) => {
    const status = session.wasSent(key) ? "started" : session.send(contentOf(fields), delivery, undefined, key);
    await session.acknowledged();
    return { status };
  };

export const promptHandlers = {
  async prompt({ wait, literal, queue, schema, ...given }, { conversation, signal, release, key }) {
    contentOf(given);
    const timing = new Run();
    const isRepeat = conversation.session.wasSent(key);
    const isText = literal || isRepeat || conversation.settings.overrides.lockedDown;
    const command = isText ? undefined : await runCommandIn(conversation, given.message, signal);
    const { prompt, ...said } = command ?? { prompt: given.message };
    if (prompt === undefined)
      return {
        status: "handled",
        ...said,
        result: wait ? resultOfCommand(conversation, timing, command?.text) : undefined,
      };
    const { session } = conversation;
    const content = contentOf({ ...given, message: prompt });
    // A schema is for a whole run, and so waits for one of its own.
    if (schema && queue && !isRepeat) await untilAborted(session.idle(), signal);
    const withdraw = schema && !isRepeat ? await expectAnswer(session, schema) : undefined;
    if (withdraw && signal.aborted) {
      withdraw();
      signal.throwIfAborted();
    }
    const delivery = queue ?? (command || withdraw ? "follow_up" : undefined);
    const status = isRepeat ? "started" : session.send(content, delivery, undefined, key);
    if (!wait || (status === "queued" && !queue) || !session.lastResult) {
      await session.acknowledged();
      return { status, ...said };
    }
    release();
    if (status === "queued" || isRepeat) await session.idle();
    const result = await session.lastResult;
    return { status: "settled", result: result && publicResult(result), ...said };
  },

  steer: delivering("steer"),
  follow_up: delivering("follow_up"),

  async abort(_fields, { conversation }) {
    await conversation.openSession?.abort();
    return { unsent: conversation.openSession?.inbox.takeBack() ?? [] };
  },

  async interrupt(_fields, { conversation }) {
    await conversation.openSession?.abort();
    return {};
  },

  clear_queue: (_fields, { conversation }) => ({ unsent: conversation.session.inbox.takeBack() }),

  async settle({ tasks }, { conversation, signal, release }) {
    release();
    const { session, settings } = conversation;
    await untilAborted(session.idle(), signal);
    const wait = {
      tasks: () => conversation.tasks().filter(({ view }) => view.state === "running"),
      idleWaitMs: settings.config.tasks?.idleWaitMs,
      signal,
    };
    // The model may be woken by a task that ends, and start another.
    for (let woken = tasks; woken && wait.tasks().length; await untilAborted(session.idle(), signal)) {
      await (await import("../../agent/task-wait.ts")).waitForTasks(session, wait);
      woken = session.run !== undefined && !signal.aborted;
    }
    signal.throwIfAborted();
    return {};
  },

  run_command({ name, args = "" }, { conversation, signal, release }) {
    release();
    return conversation.runCommand(name, args, signal);
  },

  async run_shell({ command, private: isPrivate, ran }, { conversation, signal, release }) {
    release();
    const { runUserCommand } = await import("../user-shell.ts");
    return runUserCommand(conversation.session, command, { signal, share: !isPrivate, ran });
  },

  get_requests: (_fields, { conversation }) => ({ requests: conversation.feed.view.requests }),

  permission_response({ requestId, decision, note, input, rules }, { conversation }) {
    for (const rule of rules ?? []) parseRule(rule, "allow", "Your rule");
    if (!conversation.services.attendant.answerApproval(requestId, { decision, note, input, ...(rules && { rules }) }))
      throw nobodyWaits(requestId);
    return {};
  },

  question_response({ requestId, answer }, { conversation }) {
    if (!conversation.services.attendant.answerQuestion(requestId, answer)) throw nobodyWaits(requestId);
    return {};
  },

  set_attendance({ attendance }, { conversation }) {
    conversation.services.attendant.attendance = attendance;
    return {};
  },
} satisfies Partial<Handlers>;
