import { join } from "node:path";
import * as z from "zod/mini";
import { defineTool, described, fixedInput } from "../agent/define-tool.ts";
import type { PluginSession } from "../agent/plugin.ts";
import type { ToolDefinition } from "../agent/tool.ts";
import { searchEffects } from "./effects.ts";
import { globMatcher, runRipgrep, type SearchPolicy, searchRoot } from "./search.ts";

const MAX_MATCHES = 200;
/** Found before sorting, so that a modest search gives the same lines every time. */
const MAX_COLLECTED_LINES = 20_000;
const MAX_COLUMNS = 400;
const NOTICE_CHARS = 200;

const schema = fixedInput("grep", () =>
  z.strictObject({
    pattern: z.string().check(z.minLength(1)),
    path: z.optional(z.string()),
    glob: z.optional(described(z.string(), "Such as *.ts")),
    ignoreCase: z.optional(z.boolean()),
    context: z.optional(z.int().check(z.minimum(0), z.maximum(100))),
  }),
);

const isMatch = (line: string): boolean => /^\d+:/.test(line);

/** What ripgrep prints in place of the lines of a file that holds a NUL. */
const BINARY_MATCH = /^([^\0]*): binary file matches \(/;
/** It counts as a match, on no line. */
const BINARY_NOTE = "0:binary file matches. Use a command such as grep -a on it.";

/** Without --multiline, a pattern that names a line end matches nothing. And `read` shows CRLF as \n, so \n means both. */
function patternArgs(pattern: string): string[] {
  let multiline = false;
  const regexp = pattern.replace(/\\x0[ad]|\\.|\[(?:\\.|[^\]\\])*\]?|[\r\n]/gis, (token) => {
    const isNewline = /^(?:\\n|\\x0[aA]|\n)$/.test(token);
    multiline ||= isNewline || /^(?:\\r|\\x0[dD]|\r)$|^\[(?!\^)(?:\\.|[^\\])*?\\[rn]/.test(token);
    return isNewline ? "(?:\\r?\\n)" : token;
  });
  return [...(multiline ? ["--multiline"] : []), `--regexp=${regexp}`];
}

export const GREP = {
  name: "grep",
  category: "search",
  effects: searchEffects,
  description: "Search files with a ripgrep regex. Skips ignored and secret files.",
  permission: "read",
  schema,
} as const;

export function grepTool(
  session: PluginSession,
  policy?: SearchPolicy,
): ToolDefinition<z.infer<ReturnType<typeof schema>>> {
  return defineTool({
    ...GREP,
    async execute({ pattern, path, glob, ignoreCase, context = 0 }, ctx) {
      const root = searchRoot(path, ctx);
      // Not ripgrep's --glob, which would bring ignored files back in.
      const wanted = glob && root.operand === "." ? await globMatcher(glob) : () => true;
      const hidden =
        root.operand === "."
          ? await session.permissions.hiddenFrom(root.folder, ctx.cwd, { toolName: GREP.name, glob })
          : undefined;
      const args = [
        ...["--null", "--line-number", "--with-filename", "--no-heading", "--no-context-separator", "--crlf"],
        ...["--engine=auto", `--max-columns=${MAX_COLUMNS}`, "--max-columns-preview", `--context=${context}`],
        ...(ignoreCase ? ["--ignore-case"] : []),
        "--binary",
        ...patternArgs(pattern),
      ];
      const linesByFile = new Map<string, string[]>();
      let collected = 0;
      let nameSoFar = "";
      const { complete, notes } = await runRipgrep(
        session.services,
        { ...policy, args, root, separator: "\n", signal: ctx.signal },
        (printed) => {
          const record = nameSoFar + printed;
          const binary = BINARY_MATCH.exec(record)?.[1];
          const [file = "", line] = binary === undefined ? record.split("\0", 2) : [binary, BINARY_NOTE];
          // A file's name may hold a line end.
          nameSoFar = line === undefined ? `${record}\n` : "";
          if (line === undefined || !wanted(file) || hidden?.hides(join(root.folder, file))) return true;
          if (!linesByFile.has(file)) linesByFile.set(file, []);
          linesByFile.get(file)?.push(line.replace(/\r$/, ""));
          return ++collected < MAX_COLLECTED_LINES;
        },
      );

      const shown: string[] = [];
      let room = ctx.maxResultChars - NOTICE_CHARS;
      let [matches, shownMatches] = [0, 0];
      for (const file of [...linesByFile.keys()].sort()) {
        for (const line of linesByFile.get(file) ?? []) {
          const text = `${root.shown(file)}${isMatch(line) ? ":" : "-"}${line.replace(/^0:/, " ")}`;
          if (isMatch(line)) matches++;
          room -= text.length + 1;
          if (matches > MAX_MATCHES || room < 0) continue;
          shown.push(text);
          shownMatches = matches;
        }
      }
      if (!complete || shownMatches < matches) {
        shown.push(
          `[${shownMatches} of ${complete ? "" : "at least "}${matches} matches. Narrow the pattern, path or glob.]`,
        );
      }
      // Said whether or not such a file matched, since that would tell of its content.
      if (hidden?.byRule) notes.push("[Files that a read rule restricts are not searched.]");
      return { content: [shown.join("\n") || "No matches.", ...notes].join("\n"), details: { matches } };
    },
  });
}
