import type { TaskView } from "./shapes.ts";

/** The kinds that spend tokens. They end with an interrupted run, and an unattended run waits for them. */
export const isAgentWork = ({ kind }: TaskView): boolean => kind === "agent" || kind === "workflow";

export const secondsOf = ({ startedAt, endedAt = Date.now() }: TaskView): number =>
  Math.round((endedAt - startedAt) / 1000);
