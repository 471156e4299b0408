import { matchesInSources, type Subject } from "./fault.ts";

export interface Import {
  file: string;
  line: number;
  specifier: string;
  isDynamic: boolean;
  /** What stands between `import` and `from`. */
  clause: string;
}

const IMPORT =
  /\b(?:import|export)\b(?!\s+type\b)(?<clause>[\w$\s,*]{0,200}(?:\{[^{}]*\})?)\s*from\s*["'](?<from>[^"'\n]+)["']|\b(?:import\s*|(?<call>import|require)\s*\(\s*)["'](?<bare>[^"'\n]+)["']/g;

/** Strings are matched only so that a `//` inside one is left alone. */
const STRING_OR_COMMENT =
  /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\[\s\S])*`|(?<!\\)(\/\/.*|\/\*[\s\S]*?(?:\*\/|$))/g;

export const withoutComments = (code: string): string =>
  code.replace(STRING_OR_COMMENT, (whole, comment?: string) => (comment ? comment.replace(/[^\n]/g, " ") : whole));

/** The imports that remain when the types are gone. The parser says which they are, and the pattern where. */
export function importsOf(subject: Subject): Import[] {
  const real = new Map<string, Set<string> | undefined>();
  for (const [file, code] of subject.sources) {
    try {
      const scanned = new Bun.Transpiler({ loader: file.endsWith("x") ? "tsx" : "ts" }).scanImports(code);
      real.set(file, new Set(scanned.map(({ path }) => path)));
    } catch {
      // The bundler reports the syntax error.
    }
  }
  return [...matchesInSources(subject, IMPORT)].flatMap(({ match: { groups = {} }, file, line }) => {
    const specifier = groups.from ?? groups.bare ?? "";
    const found = { file, line, specifier, isDynamic: groups.call !== undefined, clause: groups.clause ?? "" };
    return real.get(file)?.has(specifier) === false ? [] : found;
  });
}
