import { relative, resolve, sep } from "node:path";
import ignore from "ignore";
import { isInside, realPath } from "../../../system/paths.ts";

export interface PathBase {
  home: string | undefined;
  /** Where `/x` starts, for a file that is not a project's. */
  root?: string;
}

/** A pattern as in .gitignore, in any letter case, from each of `folders`. */
export function gitignoreMatcher(pattern: string, folders: readonly string[]): (path: string) => boolean {
  const rules = ignore({ allowRelativePaths: true }).add(pattern.replace(/^#/, "\\#"));
  return (path) =>
    folders.some((folder) => {
      if (!isInside(folder, path)) return false;
      const rest = relative(folder, path).replaceAll(sep, "/");
      return rest ? rules.ignores(rest) : /^\/?\*\*$/.test(pattern);
    });
}

/** A rule's path as Claude Code reads it. `anchors` stand for the project. */
export function claudePaths(written: string, restricts: boolean, { home, root }: PathBase, anchors: readonly string[]) {
  const from = (folders: readonly (string | undefined)[], given: string): ((path: string) => boolean) => {
    // A folder that the rule names outright may be a link.
    const [, plain = "", rest = given] = /^\/([^*?[\\]*)(\/.*)$/.exec(given) ?? [];
    const named = folders.flatMap((folder) => (folder ? resolve(folder, plain) : []));
    const isOutside = folders !== anchors;
    return gitignoreMatcher(rest, restricts || isOutside ? [...named, ...named.map((each) => realPath(each))] : named);
  };
  // `x/**` covers the folder too, so that a search of it is judged.
  const pattern = written.replace(/(?<=[^/*])\/\*\*$/, "");
  if (written.startsWith("//")) return from(["/"], pattern.slice(1) || "/**");
  if (written.startsWith("~/")) return from([home], pattern.slice(1) || "/**");
  if (written.startsWith("/")) return from(root ? [root] : anchors, pattern);
  const bare = pattern.replace(/^\.\//, "").replace(/^\.?$/, "**");
  const isAnchored = /\/./.test(bare) ? !bare.startsWith("**/") : pattern !== written && !restricts && bare !== "**";
  return from(anchors, isAnchored ? `/${bare}` : bare);
}
