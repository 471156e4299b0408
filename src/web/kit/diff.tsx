import { createElement, type KeyboardEvent, type ReactNode, useMemo, useState } from "react";
import { createTokenizer, type Token } from "../../tui/tokens.ts";
import { Chunks } from "./chunks.tsx";
import { drawTokens, inOrder } from "./code.tsx";
import { changedPart, type DiffLine, pairsOf, parseDiff } from "./diff-lines.ts";
import { plural, visible } from "./format.ts";
import { t } from "./language.ts";

const MAX_LINE_CHARS = 10_000;
const SIGNS = { added: "+", removed: "−", same: "", heading: "" };

export type DiffLayout = "unified" | "split";

interface DiffProps {
  text: string;
  /** Says which language it is in. */
  path?: string;
  layout?: DiffLayout;
  /** The lines that show until the rest is asked for. */
  fold?: number;
  /** Not even its start is drawn until it is near the screen. */
  lazy?: boolean;
  /** Makes each line's number a button. */
  onComment?(line: DiffLine): void;
  /** What goes under a line. */
  under?(line: DiffLine): ReactNode;
}

function between(tokens: Token[], from: number, to: number): ReactNode {
  let at = 0;
  const cut = tokens.map(({ text, role }) => {
    const start = at;
    at += text.length;
    return { text: visible(text.slice(Math.max(0, from - start), Math.max(0, to - start))), role };
  });
  return drawTokens(cut.filter(({ text }) => text));
}

function contentOf(line: DiffLine, tokens: Token[]): ReactNode {
  const beyond = line.text.length - MAX_LINE_CHARS;
  if (beyond > 0)
    return inOrder([
      between(tokens, 0, MAX_LINE_CHARS),
      createElement("mark", null, ` … ${plural(beyond, "more character", "个字符未显示")}`),
    ]);
  const [from, to] = changedPart(line) ?? [0, 0];
  const marked = from < to && <mark>{between(tokens, from, to)}</mark>;
  return inOrder([between(tokens, 0, from), marked, between(tokens, to, line.text.length)]);
}

/** A diff is one stop for Tab, and the arrows go from line to line. */
function moveByArrow(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const buttons = [
    ...(event.currentTarget.closest(".ama-diff")?.querySelectorAll<HTMLElement>("button.ama-diff-numbers") ?? []),
  ];
  if (!step) return;
  event.preventDefault();
  buttons[buttons.indexOf(event.currentTarget) + step]?.focus();
}

export function Diff({ text, path = "", layout = "unified", fold, lazy, onComment, under }: DiffProps): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const lines = useMemo(() => parseDiff(text), [text]);
  const pairs = useMemo(() => (layout === "split" ? pairsOf(lines) : undefined), [lines, layout]);
  const first = lines.find(({ kind }) => kind !== "heading");
  const all = (pairs ?? lines).length;
  const count = fold && !isWhole && all > fold * 1.5 ? fold : all;

  function drawRows(from: number, to: number): ReactNode {
    const [oldTokens, newTokens] = [createTokenizer(path), createTokenizer(path)];
    const cell = (line: DiffLine | undefined, sides: ("old" | "now")[]): ReactNode => {
      if (!line) return <div className="ama-diff-line" />;
      const isOld = line.kind === "removed" || !sides.includes("now");
      const tokens = (isOld ? oldTokens : newTokens)?.(line.text) ?? [{ text: line.text }];
      const numbers = sides.map((side) => <span key={side} data-number={line[side]} />);
      const label =
        line.kind === "removed"
          ? t(`Comment on removed line ${line.old}`, `评论已删除的第 ${line.old} 行`)
          : t(`Comment on line ${line.now}`, `评论第 ${line.now} 行`);
      return (
        <div className="ama-diff-line" data-kind={line.kind}>
          {onComment ? (
            <button
              type="button"
              className="ama-diff-numbers"
              aria-label={label}
              tabIndex={line === first ? 0 : -1}
              onKeyDown={moveByArrow}
              onClick={() => onComment(line)}
            >
              {numbers}
            </button>
          ) : (
            <span className="ama-diff-numbers">{numbers}</span>
          )}
          <span className="ama-diff-sign">{SIGNS[line.kind]}</span>
          <span className="ama-diff-text">{contentOf(line, tokens)}</span>
        </div>
      );
    };
    const row = (left: DiffLine | undefined, right: DiffLine | undefined): ReactNode[] => {
      if (left?.kind === "heading")
        return [createElement("div", { className: "ama-diff-heading" }, visible(left.text))];
      const cells = pairs
        ? createElement("div", { className: "ama-diff-pair" }, cell(left, ["old"]), cell(right, ["now"]))
        : cell(left, ["old", "now"]);
      return [cells, left && under?.(left), right && right !== left && under?.(right)];
    };
    return inOrder(
      pairs
        ? pairs.slice(from, to).flatMap((pair) => row(...pair))
        : lines.slice(from, to).flatMap((line) => row(line, line)),
    );
  }

  return (
    <div className="ama-diff">
      <Chunks count={count} lazy={lazy} draw={drawRows} />
      {count < all && (
        <button type="button" className="ama-more" onClick={() => setWhole(true)}>
          {t(`Show ${all - count} more lines`, `显示其余 ${all - count} 行`)}
        </button>
      )}
    </div>
  );
}

export const DiffStat = ({ added, removed }: { added: number; removed: number }): ReactNode => (
  <span className="ama-diff-stat">
    {added > 0 && <span data-tone="success">+{added}</span>}
    {removed > 0 && <span data-tone="danger">−{removed}</span>}
  </span>
);
