import { type ReactNode, useState } from "react";
import type { Data } from "../../protocol/responses.ts";
import { inert, oneLine } from "../../system/text.ts";
import {
  Badge,
  Callout,
  Checkbox,
  Dialog,
  Field,
  Loading,
  plural,
  Segmented,
  Select,
  t,
  toast,
  useLoad,
  visible,
} from "../kit/index.ts";
import type { LiveJob } from "../link/live-job.ts";

const PATHS_SHOWN = 100;

export type Turn = Data<"get_turns">["turns"][number];

export const turnName = ({ turn, prompt }: Turn): string =>
  `${t(`Turn ${turn}`, `第 ${turn} 轮`)}: ${oneLine(inert(prompt), 48)}`;

function Notes({ title, notes }: { title: string; notes: { path: string; reason: string }[] }): ReactNode {
  const lines = notes.slice(0, PATHS_SHOWN).map(({ path, reason }) => `${visible(path)}: ${reason}`);
  return lines.length > 0 && <Callout tone="warning">{[title, ...lines].join("\n")}</Callout>;
}

function Preview({ plan }: { plan: Data<"rewind"> }): ReactNode {
  const actions = {
    restore: ["neutral", t("Restore", "还原")],
    recreate: ["success", t("Bring back", "恢复")],
    delete: ["danger", t("Delete", "删除")],
    chmod: ["neutral", t("Permissions", "权限")],
  } as const;
  return (
    <>
      {plan.files.length ? (
        <ul className="rewind-files ama-card page-list" aria-label={t("Files", "文件")}>
          {plan.files.slice(0, PATHS_SHOWN).map(({ path, action, folder }) => (
            <li key={path} className="ama-row">
              <span className="ama-mono ama-grow">{visible(path) + (folder ? "/" : "")}</span>
              <Badge tone={actions[action][0]}>{actions[action][1]}</Badge>
            </li>
          ))}
          {plan.files.length > PATHS_SHOWN && (
            <li className="ama-faint">{plural(plan.files.length - PATHS_SHOWN, "more path", "个路径未列出")}</li>
          )}
        </ul>
      ) : (
        <p className="ama-faint">{t("No file changes.", "文件不会改变。")}</p>
      )}
      <Notes title={t("Changed by someone else since:", "此后被他人更改：")} notes={plan.conflicts} />
      <Notes title={t("Cannot be put back:", "无法恢复：")} notes={plan.unrecoverable} />
      <Notes
        title={t("Commits that stay in git:", "保留在 git 中的提交：")}
        notes={plan.commits.map(({ id, subject }) => ({ path: id.slice(0, 10), reason: visible(subject) }))}
      />
      {plan.leftOut.length > 0 && (
        <p className="ama-faint">
          {t("Not in snapshots, and left as they are: ", "不在快照中，保持原样：")}
          {visible(
            plan.leftOut
              .slice(0, PATHS_SHOWN)
              .map(({ path }) => path)
              .join(", "),
          )}
        </p>
      )}
      {plan.gaps.length > 0 && <Callout tone="warning">{plan.gaps.join("\n")}</Callout>}
    </>
  );
}

export function RewindDialog({
  live,
  turns,
  initial,
  onDone,
  onClose,
}: {
  live: LiveJob;
  turns: Turn[];
  initial: number;
  onDone(): void;
  onClose(): void;
}): ReactNode {
  const [turn, setTurn] = useState(String(initial));
  const [restore, setRestore] = useState<"both" | "files" | "conversation">("both");
  const [overwrite, setOverwrite] = useState(false);
  const fields = { turn: Number(turn), restore, overwrite };
  const { data: plan, error } = useLoad(JSON.stringify(fields), () =>
    live.request("rewind", { ...fields, dryRun: true }),
  );

  async function rewind(): Promise<void> {
    const { complete, failed, conversation, prompt } = await live.act("rewind", fields);
    if (conversation && prompt) live.draft.takeBack([prompt]);
    onDone();
    const undo = t("“/rewind undo” takes that back.", "可用“/rewind undo”撤销。");
    if (complete) return toast(`${t("Rewound.", "已回退。")} ${undo}`, "success");
    const lines = failed.slice(0, 5).map(({ path, reason }) => `${visible(path)}: ${reason}`);
    toast(
      [
        t("Rewound, but not all that was there before is back.", "已回退，但并非所有内容都已恢复。"),
        ...lines,
        undo,
      ].join("\n"),
      "warning",
    );
  }

  return (
    <Dialog
      title={t("Rewind", "回退")}
      onClose={onClose}
      action={{
        label: t("Rewind", "回退"),
        disabled: !plan || (!plan.files.length && !plan.conversation),
        run: rewind,
      }}
    >
      <Field label={t("Go back to before", "回到此轮之前")}>
        {(ties) => (
          <Select
            {...ties}
            value={turn}
            onChange={setTurn}
            options={turns.toReversed().map((each) => [String(each.turn), turnName(each)] as const)}
          />
        )}
      </Field>
      <Segmented
        label={t("What goes back", "回退内容")}
        value={restore}
        onChange={setRestore}
        options={[
          ["both", t("Both", "全部")],
          ["files", t("Files", "仅文件")],
          ["conversation", t("Conversation", "仅对话")],
        ]}
      />
      {plan ? <Preview plan={plan} /> : error ? <Callout tone="danger">{error}</Callout> : <Loading />}
      {(overwrite || Boolean(plan?.conflicts.length)) && (
        <Checkbox
          label={t("Overwrite those changes too", "同时覆盖这些更改")}
          value={overwrite}
          onChange={setOverwrite}
        />
      )}
    </Dialog>
  );
}
