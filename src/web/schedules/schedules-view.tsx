import { type ReactNode, useState } from "react";
import type { ScheduleView } from "../../protocol/jobs.ts";
import { oneLine } from "../../system/text.ts";
import { Page } from "../frame/page.tsx";
import { Place } from "../jobs/job-row.tsx";
import { StateBadge } from "../jobs/job-state.tsx";
import {
  ago,
  Dialog,
  dateTime,
  Empty,
  Failed,
  Icon,
  LinkButton,
  Loading,
  Menu,
  t,
  toastError,
  useLoad,
  useNow,
  useStore,
  visible,
} from "../kit/index.ts";
import { go, to } from "../link/routes.ts";
import { useServer } from "../link/server.ts";
import { cronInWords } from "./cron-words.ts";

function Row({ schedule, onChange }: { schedule: ScheduleView; onChange(): void }): ReactNode {
  const { id: scheduleId, name, prompt, cron, timeZone, cwd, paused, nextRun, lastRun, problem } = schedule;
  const { act } = useServer();
  const now = useNow();
  const [isAsking, setAsking] = useState(false);
  const title = visible(oneLine(name ?? prompt, 120));
  const runNow = (): Promise<void> =>
    act("run_schedule", { scheduleId }).then(({ sessionId }) => go(to.job(sessionId)), toastError);
  return (
    <li className="job-row">
      <Icon name={paused ? "paused" : "clock"} tone={paused ? "neutral" : "accent"} />
      <div className="job-row-text">
        <span className="ama-truncate" title={visible(prompt)}>
          {title}
        </span>
        <div className="job-facts">
          <span title={`${cron} (${timeZone})`}>{cronInWords(cron) ?? cron}</span>
          <Place cwd={cwd} />
          {problem && <span className="job-row-detail">{problem}</span>}
        </div>
      </div>
      {lastRun && (
        <a className="ama-row" href={to.job(lastRun.sessionId)} title={t("Its last run", "上次运行")}>
          <StateBadge job={lastRun} />
        </a>
      )}
      <time dateTime={nextRun} title={nextRun && dateTime(nextRun)}>
        {nextRun ? ago(nextRun, now) : t("Paused", "已暂停")}
      </time>
      <Menu
        label={t(`Actions for ${title}`, `${title} 的操作`)}
        items={[
          { label: t("Run now", "立即运行"), icon: "play", run: runNow },
          {
            label: paused ? t("Resume", "恢复") : t("Pause", "暂停"),
            icon: paused ? "clock" : "pause",
            run: () => act("set_schedule", { scheduleId, paused: !paused }).then(onChange, toastError),
          },
          { label: t("Remove", "移除"), icon: "trash", danger: true, run: () => setAsking(true) },
        ]}
      />
      {isAsking && (
        <Dialog
          title={t(`Remove “${title}”?`, `移除“${title}”？`)}
          onClose={() => setAsking(false)}
          action={{
            label: t("Remove", "移除"),
            danger: true,
            run: () => act("remove_schedule", { scheduleId }).then(onChange),
          }}
        >
          <p>
            {t(
              "It starts no more runs. Those so far stay among the jobs.",
              "之后不会再运行，已有的运行记录仍保留在任务中。",
            )}
          </p>
        </Dialog>
      )}
    </li>
  );
}

export function SchedulesView(): ReactNode {
  const { client, list } = useServer();
  const { data, error, reload } = useLoad("schedules", () => client.request("get_schedules"), useStore(list));
  const add = (
    <LinkButton look="primary" icon="plus" href={to.newSchedule}>
      {t("New schedule", "新建定时任务")}
    </LinkButton>
  );
  return (
    <Page title={t("Schedules", "定时任务")} actions={add}>
      {!data ? (
        error ? (
          <Failed error={error} retry={reload} />
        ) : (
          <Loading />
        )
      ) : data.schedules.length ? (
        <ul className="ama-card page-list">
          {data.schedules.map((schedule) => (
            <Row key={schedule.id} schedule={schedule} onChange={reload} />
          ))}
        </ul>
      ) : (
        <Empty icon="clock" title={t("No schedules yet", "还没有定时任务")} action={add}>
          {t(
            "A schedule starts a job at set times, such as a check of the dependencies each night.",
            "定时任务会按设定的时间启动任务，例如每晚检查依赖。",
          )}
        </Empty>
      )}
    </Page>
  );
}
