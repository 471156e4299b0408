import { join } from "node:path";
import type { PluginSession } from "../agent/plugin.ts";
import type { Env } from "../system/paths.ts";
import { OutputCapture } from "../system/processes/output-capture.ts";
import type { ProcessExit } from "../system/processes/process.ts";
import { findShell, shellCommand } from "../system/processes/shell.ts";
import { duration, redact } from "../system/text.ts";

const TIMEOUT_MS = 3_600_000;
const MAX_OUTPUT_LINES = 400;

/** Runs a command of the user's, and says how it failed. No rule judges it; it may run what the model wrote, so it is confined. */
export async function runCheck(
  session: PluginSession,
  command: string,
  signal: AbortSignal,
  { name, cwd = session.cwd, env: more }: { name: string; cwd?: string; env?: Env },
): Promise<string | undefined> {
  const { processes, env: ownEnv, commandEnv, maxToolResultChars, scratch, secrets } = session.services;
  const capture = new OutputCapture({
    maxChars: maxToolResultChars,
    maxLines: MAX_OUTPUT_LINES,
    spillPath: () => join(session.outputDir ?? scratch.path, `${name}-${crypto.randomUUID()}.txt`),
  });
  const line = shellCommand(findShell(ownEnv), command, cwd, { ...commandEnv, ...more });
  const start = (argv: string[], env: Env): Promise<ProcessExit> =>
    processes.run({ argv, env, cwd: line.cwd, signal, timeoutMs: TIMEOUT_MS, onStdout: (chunk) => capture.add(chunk) });
  const { confinement } = session.permissions;
  const { result, report } = confinement
    ? await confinement.run(line, start)
    : { result: await start(line.argv, line.env), report: undefined };
  const output = capture.finish().text.trimEnd();
  if (result.exitCode === 0) return undefined;
  const signalled = result.timedOut ? `Timed out after ${duration(TIMEOUT_MS)}.` : `Killed by ${result.signal}.`;
  const ending = result.exitCode === null ? signalled : `Exit code ${result.exitCode}.`;
  return redact([output, `[${ending}]`, report && `[${report}]`].filter(Boolean).join("\n"), secrets);
}
