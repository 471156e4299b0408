import { ModelCatalog } from "../../settings/model-catalog.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { findGit } from "../../system/processes/git.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import { usageError } from "../arguments.ts";
import type { Command } from "../command.ts";
import { startEngine } from "../engine.ts";
import { HOST_FLAGS, MODEL_FLAGS, PERMISSION_FLAGS, TOOL_FLAGS } from "../session-flags.ts";
import { watchSignals } from "../signals.ts";
import { QUEUE_FLAGS, queueFor } from "../workflow/queue-flags.ts";

const DEFAULTS = { concurrency: 4, lockSeconds: 30, graceSeconds: 5 };
const MIN_LOCK_SECONDS = 2;
const MAX_CONCURRENCY = 100;

export const command: Command = {
  about:
    "Does the calls of workflows that run with --queue, each in its own copy of the repository. It uses its own keys, and allows no more than its own flags do.",
  usage: ["worker --queue URL [--concurrency N]"],
  flags: [
    ...QUEUE_FLAGS,
    ["--concurrency <n>", `How many calls it does at once (${DEFAULTS.concurrency})`],
    [
      "--grace <seconds>",
      `After SIGTERM, how long calls may finish before they are handed back (${DEFAULTS.graceSeconds})`,
    ],
    [
      "--lock-time <seconds>",
      `How long it may be silent before its calls go to other workers (${DEFAULTS.lockSeconds})`,
    ],
    ...MODEL_FLAGS,
    ...PERMISSION_FLAGS,
    ...TOOL_FLAGS,
    ...HOST_FLAGS,
  ],
  examples: ["ama worker --queue redis://queue.internal --permission-mode full-auto --sandbox"],
  async run(invocation) {
    const { args, console } = invocation;
    args.refuseWordsAfter("worker", 0);
    const concurrency = args.positive("concurrency", "whole number") ?? DEFAULTS.concurrency;
    const lockSeconds = args.positive("lock-time", "whole number") ?? DEFAULTS.lockSeconds;
    const graceMs = (args.positive("grace", "number") ?? DEFAULTS.graceSeconds) * 1000;
    if (concurrency > MAX_CONCURRENCY) throw usageError(`--concurrency is at most ${MAX_CONCURRENCY}.`);
    if (lockSeconds < MIN_LOCK_SECONDS) throw usageError(`--lock-time is at least ${MIN_LOCK_SECONDS}.`);
    const { server, settings } = await queueFor(invocation);
    const { env, overrides } = settings;
    await server.check();
    // A worker that could do nothing would take every call, and fail it.
    if (!findGit(env)) throw new AmaError(EXIT.config, "A worker needs git.");
    await new ModelCatalog(settings, new ProcessRunner()).resolve(overrides.model);
    const { work } = await import("../../worker/worker.ts");
    const [engine, { signal: stop }] = [startEngine({ ...invocation, env }), watchSignals(graceMs)];
    await work({
      server,
      settings,
      engine,
      concurrency,
      lockMs: lockSeconds * 1000,
      graceMs,
      stop,
      log: (line) => console.note(line),
    });
  },
};
