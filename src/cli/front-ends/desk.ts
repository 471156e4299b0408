import { join } from "node:path";
import type { Desk } from "../../interactive/launch.ts";
import { updateUserConfig } from "../../settings/config.ts";
import type { Settings } from "../../settings/settings.ts";
import { workspaceKey } from "../../system/paths.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import { ScratchDir } from "../../system/scratch.ts";
import { redact } from "../../system/text.ts";
import { appendHistoryFile, loadHistoryFile } from "../../tui/components/editor-history.ts";

/** The prompts that were sent in one workspace. With `--no-session` they are read, and none is added. */
function promptHistory({ dirs, cwd, overrides, credentials }: Settings): Desk["history"] {
  const file = dirs.data && join(dirs.data, "history", `${workspaceKey(cwd)}.jsonl`);
  return {
    load: () => (file ? loadHistoryFile(file) : []),
    save(text) {
      try {
        if (file && overrides.saveSessions !== false) appendHistoryFile(file, redact(text, credentials.secrets));
      } catch {
        // The session's log has the same folder, and warns when it cannot be written.
      }
    },
  };
}

export function deskFor(settings: Settings, drawingOf: Desk["drawingOf"] = () => undefined): Desk {
  const { cwd, env, dirs, config, credentials } = settings;
  return {
    cwd,
    env,
    commandEnv: credentials.commandEnv(),
    processes: new ProcessRunner(),
    scratch: new ScratchDir(),
    keybindingsFile: dirs.config && join(dirs.config, "keybindings.json"),
    notifies: config.ui?.notify !== false,
    theme: config.ui?.theme ?? "auto",
    saveTheme: (value) => updateUserConfig(dirs, [{ path: ["ui", "theme"], value }]),
    history: promptHistory(settings),
    drawingOf,
  };
}
