import { scriptedModel, scriptedTransport } from "../../model/scripted.ts";
import type { AssistantBlock, ToolResultMessage, Transport } from "../../model/types.ts";
import { describeCall } from "../../protocol/call-text.ts";
import { expectAnswer } from "../../runtime/answer-schema.ts";
import { Conversation } from "../../runtime/conversation.ts";
import { ANSWER_SCHEMA_ENTRY } from "../../session/run-record.ts";
import { EXIT } from "../../system/errors.ts";
import { count, oneLine } from "../../system/text.ts";
import type { Command } from "../command.ts";
import { startEngine } from "../engine.ts";
import { diagnosticFor } from "../print/progress.ts";
import { comparableLines, type Recording, recordingOf, subagentTurns } from "../recording.ts";
import { readSession } from "../saved-sessions.ts";
import { HOST_FLAGS, PERMISSION_FLAGS, settingsFor, TOOL_FLAGS } from "../session-flags.ts";
import { watchSignals, withConversation } from "../signals.ts";

function differenceOf(recording: Recording, result: ToolResultMessage): string | undefined {
  const recorded = recording.calls.get(result.toolCallId);
  if (!recorded) return undefined;
  const [then, now] = [comparableLines(recorded.result), comparableLines(result)];
  const line = (then.length > now.length ? then : now).findIndex((_, index) => then[index] !== now[index]);
  if (line < 0) return undefined;
  return [
    `Turn ${recorded.turn} differs: ${describeCall(recorded.call.name, recorded.call.input)} (${recorded.call.id}), line ${line + 1} of its result`,
    `  recorded: ${oneLine(then[line] ?? "(nothing)", 300)}`,
    `  now:      ${oneLine(now[line] ?? "(nothing)", 300)}`,
  ].join("\n");
}

export const command: Command = {
  about:
    "Plays a session's model turns against today's tools, hooks and rules, in this folder and with no model.\n" +
    "The calls really run. Exit 1 names the first result that differs.",
  usage: ["replay SESSION"],
  flags: [...PERMISSION_FLAGS, ...TOOL_FLAGS, ...HOST_FLAGS],
  examples: ["ama replay 3f2a9c1e --permission-mode full-auto"],
  async run(invocation) {
    const { args, console } = invocation;
    args.refuseWordsAfter("replay", 1);
    const log = readSession(invocation, args.words[0]);
    const settings = await settingsFor(invocation, { saveSessions: false });
    const recording = recordingOf(log, settings.cwd);
    const steps = recording.steps.toReversed();
    const subagentTurn = subagentTurns(log, settings.cwd);
    const transport: Transport = scriptedTransport((messages) => {
      const noTurn: AssistantBlock[] = [{ type: "text", text: "(The recording has no turn here.)" }];
      if (messages[0] !== conversation.session.messages[0]) return subagentTurn(messages) ?? noTurn;
      const step = steps.at(-1);
      if (!step || !("turn" in step)) return noTurn;
      steps.pop();
      return step.turn;
    });
    const conversation = new Conversation({
      engine: startEngine(invocation),
      frontEnd: "print",
      settings,
      model: scriptedModel("replay"),
      transport,
    });
    conversation.subscribe((event) => {
      const diagnostic = event.type === "notification" && diagnosticFor(event);
      if (diagnostic) console.note(diagnostic);
    });
    const interruption = watchSignals();
    let [compared, difference]: [number, string | undefined] = [0, undefined];

    await withConversation(conversation, interruption, async () => {
      const replayed = conversation.newLog();
      for (const [customType, data] of Object.entries(log.state.custom)) {
        if (customType === "ama.setup") replayed.append({ type: "custom", customType, data });
      }
      const session = await conversation.adopt(replayed, "new");
      // A log of 0.1.0 has its schema only in the tool table.
      const declared = Object.hasOwn(log.state.custom, ANSWER_SCHEMA_ENTRY)
        ? undefined
        : log.state.prefix?.tools.find(({ name }) => name === "StructuredOutput")?.parameters;
      session.subscribe((event) => {
        if (event.type !== "tool_execution_end" || event.parentToolCallId || session.run?.ending) return;
        compared++;
        difference = differenceOf(recording, { role: "tool", ...event, content: event.result.content });
        if (difference) session.run?.end({ stopReason: "aborted" });
      });
      for (let step = steps.at(-1); step && !difference && !interruption.signal.aborted; step = steps.at(-1)) {
        if ("prompt" in step) steps.pop();
        const schema = ("prompt" in step && step.schema) || declared;
        if (schema) await expectAnswer(session, schema);
        const waiting = steps.length;
        const { error } = await session.prompt("prompt" in step ? step.prompt.content : undefined);
        await session.idle();
        if (error && steps.length === waiting) difference = `A turn could not be played: ${error}`;
      }
    });

    if (interruption.exitCode !== undefined) return interruption.exitCode;
    console.print(difference ?? `Replayed ${count(compared, "call")}, and every result is as recorded.`);
    return difference ? EXIT.failed : EXIT.ok;
  },
};
