import { readFileSync } from "node:fs";
import { statIfExists } from "../../system/files.ts";

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_PATTERN_CHARS = 2000;

/** What narrows the files that a search prints from. It spares a question about a secret file, and lifts no rule. */
export interface Sieve {
  /** In lower case. A file that holds none of them has no match. */
  literals?: string[];
  skipsHidden?: boolean;
  /** Only files that git tracks. */
  tracked?: boolean;
}

/** The longest stretch of plain text in one branch of a regular expression. */
function longestLiteral(branch: string): string {
  const plain = branch.replace(/.(?:[*?]|\\\?|\\?\{[^}]*\})/gs, "\0").replace(/\\./gs, "\0");
  return plain.split(/[^\w /:=,"'@#-]/).reduce((best, each) => (each.length > best.length ? each : best), "");
}

/** Texts of which every match holds one, in any dialect of regular expressions. Undefined when none can be told. */
export function literalsOf(patterns: readonly string[]): string[] | undefined {
  const literals = patterns.flatMap((pattern) => {
    if (pattern.length > MAX_PATTERN_CHARS || /\(\?|\\[xuUpPNQcgko0-9]|\[[^\]]*[[\\]|\[\^?\]/.test(pattern)) return "";
    const bare = pattern.replace(/\[[^\]]*\]/g, "\0");
    // Brackets may be a group or plain text, and `|` a choice or plain text. Each piece between them may be the match.
    if (!bare.includes("|") && !/\)\\?[*?{]/.test(bare)) return bare.split("\n").map(longestLiteral);
    if (/\)\\?[*?{]/.test(bare)) return "";
    return bare.split(/\\?\||\n/).map(longestLiteral);
  });
  return literals.length && literals.every(Boolean) ? literals.map((text) => text.toLowerCase()) : undefined;
}

/** Whether a search could print from a file. `inner` is its path from the folder that is searched. */
export function passes({ literals, skipsHidden }: Sieve, path: string, inner: string): boolean {
  if (skipsHidden && /(?:^|[/\\])\./.test(inner)) return false;
  if (!literals) return true;
  try {
    const stats = statIfExists(path);
    if (!stats?.isFile() || stats.size > MAX_FILE_BYTES) return true;
    // Without the NULs, UTF-16 reads as ripgrep reads it.
    const text = readFileSync(path, "latin1").replaceAll("\0", "").toLowerCase();
    return literals.some((literal) => text.includes(literal));
  } catch {
    return true;
  }
}
