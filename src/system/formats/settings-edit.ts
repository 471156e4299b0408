import { applyEdits, createScanner, findNodeAtLocation, modify, parseTree, stripComments } from "jsonc-parser";

const nodeAt = (source: string, path: SettingsChange["path"]) => {
  const root = parseTree(source, [], { allowTrailingComma: true });
  return root && findNodeAtLocation(root, path);
};

function commaAfter(source: string, offset: number): number | undefined {
  const scanner = createScanner(source, true);
  scanner.setPosition(offset);
  scanner.scan();
  return source[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** The library's own removal takes the comments of the neighbouring keys with it. */
function without(source: string, path: SettingsChange["path"]): string {
  const value = nodeAt(source, path);
  const node = value?.parent?.type === "property" ? value.parent : value;
  if (!node) return source;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const end = node.offset + node.length;
  const comma = commaAfter(source, end) ?? (previous && commaAfter(source, previous.offset + previous.length));
  const cutComma = (text: string, from: number): string =>
    comma === undefined || comma < from ? text : text.slice(0, comma - from) + text.slice(comma - from + 1);
  const [before, after] = [cutComma(source.slice(0, node.offset), 0), cutComma(source.slice(end), end)];
  const hasOwnLine = /(?:^|\n)[ \t]*$/.test(before) && /^[ \t]*\n/.test(after);
  return hasOwnLine
    ? before.slice(0, before.lastIndexOf("\n") + 1) + after.slice(after.indexOf("\n") + 1)
    : before + after;
}

/** A JSON text with one key set or removed, and its comments where they were. */
export function changed(source: string, { path, value }: SettingsChange): string {
  if (value === undefined) return without(source, path);
  for (let depth = 1; depth < path.length; depth++) {
    const type = nodeAt(source, path.slice(0, depth))?.type;
    const wanted = typeof path[depth] === "number" ? "array" : "object";
    if (type && type !== wanted) throw new Error(`"${path.slice(0, depth).join(".")}" is not an ${wanted}.`);
  }
  const formattingOptions = { insertSpaces: !/^\t/m.test(source), tabSize: /^ +/m.exec(source)?.[0].length ?? 2 };
  // A key that is added last would take over the comment that follows the one before it.
  const getInsertionIndex = stripComments(source) === source ? undefined : () => 0;
  return applyEdits(source, modify(source, path, value, { formattingOptions, getInsertionIndex }));
}

export interface SettingsChange {
  path: (string | number)[];
  /** Undefined removes the key. */
  value: unknown;
}
