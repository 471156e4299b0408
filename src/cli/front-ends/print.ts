import { isatty } from "node:tty";
import { Conversation } from "../../runtime/conversation.ts";
import { untilAborted } from "../../system/abort.ts";
import { EXIT } from "../../system/errors.ts";
import { writeStderr } from "../../system/stdio.ts";
import { usageError } from "../arguments.ts";
import type { Invocation } from "../command.ts";
import { startEngine } from "../engine.ts";
import { runOnce } from "../print/one-run.ts";
import { diagnosticFor, progressLines } from "../print/progress.ts";
import { OUTPUT_FORMATS, reportResult } from "../print/report.ts";
import { failureResult } from "../print/result.ts";
import { settingsFor } from "../session-flags.ts";
import { watchSignals } from "../signals.ts";
import { clientOf } from "./connect.ts";
import { keepPace } from "./keep-pace.ts";
import { printPrompt, sessionChoice } from "./prompt-input.ts";
import { schemaFromFlag } from "./schema-flag.ts";

/** `ama -p`: one run, with nobody to ask. */
export async function runPrint(invocation: Invocation): Promise<number> {
  const { args, console } = invocation;
  const format = args.choice("output-format", OUTPUT_FORMATS) ?? "text";
  const choice = sessionChoice(args);
  if (choice.pick) throw usageError("With -p, --resume needs a session id. See: ama sessions list");
  const schema = await schemaFromFlag(invocation);
  const interruption = watchSignals();
  const settings = await settingsFor(invocation);
  const warnings = [...settings.warnings];
  const prompt = await untilAborted(
    printPrompt(invocation, (warning) => warnings.push(warning)),
    interruption.signal,
  );
  if (!prompt) {
    const { exitCode = EXIT.sigint } = interruption;
    if (format !== "text") console.json(failureResult("Interrupted while reading the prompt.", exitCode));
    return exitCode;
  }

  const client = clientOf(
    new Conversation({
      frontEnd: "print",
      engine: startEngine(invocation),
      settings: { ...settings, warnings },
      plugins: [keepPace(console.stdout)],
    }),
  );
  client.listen((event) => {
    const diagnostic = diagnosticFor(event);
    if (diagnostic) console.note(diagnostic);
  });
  if (format === "stream-json") client.listen((event) => console.json(event));
  else if (isatty(2)) client.listen(progressLines((line) => writeStderr(`${line}\n`)));
  console.stdout.onClosed = () => client.tell("interrupt");

  const result = await runOnce(client, choice, { ...prompt, schema }, interruption.signal);
  const exitCode = await reportResult(console, result, format, schema !== undefined);
  return interruption.exitCode ?? exitCode;
}
