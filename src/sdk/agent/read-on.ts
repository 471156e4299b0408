import { dirname } from "node:path";
import * as z from "zod/mini";
import { defineTool, described } from "../../agent/define-tool.ts";
import type { Plugin } from "../../agent/plugin.ts";
import { errorResult } from "../../agent/tool.ts";
import { textOf } from "../../protocol/content.ts";
import { realPath } from "../../system/paths.ts";
import { head } from "../../system/text.ts";

const FOOTER_CHARS = 100;

const readOutput = defineTool({
  name: "read_output",
  yields: true,
  description: "Read on in a tool's result that was cut, from the file that the result names.",
  permission: "read",
  schema: () =>
    z.object({
      file: z.string(),
      offset: z.optional(described(z.int().check(z.minimum(0)), "In characters, from 0")),
    }),
  async execute({ file, offset = 0 }, { outputDir, maxResultChars }) {
    const path = realPath(file);
    if (!outputDir || dirname(path) !== realPath(outputDir)) return errorResult("That is no cut result of this run.");
    const whole = await Bun.file(path).text();
    const page = head(whole.slice(offset), maxResultChars - FOOTER_CHARS);
    const end = offset + page.length;
    return { content: end < whole.length ? `${page}\n[It goes on at offset ${end} of ${whole.length}.]` : page };
  },
});

/** An agent has only the tools that it is given, so this one is declared only once a result has been cut. */
export const readingOn: Plugin = {
  name: readOutput.name,
  attach(api) {
    const { session } = api;
    api.hook("ToolSettled", ({ result }) => {
      const text = textOf(result.content);
      const isCut = text.includes("outputs") && session.outputDir && text.includes(session.outputDir);
      if (!isCut || session.tools.all().some(({ name, category }) => name === readOutput.name || category === "read"))
        return;
      api.addTool(readOutput);
      session.context.refreeze("tools");
    });
  },
};
