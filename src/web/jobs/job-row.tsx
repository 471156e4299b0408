import type { ReactNode } from "react";
import { mainArgument } from "../../protocol/call-text.ts";
import type { JobView } from "../../protocol/jobs.ts";
import { oneLine } from "../../system/text.ts";
import { ago, baseName, dateTime, Icon, money, visible } from "../kit/index.ts";
import { to } from "../link/routes.ts";
import { StarterDot } from "../modules/cards.tsx";
import { JobMenu } from "./job-menu.tsx";
import { needsYou, StateBadge, StateIcon, stateName, titleOf } from "./job-state.tsx";

const DETAIL_CHARS = 200;

export const Place = ({ cwd, branch }: { cwd: string; branch?: string }): ReactNode => (
  <>
    <span className="job-fact" title={cwd}>
      <Icon name="folder" size={13} />
      <span className="ama-truncate">{visible(baseName(cwd))}</span>
    </span>
    {branch && (
      <span className="job-fact" title={branch}>
        <Icon name="branch" size={13} />
        <span className="ama-truncate">{visible(branch)}</span>
      </span>
    )}
  </>
);

export function JobRow({
  job,
  snippet,
  now,
  onChange,
}: {
  job: JobView;
  snippet?: string;
  now: number;
  onChange?(): void;
}): ReactNode {
  const [request] = job.requests;
  const isCall = !snippet && request?.type === "permission_request";
  const detail =
    snippet ??
    (request?.type === "permission_request"
      ? (mainArgument(request.input) ?? request.toolName)
      : (request?.title ?? job.error));
  return (
    <li className="job-row">
      <StateIcon job={job} />
      <div className="job-row-text">
        <a className="job-row-link ama-truncate" href={to.job(job.sessionId)}>
          {titleOf(job)}
        </a>
        <div className="job-facts">
          <Place {...job} />
          <StarterDot sessionId={job.sessionId} />
          {job.schedule && <Icon name="clock" size={13} />}
          {detail && (
            <span className={`job-row-detail ama-truncate ${isCall ? "ama-mono" : ""}`}>
              {visible(oneLine(detail, DETAIL_CHARS))}
            </span>
          )}
        </div>
      </div>
      <span className={needsYou(job) || job.state === "retrying" ? "job-row-state" : "ama-unseen"}>
        {needsYou(job) || job.state === "retrying" ? <StateBadge job={job} /> : stateName(job)}
      </span>
      <span className="job-row-cost">{job.costUsd !== undefined && money(job.costUsd)}</span>
      <time dateTime={job.updatedAt} title={dateTime(job.updatedAt)}>
        {ago(job.updatedAt, now)}
      </time>
      <JobMenu job={job} onChange={onChange} />
    </li>
  );
}
