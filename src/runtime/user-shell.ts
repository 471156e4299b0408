import { join } from "node:path";
import type { Session } from "../agent/session.ts";
import { OutputCapture } from "../system/output-capture.ts";
import { findShell, shellCommand } from "../system/shell.ts";
import { redact } from "../system/text.ts";

const MAX_OUTPUT_LINES = 2000;
const UPDATE_INTERVAL_MS = 100;

export interface UserCommandOptions {
  signal: AbortSignal;
  /** Whether the model is told of the command and its output, with the next prompt. */
  share: boolean;
  onOutput(soFar: string): void;
}

export async function refuseIfDenied({ permissions, cwd }: Session, command: string): Promise<void> {
  const { verdict, reason } = await permissions.judge(
    { toolName: "bash", permission: "execute", input: { command } },
    { cwd },
  );
  if (verdict === "deny") throw new Error(`The piped line !${command} was not run: ${reason}`);
}

/** Runs a command that the user typed. It is theirs and not the model's, so no rule judges it. */
export async function runUserCommand(
  session: Session,
  command: string,
  { signal, share, onOutput }: UserCommandOptions,
): Promise<{ text: string; failed: boolean }> {
  const { processes, env, commandEnv, maxToolResultChars, scratch, secrets } = session.services;
  const capture = new OutputCapture({
    maxChars: maxToolResultChars,
    maxLines: MAX_OUTPUT_LINES,
    spillPath: () => join(session.outputDir ?? scratch.path, `user-${crypto.randomUUID()}.txt`),
  });
  let update: Timer | undefined;
  const { exitCode, aborted, ...exit } = await processes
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
