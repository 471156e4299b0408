import { printable } from "../ansi.ts";

export type Inline =
  | { type: "text" | "code"; text: string }
  | { type: "strong" | "emphasis" | "strike"; children: Inline[] }
  | { type: "link"; href: string; children: Inline[] };

export type Alignment = "left" | "center" | "right";

export type Block =
  | { type: "paragraph"; children: Inline[] }
  | { type: "heading"; level: number; children: Inline[] }
  | { type: "code"; language: string; text: string }
  | { type: "quote"; blocks: Block[] }
  /** `start` is absent in a list without numbers. */
  | { type: "list"; start?: number; items: { checked?: boolean; blocks: Block[] }[] }
  /** The first row is the head. */
  | { type: "table"; align: Alignment[]; rows: Inline[][][] }
  | { type: "rule" };

/** What Bun's parser gives, in the shape of React elements. */
type Node = string | Element;
interface Element {
  type: string;
  props: Partial<Record<"href" | "src" | "alt" | "language", string>> & {
    children?: Node[];
    start?: number;
    checked?: boolean;
    align?: Alignment;
  };
}

/** What is nested deeper is shown as plain text. */
const MAX_DEPTH = 12;
const BLOCK_TAG = /^(?:p|h[1-6]|pre|blockquote|[ou]l|table|hr)$/;
const SPANS: Readonly<Record<string, "strong" | "emphasis" | "strike">> = {
  strong: "strong",
  em: "emphasis",
  del: "strike",
};

const childrenOf = (node: Node): Node[] => (typeof node === "string" ? [] : (node.props.children ?? []));
const elementsOf = (node: Node): Element[] => childrenOf(node).filter((child) => typeof child !== "string");

/** An entity such as `&#27;` becomes a control only in parsing, so the text is made printable afterwards. */
function textIn(root: Node): string {
  let text = "";
  for (let stack = [root], node = stack.pop(); node !== undefined; node = stack.pop()) {
    if (typeof node === "string") text += node;
    else for (const child of childrenOf(node).toReversed()) stack.push(child);
  }
  return printable(text);
}

function toInline(node: Node, depth: number): Inline {
  if (typeof node === "string" || depth > MAX_DEPTH) return { type: "text", text: textIn(node) };
  const { type, props } = node;
  const children = inlinesOf(node, depth + 1);
  if (SPANS[type]) return { type: SPANS[type], children };
  if (type === "a") return { type: "link", href: printable(props.href ?? ""), children };
  if (type === "img")
    return { type: "link", href: printable(props.src ?? ""), children: [toInline(props.alt || "image", depth)] };
  return { type: type === "code" ? "code" : "text", text: type === "br" ? "\n" : textIn(node) };
}

const inlinesOf = (node: Node, depth = 0): Inline[] => childrenOf(node).map((child) => toInline(child, depth));

function toBlock(node: Element, depth: number): Block {
  const { type, props } = node;
  if (type === "hr") return { type: "rule" };
  if (type === "pre") return { type: "code", language: props.language ?? "", text: textIn(node).replace(/\n$/, "") };
  if (type === "blockquote") return { type: "quote", blocks: blocksOf(node, depth + 1) };
  if (type === "ul" || type === "ol") {
    const items = elementsOf(node).map((item) => ({ checked: item.props.checked, blocks: blocksOf(item, depth + 1) }));
    return { type: "list", start: type === "ol" ? (props.start ?? 1) : undefined, items };
  }
  if (type === "table") {
    const rows = elementsOf(node).flatMap(elementsOf).map(elementsOf);
    const align = (rows[0] ?? []).map((cell) => cell.props.align ?? "left");
    return { type: "table", align, rows: rows.map((cells) => cells.map((cell) => inlinesOf(cell))) };
  }
  const children = inlinesOf(node);
  return type === "p" ? { type: "paragraph", children } : { type: "heading", level: Number(type[1]), children };
}

function blocksOf(parent: Element, depth: number): Block[] {
  if (depth > MAX_DEPTH) return [{ type: "paragraph", children: [{ type: "text", text: textIn(parent) }] }];
  const blocks: Block[] = [];
  // The text of a tight list's item has no paragraph around it.
  let bare: Inline[] | undefined;
  for (const node of childrenOf(parent)) {
    if (typeof node !== "string" && BLOCK_TAG.test(node.type)) {
      blocks.push(toBlock(node, depth));
      bare = undefined;
    } else if (bare) bare.push(toInline(node, 0));
    else {
      bare = [toInline(node, 0)];
      blocks.push({ type: "paragraph", children: bare });
    }
  }
  return blocks;
}

/** GitHub's Markdown, as blocks. HTML stays text, and escape sequences are dropped. */
export function parseMarkdown(source: string): Block[] {
  const root = Bun.markdown.react(printable(source), undefined, { noHtmlBlocks: true, noHtmlSpans: true });
  return blocksOf(root as unknown as Element, 0);
}
