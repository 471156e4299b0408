import { Component, type ReactNode } from "react";
import { messageOf } from "../../system/errors.ts";
import type { Tone } from "./badge.tsx";
import { Button } from "./button.tsx";
import { Icon, type IconName } from "./icon.tsx";
import { t } from "./language.ts";

export function Callout({
  tone = "neutral",
  action,
  children,
}: {
  tone?: Tone;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="ama-callout" data-tone={tone} role={tone === "danger" ? "alert" : undefined}>
      <Icon name={tone === "danger" || tone === "warning" ? "alert" : tone === "success" ? "done" : "info"} />
      <div>{children}</div>
      {action}
    </div>
  );
}

export function Empty({
  icon,
  tone = "neutral",
  title,
  action,
  children,
}: {
  icon: IconName;
  tone?: Tone;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="ama-empty" role={tone === "danger" ? "alert" : undefined}>
      <Icon name={icon} size={22} tone={tone} />
      <h2>{title}</h2>
      <p>{children}</p>
      {action}
    </div>
  );
}

export const Failed = ({ error, retry }: { error: string; retry(): void }): ReactNode => (
  <Empty
    icon="alert"
    tone="danger"
    title={t("This could not be shown", "无法显示")}
    action={<Button onClick={retry}>{t("Try again", "重试")}</Button>}
  >
    {error}
  </Empty>
);

export const Loading = (): ReactNode => (
  <div className="ama-loading" role="status" aria-label={t("Loading", "加载中")}>
    {[46, 78, 62, 34].map((width) => (
      <i key={width} style={{ width: `${width}%` }} />
    ))}
  </div>
);

/** What throws inside it takes nothing else down. */
export class Boundary extends Component<{ children: ReactNode }, { error?: string }> {
  override state: { error?: string } = {};

  static getDerivedStateFromError(error: unknown): { error: string } {
    return { error: messageOf(error) };
  }

  override render(): ReactNode {
    const { error } = this.state;
    return error === undefined ? (
      this.props.children
    ) : (
      <Failed error={error} retry={() => this.setState({ error: undefined })} />
    );
  }
}
