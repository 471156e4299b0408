import { type ReactNode, useState } from "react";
import { sendPrompt } from "../composer/submit.ts";
import { Button, Dialog, Field, TextArea, t, useStore, visible } from "../kit/index.ts";
import type { LiveJob } from "../link/live-job.ts";
import { go, to } from "../link/routes.ts";
import { type Comment, promptOf, type SavedReview } from "./comments.ts";

/** It lists every comment, also those whose lines have changed since, and so are in no diff. */
export function SendDialog({
  live,
  saved,
  onRemove,
  onClose,
}: {
  live: LiveJob;
  saved: SavedReview;
  onRemove(comment: Comment): void;
  onClose(): void;
}): ReactNode {
  const { comments, key } = useStore(saved);
  const [overall, setOverall] = useState("");
  async function send(): Promise<void> {
    await sendPrompt(live, { text: promptOf(comments, overall), pictures: [], key, delivery: "follow_up" });
    saved.set({ comments: [], key: "" });
    go(to.job(live.id));
  }
  return (
    <Dialog
      title={t("Send your review", "发送审阅意见")}
      onClose={onClose}
      action={{ label: t("Send as one prompt", "合并为一条消息发送"), disabled: !comments.length, run: send }}
    >
      <Field label={t("Overall (optional)", "总体意见（可选）")}>
        {(ties) => <TextArea {...ties} rows={2} value={overall} onChange={setOverall} />}
      </Field>
      <ul className="rewind-files ama-card page-list">
        {comments.map((comment) => (
          <li key={JSON.stringify([comment.path, comment.line])} className="ama-row">
            <div className="ama-grow">
              <p className="ama-faint ama-truncate">{`${visible(comment.path)}:${comment.line.number}`}</p>
              {comment.text}
            </div>
            <Button
              look="quiet"
              small
              icon="trash"
              label={t("Delete the comment", "删除评论")}
              onClick={() => onRemove(comment)}
            />
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
