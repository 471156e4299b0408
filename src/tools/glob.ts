import fs from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { defineTool, fixedInput } from "../agent/define-tool.ts";
import type { PluginSession } from "../agent/plugin.ts";
import type { ToolDefinition } from "../agent/tool.ts";
import { searchEffects } from "./effects.ts";
import { globMatcher, runRipgrep, type SearchPolicy, searchRoot } from "./search.ts";

const MAX_SHOWN = 500;
const MAX_COLLECTED = 100_000;

const schema = fixedInput("glob", () =>
  z.strictObject({ pattern: z.string().check(z.minLength(1)), path: z.optional(z.string()) }),
);

export const GLOB = {
  name: "glob",
  category: "search",
  effects: searchEffects,
  description: "List files by a pattern like src/**/*.ts. Skips ignored ones.",
  permission: "read",
  schema,
} as const;

export function globTool(
  session: PluginSession,
  policy?: SearchPolicy,
): ToolDefinition<z.infer<ReturnType<typeof schema>>> {
  return defineTool({
    ...GLOB,
    async execute({ pattern, path }, ctx) {
      const root = searchRoot(path, ctx);
      // Models often repeat the folder in the pattern.
      const fits = await globMatcher(
        pattern.startsWith(`${root.folder}/`) ? `.${pattern.slice(root.folder.length)}` : pattern,
      );
      const hidden = await session.permissions.hiddenFrom(root.folder, ctx.cwd, {
        toolName: GLOB.name,
        namesOnly: true,
      });
      const wanted = (file: string): boolean => fits(file) && !hidden.hides(join(root.folder, file));
      const files: string[] = [];
      const add = (file: string): boolean => !wanted(file) || files.push(file) < MAX_COLLECTED;
      const links: string[] = [];
      const onLink = (link: string): void => void (wanted(link) && links.length < MAX_COLLECTED && links.push(link));
      const search = { ...policy, args: ["--files", "--null"], root, separator: "\0", signal: ctx.signal, onLink };
      const { complete, notes } = await runRipgrep(session.services, search, add);
      for (const link of links) {
        if ((await fs.promises.stat(join(root.folder, link)).catch(() => undefined))?.isFile()) files.push(link);
      }
      const shown = files.sort().slice(0, MAX_SHOWN).map(root.shown);
      if (!complete || files.length > MAX_SHOWN) {
        shown.push(
          `[${shown.length} of ${complete ? "" : "at least "}${files.length} files. Narrow the pattern or path.]`,
        );
      }
      if (hidden.byRule) notes.push("[Files that a read rule restricts are not listed.]");
      return {
        content: [shown.join("\n") || "No files match.", ...notes].join("\n"),
        details: { files: files.length },
      };
    },
  });
}
