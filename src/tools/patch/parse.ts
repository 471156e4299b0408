import { patchHeader, patchLines } from "../../protocol/patch-text.ts";
import { oneLine } from "../../system/text.ts";

export interface HunkLine {
  mark: " " | "-" | "+";
  text: string;
  /** It is the file's last line, and has no line end. */
  unended?: boolean;
}

export interface Hunk {
  /** Lines to skip past first, in order. */
  anchors: string[];
  lines: HunkLine[];
  atEnd: boolean;
}

export interface Section {
  kind: "Add File" | "Delete File" | "Update File";
  path: string;
  moveTo?: string;
  hunks: Hunk[];
}

const MAX_SECTIONS = 1000;
/** What models put around a patch: a code fence, or the shell's here-document. */
const WRAPPING = /^\s*(?:```\w*|(?:apply_patch\s*)?<<\s*['"]?\w+['"]?|EOF|PATCH)?\s*$/;
const LINE_NUMBERS = /^-\d+(?:,\d+)? \+\d+(?:,\d+)? @@.*/;

function addToUpdate(section: Section, line: string): boolean {
  const last = section.hunks.at(-1);
  const open = (): Hunk => {
    const hunk = { anchors: [], lines: [], atEnd: false };
    section.hunks.push(hunk);
    return hunk;
  };
  if (line.startsWith("@@")) {
    const anchor = line.slice(2).replace(/^ /, "").replace(LINE_NUMBERS, "");
    const hunk = last && !last.lines.length ? last : open();
    if (anchor.trim()) hunk.anchors.push(anchor);
  } else if (line.trimEnd() === "*** End of File" && last) last.atEnd = true;
  else if (!line && (!last || last.atEnd)) return true;
  else if (/^[ +-]|^$/.test(line) && !last?.atEnd)
    (last ?? open()).lines.push({ mark: (line[0] ?? " ") as HunkLine["mark"], text: line.slice(1) });
  else return false;
  return true;
}

function addTo(section: Section, line: string, endsSection: boolean): boolean {
  const previous = section.hunks.at(-1)?.lines.at(-1);
  if (line.startsWith("\\ No newline") && previous) previous.unended = true;
  else if (!line && endsSection) return true;
  else if (section.kind === "Update File") return addToUpdate(section, line);
  else if (section.kind === "Add File" && /^\+|^$/.test(line)) return addToUpdate(section, line || "+");
  else return false;
  return true;
}

const EXPECTED = {
  "Add File": 'Each line of a new file starts with "+".',
  "Delete File": "Nothing follows *** Delete File.",
  "Update File": 'Each line of a hunk starts with a space, "-" or "+", and each hunk with @@.',
};

export function parsePatch(patch: string): Section[] {
  const lines = patchLines(patch);
  const begin = lines.findIndex((line) => !WRAPPING.test(line));
  const end = lines.findLastIndex((line) => !WRAPPING.test(line));
  if (lines[begin]?.trim() !== "*** Begin Patch") throw new Error('Its first line must be "*** Begin Patch".');
  if (lines[end]?.trim() !== "*** End Patch") throw new Error('Its last line must be "*** End Patch".');
  const sections: Section[] = [];
  let nextFilled = 0;
  for (let index = begin + 1; index < end; index++) {
    const line = lines[index] ?? "";
    const [header, section] = [patchHeader(line), sections.at(-1)];
    const wrong = (why: string): Error => new Error(`Line ${index + 1}, "${oneLine(line, 100)}": ${why}`);
    for (nextFilled = Math.max(nextFilled, index); !lines[nextFilled]; ) nextFilled++;
    if (header && !header.path) throw wrong("It names no file.");
    if (header?.kind === "Move to") {
      if (section?.kind !== "Update File" || section.moveTo || section.hunks.length)
        throw wrong("It must come right after *** Update File.");
      section.moveTo = header.path;
    } else if (header) sections.push({ kind: header.kind, path: header.path, hunks: [] });
    else if (!section) {
      if (line.trim()) throw wrong("A section starts with *** Add File:, *** Update File: or *** Delete File:.");
    } else if (!addTo(section, line, nextFilled === end || patchHeader(lines[nextFilled] ?? "") !== undefined))
      throw wrong(EXPECTED[section.kind]);
  }
  if (!sections.length) throw new Error("It names no file.");
  if (sections.length > MAX_SECTIONS) throw new Error(`It names more than ${MAX_SECTIONS} files. Split it.`);
  const idle = sections.find(
    ({ kind, moveTo, hunks }) =>
      kind === "Update File" && !moveTo && hunks.every((hunk) => hunk.lines.every(({ mark }) => mark === " ")),
  );
  if (idle) throw new Error(`It has no "-" or "+" line for ${idle.path}.`);
  return sections;
}
