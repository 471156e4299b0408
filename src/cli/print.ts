import { isatty } from "node:tty";
import type { Plugin } from "../agent/plugin.ts";
import type { RunResult } from "../agent/run.ts";
import { Runtime } from "../runtime/runtime.ts";
import { untilAborted } from "../system/abort.ts";
import { EXIT, messageOf } from "../system/errors.ts";
import { isRecord } from "../system/records.ts";
import { parseQuickly } from "../system/settings-file.ts";
import { writeStderr } from "../system/stdio.ts";
import { usageError } from "./arguments.ts";
import type { Invocation } from "./command.ts";
import { keepPace } from "./keep-pace.ts";
import { diagnosticFor, progressLines } from "./progress.ts";
import { printPrompt, sessionChoice } from "./prompt-input.ts";
import { exitCodeFor, failureResult, resultObject } from "./result.ts";
import { readFlagFile, settingsFor } from "./session-flags.ts";
import { watchSignals, withRuntime } from "./signals.ts";

const OUTPUT_FORMATS = ["text", "json", "stream-json"] as const;

async function schemaPlugin(source: string, invocation: Invocation): Promise<Plugin> {
  const [{ structuredOutput }, { usableSchema }] = await Promise.all([
    import("../tools/structured-output.ts"),
    import("../tools/usable-schema.ts"),
  ]);
  const text = source.trimStart().startsWith("{") ? source : readFlagFile("--json-schema", source, invocation);
  try {
    const schema = parseQuickly(text)?.value;
    if (!isRecord(schema)) throw new Error("A schema is one JSON object. Check its quotes, commas and braces.");
    return structuredOutput(usableSchema(schema));
  } catch (error) {
    throw usageError(`--json-schema: ${source} is not a usable JSON Schema. ${messageOf(error)}`);
  }
}

function printAnswer({ console }: Invocation, result: RunResult, wantsJson: boolean): void {
  if (result.structured !== undefined) console.json(result.structured);
  else if (result.text && !wantsJson) console.print(result.text);
}

/** `ama -p`: one run, with nobody to ask. */
export async function runPrint(invocation: Invocation): Promise<number> {
  const { args, console } = invocation;
  const format = args.choice("output-format", OUTPUT_FORMATS) ?? "text";
  const choice = sessionChoice(args);
  if (!choice) throw usageError("With -p, --resume needs a session id. See: ama sessions list");
  const schema = args.text("json-schema");
  const plugins = schema === undefined ? [] : [await schemaPlugin(schema, invocation)];
  const interruption = watchSignals();
  const settings = await settingsFor(invocation);
  const prompt = await untilAborted(
    printPrompt(invocation, (warning) => settings.warnings.push(warning)),
    interruption.signal,
  );
  if (!prompt) {
    const { exitCode = EXIT.sigint } = interruption;
    if (format !== "text") console.json(failureResult("Interrupted while reading the prompt.", exitCode));
    return exitCode;
  }

  const runtime = new Runtime({ frontEnd: "print", settings, plugins: [...plugins, keepPace(console.stdout)] });
  runtime.subscribe((event) => {
    const diagnostic = diagnosticFor(event);
    if (diagnostic) console.note(diagnostic);
  });
  if (format === "stream-json") runtime.subscribe((event) => console.json(event));
  else if (isatty(2)) runtime.subscribe(progressLines((line) => writeStderr(`${line}\n`)));

  const result = await withRuntime(runtime, interruption, async () => {
    const session = await runtime.open(choice);
    if (schema !== undefined) session.context.refreeze("flags");
    console.stdout.onClosed = () => void session.abort();
    // A host adapter may have sent a message of its own.
    await session.idle();
    // Only what was typed can name a command.
    const mayBeCommand = args.words.find((word) => word !== "-")?.startsWith("/");
    const ran =
      mayBeCommand && (await (await import("./print-command.ts")).runAsCommand(runtime, prompt, interruption.signal));
    return ran || session.prompt(prompt);
  });

  result.warnings.push(...runtime.services.warnings.take());
  if (format === "text") printAnswer(invocation, result, schema !== undefined);
  else console.json(resultObject(result));
  if (format === "text" && result.agents && exitCodeFor(result) === EXIT.limit)
    console.note((await import("./agent-reports.ts")).agentsTable(result.agents));
  if (result.error) console.note(result.error);
  if (result.unanswered) {
    for (const line of new Set(result.deniedTools.map(({ toolName, reason }) => `${toolName} was denied: ${reason}`)))
      console.note(line);
  }
  return interruption.exitCode ?? exitCodeFor(result);
}
