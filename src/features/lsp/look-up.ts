import { head, oneLine } from "../../system/text.ts";
import type { Lookup } from "./lookup-schema.ts";
import { sourceAt } from "./project.ts";
import { type LanguageServer, type Position, pathOf, uriOf } from "./server.ts";

const MAX_PLACES = 200;
const MAX_HOVER_CHARS = 4000;
const KINDS =
  "symbol file module namespace package class method property field constructor enum interface function variable constant string number boolean array object key null member struct event operator type".split(
    " ",
  );
const HOLDS_LOCALS = ["method", "constructor", "function"];

interface Location {
  uri: string;
  range?: { start: Position };
}

interface NamedSymbol {
  name: string;
  kind: number;
  location?: Location;
  selectionRange?: { start: Position };
  children?: NamedSymbol[];
}

type Hover = string | { value: string };

/** What the session lets the model see of a file: all, only where in it something is, or nothing. */
export interface Sight {
  of(path: string): Promise<"allow" | "ask" | "deny">;
  shown(path: string): string;
}

/** The place of a name, since models cannot count columns. */
export function positionOf(text: string, { path, symbol, line }: Lookup): Position {
  if (!symbol) throw new Error("Give the symbol's name.");
  const lines = text.split(/\r\n?|\n/);
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}_$])${RegExp.escape(symbol)}(?![\\p{L}\\p{N}_$])`, "u");
  const holding = lines.flatMap((each, index) => (pattern.test(each) ? index : []));
  const inCode = holding.find((index) => !/^\s*(?:\/[/*]|\*|# )/.test(lines[index] ?? ""));
  const index = line ? holding.find((each) => each === line - 1) : (inCode ?? holding[0]);
  if (index === undefined) {
    const others = holding.slice(0, 10).map((each) => each + 1);
    throw new Error(
      `${symbol} is not in ${line ? `line ${line} of ` : ""}${path}.${others.length ? ` See line ${others.join(", ")}.` : ""}`,
    );
  }
  return { line: index, character: (lines[index] ?? "").search(pattern) + symbol.lastIndexOf(".") + 1 };
}

async function listed(places: (Location & { label?: string })[], sight: Sight): Promise<string[]> {
  const rows: string[] = [];
  for (const [path, inFile] of Map.groupBy(places.slice(0, MAX_PLACES), ({ uri }) => pathOf(uri))) {
    const verdict = await sight.of(path);
    const lines = verdict === "allow" ? sourceAt(path)?.split(/\r\n?|\n/) : [];
    for (const { range, label } of verdict === "deny" ? [] : inFile) {
      const line = range?.start.line ?? 0;
      const text = verdict === "allow" ? (label ?? oneLine(lines?.[line] ?? "", 200)) : "";
      rows.push(`${sight.shown(path)}:${line + 1}${text && `: ${text}`}`);
    }
  }
  return places.length > MAX_PLACES ? [...rows, `[${places.length - MAX_PLACES} more are not shown.]`] : rows;
}

const kindOf = ({ kind }: NamedSymbol): string => KINDS[kind] ?? "symbol";

const outline = (symbols: NamedSymbol[], indent = ""): string[] =>
  symbols.flatMap((symbol) => [
    `${indent}${((symbol.selectionRange ?? symbol.location?.range)?.start.line ?? 0) + 1}: ${kindOf(symbol)} ${symbol.name}`,
    ...outline(HOLDS_LOCALS.includes(kindOf(symbol)) ? [] : (symbol.children ?? []), `${indent}  `),
  ]);

export async function lookUp(
  server: LanguageServer,
  lookup: Lookup,
  path: string,
  text: string,
  sight: Sight,
): Promise<string[]> {
  const { action, symbol } = lookup;
  const textDocument = { uri: uriOf(path) };
  server.sync(path, text);
  await server.loaded();
  if (action === "errors")
    return (await server.errorsIn(path)).map(
      ({ line, column, message }) => `${sight.shown(path)}:${line}:${column}: ${oneLine(message, 400)}`,
    );
  if (action === "symbols") {
    // This also has the file's project loaded, which a search of the workspace needs.
    const own = await server.request<NamedSymbol[] | null>("textDocument/documentSymbol", { textDocument });
    if (!symbol) return outline(own ?? []);
    const found = (await server.request<NamedSymbol[] | null>("workspace/symbol", { query: symbol })) ?? [];
    return listed(
      found.flatMap((each) => (each.location ? { ...each.location, label: `${kindOf(each)} ${each.name}` } : [])),
      sight,
    );
  }
  const params = { textDocument, position: positionOf(text, lookup), context: { includeDeclaration: true } };
  if (action === "hover") {
    const hover = await server.request<{ contents: Hover | Hover[] } | null>("textDocument/hover", params);
    return [hover?.contents ?? []]
      .flat()
      .map((part) => head(typeof part === "string" ? part : part.value, MAX_HOVER_CHARS));
  }
  return listed(
    [(await server.request<Location | Location[] | null>(`textDocument/${action}`, params)) ?? []].flat(),
    sight,
  );
}
