import { type ReactNode, useState } from "react";
import type { Data } from "../../protocol/responses.ts";
import {
  Badge,
  Button,
  CopyButton,
  Diff,
  type DiffLayout,
  type DiffLine,
  DiffStat,
  Icon,
  TextArea,
  t,
  useAction,
  visible,
} from "../kit/index.ts";
import { type Comment, isSameLine, placeOf } from "./comments.ts";

export type ChangedFile = Data<"get_changes">["files"][number];

function CommentForm({
  initial,
  onSave,
  onCancel,
}: {
  initial: string;
  onSave(text: string): void;
  onCancel(): void;
}): ReactNode {
  const [text, setText] = useState(initial);
  return (
    <form
      className="comment"
      onSubmit={(event) => {
        event.preventDefault();
        if (text.trim()) onSave(text.trim());
      }}
    >
      <TextArea
        autoFocus
        rows={2}
        aria-label={t("Comment", "评论")}
        placeholder={t("What should change here?", "这里应该怎么改？")}
        value={text}
        onChange={setText}
      />
      <footer className="ama-row">
        <Button small onClick={onCancel}>
          {t("Cancel", "取消")}
        </Button>
        <Button small type="submit" look="primary" disabled={!text.trim()}>
          {t("Add the comment", "添加评论")}
        </Button>
      </footer>
    </form>
  );
}

interface FileCardProps {
  file: ChangedFile;
  id: string;
  layout: DiffLayout;
  lazy: boolean;
  /** This file's. */
  comments: Comment[];
  onComment(line: Comment["line"], text: string | undefined): void;
  fetchDiff(): Promise<string | undefined>;
}

export function FileCard({ file, id, layout, lazy, comments, onComment, fetchDiff }: FileCardProps): ReactNode {
  const [isOpen, setOpen] = useState(true);
  const [editing, setEditing] = useState<Comment["line"]>();
  const [fetched, setFetched] = useState<string>();
  const { busy, error, run } = useAction();
  const diff = file.diff ?? fetched;

  function under(line: DiffLine): ReactNode {
    if (!editing && !comments.length) return null;
    const place = placeOf(line);
    const comment = comments.find((each) => isSameLine(each.line, place));
    const save = (text: string): void => {
      onComment(place, text);
      setEditing(undefined);
    };
    if (editing && isSameLine(editing, place))
      return <CommentForm initial={comment?.text ?? ""} onSave={save} onCancel={() => setEditing(undefined)} />;
    return (
      comment && (
        <div className="comment">
          <div className="comment-text">
            <Icon name="comment" size={14} tone="accent" />
            <p className="ama-grow">{comment.text}</p>
            <Button
              look="quiet"
              small
              icon="edit"
              label={t("Edit the comment", "编辑评论")}
              onClick={() => setEditing(place)}
            />
            <Button
              look="quiet"
              small
              icon="trash"
              label={t("Delete the comment", "删除评论")}
              onClick={() => onComment(place, undefined)}
            />
          </div>
        </div>
      )
    );
  }

  return (
    <article id={id} className="file" aria-label={visible(file.path)} tabIndex={-1}>
      <header className="ama-row">
        <button type="button" className="ama-row" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Icon name="right" size={14} className="step-arrow" />
          <span className="ama-mono ama-truncate">{visible(file.path)}</span>
        </button>
        <CopyButton text={file.path} />
        <span className="ama-grow" />
        {file.status === "added" && <Badge tone="success">{t("New", "新增")}</Badge>}
        {file.status === "deleted" && <Badge tone="danger">{t("Deleted", "已删除")}</Badge>}
        <DiffStat {...file} />
      </header>
      {isOpen && file.notes.length > 0 && <p className="file-note">{file.notes.join("; ")}</p>}
      {isOpen &&
        (diff ? (
          <Diff
            text={diff}
            path={file.path}
            layout={file.status === "changed" ? layout : "unified"}
            lazy={lazy}
            under={under}
            onComment={(line) => setEditing(placeOf(line))}
          />
        ) : file.omitted === "room" ? (
          <div className="file-note">
            <Button small busy={busy} onClick={() => run(() => fetchDiff().then(setFetched))}>
              {t("Load the diff", "加载差异")}
            </Button>
            {error}
          </div>
        ) : (
          <p className="file-note">
            {file.omitted
              ? t("It is binary or too large, and is not shown.", "二进制文件或文件过大，未显示内容。")
              : t("No line differs.", "没有行发生变化。")}
          </p>
        ))}
    </article>
  );
}
