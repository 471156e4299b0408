import { type ReactNode, useEffect, useState } from "react";
import { Spinner, type Tone } from "../kit/badge.tsx";
import { Button } from "../kit/button.tsx";
import { elapsed, visible } from "../kit/format.ts";
import { useNow } from "../kit/hooks.ts";
import { Icon, type IconName } from "../kit/icon.tsx";
import { t } from "../kit/language.ts";
import type { Run } from "./card-context.ts";

const ARMED_MS = 3000;

export const lookOf = (state: Run["state"]): [name: string, IconName, Tone] =>
  (
    ({
      running: [t("Running", "运行中"), "turning", "accent"],
      "needs-login": [t("Needs a login", "需要登录"), "alert", "warning"],
      stopped: [t("Stopped", "已停止"), "stopped", "neutral"],
      ok: [t("Done", "已完成"), "done", "success"],
      failed: [t("Failed", "失败"), "failed", "danger"],
    }) satisfies Record<Run["state"], [string, IconName, Tone]>
  )[state];

interface Stop {
  onStop(): void;
  busy?: boolean;
  /** Why the stop failed. */
  failed?: string | false;
  label?: string;
  /** What the button says after the first press. */
  askLabel?: string;
}

function StopButton({
  onStop,
  busy,
  label = t("Stop", "停止"),
  askLabel = t("Really stop?", "确认停止？"),
}: Stop): ReactNode {
  const [isArmed, setArmed] = useState(false);
  useEffect(() => {
    const timer = isArmed ? setTimeout(setArmed, ARMED_MS, false) : undefined;
    return () => clearTimeout(timer);
  }, [isArmed]);
  const press = (): void => {
    setArmed(!isArmed);
    if (isArmed) onStop();
  };
  return (
    <Button small look={isArmed ? "danger" : undefined} busy={busy} disabled={busy} onClick={press}>
      {isArmed ? askLabel : label}
    </Button>
  );
}

/** It has a stop button only with `stop`, and only while the run can be stopped. That takes two presses. */
export function LongTaskRow({ run, stop }: { run: Run; stop?: Stop }): ReactNode {
  const isLive = run.state === "running";
  const now = useNow(isLive ? 1000 : undefined);
  const [name, icon, tone] = lookOf(run.state);
  const took = (run.endedAt ?? now) - run.startedAt;
  return (
    <div className="ama-run" data-state={run.state}>
      {isLive ? <Spinner tone={tone} /> : <Icon name={icon} tone={tone} />}
      <div>
        <p className="ama-truncate">{visible(run.label)}</p>
        <p className="ama-faint">
          {[name, took > 0 && elapsed(took), visible(run.detail ?? "")].filter(Boolean).join(" · ")}
        </p>
      </div>
      {stop && isLive && run.stoppable && <StopButton {...stop} />}
      {stop?.failed && isLive && (
        <p role="alert" data-tone="danger">
          {stop.failed}
        </p>
      )}
    </div>
  );
}
