import { memo, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import type { Item } from "../../protocol/shapes.ts";
import { head, inert } from "../../system/text.ts";
import { Scroller } from "../frame/page.tsx";
import { Button, Callout, Empty, Icon, Markdown, plural, Spinner, t, useAction } from "../kit/index.ts";
import type { LiveJob, Shown } from "../link/live-job.ts";
import { CallRow } from "./call-row.tsx";

/** As many are drawn at first, and as many more at each step back, so that a long conversation costs what a short one does. */
const ROWS = 40;
const AWAY_PX = 120;
const PROMPT_CHARS = 1200;
const SPOKEN_CHARS = 600;

type Of<K extends Item["kind"]> = Extract<Item, { kind: K }>;

function Prompt({ text, images, origin }: Of<"prompt">): ReactNode {
  const [isWhole, setWhole] = useState(text.length <= PROMPT_CHARS);
  return (
    <div className="prompt">
      <span className={origin ? "ama-faint" : "ama-unseen"}>{origin ? `${origin}\n` : t("You: ", "你：")}</span>
      {inert(isWhole ? text : `${head(text, PROMPT_CHARS)}…`)}
      {images > 0 && (
        <span className="ama-row ama-faint">
          <Icon name="image" size={14} />
          {plural(images, "image", "张图片")}
        </span>
      )}
      {!isWhole && (
        <Button small onClick={() => setWhole(true)}>
          {t("Show all", "显示全部")}
        </Button>
      )}
    </div>
  );
}

function Reply({ thinking, text, streaming }: Of<"reply">): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (!thinking && !text) return null;
  return (
    <div className="reply" aria-busy={streaming}>
      {thinking && (
        <button type="button" className="step" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Icon name="spark" size={14} />
          {streaming && !text ? t("Thinking…", "思考中…") : t("Thinking", "思考过程")}
          <Icon name="right" size={14} className="step-arrow" />
        </button>
      )}
      {isOpen && (
        <div className="reply-thinking">
          <Markdown text={thinking} />
        </div>
      )}
      {text && <Markdown text={text} />}
    </div>
  );
}

const Row = memo(({ item, cwd, isAsking }: { item: Item; cwd: string; isAsking: boolean }): ReactNode => {
  if (item.kind === "prompt") return <Prompt {...item} />;
  if (item.kind === "reply") return <Reply {...item} />;
  if (item.kind === "call") return <CallRow call={item} cwd={cwd} isAsking={isAsking} />;
  if (item.level === "info") return <p className="notice">{inert(item.message)}</p>;
  return <Callout tone={item.level === "error" ? "danger" : "warning"}>{inert(item.message)}</Callout>;
});

export function Transcript({
  live,
  shown: { items, first, hasEarlier, view },
}: {
  live: LiveJob;
  shown: Shown;
}): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const top = useRef<HTMLDivElement>(null);
  // The number of the first row while the reader is away from the end. At the end, old rows go as new ones come.
  const [heldFrom, setHeldFrom] = useState<number>();
  const [isAway, setAway] = useState(false);
  const { busy, error, run } = useAction();
  const latest = first + Math.max(0, items.length - ROWS);
  const from = Math.max(first, Math.min(heldFrom ?? latest, latest));
  const hasMore = from > first || hasEarlier;

  const showEarlier = (): Promise<void> =>
    run(async () => {
      if (from - first < ROWS && hasEarlier) await live.fetchEarlier();
      setHeldFrom(from - ROWS);
    });
  const onTopNear = useEffectEvent(() => void showEarlier());
  // Each new first row is watched afresh, since the top may never have left the screen.
  const watched = hasMore && isAway && !busy && !error ? from : undefined;
  useEffect(() => {
    if (watched === undefined || !top.current) return;
    const observer = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && onTopNear(), {
      root: scroller.current,
      rootMargin: "400px",
    });
    observer.observe(top.current);
    return () => observer.disconnect();
  }, [watched]);

  // It is laid out from the bottom, so it follows what is added by itself, and `scrollTop` counts down from 0.
  const onScroll = (): void => {
    const isAwayNow = (scroller.current?.scrollTop ?? 0) < -AWAY_PX;
    if (isAwayNow === isAway) return;
    setAway(isAwayNow);
    setHeldFrom(isAwayNow ? from : undefined);
  };

  const asking = view.requests.map((request) =>
    request.type === "permission_request" ? request.context.toolCallId : request.toolCallId,
  );
  const last = items.at(-1);
  const isLastBusy =
    (last?.kind === "call" && !last.end) || (last?.kind === "reply" && last.streaming && (last.text || last.thinking));
  const lastReply = view.items.findLast((item): item is Of<"reply"> => item.kind === "reply" && !item.streaming);
  return (
    <div className="transcript">
      <Scroller ref={scroller} className="transcript-scroller" label={t("Conversation", "对话")} onScroll={onScroll}>
        <div className="transcript-rows">
          {hasMore && (
            <div ref={top} className="transcript-earlier">
              <Button look="quiet" small busy={busy} onClick={showEarlier}>
                {t("Show earlier messages", "显示更早的消息")}
              </Button>
            </div>
          )}
          {error && <Callout tone="danger">{error}</Callout>}
          {!items.length && (
            <Empty icon="comment" title={t("Nothing has been said yet", "还没有消息")}>
              {t("Write below what it should do.", "在下方写下要它做的事。")}
            </Empty>
          )}
          {items.slice(from - first).map((item, at) => {
            const number = from + at;
            return (
              <Row
                key={number}
                item={item}
                cwd={view.state?.cwd ?? ""}
                isAsking={item.kind === "call" && asking.includes(item.toolCallId)}
              />
            );
          })}
          {view.state?.running && !view.requests.length && !isLastBusy && (
            <p className="step">
              <Spinner size={14} tone="accent" />
              {t("Working…", "处理中…")}
            </p>
          )}
        </div>
      </Scroller>
      {isAway && (
        <Button
          className="transcript-latest"
          icon="arrowDown"
          label={t("Go to the latest", "回到最新")}
          onClick={() => scroller.current?.scrollTo({ top: 0 })}
        />
      )}
      <p className="ama-unseen" aria-live="polite">
        {head(lastReply?.text ?? "", SPOKEN_CHARS)}
      </p>
    </div>
  );
}
