import type { Manifest } from "../manifest.ts";

export const CHECKS = ["contracts", "source", "kit", "style", "markers"] as const;
export type CheckName = (typeof CHECKS)[number];

export interface Fault {
  check: CheckName;
  /** Relative to the module. */
  file: string;
  line: number;
  message: string;
  fix: string;
}

export type Found = Omit<Fault, "check">;

/** A module as the checks see it. */
export interface Subject {
  folder: string;
  json: Record<string, unknown>;
  /** Undefined when it is malformed. */
  manifest: Manifest | undefined;
  /** It came with no source, or that cannot be bundled here, so its build is what is checked. */
  isBuiltOnly: boolean;
  /** The code in src/ or, without any, in dist/, with its comments blanked. */
  sources: Map<string, string>;
  /** The line of package.json that holds a key or, where it is missing, its nearest parent. */
  lineInPackage(path: (string | number)[]): number;
}

export const describeFault = ({ file, line, message, fix }: Found): string =>
  `${file}:${line}: ${message}\n  Fix: ${fix}`;

/** Each match with its line, in one pass over the text. */
export function* matchesIn(text: string, pattern: RegExp): Generator<{ match: RegExpExecArray; line: number }> {
  let [line, nextBreak] = [1, text.indexOf("\n")];
  for (const match of text.matchAll(pattern)) {
    for (; nextBreak >= 0 && nextBreak < match.index; nextBreak = text.indexOf("\n", nextBreak + 1)) line++;
    yield { match, line };
  }
}

export function* matchesInSources({ sources }: Subject, pattern: RegExp) {
  for (const [file, text] of sources)
    for (const { match, line } of matchesIn(text, pattern)) yield { match, file, line };
}
