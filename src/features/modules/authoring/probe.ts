import { join } from "node:path";
import type { Env } from "../../../system/paths.ts";
import { helperCommand } from "../../../system/processes/executable.ts";
import { MODULE_PROBE_FLAG } from "../../../system/processes/helper-flags.ts";
import type { ProcessRunner } from "../../../system/processes/process.ts";
import { ScratchDir } from "../../../system/scratch.ts";
import { oneLine } from "../../../system/text.ts";
import type { Manifest } from "../manifest.ts";

const LOAD_DEADLINE_MS = 12_000;
const INSPECTION_DEADLINE_MS = 45_000;

export interface Workbench {
  processes: ProcessRunner;
  env: Env;
  workspace: string;
  signal?: AbortSignal;
}

export interface ProbeRequest {
  file: string;
  manifest: Manifest;
  /** The source folder, for the line of an error. */
  folder: string;
  /** Also asks the module what `check` needs to know. */
  inspect: boolean;
  workspace: string;
  scratch: string;
}

/** A breach of the contract, with a piece of source near which it is to be mended. */
export interface Breach {
  message: string;
  fix: string;
  near: string;
}

export interface ProbeReport {
  failure?: { message: string; place?: { file: string; line: number } };
  breaches: Breach[];
  hasLongTasks?: boolean;
}

export const reportFile = (scratch: string): string => join(scratch, "report.json");

export const describeFailure = ({ message, place }: NonNullable<ProbeReport["failure"]>): string =>
  `${message}${place ? ` (${place.file}:${place.line})` : ""}`;

/** Loads and mounts a build in a child process, where it can hang, crash or exit without harm. */
export async function probe(
  { processes, env, workspace, signal }: Workbench,
  given: Omit<ProbeRequest, "workspace" | "scratch">,
): Promise<ProbeReport> {
  const scratch = new ScratchDir();
  try {
    const request: ProbeRequest = { ...given, workspace, scratch: scratch.path };
    const timeoutMs = given.inspect ? INSPECTION_DEADLINE_MS : LOAD_DEADLINE_MS;
    const argv = helperCommand(MODULE_PROBE_FLAG, join(import.meta.dir, "../../../main.ts"));
    const ran = await processes.capture({
      argv,
      cwd: workspace,
      env,
      input: JSON.stringify(request),
      timeoutMs,
      signal,
    });
    signal?.throwIfAborted();
    const report = Bun.file(reportFile(scratch.path));
    if (await report.exists()) return await report.json();
    const ended = `It ended the process that loaded it, with ${ran.signal ?? `exit code ${ran.exitCode}`}. ${oneLine(ran.stderr, 300)}`;
    return {
      failure: { message: ran.timedOut ? `It did not finish loading in ${timeoutMs / 1000} s.` : ended.trim() },
      breaches: [],
    };
  } finally {
    scratch.dispose();
  }
}
