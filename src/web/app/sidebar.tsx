import type { ReactNode } from "react";
import { isAtWork, needsYou, StateIcon, stateName, titleOf } from "../jobs/job-state.tsx";
import { Badge, Icon, type IconName, LinkButton, t, useStore } from "../kit/index.ts";
import { route, to } from "../link/routes.ts";
import { useServer } from "../link/server.ts";
import { StarterDot } from "../modules/cards.tsx";
import { BusyDot } from "../modules/module-card.tsx";
import { usePanels } from "../modules/panel.ts";

const FINISHED_SHOWN = 6;

/** On a phone it is the bar at the bottom. */
export function Sidebar(): ReactNode {
  const { jobs = [] } = useStore(useServer().list);
  const [view, id] = useStore(route);
  const isBusy = usePanels().some(({ running }) => running.length);
  const waiting = jobs.filter(needsYou).length;
  const link = (address: string, icon: IconName, label: string, more?: ReactNode): ReactNode => (
    <a className="sidebar-link" href={address} aria-current={address === `#/${view}` ? "page" : undefined}>
      <Icon name={icon} />
      <span className="ama-grow">{label}</span>
      {more}
    </a>
  );
  return (
    <nav className="sidebar" aria-label={t("Main", "主导航")}>
      <div className="sidebar-brand ama-row">
        <img src="icon.svg" alt="" width={22} height={22} />
        <span className="ama-grow">ama</span>
        <LinkButton small icon="plus" label={t("New job", "新建任务")} href={to.newJob} />
      </div>
      {link(to.jobs, "inbox", t("Jobs", "任务"), waiting > 0 && <Badge tone="warning">{waiting}</Badge>)}
      {link(to.schedules, "clock", t("Schedules", "定时任务"))}
      {link(to.panels, "tool", t("Panels", "面板"), isBusy && <BusyDot />)}
      {link(to.spending, "chart", t("Spending", "花费"))}
      <div className="sidebar-jobs">
        {jobs.length > 0 && <p>{t("Latest", "最近")}</p>}
        {jobs.slice(0, jobs.filter((job) => needsYou(job) || isAtWork(job)).length + FINISHED_SHOWN).map((job) => (
          <a
            key={job.sessionId}
            className="sidebar-link"
            href={to.job(job.sessionId)}
            aria-current={job.sessionId === id ? "page" : undefined}
          >
            <StateIcon job={job} size={14} />
            <span className="ama-truncate">{titleOf(job)}</span>
            <span className="ama-unseen">{stateName(job)}</span>
            <StarterDot sessionId={job.sessionId} />
          </a>
        ))}
      </div>
      {link(to.settings, "settings", t("Settings", "设置"))}
    </nav>
  );
}
