import { type ReactNode, useState } from "react";
import { Page } from "../frame/page.tsx";
import { Button, language, Segmented, savedStore, t, useLoad, useStore } from "../kit/index.ts";
import { useServer } from "../link/server.ts";
import { token } from "../link/token.ts";
import { wantsNotifications } from "./attention.tsx";

export const theme = savedStore<"system" | "light" | "dark">("theme", "system");

const Setting = ({ name, hint, children }: { name: string; hint?: string; children: ReactNode }): ReactNode => (
  <li className="setting">
    <div>
      {name}
      {hint && <p className="ama-faint">{hint}</p>}
    </div>
    {children}
  </li>
);

function Notifications(): ReactNode {
  const [permission, setPermission] = useState(isSecureContext ? globalThis.Notification?.permission : undefined);
  const isOn = useStore(wantsNotifications) && permission === "granted";
  const name = t("Notifications", "通知");
  const hint = !permission
    ? t(
        "This browser has them only over HTTPS or on localhost, if at all.",
        "此浏览器仅在 HTTPS 或 localhost 下才可能支持通知。",
      )
    : permission === "denied"
      ? t("The browser blocks them for this site.", "浏览器已禁止此网站发送通知。")
      : t("When a job waits or ends while you are elsewhere.", "在你离开页面期间，任务等待或结束时提醒。");
  const change = async (value: string): Promise<void> => {
    wantsNotifications.set(value === "on");
    if (value === "on") setPermission(await Notification.requestPermission());
  };
  return (
    <Setting name={name} hint={hint}>
      {permission && permission !== "denied" && (
        <Segmented
          label={name}
          value={isOn ? "on" : "off"}
          onChange={change}
          options={[
            ["off", t("Off", "关")],
            ["on", t("On", "开")],
          ]}
        />
      )}
    </Setting>
  );
}

export function Settings(): ReactNode {
  const server = useServer();
  const about = useLoad("server", () => server.client.request("get_server")).data;
  const keys = [
    ["N", t("New job", "新建任务")],
    ["/", t("Search, or write to the job", "搜索，或给任务写消息")],
    ["Enter", t("Send, or steer a run", "发送，或引导正在进行的运行")],
    ["Alt Enter", t("Queue for when the run has ended", "排队，待本次运行结束后发送")],
    ["Shift Enter", t("New line", "换行")],
    ["Esc", t("Interrupt, from the editor", "在输入框中中断运行")],
  ];
  return (
    <Page title={t("Settings", "设置")} width="narrow">
      <section>
        <h2 className="page-heading">{t("This browser", "此浏览器")}</h2>
        <ul className="ama-card page-list">
          <Setting name={t("Theme", "主题")}>
            <Segmented
              label={t("Theme", "主题")}
              value={useStore(theme)}
              onChange={theme.set}
              options={[
                ["system", t("System", "跟随系统")],
                ["light", t("Light", "浅色")],
                ["dark", t("Dark", "深色")],
              ]}
            />
          </Setting>
          <Setting name={t("Language", "语言")}>
            <Segmented
              label={t("Language", "语言")}
              value={useStore(language)}
              onChange={language.set}
              options={[
                ["en", "English"],
                ["zh", "中文"],
              ]}
            />
          </Setting>
          <Notifications />
          <Setting name={t("Signed in", "已登录")} hint={about && `ama ${about.version} · ${location.host}`}>
            <Button onClick={() => token.set("")}>{t("Sign out", "退出登录")}</Button>
          </Setting>
        </ul>
      </section>
      <section>
        <h2 className="page-heading">{t("Keys", "快捷键")}</h2>
        <ul className="ama-card page-list">
          {keys.map(([key = "", meaning = ""]) => (
            <Setting key={key} name={meaning}>
              <kbd>{key}</kbd>
            </Setting>
          ))}
        </ul>
      </section>
    </Page>
  );
}
