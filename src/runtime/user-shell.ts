import { join } from "node:path";
import type { Session } from "../agent/session.ts";
import { runningOf } from "../permissions/needs.ts";
import type { Data } from "../protocol/responses.ts";
import { USER_SHELL } from "../protocol/vocabulary.ts";
import { messageOf } from "../system/errors.ts";
import { OutputCapture } from "../system/processes/output-capture.ts";
import { findShell, shellCommand } from "../system/processes/shell.ts";
import { redact } from "../system/text.ts";

const MAX_OUTPUT_LINES = 2000;
const UPDATE_INTERVAL_MS = 100;

export interface UserCommandOptions {
  signal: AbortSignal;
  /** Whether the model is told of the command and its output, with the next prompt. */
  share: boolean;
  /** How it went, when the client has run it on its own terminal. */
  ran?: { output: string; exitCode: number | null };
}

async function refuseIfDenied({ permissions, cwd }: Session, command: string): Promise<void> {
  const { verdict, reason } = await permissions.judge(runningOf(command), { cwd });
  if (verdict === "deny") throw new Error(`The piped line !${command} was not run: ${reason}`);
}

/** Runs a command that the user typed, and shows it to every client. It is not the model's, so no rule judges it. */
export async function runUserCommand(
  session: Session,
  command: string,
  options: UserCommandOptions,
): Promise<Data<"run_shell">> {
  // With nobody there, nobody has typed it.
  if (!session.services.attendant.present && !options.ran) await refuseIfDenied(session, command);
  const call = { toolCallId: crypto.randomUUID(), toolName: USER_SHELL };
  const startedAt = Date.now();
  session.emit({ type: "tool_execution_start", ...call, input: { command } });
  const onOutput = (partial: string): void => session.emit({ type: "tool_execution_update", ...call, partial });
  const { text, failed } = await run(session, command, options, onOutput).catch((error: unknown) => ({
    text: messageOf(error),
    failed: true,
  }));
  const result = { content: [{ type: "text", text } as const] };
  session.emit({ type: "tool_execution_end", ...call, result, isError: failed, durationMs: Date.now() - startedAt });
  return { output: text, failed };
}

async function run(
  session: Session,
  command: string,
  { signal, share, ran }: UserCommandOptions,
  onOutput: (soFar: string) => void,
): Promise<{ text: string; failed: boolean }> {
  const { processes, env, commandEnv, maxToolResultChars, scratch, secrets } = session.services;
  const capture = new OutputCapture({
    maxChars: maxToolResultChars,
    maxLines: MAX_OUTPUT_LINES,
    spillPath: () => join(session.outputDir ?? scratch.path, `user-${crypto.randomUUID()}.txt`),
  });
  let update: Timer | undefined;
  if (ran) capture.add(Buffer.from(ran.output));
  const { exitCode, aborted, ...exit } = ran
    ? { ...ran, aborted: false, signal: "a signal" }
    : await processes
        .run({
          ...shellCommand(findShell(env), command, session.cwd, commandEnv),
          signal,
          onStdout(chunk) {
            capture.add(chunk);
            update ??= setTimeout(() => {
              update = undefined;
              onOutput(redact(capture.read().text, secrets));
            }, UPDATE_INTERVAL_MS);
          },
        })
        .finally(() => clearTimeout(update));
  const failure = exitCode === null ? `Killed by ${exit.signal}.` : exitCode !== 0 && `Exit code ${exitCode}.`;
  const ending = aborted ? "Interrupted." : failure;
  const text = redact([capture.finish().text.trimEnd(), ending && `[${ending}]`].filter(Boolean).join("\n"), secrets);
  if (share) session.notice(`The user ran this command:\n${command}\n\nIts output:\n${text || "(none)"}`);
  return { text, failed: Boolean(ending) };
}
