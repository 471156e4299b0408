import type { Plugin } from "../../agent/plugin.ts";
import { untilAborted } from "../../system/abort.ts";
import type { OutputStream } from "../../system/stdio.ts";

export const MAX_BACKLOG_CHARS = 4 * 1024 * 1024;

/** Has the next turn wait for a reader that has fallen far behind. */
export function keepPace(output: OutputStream): Plugin {
  return {
    name: "output",
    attach(api) {
      api.hook("StepFinish", async () => {
        const { run } = api.session;
        if (output.backlog > MAX_BACKLOG_CHARS && run) await untilAborted(output.flush(), run.signal);
      });
    },
  };
}
