import { isRecord } from "../records.ts";

export interface FrontMatter {
  /** Keys are in lower case. Empty when the text has no front matter. */
  fields: Record<string, unknown>;
  body: string;
  /** The number of its last line. Zero when there is none. */
  end: number;
}

const OPENING = /^---+[ \t]*$/;
const CLOSING = /^(?:---+|\.\.\.)[ \t]*$/;
const KEY = /^["']?([A-Za-z_][\w-]*)["']?[ \t]*[:：](?!\/\/)[ \t]*(.*)$/s;
const isRemark = (line: string): boolean => /^\s*(?:#.*|<!--.*-->\s*)?$/.test(line);

export const linesOf = (source: string): string[] => source.replace(/^\ufeff/, "").split(/\r\n?|\n/);

/** One key's value: as YAML where it is that, and otherwise as the words that were typed. */
function readValue(first: string, rest: string[]): unknown {
  const typed = [first, ...rest.filter((line) => !isRemark(line))]
    .map((line) => line.trim())
    .join(" ")
    .trim();
  // In prose, " #12" is no comment and "*.ts" no alias.
  const isProse = first !== "" && !/^["'[{|>]|^\S+(?:\s+#\s.*)?$/.test(first);
  if (isProse) return typed.replace(/\s#\s.*/s, "").trimEnd();
  try {
    const yaml = [`value: ${first}`, ...rest.map((line) => line.replace(/^\t+/, (tabs) => "  ".repeat(tabs.length)))];
    const parsed: unknown = Bun.YAML.parse(yaml.join("\n"));
    if (isRecord(parsed) && Object.keys(parsed).length === 1) return parsed.value;
  } catch {
    // Such as `argument-hint: [file] [line]`.
  }
  return /^[|>][+-]?$/.test(first) ? typed.slice(first.length).trim() : typed;
}

function readFields(lines: string[]): Record<string, unknown> {
  const indent = /^\s*/.exec(lines.find((line) => !isRemark(line)) ?? "")?.[0] ?? "";
  const groups = new Map<string, { first: string; rest: string[] }>();
  let current: string[] = [];
  for (const indented of lines) {
    const line = indented.startsWith(indent) ? indented.slice(indent.length) : indented;
    const [, key, first = ""] = KEY.exec(line.trimEnd()) ?? [];
    if (key === undefined) {
      current.push(line);
      continue;
    }
    if (groups.has(key.toLowerCase())) throw new Error(`Its front matter gives "${key}" twice.`);
    current = [];
    groups.set(key.toLowerCase(), { first, rest: current });
  }
  return Object.fromEntries([...groups].map(([key, { first, rest }]) => [key, readValue(first, rest)]));
}

/**
 * Splits Markdown into its front matter and its body. It takes what people really write: a BOM, CRLF, a title or blank
 * lines before the first `---`, and values that strict YAML refuses, such as `description: Use when: x`.
 */
export function parseFrontMatter(source: string): FrontMatter {
  const lines = linesOf(source);
  const start = lines.findIndex((line) => !isRemark(line));
  const after = lines.slice(start + 1);
  const firstLine = after.find((line) => !isRemark(line))?.trim() ?? "";
  const isEmpty = CLOSING.test(firstLine);
  if (!OPENING.test(lines[start]?.trimStart() ?? "") || !(isEmpty || KEY.test(firstLine))) {
    return { fields: {}, body: lines.join("\n").trim(), end: 0 };
  }
  const end = after.findIndex((line) => CLOSING.test(line));
  if (end < 0 && !after.every((line) => !line.trim() || KEY.test(line) || /^\s/.test(line))) {
    throw new Error('Its front matter never ends. Put a line "---" after the last field.');
  }
  const body = [...lines.slice(0, start), ...(end < 0 ? [] : after.slice(end + 1))].join("\n").trim();
  const fields = readFields(end < 0 ? after : after.slice(0, end));
  return { fields, body, end: end < 0 ? lines.length + 1 : start + end + 2 };
}

/** A field as text. YAML reads `[file]` as a list and `2048` as a number, where the writer meant words. */
export function textField(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (Array.isArray(value)) return `[${value.map(textField).join(", ")}]`;
  const text = isRecord(value)
    ? Object.entries(value)
        .map(([key, inner]) => `${key}: ${textField(inner) ?? ""}`)
        .join(" ")
    : String(value);
  return text.trim() || undefined;
}

/** A field as a list, whether it is a YAML one or words between commas or spaces. `bash(git log*)` is one word. */
export function listField(value: unknown): string[] | undefined {
  if (Array.isArray(value)) return value.flatMap((item) => textField(item) ?? []);
  return textField(value)?.match(/(?:[^\s,(]|\([^)]*\)?)+/g) ?? undefined;
}

/** Undefined for anything but a yes or a no. */
export function flagField(value: unknown): boolean | undefined {
  const text = textField(value) ?? "";
  return /^(?:true|yes|on|1)$/i.test(text) ? true : /^(?:false|no|off|0)$/i.test(text) ? false : undefined;
}
