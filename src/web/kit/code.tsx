import { createElement, Fragment, memo, type ReactNode, useMemo, useState } from "react";
import { inert } from "../../system/text.ts";
import { createTokenizer, type Token } from "../../tui/tokens.ts";
import { CopyButton } from "./button.tsx";
import { Chunks } from "./chunks.tsx";
import { plural, visible } from "./format.ts";
import { t } from "./language.ts";

const OUTPUT_LINES = 12;
const OUTPUT_CHARS = 2000;

/** Siblings that never change places, and so need no keys. */
export const inOrder = (nodes: ReactNode[]): ReactNode => createElement(Fragment, null, ...nodes);

export const drawTokens = (tokens: Token[]): ReactNode =>
  inOrder(
    tokens.map(({ text, role }) => (role ? createElement("span", { className: `ama-token-${role}` }, text) : text)),
  );

const Lines = memo(({ text, language }: { text: string; language: string }): ReactNode => {
  const tokensOf = createTokenizer(language);
  return tokensOf ? inOrder(text.split("\n").flatMap((line) => [drawTokens(tokensOf(line)), "\n"])) : `${text}\n`;
});

function Block({ lines, language = "" }: { lines: string[]; language?: string }): ReactNode {
  return (
    <pre>
      <Chunks
        count={lines.length}
        draw={(from, to) => <Lines text={lines.slice(from, to).join("\n")} language={language} />}
      />
    </pre>
  );
}

/** `language` is a name or a path. */
export function Code({ text, language }: { text: string; language?: string }): ReactNode {
  const lines = useMemo(() => visible(text.replaceAll("\r\n", "\n").replace(/\n$/, "")).split("\n"), [text]);
  return (
    <div className="ama-code">
      <Block lines={lines} language={language} />
      <CopyButton text={inert(text)} />
    </div>
  );
}

/** What a program printed, as a terminal would leave it. Only its end shows until the rest is asked for. */
export function Output({ text }: { text: string }): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const lines = useMemo(
    () =>
      text
        .trimEnd()
        .split("\n")
        .map((line) => inert(line.split("\r").findLast(Boolean) ?? "")),
    [text],
  );
  const end = lines.slice(-OUTPUT_LINES).join("\n");
  const isCut = lines.length > OUTPUT_LINES || end.length > OUTPUT_CHARS;
  const all = plural(lines.length, "line", "行");
  return (
    <div className="ama-code ama-output">
      {isCut && (
        <button type="button" className="ama-more" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? t("Show only the end", "只显示末尾") : t(`Show all (${all})`, `显示全部（${all}）`)}
        </button>
      )}
      <Block lines={isWhole ? lines : [end.slice(-OUTPUT_CHARS)]} />
    </div>
  );
}
