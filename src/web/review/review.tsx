import "./review.css";
import { memo, type ReactNode, useState } from "react";
import { uniqueKey } from "../../protocol/server-link.ts";
import { Scroller } from "../frame/page.tsx";
import {
  Button,
  baseName,
  Callout,
  type DiffLayout,
  DiffStat,
  Empty,
  Failed,
  Icon,
  Loading,
  plural,
  Segmented,
  Select,
  savedStore,
  t,
  useDebounced,
  useLoad,
  useMedia,
  useStore,
  visible,
} from "../kit/index.ts";
import type { LiveJob } from "../link/live-job.ts";
import { go, to } from "../link/routes.ts";
import { type Comment, isSameLine, savedReview } from "./comments.ts";
import { type ChangedFile, FileCard } from "./file-card.tsx";
import { RewindDialog, turnName } from "./rewind-dialog.tsx";
import { SendDialog } from "./send-dialog.tsx";

const FILES_AT_ONCE = 100;
const EAGER_FILES = 5;
const REFRESH_MS = 500;

const chosenLayout = savedStore<DiffLayout>("diff-layout", "unified");

function FileList({ files }: { files: ChangedFile[] }): ReactNode {
  const show = (place: number): void => {
    document.getElementById(`file-${place}`)?.scrollIntoView();
    document.getElementById(`file-${place}`)?.focus({ preventScroll: true });
  };
  return (
    <nav className="review-files" aria-label={t("Changed files", "已更改的文件")}>
      {files.map((file, place) => (
        <button key={file.path} type="button" title={visible(file.path)} onClick={() => show(place)}>
          <Icon
            name={file.status === "changed" ? "diff" : "file"}
            size={14}
            tone={{ added: "success", deleted: "danger", changed: "neutral" }[file.status]}
          />
          <span className="ama-truncate ama-grow">{visible(baseName(file.path))}</span>
          <DiffStat {...file} />
        </button>
      ))}
    </nav>
  );
}

/** What a job or one of its turns has changed. It is loaded again when `version` changes. */
export const Review = memo(
  ({
    live,
    turn,
    version,
    isRunning,
  }: {
    live: LiveJob;
    turn?: number;
    version: string;
    isRunning: boolean;
  }): ReactNode => {
    const settled = useDebounced(version, REFRESH_MS);
    const turns = useLoad("turns", () => live.request("get_turns"), settled).data?.turns ?? [];
    const { data, error, reload } = useLoad(String(turn), () => live.request("get_changes", { turn }), settled);
    const [saved] = useState(() => savedReview(live.id));
    const { comments } = useStore(saved);
    const [layout, hasRoom] = [useStore(chosenLayout), useMedia("(width >= 700px)")];
    const [dialog, setDialog] = useState<"rewind" | "send">();
    const [limit, setLimit] = useState(FILES_AT_ONCE);
    const all = data?.files ?? [];
    const files = all.slice(0, limit);
    const sum = (key: "added" | "removed"): number => all.reduce((total, file) => total + file[key], 0);

    function setComment(path: string, line: Comment["line"], text: string | undefined): void {
      const others = comments.filter((each) => each.path !== path || !isSameLine(each.line, line));
      const now = text ? [...others, { path, line, text }] : others;
      saved.set({ comments: now, key: now.length ? uniqueKey() : "" });
    }
    const showTurn = (value: string): void =>
      go(value ? to.job(live.id, "changes", value) : to.job(live.id, "changes"), { replace: true });

    return (
      <>
        <div className="review-bar">
          <Select
            aria-label={t("Changes of", "更改范围")}
            value={String(turn ?? "")}
            onChange={showTurn}
            options={[
              ["", t("The whole job", "整个任务")],
              ...turns.toReversed().map((each) => [String(each.turn), turnName(each)] as const),
            ]}
          />
          <span className="review-sum ama-row ama-faint">
            {all.length > 0 && plural(all.length, "file", "个文件")}
            <DiffStat added={sum("added")} removed={sum("removed")} />
          </span>
          {hasRoom && (
            <Segmented
              label={t("Layout", "布局")}
              value={layout}
              onChange={chosenLayout.set}
              options={[
                ["unified", t("Unified", "合并")],
                ["split", t("Side by side", "并排")],
              ]}
            />
          )}
          <Button icon="rewind" disabled={isRunning || !turns.length} onClick={() => setDialog("rewind")}>
            {t("Rewind…", "回退…")}
          </Button>
          {comments.length > 0 && (
            <Button className="review-send" look="primary" icon="comment" onClick={() => setDialog("send")}>
              {t(`Send ${plural(comments.length, "comment", "")}`, `发送 ${comments.length} 条评论`)}
            </Button>
          )}
        </div>
        <div className="job-body">
          {files.length > 1 && <FileList files={files} />}
          <Scroller className="review-diffs" label={t("Diffs", "差异")}>
            <div className="ama-stack">
              {!data && (error ? <Failed error={error} retry={reload} /> : <Loading />)}
              {Boolean(data?.gaps.length) && <Callout tone="warning">{data?.gaps.join("\n")}</Callout>}
              {data && !files.length && (
                <Empty icon="diff" title={t("No file has changed", "没有文件被更改")}>
                  {t(
                    "What edits and commands change shows here, for you to comment on.",
                    "编辑和命令造成的更改会显示在这里，供你评论。",
                  )}
                </Empty>
              )}
              {files.map((file, place) => (
                <FileCard
                  key={`${turn} ${file.path}`}
                  id={`file-${place}`}
                  file={file}
                  layout={hasRoom ? layout : "unified"}
                  lazy={place >= EAGER_FILES}
                  comments={comments.filter(({ path }) => path === file.path)}
                  onComment={(line, text) => setComment(file.path, line, text)}
                  fetchDiff={async () => (await live.request("get_changes", { turn, path: file.path })).files[0]?.diff}
                />
              ))}
              {all.length > limit && (
                <Button onClick={() => setLimit(limit + FILES_AT_ONCE)}>{t("Show more files", "显示更多文件")}</Button>
              )}
              {data && data.more > 0 && (
                <Callout>
                  {t(
                    `${data.more} more files have changed, and are not listed.`,
                    `另有 ${data.more} 个文件已更改，未列出。`,
                  )}
                </Callout>
              )}
            </div>
          </Scroller>
        </div>
        {dialog === "rewind" && (
          <RewindDialog
            live={live}
            turns={turns}
            initial={turn ?? turns.length}
            onDone={() => showTurn("")}
            onClose={() => setDialog(undefined)}
          />
        )}
        {dialog === "send" && (
          <SendDialog
            live={live}
            saved={saved}
            onRemove={({ path, line }) => setComment(path, line, undefined)}
            onClose={() => setDialog(undefined)}
          />
        )}
      </>
    );
  },
);
