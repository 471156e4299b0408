import { lstatSync } from "node:fs";
import { namesIn } from "../../system/files.ts";
import { matchesWildcard } from "../../system/wildcard.ts";

const MAX_MATCHES = 2000;

/** In a pattern, a backslash makes the next character plain. */
export const escapeGlob = (text: string): string => text.replace(/[*?[\]\\]/g, "\\$&");
export const unescapeGlob = (pattern: string): string => pattern.replace(/\\(.)/gs, "$1");
export const isGlob = (pattern: string): boolean => /[*?]|^[^[]*\[.+\]/s.test(pattern.replace(/\\./gs, "_"));

function exists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}

/**
 * What the shell would make of a pattern now, or a little more: a bracket is taken to match any character.
 * Undefined when there is too much to look at. `budget.names` is what is left for the whole command.
 */
export function expandGlob(pattern: string, cwd: string, budget: { names: number }): string[] | undefined {
  const segments = pattern.split("/");
  const absolute = (path: string): string => (pattern.startsWith("/") ? path : `${cwd}/${path}`);
  let found = [""];
  for (const [i, segment] of segments.entries()) {
    const slash = i < segments.length - 1 ? "/" : "";
    if (!isGlob(segment)) {
      found = found.map((path) => path + unescapeGlob(segment) + slash);
      continue;
    }
    if (segment.length > 255) return undefined;
    const wildcard = segment.replace(/\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]/gs, (part) =>
      part.startsWith("[") ? "?" : part.replace(/^\\(?=[[\]])/, ""),
    );
    const matched: string[] = [];
    for (const path of found) {
      const names = namesIn(absolute(path)).sort();
      budget.names -= names.length + 1;
      // Before bash 5.2, and in other shells, `.*` matches the folder above.
      for (const name of segment.startsWith(".") ? ["..", ...names] : names) {
        const visible = !name.startsWith(".") || segment.startsWith(".");
        if (visible && matchesWildcard(wildcard, name)) matched.push(path + name + slash);
      }
      if (budget.names < 0 || matched.length > MAX_MATCHES) return undefined;
    }
    found = matched;
  }
  const existing = isGlob(segments.at(-1) ?? "") ? found : found.filter((path) => exists(absolute(path)));
  return existing.length ? existing : [unescapeGlob(pattern)];
}
