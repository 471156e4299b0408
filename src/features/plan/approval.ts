import type { Plugin, PluginSession } from "../../agent/plugin.ts";
import type { Question } from "../../protocol/shapes.ts";
import { readTextFile } from "../../system/files.ts";

const OPTIONS = [
  { value: "mode:auto-edit", label: "Yes, and make edits without asking" },
  { value: "mode:default", label: "Yes, and ask before each change" },
  { value: "mode:plan", label: "No, keep planning" },
] satisfies Question["options"];

function writtenPlan({ permissions }: PluginSession): string | undefined {
  return permissions.planFile && readTextFile(permissions.planFile)?.trim();
}

async function seekApproval(session: PluginSession, plan: string | undefined, signal: AbortSignal): Promise<void> {
  const question = { title: "Go ahead with this plan?", body: plan, options: OPTIONS, freeText: true };
  const answer = await session.services.attendant.ask(question, signal);
  if (signal.aborted || answer === undefined || answer === "mode:plan") return;
  const approved = OPTIONS.some(({ value }) => value === answer);
  if (approved) session.setMode(answer === "mode:auto-edit" ? "auto-edit" : "default");
  session.send(approved ? "The plan is approved. Carry it out." : answer, "follow_up");
}

/**
 * Offers the plan for approval when a run in plan mode has finished: the plan file if the run changed it, and otherwise
 * the reply that is already on the screen. It asks after the run has settled, so that nothing waits for the answer.
 */
export const planApproval: Plugin = {
  name: "plan approval",
  attach(api) {
    const { session } = api;
    if (session.depth) return;
    let asking = new AbortController();
    let planBefore: string | undefined;
    let finished = false;
    const withdraw = (): void => asking.abort();
    api.onDetach(withdraw);
    api.on("mode_select", withdraw);
    api.on("context_rewrite", withdraw);
    api.on("agent_start", () => {
      withdraw();
      planBefore = writtenPlan(session);
    });
    api.on("agent_end", ({ stopReason }) => {
      finished = stopReason === "completed";
    });
    api.on("agent_settled", () => {
      if (!finished || session.permissions.mode !== "plan") return;
      const plan = writtenPlan(session);
      asking = new AbortController();
      return seekApproval(session, plan === planBefore ? undefined : plan, asking.signal);
    });
  },
};
