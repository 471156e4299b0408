import * as z from "zod/mini";
import { spillPath } from "../agent/calls/tool-output.ts";
import { defineTool, described, fixedInput } from "../agent/define-tool.ts";
import type { PluginSession } from "../agent/plugin.ts";
import { errorResult, FutileCall, type ToolContext, type ToolDefinition, type ToolResult } from "../agent/tool.ts";
import { INTERRUPTED } from "../model/transcript.ts";
import { MAX_TIMER_MS } from "../system/abort.ts";
import type { Env } from "../system/paths.ts";
import { OutputCapture } from "../system/processes/output-capture.ts";
import type { ProcessExit } from "../system/processes/process.ts";
import { type Shell, shellCommand } from "../system/processes/shell.ts";
import { oneLine } from "../system/text.ts";
import { commandEffects } from "./effects.ts";

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_TIMEOUT_MS = 3_600_000;
const MAX_OUTPUT_CHARS = 50_000;
const MAX_OUTPUT_LINES = 2000;
/** Linux takes no longer argument. */
const MAX_COMMAND_BYTES = 128 * 1024 - 1;
/** Room for the lines that say what was cut and how the command ended. */
const NOTICE_CHARS = 600;
const UPDATE_INTERVAL_MS = 100;

const WHEN_UNATTENDED =
  " Your last answer waits for it, so stop a server with long_tasks_stop when you no longer need it.";

const USE_TERMINAL = "Use the terminal tool, which tool_search finds.";

const loadAdvice = () => import("../system/processes/wants-terminal.ts");

const ABOUT_BUN_SHELL =
  " This machine has no real shell. Pipes, &&, ||, if, redirects, globs and $(...) work; loops, functions, here-documents and & do not." +
  " Built in: cd, ls, mv, rm, mkdir, touch, echo, pwd, which, seq. Other programs, even cat, may be missing.";

export const bashSchema = fixedInput("bash", () =>
  z.strictObject({
    command: z.string().check(z.minLength(1)),
    timeoutMs: z.optional(described(z.int().check(z.minimum(1)), `Default ${DEFAULT_TIMEOUT_MS}`)),
    background: z.optional(described(z.boolean(), "You are told when it ends; do not poll")),
  }),
);

export type BashInput = z.infer<ReturnType<typeof bashSchema>>;

function howItEnded(
  { exitCode, signal, timedOut, aborted }: ProcessExit,
  timeoutMs: number | undefined,
): string | undefined {
  if (aborted) return INTERRUPTED;
  if (timedOut) return `Timed out after ${timeoutMs} ms, and was killed. Raise timeoutMs, or use background.`;
  if (exitCode === null) return `Killed by ${signal}.`;
  return exitCode === 0 ? undefined : `Exit code ${exitCode}.`;
}

export const bashDescription = (shell: Shell | undefined): string =>
  `Run a ${shell?.name ?? "Bun Shell"} command in the working directory, with no input or kept state.${shell ? "" : ABOUT_BUN_SHELL}`;

