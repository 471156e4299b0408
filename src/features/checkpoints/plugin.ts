import type { ToolUse } from "../../agent/hook-events.ts";
import type { Plugin } from "../../agent/plugin.ts";
import type { Session } from "../../agent/session.ts";
import { realPath, resolvePath } from "../../system/paths.ts";
import { isRecord } from "../../system/records.ts";
import type { Recorder } from "./recorder.ts";

function fileWrittenBy({ toolName, toolInput }: ToolUse, { cwd, services }: Session): string | undefined {
  const path = (toolName === "write" || toolName === "edit") && isRecord(toolInput) ? toolInput.path : undefined;
  return typeof path === "string" ? realPath(resolvePath(cwd, path, services.env)) : undefined;
}

async function recorderFor(root: Session): Promise<Recorder> {
  const [{ Recorder }, { workspaceOf }] = await Promise.all([import("./recorder.ts"), import("./live.ts")]);
  return new Recorder(root, workspaceOf(root));
}

/** Snapshots around each turn that changes something, `/rewind` and `/diff`. A subagent shares its root's turn. */
export function checkpoints(): Plugin {
  const recorders = new WeakMap<Session, Promise<Recorder>>();
  return {
    name: "checkpoints",
    attach(api) {
      const { session } = api;
      const { root } = session;
      const endTurn = async (): Promise<void> => (await recorders.get(root))?.endTurn();

      api.hook("BeforeToolExecute", async (use) => {
        // A call outside any run is the user's own, and no turn would end after it.
        if (!session.run || use.tool.permission === "read" || use.tool.annotations?.readOnly) return;
        const call = { toolName: use.toolName, permission: use.tool.permission, input: use.toolInput };
        const mayBeFirst = use.toolName === "bash" && !(await recorders.get(root))?.hasOpenTurn;
        if (mayBeFirst && (await session.permissions.onlyReads(call, { cwd: session.cwd }))) return;
        const recorder = recorders.get(root) ?? recorderFor(root);
        recorders.set(root, recorder);
        await (await recorder).beforeChange(fileWrittenBy(use, session), session.run?.signal);
      });
      // A subagent in the background may still be at work when its root's run is over.
      api.hook("SessionStop", () => (session === root || !root.run ? endTurn() : undefined));
      if (session !== root) return;
      api.hook("UserPromptSubmit", ({ origin }) => (origin ? undefined : endTurn()));
      api.hook("SessionEnd", endTurn);

      api.addCommand({
        name: "rewind",
        description: "Take files and the conversation back to before a turn",
        argumentHint: "[turn|undo] [files|conversation]",
        run: async (args, signal) => (await import("./commands.ts")).rewindCommand(session, args, signal),
      });
      api.addCommand({
        name: "diff",
        description: "Show what this session has changed",
        duringRun: true,
        run: async () => (await import("./commands.ts")).diffCommand(session),
      });
    },
  };
}
