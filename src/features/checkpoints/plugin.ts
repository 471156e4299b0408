import type { Plugin, PluginSession } from "../../agent/plugin.ts";
import type { Intent } from "./intent.ts";
import type { Recorder } from "./recorder.ts";

/** Stands for the stop hooks and `--verify`, which are no calls. */
const SETTLING = "settling";

async function recorderFor(root: PluginSession): Promise<Recorder> {
  const [{ Recorder }, { workspaceOf }] = await Promise.all([import("./recorder.ts"), import("./live.ts")]);
  return new Recorder(root, workspaceOf(root));
}

/** Snapshots around each call that may change something, `/rewind` and `/diff`. A subagent shares its root's turn. */
export function checkpoints({ verifies = false } = {}): Plugin {
  const recorders = new WeakMap<PluginSession, Promise<Recorder>>();
  return {
    name: "checkpoints",
    attach(api) {
      const { session } = api;
      const { root } = session;
      session.permissions.rewindable = true;
      const recorder = (): Promise<Recorder> | undefined => recorders.get(root);
      /** This session's calls that the recorder has been told of. */
      const running = new Set<string>();
      const begin = async (call: string, intent?: Intent): Promise<void> => {
        const opening = recorder() ?? recorderFor(root);
        recorders.set(root, opening);
        const active = await opening;
        // The call will not run, and nothing might end it.
        if (!session.run || session.run.signal.aborted) return;
        running.add(call);
        await active.begin(`${session.id} ${call}`, session.run.signal, intent);
      };
      const end = async (call: string): Promise<void> => {
        if (!running.delete(call)) return;
        const active = await recorder();
        await active?.end(`${session.id} ${call}`);
        if (!root.run) await active?.endTurn();
      };

      api.hook("BeforeToolExecute", async (use) => {
        // A call outside any run is the user's own, and no turn would end after it.
        const { toolName, toolInput: input, effects, tool } = use;
        if (!session.run || tool.permission === "read" || tool.annotations?.readOnly) return;
        const call = { toolName, permission: tool.permission, input, effects };
        if (await session.permissions.onlyReads(call, { cwd: session.cwd })) return;
        await begin(use.toolCallId, await (await import("./intent.ts")).intentOf(use, session));
      });
      api.hook("ToolSettled", ({ toolCallId }) => end(toolCallId));
      // A stop hook, such as a formatter, works on what the turn has changed.
      api.hook("StepFinish", async ({ results }) => {
        const hasStopHook = session.hooks.has(session.depth ? "SubagentStop" : "Stop");
        if (hasStopHook && !results.length && (await recorder())?.turnHasChanges) await begin(SETTLING);
      });
      api.hook("StepStart", () => end(SETTLING));
      api.hook("SessionStop", async () => void (await Promise.all([...running].map(end))));
      if (session !== root) return;

      if (verifies) api.hook("Verify", async () => void (await begin(SETTLING)));
      const endTurn = async (): Promise<void> => (await recorder())?.endTurn();
      api.on("agent_start", () => void recorder()?.then((active) => active.takeChangedFiles()));
      api.hook("SessionStop", async () => {
        await endTurn();
        const active = await recorder();
        if (session.run) session.run.changedFiles = active ? active.takeChangedFiles() : [];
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
