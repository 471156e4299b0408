import type { Transport } from "../../model/types.ts";
import { parseListen } from "../../server/listeners.ts";
import { serve } from "../../server/server.ts";
import { EXIT } from "../../system/errors.ts";
import { ignoresHangup } from "../../system/processes/hangup.ts";
import { Arguments } from "../arguments.ts";
import type { Invocation } from "../command.ts";
import { reportStrayErrors } from "../stray-errors.ts";

/** What `ama demo --web` changes about a server. */
export interface Demo {
  transport: Transport;
  /** Throws for a folder that no job may work in. */
  checkFolder(cwd: string): void;
  /** Begins when the server is ready, which stops when it ends. */
  play(): Promise<unknown>;
}

/** `ama serve` in the foreground. */
export async function runServer(invocation: Invocation, listen: string | undefined, demo?: Demo): Promise<void> {
  const { env, console } = invocation;
  const stopping = new AbortController();
  const exit = process.exit.bind(process);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    if (signal !== "SIGHUP" || !ignoresHangup())
      process.on(signal, () => (signal === "SIGINT" && stopping.signal.aborted ? exit(EXIT.sigint) : stopping.abort()));
  }
  let played: Promise<unknown> | undefined;
  try {
    await serve({
      env,
      demo: demo?.transport,
      listen: listen === undefined ? undefined : parseListen(listen),
      stopped: stopping.signal,
      log: (line) => console.note(line),
      async loadSettings(cwd, own, flags) {
        demo?.checkFolder(cwd);
        const { JOB_FLAGS, settingsFor } = await import("../session-flags.ts");
        const args = new Arguments(flags, JOB_FLAGS);
        args.refuseWordsAfter("--detach", 0);
        const file = args.text("profile");
        return settingsFor({
          ...invocation,
          args,
          cwd,
          env: own,
          profile: file ? await (await import("../../settings/profile.ts")).loadProfile(file, cwd, own) : undefined,
        });
      },
      onReady({ url, report }) {
        reportStrayErrors(report);
        // One module must not be able to end every job.
        process.exit = () => {
          const error = new Error("process.exit() was called, and is refused in the server.");
          Error.captureStackTrace(error, process.exit);
          throw error;
        };
        played = demo?.play();
        if (played) void Promise.allSettled([played]).then(() => stopping.abort());
        else console.note(`The server is ready${url ? ` at ${url}` : ""} (pid ${process.pid}).`);
      },
    });
  } finally {
    process.exit = exit;
  }
  await played;
}
