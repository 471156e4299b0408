import TurndownService from "turndown";

/** The part of the DOM that the rules use. */
interface Node {
  nodeName: string;
  textContent: string;
  parentNode: Node | null;
  firstElementChild: Node | null;
  childElementCount: number;
  querySelector(selector: string): Node | null | undefined;
  getAttribute(name: string): string | null;
}

function converterFor(base: string): TurndownService {
  const converter = new TurndownService({ headingStyle: "atx", hr: "---", emDelimiter: "*" });
  // The reader is a model, which needs `snake_case` as it was written.
  converter.escape = (text) => text;
  const rule = (filter: string[], replacement: (content: string, node: Node) => string): void =>
    void converter.addRule(filter.join(), {
      filter: (node: Node) => filter.includes(node.nodeName.toLowerCase()),
      replacement,
    });
  const address = (given: string | null): string | undefined => {
    const url = given && !given.startsWith("#") ? URL.parse(given, base) : undefined;
    return url && /^(?:https?|mailto):$/.test(url.protocol) ? url.href : undefined;
  };
  const counts = new Map<Node | null, number>();
  const positionIn = (parent: Node | null): number => {
    const position = counts.get(parent) ?? 0;
    counts.set(parent, position + 1);
    return position;
  };
  const flat = (text: string): string => text.replace(/\s+/g, " ").trim();

  rule(["title"], (content) => `Title: ${flat(content)}\n\n`);
  rule(["a"], (content, node) => {
    const href = address(node.getAttribute("href"));
    return href && content.trim() ? `[${flat(content)}](${href})` : content;
  });
  rule(["img"], (_content, node) => {
    const alt = flat(node.getAttribute("alt") ?? "");
    return alt && `![${alt}](${address(node.getAttribute("src")) ?? ""})`;
  });
  rule(["pre"], (_content, node) => {
    const classes = `${node.getAttribute("class")} ${node.firstElementChild?.getAttribute("class")}`;
    const fence = node.textContent.includes("```") ? "~~~~" : "```";
    return `\n\n${fence}${/\blang(?:uage)?-([\w+#]+)/.exec(classes)?.[1] ?? ""}\n${node.textContent.trimEnd()}\n${fence}\n\n`;
  });
  rule(["li"], (content, { parentNode: list }) => {
    const mark = list?.nodeName === "OL" ? `${(Number(list.getAttribute("start")) || 1) + positionIn(list)}. ` : "- ";
    return `${mark}${content.trim().replace(/\n(?=.)/g, `\n${" ".repeat(mark.length)}`)}\n`;
  });
  // A row that holds code or another table is layout, whose lines would be lost in a cell.
  const layoutRows = new Map<Node | null, boolean>();
  const isLayout = (row: Node | null): boolean => {
    if (!layoutRows.has(row)) layoutRows.set(row, Boolean(row?.querySelector("pre, table")));
    return layoutRows.get(row) === true;
  };
  rule(["th", "td"], (content, { parentNode: row }) =>
    isLayout(row) ? `\n\n${content}\n\n` : ` ${flat(content).replaceAll("|", "\\|")} |`,
  );
  rule(["tr"], (content, row) => {
    if (isLayout(row)) return content;
    const isFirst = positionIn(row.parentNode?.parentNode ?? null) === 0;
    return `|${content}\n${isFirst ? `|${"---|".repeat(row.childElementCount)}\n` : ""}`;
  });
  rule(["thead", "tbody", "tfoot"], (content) => content);
  return converter;
}

/** A page as Markdown, with its links made absolute. */
export function toMarkdown(html: string, url: string): string {
  const declaredBase = /<base\s[^>]{0,200}?href=["']([^"']+)/i.exec(html.slice(0, 10_000))?.[1];
  return converterFor(URL.parse(declaredBase ?? "", url)?.href ?? url)
    .turndown(html)
    .trim();
}
