import type { ReactNode } from "react";
import type { JobView } from "../../protocol/jobs.ts";
import { Badge, Icon, type IconName, Spinner, type Tone, t, visible } from "../kit/index.ts";

type Standing = Pick<JobView, "state" | "requests">;

export const titleOf = ({ name, title }: Pick<JobView, "name" | "title">): string =>
  visible(name ?? title) || t("Untitled", "未命名");

export const needsYou = ({ state, requests }: Standing): boolean => requests.length > 0 || state === "interrupted";

export const isAtWork = ({ state }: Standing): boolean =>
  state === "running" || state === "retrying" || state === "waiting";

function lookOf({ state, requests: [request] }: Standing): [name: string, Tone, IconName] {
  if (request?.type === "permission_request") return [t("Needs approval", "等待批准"), "warning", "alert"];
  if (request?.kind === "plan") return [t("Plan to review", "计划待审"), "warning", "list"];
  const looks: Record<JobView["state"], [string, Tone, IconName]> = {
    waiting: [t("Has a question", "等待回答"), "warning", "question"],
    running: [t("Running", "运行中"), "accent", "turning"],
    retrying: [t("Retrying", "重试中"), "warning", "turning"],
    done: [t("Done", "已完成"), "success", "done"],
    failed: [t("Failed", "失败"), "danger", "failed"],
    stopped: [t("Stopped", "已停止"), "neutral", "stopped"],
    interrupted: [t("Interrupted", "已中断"), "warning", "paused"],
  };
  return looks[request ? "waiting" : state];
}

export const stateName = (job: Standing): string => lookOf(job)[0];

export function StateIcon({ job, size }: { job: Standing; size?: number }): ReactNode {
  const [, tone, icon] = lookOf(job);
  return icon === "turning" ? <Spinner size={size} tone={tone} /> : <Icon name={icon} size={size} tone={tone} />;
}

export const StateBadge = ({ job }: { job: Standing }): ReactNode => (
  <Badge tone={lookOf(job)[1]}>
    <StateIcon job={job} size={12} />
    {stateName(job)}
  </Badge>
);
