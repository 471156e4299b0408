import { join } from "node:path";
import type { Settings } from "../../runtime/settings.ts";
import { workspaceKey } from "../../system/paths.ts";
import { redact } from "../../system/text.ts";
import { appendHistoryFile, loadHistoryFile } from "../../tui/components/editor-history.ts";

/** The prompts that were sent in one workspace. With `--no-session` they are read, and none is added. */
export function promptHistory({ dirs, cwd, overrides, credentials }: Settings) {
  const file = dirs.data && join(dirs.data, "history", `${workspaceKey(cwd)}.jsonl`);
  return {
    load: (): string[] => (file ? loadHistoryFile(file) : []),
    save(text: string): void {
      try {
        if (file && overrides.saveSessions !== false) appendHistoryFile(file, redact(text, credentials.secrets));
      } catch {
        // The session's log has the same folder, and warns when it cannot be written.
      }
    },
  };
}
