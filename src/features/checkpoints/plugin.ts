import type { ToolUse } from "../../agent/hook-events.ts";
import type { Plugin } from "../../agent/plugin.ts";
import type { Run } from "../../agent/run.ts";
import type { Session } from "../../agent/session.ts";
import { isInside, realPath, resolvePath } from "../../system/paths.ts";
import { isRecord } from "../../system/records.ts";
import type { Recorder } from "./recorder.ts";

function fileWrittenBy({ toolName, toolInput }: ToolUse, { cwd, root, services }: Session): string | undefined {
  const path = (toolName === "write" || toolName === "edit") && isRecord(toolInput) ? toolInput.path : undefined;
  if (typeof path !== "string") return undefined;
  const file = realPath(resolvePath(cwd, path, services.env));
  // A subagent's worktree is gone when it ends, and what it wrote there is on a branch.
  const inWorktree = cwd !== root.cwd && isInside(realPath(services.dataDir ?? services.scratch.path), file);
  return inWorktree ? undefined : file;
}

async function recorderFor(root: Session): Promise<Recorder> {
  const [{ Recorder }, { workspaceOf }] = await Promise.all([import("./recorder.ts"), import("./live.ts")]);
  return new Recorder(root, workspaceOf(root));
}

/** Told, as a root session's run ends, which of the workspace's files it changed. Undefined when that is not known. */
export type ChangeListener = (run: Run, files: string[] | undefined) => void;

/** Snapshots around each turn that changes something, `/rewind` and `/diff`. A subagent shares its root's turn. */
export function checkpoints(onChanged?: ChangeListener): Plugin {
  const recorders = new WeakMap<Session, Promise<Recorder>>();
  return {
    name: "checkpoints",
    attach(api) {
      const { session } = api;
      const { root } = session;
      const recorder = (): Promise<Recorder> | undefined => recorders.get(root);
      /** What keeps the turn open for this subagent, though its root's run may be over. */
      const holds = new Set<string>();
      const release = async (hold: string): Promise<void> => {
        if (!holds.delete(hold)) return;
        const active = await recorder();
        active?.release(hold);
        if (!root.run) await active?.endTurn();
      };
      // In the background it holds for a call at a time, since between those the user may be at work too.
      const holdFor = ({ toolCallId }: ToolUse): string =>
        session.background ? `${session.id} ${toolCallId}` : session.id;

      api.hook("BeforeToolExecute", async (use) => {
        // A call outside any run is the user's own, and no turn would end after it.
        if (!session.run || use.tool.permission === "read" || use.tool.annotations?.readOnly) return;
        const call = { toolName: use.toolName, permission: use.tool.permission, input: use.toolInput };
        const mayBeFirst = use.toolName === "bash" && (session.background || !(await recorder())?.hasOpenTurn);
        if (mayBeFirst && (await session.permissions.onlyReads(call, { cwd: session.cwd }))) return;
        const opening = recorder() ?? recorderFor(root);
        recorders.set(root, opening);
        const active = await opening;
        // The call will not run, and nothing might release its hold.
        if (!session.run || session.run.signal.aborted) return;
        if (session !== root) {
          holds.add(holdFor(use));
          active.hold(holdFor(use));
        }
        await active.beforeChange(fileWrittenBy(use, session), session.run?.signal);
      });
      if (session !== root) {
        if (session.background) api.hook("ToolSettled", (use) => release(holdFor(use)));
        api.hook("SessionStop", async () => void (await Promise.all([...holds].map(release))));
        return;
      }
      const endTurn = async (): Promise<void> => (await recorder())?.endTurn();
      let startedAfter = 0;
      api.on("agent_start", () => {
        startedAfter = session.log.leafId ?? 0;
      });
      api.hook("SessionStop", async () => {
        await endTurn();
        const active = await recorder();
        if (session.run) onChanged?.(session.run, active ? await active.filesChangedSince(startedAfter) : []);
      });
      api.on("agent_settled", () => void endTurn());
      api.hook("UserPromptSubmit", ({ origin }) => (origin ? undefined : endTurn()));
      api.on("user_message", ({ origin }) => void (origin || recorder()?.then((active) => active.nextTurn())));
      api.hook("SessionEnd", async () => (await recorder())?.close());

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
