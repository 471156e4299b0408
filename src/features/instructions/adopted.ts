// Claude Code's instruction files: imports, comments, and rules that hold for some paths.
import { dirname, sep } from "node:path";
import type { PluginSession } from "../../agent/plugin.ts";
import { readingOf } from "../../permissions/needs.ts";
import { gitignoreMatcher } from "../../settings/other-agents/claude/paths.ts";
import { statIfExists } from "../../system/files.ts";
import { parseFrontMatter, textField } from "../../system/formats/front-matter.ts";
import { isInside, realPath, resolvePath } from "../../system/paths.ts";

const CODE = /^ {0,3}(```|~~~)[\s\S]*?(?:^ {0,3}\1|(?![\s\S]))|`[^`\n]*`/gm;
const CODE_OR_COMMENT =
  /^ {0,3}(```|~~~)[\s\S]*?(?:^ {0,3}\1|(?![\s\S]))|^ {0,3}<!--[\s\S]*?(?:-->[ \t]*\n?|(?![\s\S]))/gm;
const IMPORT = /(?<!\S)@((?:\\ |\S)+)/g;
const MAX_PATTERNS = 1000;

export interface ClaudeFile {
  text: string;
  /** For a rule that names paths, whether it holds for a file. */
  holdsFor?(path: string): boolean;
  /** The files that it imports and that may be read. */
  imports: string[];
}

export async function claudeFileReader(session: PluginSession, importsFromOutside: boolean) {
  const { permissions, cwd, services } = session;
  await permissions.load();
  const { hides } = await permissions.hiddenFrom(sep, cwd, { toolName: "read" });

  function whyNot(path: string, within: string | undefined): string | undefined {
    const { verdict, rule, reason } = permissions.judgeNow(readingOf(path), { cwd });
    if (verdict !== "allow" && rule) return reason;
    if (hides(path) || hides(realPath(path))) return "it may hold secrets";
    const isOutside = within !== undefined && !isInside(realPath(within), realPath(path));
    return isOutside && !importsFromOutside ? "it lies outside the project" : undefined;
  }

  /** `within` is the project, for a file that is not the user's own. */
  return (file: string, source: string, within: string | undefined): ClaudeFile => {
    const [project] = file.split(`${sep}.claude${sep}rules${sep}`);
    const isRule = file.includes(`${sep}rules${sep}`);
    const { fields, body } = isRule ? parseFrontMatter(source) : { fields: { paths: undefined }, body: source };
    const text = body
      .replace(CODE_OR_COMMENT, (found, fence?: string) => (fence || !found.includes("-->") ? found : ""))
      .trim();
    const imports = [...text.replace(CODE, "").matchAll(IMPORT)].flatMap(([, written = ""]) => {
      const named = written.replace(/#.*/, "").replaceAll("\\ ", " ");
      const path = [named, named.replace(/[.,;:!?)]+$/, "")]
        .map((each) => resolvePath(dirname(file), each, services.env))
        .find((each) => each.length < 1000 && statIfExists(each)?.isFile());
      const why = path && whyNot(path, within);
      if (why) session.warnOnce(`${file} imports ${path}, which is left out: ${why}.`);
      return path && !why ? path : [];
    });
    const patterns = [fields.paths ?? []]
      .flat()
      .flatMap((each) => textField(each)?.match(/(?:\{[^{}]*\}|[^,])+/g) ?? [])
      .flatMap((each) => expanded(each.replace(/^[\s["']+(?:\.\/)?|[\s"']+\]?$/g, "")));
    const roots = within && project && project !== file ? [project] : [cwd];
    const matchers = patterns.slice(0, MAX_PATTERNS).map((pattern) => gitignoreMatcher(pattern, roots));
    return {
      text,
      imports,
      holdsFor: matchers.length ? (path) => matchers.some((matches) => matches(path)) : undefined,
    };
  };
}

/** `*.{ts,tsx}` as its two patterns. */
function expanded(pattern: string): string[] {
  let patterns = [""];
  for (const [index, part] of pattern.split(/\{([^{}]*)\}/).entries())
    patterns = patterns
      .flatMap((start) => (index % 2 ? part.split(/\s*,\s*/) : [part]).map((each) => start + each))
      .slice(0, MAX_PATTERNS);
  return patterns;
}
