import "./job.css";
import { type ReactNode, useContext, useEffect, useEffectEvent, useState } from "react";
import type { JobView as Job } from "../../protocol/jobs.ts";
import { Conversation } from "../conversation/conversation.tsx";
import { Page, Scroller } from "../frame/page.tsx";
import { JobMenu } from "../jobs/job-menu.tsx";
import { Place } from "../jobs/job-row.tsx";
import { StateBadge, titleOf } from "../jobs/job-state.tsx";
import {
  Button,
  Callout,
  Empty,
  Failed,
  LinkButton,
  Loading,
  t,
  toastError,
  useLoad,
  useMedia,
  useStore,
  visible,
} from "../kit/index.ts";
import { LiveJob, type Shown } from "../link/live-job.ts";
import { go, to } from "../link/routes.ts";
import { useServer } from "../link/server.ts";
import { Cards } from "../modules/cards.tsx";
import { PanelContext, usePanel, usePanels } from "../modules/panel.ts";
import { Review } from "../review/review.tsx";
import { Details } from "./details.tsx";

/** Why nothing can be sent to a job, and what to do about it. */
function ReadOnly({ job, live, problem }: { job: Job; live: LiveJob; problem?: string }): ReactNode {
  const { act } = useServer();
  const resume = (): Promise<void> => act("resume_job", { sessionId: live.id }).then(() => live.open(), toastError);
  if (job.state === "interrupted")
    return (
      <Callout
        tone="warning"
        action={
          <Button small icon="play" onClick={resume}>
            {t("Resume", "继续")}
          </Button>
        }
      >
        {t("This job was interrupted. ", "此任务已中断。")}
        {job.error}
      </Callout>
    );
  return (
    <Callout
      action={
        <Button small onClick={() => live.open()}>
          {t("Try again", "重试")}
        </Button>
      }
    >
      {t("It can only be read here. ", "此处只能查看。")}
      {problem}
    </Callout>
  );
}

/** The log's messages do not say why a run failed, so a job that was loaded since then would not either. */
function Failure({ job, shown: { items } }: { job: Job; shown: Shown }): ReactNode {
  const { act } = useServer();
  const isSaid = items
    .slice(items.findLastIndex(({ kind }) => kind !== "notice") + 1)
    .some((item) => item.kind === "notice" && item.level === "error");
  const resume = (): Promise<unknown> => act("resume_job", { sessionId: job.sessionId }).catch(toastError);
  if (isSaid) return null;
  return (
    <Callout
      tone="danger"
      action={
        <Button small icon="play" onClick={resume}>
          {t("Resume", "继续")}
        </Button>
      }
    >
      {visible(job.error ?? "")}
    </Callout>
  );
}

function Tabs({ job, tab, hasDetails }: { job: Job; tab: string; hasDetails: boolean }): ReactNode {
  const hasCards = Boolean(useContext(PanelContext)?.cards.length);
  const link = (name: string, label: string): ReactNode => (
    <a
      href={name ? to.job(job.sessionId, name) : to.job(job.sessionId)}
      aria-current={tab === name ? "page" : undefined}
    >
      {label}
    </a>
  );
  return (
    <nav className="job-tabs" aria-label={t("Job", "任务")}>
      {link("", t("Conversation", "对话"))}
      {link("changes", t("Changes", "更改"))}
      {hasDetails && hasCards && link("panel", t("Panel", "面板"))}
      {hasDetails && link("details", t("Details", "详情"))}
      <span className="ama-grow" />
      <div className="job-facts">
        <Place {...job} />
      </div>
    </nav>
  );
}

function Body({
  job,
  live,
  tab,
  turn,
  isWide,
}: {
  job: Job;
  live: LiveJob;
  tab: string;
  turn?: number;
  isWide: boolean;
}): ReactNode {
  const shown = useStore(live.shown);
  const panel = useContext(PanelContext);
  const cards = panel && panel.cards.length > 0 && <Cards panel={panel} />;
  const { phase, problem = "", view } = shown;
  if (phase === "opening" && (tab || !shown.items.length)) return <Loading />;
  if (phase === "failed") return <Failed error={problem} retry={() => live.open()} />;
  const readOnly = phase === "read" && <ReadOnly job={job} live={live} problem={problem} />;
  if (tab === "changes")
    return readOnly ? (
      <div className="job-notice">{readOnly}</div>
    ) : (
      <Review live={live} turn={turn} version={job.updatedAt} isRunning={view.state?.running ?? false} />
    );
  if (tab === "panel" && cards)
    return (
      <div className="job-body">
        <Scroller className="job-details" label={t("Panel", "面板")}>
          {cards}
        </Scroller>
      </div>
    );
  return (
    <div className="job-body">
      {tab !== "details" && (
        <Conversation live={live} shown={shown} readOnly={readOnly}>
          {job.state === "failed" && !view.state?.running && <Failure job={job} shown={shown} />}
        </Conversation>
      )}
      {(isWide || tab === "details") && (
        <Scroller className="job-details" label={t("Details", "详情")}>
          {isWide && cards}
          <Details
            job={job}
            live={live}
            state={view.state}
            todos={view.todos}
            tasks={view.tasks}
            status={view.status}
          />
        </Scroller>
      )}
    </div>
  );
}

export function JobView({ id, tab: wanted = "", turn }: { id: string; tab?: string; turn?: number }): ReactNode {
  const server = useServer();
  const { jobs } = useStore(server.list);
  const [live] = useState(() => new LiveJob(server, id));
  const isWide = useMedia("(width >= 1180px)");
  const listed = jobs?.find(({ sessionId }) => sessionId === id);
  // One that is not among the latest is asked for by itself. So is one that has left the list, which may have been deleted.
  const single = useLoad(
    id,
    async () => ({ job: listed ?? (await server.client.request("get_job", { sessionId: id })).job }),
    listed ?? jobs,
  );
  const job = listed ?? single.data?.job;
  const tab = isWide && (wanted === "details" || wanted === "panel") ? "" : wanted;
  const { panel } = usePanel(usePanels().find(({ cwd }) => cwd === job?.cwd)?.cwd, live);

  useEffect(() => {
    void live.open();
    return () => live.close();
  }, [live]);
  const readAgain = useEffectEvent((_cause: string) => void (live.shown.get().phase === "read" && live.open()));
  useEffect(() => readAgain(`${job?.state} ${job?.updatedAt}`), [job?.state, job?.updatedAt]);

  if (!job)
    return (
      <Page title={t("Job", "任务")} back={to.jobs}>
        {single.data || single.error ? (
          <Empty
            icon="search"
            title={t("There is no such job", "没有这个任务")}
            action={<LinkButton href={to.jobs}>{t("See all jobs", "查看全部任务")}</LinkButton>}
          >
            {t("It may have been deleted.", "它可能已被删除。")}
          </Empty>
        ) : (
          <Loading />
        )}
      </Page>
    );
  const menu = <JobMenu job={job} onChange={(isGone) => (isGone ? go(to.jobs, { replace: true }) : single.reload())} />;
  return (
    <Page title={titleOf(job)} back={to.jobs} status={<StateBadge job={job} />} actions={menu} width="own">
      <PanelContext value={panel}>
        <Tabs job={job} tab={tab} hasDetails={!isWide} />
        <Body job={job} live={live} tab={tab} turn={turn} isWide={isWide} />
      </PanelContext>
    </Page>
  );
}
