import { join } from "node:path";
import { readTextFile } from "../../../system/files.ts";
import { CLIENT_FILES, entriesIn } from "../authoring/source-tree.ts";
import { PUBLIC_CLASSES } from "../kit.ts";
import { type Found, matchesIn, type Subject } from "./fault.ts";

const NOT_CODE = /\/\*[\s\S]*?(?:\*\/|$)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|url\([^)"']*\)|\[[^[\]]*\]/g;
const CLASS = /\.(-?[A-Za-z_][\w-]*)/g;
/** `:global(…)`, or all that follows a bare `:global`. */
const GLOBAL = /:global(?:\((?:[^()]|\([^()]*\))*\)|(?!\().*)/gs;
/** A class in here does not tie a rule to the module's own elements. */
const LOOSE = /:(?:not|has|is|where)\((?:[^()]|\([^()]*\))*\)/g;
const COMMA = /,(?![^()]*(?:\([^()]*\)[^()]*)*\))/;

const classesIn = (text: string): string[] => [...text.matchAll(CLASS)].map(([, name = ""]) => name);

/** Each selector with its line. One that is nested is tied down by the rule around it. */
function* selectorsIn(css: string): Generator<{ selector: string; line: number; isNested: boolean }> {
  const code = css.replace(NOT_CODE, (found) => (found.startsWith("[") ? "[]" : "") + found.replace(/[^\n]/g, ""));
  const open: string[] = [];
  for (const { match, line } of matchesIn(code, /([^\s{};][^{};]*)?([{};]|$)/g)) {
    const [, prelude = "", sign] = match;
    if (sign === "}") open.pop();
    if (sign !== "{") continue;
    const isNested = open.some((outer) => !outer.startsWith("@"));
    const isRule = !prelude.startsWith("@") && !open.some((outer) => /^@(?:-\w+-)?keyframes/i.test(outer));
    for (const each of isRule ? prelude.split(COMMA) : []) yield { selector: each.trim(), line, isNested };
    open.push(prelude);
  }
}

function problemWith(selector: string, isNested: boolean): [message: string, fix: string] | undefined {
  const local = selector.replace(GLOBAL, "");
  const taken = classesIn(local).find((name) => name.startsWith("ama-"));
  if (taken) return [`The class .${taken} has ama's prefix.`, "Give it a name of your own."];
  const hidden = classesIn(selector.match(GLOBAL)?.join(" ") ?? "").find((name) => !PUBLIC_CLASSES.includes(name));
  if (hidden) return [`.${hidden} is not one of the page's public classes.`, `They are: ${PUBLIC_CLASSES.join(", ")}.`];
  if (isNested || classesIn(local.replace(LOOSE, "")).length) return undefined;
  return [
    `"${selector}" has no class of the module's, and so would style the whole page.`,
    "Put one of your classes before it.",
  ];
}

function faultsOf(file: string, css: string): Found[] {
  return [...selectorsIn(css)].flatMap(({ selector, line, isNested }) => {
    const [message, fix = ""] = problemWith(selector, isNested) ?? [];
    return message ? { file, line, message, fix } : [];
  });
}

/** Whether the module's styles keep to its own elements. */
export function checkStyle({ folder, isBuiltOnly }: Subject): Found[] {
  const read = (file: string): string => readTextFile(join(folder, file)) ?? "";
  const built = `dist/${CLIENT_FILES.styles}`;
  // Building has taken the marks off.
  if (isBuiltOnly) return faultsOf(built, read(built).replace(/\.ama-[\w-]+/g, ":global($&)"));
  return entriesIn(folder, "src").flatMap(({ path: file, isFile }) => {
    if (!isFile || !/\.css$/i.test(file)) return [];
    if (file.endsWith(".module.css")) return faultsOf(file, read(file));
    return {
      file,
      line: 1,
      message: "Plain CSS would style the whole page.",
      fix: "Name it *.module.css, and use its classes.",
    };
  });
}
