import { inert } from "../system/text.ts";

/** Marks the places in a text, by number. They are private-use characters, which Markdown takes for letters. */
const MARK = /(?<!\\)(\\*)\ue000(\d+)\ue001/g;
const END = "\ue002";
/** What starts HTML, and what starts an image, which would be fetched by whoever opens the document. */
const LIVE = /<(?=[a-z/!?])|!(?=\[)|[\ue000-\ue002]/gi;

/** The text of every code block and code span. */
function codeIn(markdown: string, tables: boolean): string {
  const found: string[] = [];
  const keep = (code: string): string => {
    found.push(code);
    return "";
  };
  Bun.markdown.render(markdown, { code: keep, codespan: keep }, { tables });
  return found.join("\n");
}

const marksIn = (code: string): Set<number> => new Set([...code.matchAll(MARK)].map(([, , index]) => Number(index)));

/** The line that closes a fence which `markdown` leaves open, or nothing. */
function closingFence(markdown: string): string {
  const endsInCode = (text: string): boolean => codeIn(`${text}\n\n${END}`, true).includes(END);
  const longest = (markdown.match(/`{3,}|~{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  if (!longest || !endsInCode(markdown)) return "";
  const backticks = `\n${"`".repeat(longest)}`;
  return endsInCode(markdown + backticks) ? `\n${"~".repeat(longest)}` : backticks;
}

/**
 * Someone's Markdown as a part of a document: its HTML and images are shown and not run, its code is unchanged, and a
 * fence that it leaves open is closed. A real parser says what is code, given the text with no HTML left in it.
 */
export function inertMarkdown(text: string): string {
  const originals: string[] = [];
  const marked = inert(text)
    .trim()
    .replace(LIVE, (live) => `\ue000${originals.push(live) - 1}\ue001`);
  // A table's cell can split what would be a code span, and not every reader knows tables.
  const inCode = originals.length
    ? marksIn(codeIn(marked, true)).intersection(marksIn(codeIn(marked, false)))
    : new Set<number>();
  const shown = marked.replace(MARK, (_mark, backslashes: string, index: string) => {
    const original = originals[Number(index)] ?? "";
    if (inCode.has(Number(index))) return backslashes + original;
    // An odd backslash was this character's own escape.
    return backslashes.slice(backslashes.length % 2) + (original === "<" ? "&lt;" : `&#${original.charCodeAt(0)};`);
  });
  return shown + closingFence(marked);
}
