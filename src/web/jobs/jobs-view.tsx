import "./jobs.css";
import { type ReactNode, useState } from "react";
import type { JobView } from "../../protocol/jobs.ts";
import { Page } from "../frame/page.tsx";
import {
  Button,
  baseName,
  Empty,
  Failed,
  Icon,
  Input,
  LinkButton,
  Loading,
  Select,
  t,
  useDebounced,
  useLoad,
  useNow,
  useStore,
} from "../kit/index.ts";
import { to } from "../link/routes.ts";
import { useServer } from "../link/server.ts";
import { JobRow } from "./job-row.tsx";
import { isAtWork, needsYou } from "./job-state.tsx";

/** The live list has this many finished jobs at most. */
const LATEST = 50;

function Group({
  title,
  rows,
  onChange,
}: {
  title: string;
  rows: { job: JobView; snippet?: string }[];
  onChange?(): void;
}): ReactNode {
  const now = useNow();
  if (!rows.length) return null;
  return (
    <section aria-label={title}>
      <h2 className="page-heading">
        {title} <span>{rows.length}</span>
      </h2>
      <ul className="ama-card page-list">
        {rows.map((row) => (
          <JobRow key={row.job.sessionId} {...row} now={now} onChange={onChange} />
        ))}
      </ul>
    </section>
  );
}

function Matches({ query, folder, live }: { query: string; folder: string; live: JobView[] }): ReactNode {
  const { client } = useServer();
  const { data, error, reload } = useLoad(query, () => client.request("get_matches", { query }));
  if (!data) return error ? <Failed error={error} retry={reload} /> : <Loading />;
  const rows = data.matches
    .filter(({ job }) => !folder || job.cwd === folder)
    .map((row) => ({ ...row, job: live.find(({ sessionId }) => sessionId === row.job.sessionId) ?? row.job }));
  if (rows.length) return <Group title={t("Matches", "搜索结果")} rows={rows} onChange={reload} />;
  return (
    <Empty icon="search" title={t("Nothing matches", "没有匹配的任务")}>
      {t("Names, folders and all that was said have been searched.", "已搜索名称、文件夹和全部对话内容。")}
    </Empty>
  );
}

function Groups({ folder, live }: { folder: string; live: JobView[] }): ReactNode {
  const { client } = useServer();
  const [shown, setShown] = useState(LATEST);
  const wantsAll = shown > LATEST;
  const all = useLoad(String(wantsAll), async () =>
    wantsAll ? (await client.request("get_jobs", { all: true })).jobs : [],
  );
  const liveIds = new Set(live.map(({ sessionId }) => sessionId));
  const jobs = [...live, ...(all.data ?? []).filter(({ sessionId }) => !liveIds.has(sessionId))];
  const rowsThat = (fits: (job: JobView) => boolean) =>
    jobs.filter((job) => fits(job) && (!folder || job.cwd === folder)).map((job) => ({ job }));
  const finished = rowsThat((job) => !needsYou(job) && !isAtWork(job));
  return (
    <>
      <Group title={t("Needs you", "需要你处理")} rows={rowsThat(needsYou)} />
      <Group title={t("At work", "进行中")} rows={rowsThat((job) => isAtWork(job) && !needsYou(job))} />
      <Group title={t("Finished", "已结束")} rows={finished.slice(0, shown)} onChange={all.reload} />
      {(wantsAll ? finished.length > shown : live.length >= LATEST) && (
        <Button look="quiet" onClick={() => setShown(shown + LATEST)}>
          {t("Show older jobs", "显示更早的任务")}
        </Button>
      )}
    </>
  );
}

export function JobsView(): ReactNode {
  const server = useServer();
  const { jobs, error } = useStore(server.list);
  const [typed, setTyped] = useState("");
  const [chosen, setFolder] = useState("");
  const query = useDebounced(typed.trim());
  const folders = [...new Set(jobs?.map(({ cwd }) => cwd))].sort();
  const folder = folders.includes(chosen) ? chosen : "";
  const newJob = (
    <LinkButton look="primary" icon="plus" href={to.newJob}>
      {t("New job", "新建任务")}
    </LinkButton>
  );
  return (
    <Page title={t("Jobs", "任务")} actions={newJob}>
      {!jobs ? (
        error ? (
          <Failed error={error} retry={server.check} />
        ) : (
          <Loading />
        )
      ) : !jobs.length ? (
        <Empty icon="inbox" title={t("No jobs yet", "还没有任务")} action={newJob}>
          {t(
            "A job goes on when you close this page. Start one here, or with “ama --detach”.",
            "关闭页面后任务仍会继续。可在这里新建，或使用“ama --detach”。",
          )}
        </Empty>
      ) : (
        <>
          <search className="jobs-search ama-row">
            <Icon name="search" />
            <Input
              type="search"
              data-slash
              maxLength={500}
              aria-label={t("Search jobs", "搜索任务")}
              placeholder={t("Search jobs", "搜索任务")}
              value={typed}
              onChange={setTyped}
            />
            {folders.length > 1 && (
              <Select
                aria-label={t("Folder", "文件夹")}
                value={folder}
                onChange={setFolder}
                options={[
                  ["", t("All folders", "全部文件夹")],
                  ...folders.map((each) => [each, baseName(each)] as const),
                ]}
              />
            )}
          </search>
          {query ? <Matches query={query} folder={folder} live={jobs} /> : <Groups folder={folder} live={jobs} />}
        </>
      )}
    </Page>
  );
}
