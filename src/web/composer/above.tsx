// What stands above the editor for a while.
import type { ReactNode } from "react";
import type { CommandResult, Queued } from "../../protocol/shapes.ts";
import { inert, oneLine } from "../../system/text.ts";
import { Scroller } from "../frame/page.tsx";
import { Badge, Button, Diff, Markdown, t } from "../kit/index.ts";

export function Queue({
  queued: { steering, followUps },
  onTakeBack,
}: {
  queued: Queued;
  onTakeBack(): void;
}): ReactNode {
  const rows = [
    ...steering.map((text) => [t("Next turn", "下一轮"), text]),
    ...followUps.map((text) => [t("Afterwards", "结束后"), text]),
  ];
  if (!rows.length) return null;
  return (
    <div className="composer-above">
      <Scroller label={t("Queued messages", "排队中的消息")}>
        {[...rows.entries()].map(([place, [when, text = ""]]) => (
          <p key={place} className="composer-queued ama-row">
            <Badge tone="accent">{when}</Badge>
            <span className="ama-truncate">{oneLine(inert(text), 200)}</span>
          </p>
        ))}
      </Scroller>
      <Button look="quiet" small onClick={onTakeBack}>
        {t("Take back", "撤回")}
      </Button>
    </div>
  );
}

export function Said({
  result: { text = "", format },
  onClose,
}: {
  result: CommandResult;
  onClose(): void;
}): ReactNode {
  return (
    <div className="composer-above" role="status">
      <Scroller label={t("What the command said", "命令的输出")}>
        {format === "markdown" ? (
          <Markdown text={text} />
        ) : format === "diff" ? (
          <Diff text={text} />
        ) : (
          <pre>{inert(text)}</pre>
        )}
      </Scroller>
      <Button look="quiet" small icon="close" label={t("Dismiss", "关闭")} onClick={onClose} />
    </div>
  );
}
