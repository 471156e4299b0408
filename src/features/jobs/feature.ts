import { JobIndex, type OpenRun } from "../../session/jobs/job-index.ts";
import { redact } from "../../system/text.ts";
import type { Feature } from "../feature.ts";

/** Tells the list of jobs which runs are open, and which of them wait for their provider. */
export const jobsFeature: Feature = {
  perConversation({ settings: { dirs, overrides } }) {
    if (!dirs.data || overrides.saveSessions === false) return undefined;
    const index = new JobIndex(dirs.data);
    return {
      name: "jobs",
      attach(api) {
        const { root, parent, services } = api.session;
        const file = root.log.path;
        if (!file) return;
        const note = (write: () => void): void => {
          try {
            write();
          } catch {
            // The log is in the same folder, and says so when that cannot be written.
          }
        };
        const flags = overrides.flags?.map((flag) => redact(flag, services.secrets));
        const begin = (retry?: OpenRun["retry"]): void => note(() => root.run && index.begin({ file, flags, retry }));
        let isRetrying = false;
        api.on("retry", ({ delayMs, error }) => {
          isRetrying = true;
          begin({ at: new Date(Date.now() + delayMs).toISOString(), error });
        });
        api.hook("ModelResponse", () => {
          if (isRetrying) begin();
          isRetrying = false;
        });
        if (parent) return;
        api.on("agent_start", () => begin());
        api.on("agent_settled", () =>
          note(() => (root.log.file ? root.inbox.hasWork || index.end(file) : index.forget(file))),
        );
      },
    };
  },
};
