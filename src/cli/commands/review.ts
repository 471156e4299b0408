import { describeReview, review } from "../../features/review/review.ts";
import { exitCodeFor } from "../../protocol/exit-code.ts";
import { Conversation } from "../../runtime/conversation.ts";
import { EXIT } from "../../system/errors.ts";
import { usageError } from "../arguments.ts";
import type { Command } from "../command.ts";
import { startEngine } from "../engine.ts";
import { diagnosticFor } from "../print/progress.ts";
import { LIMIT_FLAGS, MODEL_FLAGS, PERMISSION_FLAGS, PROFILE_FLAG, settingsFor } from "../session-flags.ts";
import { watchSignals, withConversation } from "../signals.ts";

export const command: Command = {
  about:
    "Has a read-only agent review what is uncommitted or, if nothing is, this branch. It prints the findings by file and line.",
  usage: ["review [--base REF] [--focus TEXT] [--json]"],
  flags: [
    ["--base <ref>", "Review all that has changed since this branch left that one"],
    ["--focus <text>", "What to look at most"],
    ["--json", "Print JSON"],
    ["--output-format <format>", "text or json"],
    ...MODEL_FLAGS,
    ...PERMISSION_FLAGS,
    ...LIMIT_FLAGS,
    PROFILE_FLAG,
  ],
  examples: ["ama review", "ama review --base main --json"],
  async run(invocation) {
    const { args, console } = invocation;
    args.refuseWordsAfter("review", 0);
    const asJson = args.has("json") || args.choice("output-format", ["text", "json"]) === "json";
    const [base, focus] = [args.text("base"), args.text("focus")];
    if (base === "") throw usageError("--base needs a branch or a commit.");
    const settings = await settingsFor(invocation);
    const interruption = watchSignals();
    const conversation = new Conversation({ engine: startEngine(invocation), frontEnd: "print", settings });
    conversation.subscribe((event) => {
      const diagnostic = diagnosticFor(event);
      if (diagnostic) console.note(diagnostic);
    });
    const done = await withConversation(conversation, interruption, async () => {
      await conversation.open("new");
      return review(conversation, { base, focus, signal: interruption.signal });
    }).catch((error: unknown) => (interruption.exitCode ? undefined : Promise.reject(error)));
    if (!done) return interruption.exitCode;
    const { run, ...report } = done;
    const { stopReason = "completed", error, errorKind, usage, costUsd } = run ?? {};
    if (asJson) console.json({ ...report, stopReason, error, errorKind, usage, costUsd });
    else if (stopReason === "completed") console.print(describeReview(done));
    if (stopReason === "completed") return EXIT.ok;
    console.note(`The review did not finish: ${error ?? stopReason}`);
    return interruption.exitCode ?? exitCodeFor({ stopReason });
  },
};
