import type { Plugin, PluginSession } from "../../agent/plugin.ts";
import type { Question } from "../../protocol/shapes.ts";
import { OPEN_PLAN, openPlanOf } from "../../session/jobs/open-plan.ts";
import { readTextFile } from "../../system/files.ts";
import { redact } from "../../system/text.ts";
import type { Purpose } from "../feature.ts";

const OPTIONS = [
  { value: "mode:auto-edit", label: "Yes, and make edits without asking" },
  { value: "mode:default", label: "Yes, and ask before each change" },
  { value: "mode:plan", label: "No, keep planning" },
] satisfies Question["options"];

function writtenPlan({ permissions }: PluginSession): string | undefined {
  return permissions.planFile && readTextFile(permissions.planFile)?.trim();
}

async function seekApproval(session: PluginSession, question: Question, signal: AbortSignal): Promise<void> {
  const answer = await session.services.attendant.ask(question, signal);
  if (signal.aborted) return;
  forgetPlan(session);
  if (answer === undefined || answer === "mode:plan") return;
  const approved = OPTIONS.some(({ value }) => value === answer);
  if (approved) session.setMode(answer === "mode:auto-edit" ? "auto-edit" : "default");
  session.send(approved ? "The plan is approved. Carry it out." : answer, "follow_up");
}

function forgetPlan({ log }: PluginSession): void {
  if (log.state.custom[OPEN_PLAN]) log.appendCustom(OPEN_PLAN, null);
}

/**
 * Offers the plan for approval when a run in plan mode has finished: the plan file if the run changed it, and otherwise
 * the reply that is already on the screen. It asks after the run has settled, so that nothing waits for the answer. A
 * job logs the question, and puts it again whenever it is loaded.
 */
export const planApproval = ({ isJob }: Purpose): Plugin => ({
  name: "plan approval",
  attach(api) {
    const { session } = api;
    if (session.depth) return;
    let asking = new AbortController();
    let planBefore: string | undefined;
    let finished = false;
    const ask = (question: Question): Promise<void> => {
      asking = new AbortController();
      return seekApproval(session, question, asking.signal);
    };
    const withdraw = (): void => {
      asking.abort();
      forgetPlan(session);
    };
    api.onDetach(() => asking.abort());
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
      const body = plan && plan !== planBefore ? redact(plan, session.services.secrets) : undefined;
      const question = { title: "Go ahead with this plan?", body, options: OPTIONS, freeText: true };
      if (!isJob) return ask(question);
      const lasting = { ...question, kind: "plan", requestId: crypto.randomUUID() } as const;
      session.log.appendCustom(OPEN_PLAN, lasting);
      return ask(lasting);
    });
    if (isJob)
      api.hook("SessionStart", () => {
        const open = openPlanOf(session.log);
        if (open) void ask(open);
      });
  },
});
