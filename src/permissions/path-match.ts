import { existsSync } from "node:fs";
import { relative, sep } from "node:path";
import picomatch from "picomatch";
import { type Env, isInside, realPath, resolvePath } from "../system/paths.ts";
import { withPlainParentheses } from "../system/wildcard.ts";
import type { Rule } from "./rules.ts";

export type PathMatcher = (path: string) => boolean;

/** As in .gitignore, a pattern with no slash but at its end is a name at any depth. */
export const isBareName = (pattern: string): boolean => !/\/.|^~|^\.\.?\/?$|^\/$/.test(pattern);

/**
 * A rule's pattern, anchored at each of `anchors`. A rule that restricts is read widely: it covers what lies inside
 * a folder that it matches, the same place by way of a link, a bare name at any depth, and with a leading `**` any
 * folder on the machine.
 */
export function pathMatcher(
  { pattern = "**", action }: Pick<Rule, "pattern" | "action">,
  anchors: readonly string[],
  env: Env,
): PathMatcher {
  if (action === "allow") return anchored(pattern, false, anchors, env);
  const readings = [anchored(pattern, true, pattern.startsWith("**/") ? ["/"] : anchors, env)];
  if (isBareName(pattern)) readings.push(anchored(`**/${pattern}`, true, anchors, env));
  // `/secrets/**`, as .gitignore has it, where the disk has no such folder.
  const [top] = /^\/[^/]+/.exec(pattern) ?? [];
  if (top && !existsSync(top)) readings.push(anchored(`.${pattern}`, true, anchors, env));
  return (path) => readings.some((matches) => matches(path));
}

function anchored(pattern: string, restricts: boolean, anchors: readonly string[], env: Env): PathMatcher {
  const { base, glob } = picomatch.scan(withPlainParentheses(pattern).replace(/(?<=^\/|[^/])\/+$/, ""));
  const literal = base.replace(/\\(?=\W)/g, "");
  const options = { dot: true, nocase: restricts && process.platform !== "linux" };
  const tail: PathMatcher = glob ? picomatch(restricts ? [glob, `${glob}/**`] : glob, options) : () => true;
  const isAbsolute = /^[/~]/.test(pattern);
  const folders = new Set(
    anchors.flatMap((anchor) => {
      const folder = resolvePath(anchor, literal || (isAbsolute ? "/" : "."), env);
      // A link that came with the repository must not carry an allow rule out of it.
      return restricts || isAbsolute ? [folder, realPath(folder)] : [folder];
    }),
  );
  const fold = (path: string): string => (options.nocase ? path.toLowerCase() : path);
  return (path) =>
    [...folders].some((folder) => {
      if (!isInside(fold(folder), fold(path))) return false;
      const rest = relative(fold(folder), fold(path)).replaceAll(sep, "/");
      return rest ? tail(rest) : !glob || glob === "**" || (restricts && glob === "*");
    });
}