/** `inForeground` holds, for each command that a call waits for, the function that moves it to the background. */
export function bashTool(
  session: PluginSession,
  shell: Shell | undefined,
  inForeground = new Set<() => void>(),
): ToolDefinition<BashInput> {
  const { processes } = session.services;
  const hasTerminal = (): boolean => "tool" in session.tools.resolve("terminal", true);

  const captureFor = (ctx: ToolContext): OutputCapture =>
    new OutputCapture({
      maxChars: Math.min(MAX_OUTPUT_CHARS, ctx.maxResultChars - NOTICE_CHARS),
      maxLines: MAX_OUTPUT_LINES,
      spillPath: () => spillPath(ctx),
    });

  async function run(
    command: string,
    timeoutMs: number | undefined,
    capture: OutputCapture,
    ctx: ToolContext,
    isTimed = () => true,
  ): Promise<ToolResult> {
    const startedAt = performance.now();
    let update: Timer | undefined;
    const timeout = new AbortController();
    const timer = timeoutMs && setTimeout(() => isTimed() && timeout.abort(), Math.min(timeoutMs, MAX_TIMER_MS));
    const start = (argv: string[], env: Env): Promise<ProcessExit> =>
      processes
        .run({
          argv,
          cwd: ctx.cwd,
          env,
          label: oneLine(command, 100),
          signal: AbortSignal.any([ctx.signal, timeout.signal]),
          onStdout(chunk) {
            capture.add(chunk);
            update ??= setTimeout(() => {
              update = undefined;
              ctx.onUpdate(capture.read().text);
            }, UPDATE_INTERVAL_MS);
          },
        })
        .then((exit) => (exit.aborted && timeout.signal.aborted ? { ...exit, aborted: false, timedOut: true } : exit))
        .finally(() => {
          clearTimeout(update);
          clearTimeout(timer);
        });
    const { argv, env } = shellCommand(shell, command, ctx.cwd, ctx.env);
    const { confinement } = session.permissions;
    const { result: exit, report } = confinement
      ? await confinement.run({ argv, env, cwd: ctx.cwd }, start)
      : { result: await start(argv, env), report: undefined };
    const { text: output, truncated, fullOutputPath } = capture.finish();
    const ending = howItEnded(exit, timeoutMs);
    const wantsTerminal =
      ending && !exit.aborted && hasTerminal() && (await loadAdvice()).complainsOfNoTerminal(output);
    const facts = {
      truncated,
      fullOutputPath,
      exitCode: exit.exitCode,
      wallTimeMs: Math.round(performance.now() - startedAt),
    };
    return {
      content:
        [
          output.trimEnd(),
          wantsTerminal && `[It seems to need a terminal. ${USE_TERMINAL}]`,
          ending && `[${ending}]`,
          report && `[${report}]`,
        ]
          .filter(Boolean)
          .join("\n") || "(no output)",
      isError: ending !== undefined,
      details: facts,
      structured: exit.timedOut || exit.aborted ? undefined : { output, ...facts },
    };
  }

  function asTask(
    { command, timeoutMs }: BashInput,
    capture: OutputCapture,
    finish: (signal: AbortSignal) => Promise<ToolResult>,
  ): string {
    return session.startTask({
      kind: "bash",
      label: oneLine(command, 100),
      output: () => capture.read().text,
      bounded: timeoutMs !== undefined && timeoutMs <= MAX_TIMEOUT_MS,
      async run(signal) {
        const { content, isError } = await finish(signal);
        return { state: isError ? "failed" : "ok", text: String(content) };
      },
    }).view.id;
  }

  function startInBackground(input: BashInput, ctx: ToolContext): ToolResult {
    const capture = captureFor(ctx);
    const taskId = asTask(input, capture, (signal) =>
      run(input.command, input.timeoutMs, capture, { ...ctx, signal, onUpdate() {} }),
    );
    const unlessEnded = session.services.attendant.present && !session.depth ? "" : WHEN_UNATTENDED;
    return {
      content: `Started in the background as ${taskId}. You will be told when it ends.${unlessEnded}`,
      details: { taskId },
    };
  }

  async function runInForeground(
    { command, timeoutMs = DEFAULT_TIMEOUT_MS }: BashInput,
    ctx: ToolContext,
  ): Promise<ToolResult> {
    const [capture, stop, moved] = [captureFor(ctx), new AbortController(), Promise.withResolvers<ToolResult>()];
    const abort = (): void => stop.abort();
    const move = (): void => {
      const taskId = asTask({ command }, capture, (signal) => {
        signal.addEventListener("abort", abort);
        return finished;
      });
      const content = `[The user moved it to the background, as ${taskId}. You will be told when it ends.]`;
      inForeground.delete(move);
      moved.resolve({ content: `${capture.read().text.trimEnd()}\n${content}`.trimStart(), details: { taskId } });
    };
    if (ctx.signal.aborted) abort();
    ctx.signal.addEventListener("abort", abort);
    inForeground.add(move);
    const limit = Math.min(timeoutMs, MAX_TIMEOUT_MS);
    const finished = run(command, limit, capture, { ...ctx, signal: stop.signal }, () => inForeground.has(move));
    try {
      return await Promise.race([finished, moved.promise]);
    } finally {
      inForeground.delete(move);
      ctx.signal.removeEventListener("abort", abort);
    }
  }

  async function whyNotRun({ command }: BashInput): Promise<string | undefined> {
    if (command.includes("\0")) return "The command holds a NUL character.";
    if (Buffer.byteLength(command) > MAX_COMMAND_BYTES)
      return "The command is longer than 128 KiB. Put it in a file with write, and run that.";
    const interactive = hasTerminal() && (await loadAdvice()).interactivePart(command);
    return interactive ? `Not run: \`${interactive}\` needs a terminal. ${USE_TERMINAL}` : undefined;
  }

  return defineTool({
    name: "bash",
    category: "command",
    effects: commandEffects,
    description: bashDescription(shell),
    permission: "execute",
    schema: bashSchema,
    async preview(input) {
      const refusal = await whyNotRun(input);
      if (refusal) throw new FutileCall(refusal);
      return { facts: [] };
    },
    async execute(input, ctx) {
      const refusal = await whyNotRun(input);
      if (refusal) return errorResult(refusal);
      return input.background ? startInBackground(input, ctx) : runInForeground(input, ctx);
    },
  });
}
