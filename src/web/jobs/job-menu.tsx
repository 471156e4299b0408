import { type ReactNode, useState } from "react";
import type { JobView } from "../../protocol/jobs.ts";
import { Dialog, Field, Input, Menu, t, toast, toastError } from "../kit/index.ts";
import { useServer } from "../link/server.ts";
import { isAtWork, titleOf } from "./job-state.tsx";

/** `onChange` is told when the job has been renamed, or has gone. */
export function JobMenu({ job, onChange }: { job: JobView; onChange?(isGone: boolean): void }): ReactNode {
  const { act } = useServer();
  const [dialog, setDialog] = useState<"rename" | "delete">();
  const [name, setName] = useState("");
  const { sessionId } = job;
  const title = titleOf(job);
  const close = (): void => setDialog(undefined);
  const askForName = (): void => {
    setName(job.name ?? job.title);
    setDialog("rename");
  };
  const rename = (): Promise<void> => act("rename_job", { sessionId, name }).then(() => onChange?.(false));
  const remove = async (): Promise<void> => {
    const { kept } = await act("remove_job", { sessionId });
    if (kept.length) toast(kept.join("\n"), "warning");
    onChange?.(true);
  };
  return (
    <>
      <Menu
        label={t(`Actions for ${title}`, `${title} 的操作`)}
        items={[
          (isAtWork(job) || job.state === "interrupted") && {
            label: t("Stop", "停止"),
            icon: "stop",
            run: () => act("stop_job", { sessionId }).catch(toastError),
          },
          !isAtWork(job) &&
            job.state !== "done" && {
              label: t("Resume", "继续"),
              icon: "play",
              run: () => act("resume_job", { sessionId }).catch(toastError),
            },
          { label: t("Rename", "重命名"), icon: "edit", run: askForName },
          !isAtWork(job) && { label: t("Delete", "删除"), icon: "trash", danger: true, run: () => setDialog("delete") },
        ]}
      />
      {dialog === "rename" && (
        <Dialog
          title={t("Rename the job", "重命名任务")}
          onClose={close}
          action={{ label: t("Rename", "重命名"), run: rename }}
        >
          <Field label={t("Name", "名称")}>
            {(ties) => <Input {...ties} value={name} onChange={setName} onFocus={({ target }) => target.select()} />}
          </Field>
        </Dialog>
      )}
      {dialog === "delete" && (
        <Dialog
          title={t(`Delete “${title}”?`, `删除“${title}”？`)}
          onClose={close}
          action={{ label: t("Delete", "删除"), danger: true, run: remove }}
        >
          <p>
            {t(
              "Its conversation is deleted for good. The changes that it made to files stay.",
              "对话将被永久删除，已对文件做出的更改会保留。",
            )}
          </p>
        </Dialog>
      )}
    </>
  );
}
