// Markdown's tokens become elements from a fixed list. No text is ever read as HTML, and no address is fetched.
import markdownIt, { type Env, type Token } from "markdown-it";
import { createElement, memo, type ReactNode, useMemo } from "react";
import { inert } from "../../system/text.ts";
import { Code, inOrder, Output } from "./code.tsx";
import { Diff } from "./diff.tsx";
import { t } from "./language.ts";

/** A longer text is shown as it is. */
const MAX_CHARS = 100_000;
const PLAIN_TAGS = /^(?:p|ul|li|blockquote|em|strong|s|thead|tbody|tr)$/;

const parser = markdownIt({ html: false, linkify: true, breaks: true });
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

parser.core.ruler.push("task boxes", ({ tokens }) => {
  for (const [place, { children }] of tokens.entries()) {
    const first = tokens[place - 2]?.type === "list_item_open" && children?.[0];
    if (first && first.type === "text")
      first.content = first.content.replace(/^\[([ x])\] /i, (_, mark) => (mark === " " ? "☐ " : "☑ "));
  }
});

function link(address: unknown, children: ReactNode): ReactNode {
  const url = URL.parse(String(address));
  if (!url || !/^(?:https?|mailto):$/.test(url.protocol)) return children;
  return (
    <a href={url.href} title={url.href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function around(token: Token, children: ReactNode): ReactNode {
  const { tag, hidden } = token;
  if (tag === "a") return link(token.attrGet("href"), children);
  if (tag === "ol") return <ol start={Number(token.attrGet("start") ?? 1)}>{children}</ol>;
  // They rank below the page's own headings.
  if (/^h\d$/.test(tag))
    return createElement("div", { role: "heading", "aria-level": 2, "data-large": tag < "h3" || undefined }, children);
  if (tag === "table")
    return createElement(
      "div",
      { className: "ama-scroll", tabIndex: 0 },
      <table className="ama-table">{children}</table>,
    );
  if (tag === "th" || tag === "td")
    return createElement(
      tag,
      { style: { textAlign: /right|center/.exec(String(token.attrGet("style")))?.[0] } },
      children,
    );
  return !hidden && PLAIN_TAGS.test(tag) ? createElement(tag, null, children) : children;
}

function leaf(token: Token): ReactNode {
  const { type, content, info, children } = token;
  if (type === "inline") return draw(children ?? []);
  if (type === "code_inline") return <code>{content}</code>;
  if (type === "softbreak" || type === "hardbreak") return <br />;
  if (type === "hr") return <hr />;
  if (type === "image") return link(token.attrGet("src"), `[${t("image", "图片")}${content && `: ${content}`}]`);
  if (type !== "fence" && type !== "code_block") return content;
  const [language] = info.trim().split(/\s/);
  if (language !== "diff" || !/^@@ -\d/m.test(content)) return <Code text={content} language={language} />;
  return (
    <div className="ama-code">
      <Diff text={content} />
    </div>
  );
}

function draw(tokens: Token[]): ReactNode {
  const open: { token: Token; siblings: ReactNode[] }[] = [];
  let nodes: ReactNode[] = [];
  for (const token of tokens) {
    const opener = token.nesting < 0 ? open.pop() : undefined;
    if (opener) {
      opener.siblings.push(around(opener.token, inOrder(nodes)));
      nodes = opener.siblings;
    } else if (token.nesting > 0) {
      open.push({ token, siblings: nodes });
      nodes = [];
    } else nodes.push(leaf(token));
  }
  return inOrder(nodes);
}

interface BlockProps {
  line: number;
  source: string;
  tokens: Token[];
}

/** While a text streams in, only its last block is drawn again. */
const Block = memo(
  ({ tokens }: BlockProps) => draw(tokens),
  (before, now) => before.source === now.source,
);

function blocksOf(text: string): BlockProps[] {
  const lines = text.split("\n");
  const blocks: BlockProps[] = [];
  const found: Env = {};
  for (const token of parser.parse(text, found)) {
    const { level, nesting, map } = token;
    if (level > 0 || nesting < 0 || !map) blocks.at(-1)?.tokens.push(token);
    // A link's address may be given further down.
    else
      blocks.push({ line: map[0], source: found.references ? text : lines.slice(...map).join("\n"), tokens: [token] });
  }
  return blocks;
}

export function Markdown({ text }: { text: string }): ReactNode {
  const blocks = useMemo(() => (text.length > MAX_CHARS ? undefined : blocksOf(inert(text))), [text]);
  if (!blocks) return <Output text={text} />;
  return (
    <div className="ama-markdown">
      {blocks.map((block) => (
        <Block key={block.line} {...block} />
      ))}
    </div>
  );
}
