import { type ReactNode, useState } from "react";
import { Page } from "../frame/page.tsx";
import {
  Button,
  baseName,
  Callout,
  Dialog,
  Empty,
  Failed,
  Icon,
  LinkButton,
  Loading,
  t,
  useStore,
} from "../kit/index.ts";
import { to } from "../link/routes.ts";
import { useServer } from "../link/server.ts";
import { Cards, useArranging } from "./cards.tsx";
import { BusyDot } from "./module-card.tsx";
import { usePanel } from "./panel.ts";

const NoCards = (): ReactNode => (
  <Empty
    icon="tool"
    title={t("No cards yet", "还没有卡片")}
    action={<LinkButton href={to.newJob}>{t("Start a job", "新建任务")}</LinkButton>}
  >
    {t(
      "A module gives a folder a live card, and the agent new tools. Start a job that may build modules, and ask for the dashboard you want.",
      "模块为文件夹提供实时卡片，并为代理提供新工具。新建一个可构建模块的任务，说出你想要的面板即可。",
    )}
  </Empty>
);

export function PanelsView(): ReactNode {
  const server = useServer();
  const { data, error } = useStore(server.panels);
  return (
    <Page title={t("Panels", "面板")}>
      {error ? <Failed error={error} retry={server.check} /> : !data ? <Loading /> : !data.panels.length && <NoCards />}
      <ul className="panel-list">
        {data?.panels.map(({ cwd, modules, running }) => (
          <li key={cwd}>
            <a className="ama-card" href={to.panel(cwd)}>
              <span className="ama-row">
                <Icon name="folder" />
                <strong className="ama-truncate">{baseName(cwd)}</strong>
                {running.length > 0 && <BusyDot />}
              </span>
              <span className="ama-faint ama-truncate">{cwd}</span>
              <span className="ama-truncate">{modules.join(", ")}</span>
            </a>
          </li>
        ))}
      </ul>
    </Page>
  );
}

export function PanelView({ cwd }: { cwd: string }): ReactNode {
  const server = useServer();
  const { panel, error } = usePanel(cwd);
  const arrange = useArranging(cwd);
  const [isClearing, setClearing] = useState(false);
  const names = panel?.cards.map(({ id }) => id) ?? [];
  const clear = names.length > 0 && (
    <Button small look="quiet" onClick={() => setClearing(true)}>
      {t("Clear", "清空")}
    </Button>
  );
  return (
    <Page
      title={baseName(cwd)}
      back={to.panels}
      status={<span className="ama-faint ama-truncate">{cwd}</span>}
      actions={clear}
    >
      {!panel && (error ? <Failed error={error} retry={server.check} /> : <Loading />)}
      {panel && error && <Callout tone="danger">{error}</Callout>}
      {panel && (names.length ? <Cards panel={panel} /> : <NoCards />)}
      {panel && panel.hidden.length > 0 && (
        <div className="module-buttons">
          <span className="ama-faint">{t("Installed, and hidden here:", "已安装但在此隐藏：")}</span>
          {panel.hidden.map((name) => (
            <Button
              key={name}
              small
              icon="plus"
              label={t(`Show ${name}`, `显示 ${name}`)}
              onClick={() => arrange([...names, name])}
            >
              {name}
            </Button>
          ))}
        </div>
      )}
      {isClearing && (
        <Dialog
          title={t("Clear this panel?", "清空此面板？")}
          action={{ label: t("Clear", "清空"), run: () => server.act("set_panel", { cwd, modules: [] }) }}
          onClose={() => setClearing(false)}
        >
          {t(
            `This hides ${names.join(", ")} here, and the agent loses their tools. They stay installed.`,
            `将在此隐藏 ${names.join("、")}，代理也将无法使用其工具。模块仍保持安装。`,
          )}
        </Dialog>
      )}
    </Page>
  );
}
