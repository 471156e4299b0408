import { padToWidth, revealControls } from "../ansi.ts";
import { createHighlighter } from "../highlight.ts";
import { plainTheme, type Theme } from "../theme.ts";
import { hang, wrapTextWithAnsi } from "../wrap.ts";
import { Text } from "./text.ts";

type DiffLine =
  { kind: "file" | "note" | "gap"; text: string } | { kind: "+" | "-" | " "; text: string; number: number };

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/** Goes by each hunk's counts, since a removed line may itself begin with two dashes. */
function parseDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let [oldNumber, oldLeft, newNumber, newLeft] = [0, 0, 0, 0];
  let oldName = "";
  for (const line of diff.replace(/\n$/, "").split(/\r?\n/)) {
    const kind = line.charAt(0) || " ";
    const hunk = HUNK.exec(line);
    if (hunk) {
      [oldNumber = 0, oldLeft = 0, newNumber = 0, newLeft = 0] = hunk.slice(1).map((part) => Number(part ?? 1));
      if (lines.length && lines.at(-1)?.kind !== "file") lines.push({ kind: "gap", text: "⋮" });
    } else if (oldLeft + newLeft > 0 && (kind === "+" || kind === "-" || kind === " ")) {
      lines.push({ kind, text: line.slice(1), number: kind === "-" ? oldNumber : newNumber });
      if (kind !== "+") [oldNumber, oldLeft] = [oldNumber + 1, oldLeft - 1];
      if (kind !== "-") [newNumber, newLeft] = [newNumber + 1, newLeft - 1];
    } else if (line.startsWith("--- ")) oldName = line.slice(4);
    else if (line.startsWith("+++ ")) {
      const name = line === "+++ /dev/null" ? oldName : line.slice(4);
      lines.push({
        kind: "file",
        text: name === oldName && line !== "+++ /dev/null" ? name : name.replace(/^[ab]\//, ""),
      });
    } else if (!/^(?:diff --git |index |\\ )/.test(line)) lines.push({ kind: "note", text: line });
  }
  return lines;
}

/** A unified diff, with line numbers and highlighted code. */
export class Diff extends Text {
  readonly #theme: Theme;
  readonly #fileNames: boolean;

  constructor(diff = "", options: { theme?: Theme; fileNames?: boolean } = {}) {
    super(diff);
    this.#theme = options.theme ?? plainTheme;
    this.#fileNames = options.fileNames ?? true;
  }

  protected override layOut(diff: string, width: number): string[] {
    const theme = this.#theme;
    const lines = parseDiff(diff);
    const highest = lines.reduce((most, line) => Math.max(most, "number" in line ? line.number : 0), 0);
    const digits = width < 30 ? 0 : String(highest).length;
    const room = width - (digits ? digits + 3 : 2);
    let highlight = createHighlighter("", theme);
    return lines.flatMap((line, i) => {
      const text = revealControls(line.text);
      if (line.kind === "file") {
        highlight = createHighlighter(text, theme);
        return this.#fileNames ? [...(i ? [""] : []), ...wrapTextWithAnsi(theme.bold(text), width)] : [];
      }
      if (!("number" in line))
        return wrapTextWithAnsi(theme.muted(line.kind === "gap" ? text.padStart(digits) : text), width);
      const [colour, tint] = line.kind === "+" ? [theme.success, theme.addedTint] : [theme.error, theme.removedTint];
      const changed = line.kind !== " ";
      // Without tints, the colour of the text is all that tells the sides apart.
      const code = changed && theme.depth < 24 ? colour(text) : highlight(text, line.kind === "-");
      const number = digits ? `${theme.muted(String(line.number).padStart(digits))} ` : "";
      const rows = hang(
        wrapTextWithAnsi(code, room, { words: false }),
        `${number}${changed ? colour(line.kind) : " "} `,
      );
      return changed && theme.depth === 24 ? rows.map((row) => tint(padToWidth(row, width))) : rows;
    });
  }
}
