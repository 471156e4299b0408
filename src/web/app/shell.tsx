import { type ReactNode, useEffect, useRef } from "react";
import { Page } from "../frame/page.tsx";
import { JobView } from "../job/job-view.tsx";
import { JobsView } from "../jobs/jobs-view.tsx";
import { NewJob } from "../jobs/new-job.tsx";
import { Boundary, Button, Empty, Icon, LinkButton, Spinner, t, useLoad, useStore } from "../kit/index.ts";
import { go, route, to } from "../link/routes.ts";
import { useServer } from "../link/server.ts";
import { PanelsView, PanelView } from "../modules/panels-view.tsx";
import { NewSchedule } from "../schedules/new-schedule.tsx";
import { SchedulesView } from "../schedules/schedules-view.tsx";
import { SpendingView } from "../spending/spending-view.tsx";
import { Attention } from "./attention.tsx";
import { Settings } from "./settings.tsx";
import { Sidebar } from "./sidebar.tsx";

function viewAt([view, id, tab, turn]: string[]): ReactNode {
  if (!view) return <JobsView />;
  if (view === "new") return <NewJob />;
  if (view === "jobs" && id) return <JobView id={id} tab={tab} turn={Number(turn) || undefined} />;
  if (view === "schedules") return id === "new" ? <NewSchedule /> : <SchedulesView />;
  if (view === "panels")
    return id ? <PanelView cwd={new URLSearchParams(`cwd=${id}`).get("cwd") ?? ""} /> : <PanelsView />;
  if (view === "spending") return <SpendingView />;
  if (view === "settings") return <Settings />;
  return (
    <Page title={t("Not found", "未找到")}>
      <Empty
        icon="search"
        title={t("There is no such page", "没有这个页面")}
        action={<LinkButton href={to.jobs}>{t("See all jobs", "查看全部任务")}</LinkButton>}
      >
        {t("The address may be mistyped.", "地址可能有误。")}
      </Empty>
    </Page>
  );
}

function onShortcut(event: KeyboardEvent): void {
  const isTyping = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "n") go(to.newJob);
  else if (event.key !== "/") return;
  else if (document.querySelector("[data-slash]")) document.querySelector<HTMLElement>("[data-slash]")?.focus();
  else go(to.jobs);
  event.preventDefault();
}

export function Shell(): ReactNode {
  const server = useServer();
  const [parts, status] = [useStore(route), useStore(server.status)];
  const about = useLoad("server", () => server.client.request("get_server")).data;
  const main = useRef<HTMLElement>(null);
  const place = parts.slice(0, 2).join("/");
  useEffect(() => {
    addEventListener("keydown", onShortcut);
    return () => removeEventListener("keydown", onShortcut);
  }, []);
  // A screen reader and the Tab key go on from the new view, unless that has put the focus somewhere itself.
  useEffect(
    () => void (place !== undefined && !main.current?.contains(document.activeElement) && main.current?.focus()),
    [place],
  );
  return (
    <div className="shell" data-inside={parts[0] === "jobs" || parts.includes("new") || undefined}>
      <Button className="shell-skip" onClick={() => main.current?.focus()}>
        {t("Skip to the content", "跳到正文")}
      </Button>
      <Sidebar />
      <main ref={main} className="shell-main" tabIndex={-1}>
        <div role="status">
          {status === "lost" && (
            <div className="shell-banner" data-tone="warning">
              <Spinner size={14} />
              {t("The server cannot be reached. Reconnecting…", "无法连接服务器，正在重新连接…")}
              <button type="button" onClick={server.check}>
                {t("Try now", "立即重试")}
              </button>
            </div>
          )}
        </div>
        {about?.demo && (
          <div className="shell-banner" data-tone="accent">
            <Icon name="spark" size={14} />
            {t("Demo: the model is scripted, the tools are real", "演示：模型回复是预设的，工具是真实的")}
          </div>
        )}
        <Boundary key={place}>{viewAt(parts)}</Boundary>
      </main>
      <Attention />
    </div>
  );
}
