import * as z from "zod/mini";
import { defineTool } from "../agent/define-tool.ts";
import type { ToolContext } from "../agent/tool.ts";
import { writeFileSafely } from "../system/files.ts";
import { count } from "../system/text.ts";
import { isKnownAs, markSeen, notFound, readWhole, type Target, targetOf } from "./file-access.ts";

const schema = z.strictObject({
  path: z.string().check(z.minLength(1)),
  oldText: z.string().check(z.minLength(1)),
  newText: z.string(),
  replaceAll: z.optional(z.boolean()),
});

/** Loads the matcher first, so that reading, replacing and writing then happen with no other call in between. */
async function loadPlanner(target: Target, ctx: ToolContext) {
  const [{ replaceText }, { fileDiff }] = await Promise.all([import("./replace-text.ts"), import("./file-diff.ts")]);
  const mayQuote = !(await ctx.withheld?.file(target.path));
  return (edit: z.infer<typeof schema>) => {
    const old = readWhole(target);
    if (!old) throw notFound(target);
    if (old.subarray(0, 8000).includes(0))
      throw new Error(`${target.shown} is binary or UTF-16, and cannot be edited as text.`);
    // Latin-1 maps every byte to itself, which keeps a file of unknown encoding whole.
    const encoding = Buffer.from(old.toString()).equals(old) ? "utf8" : "latin1";
    if (encoding === "latin1" && /\P{ASCII}/u.test(edit.oldText + edit.newText)) {
      throw new Error(
        `${target.shown} is not UTF-8, so only ASCII can be matched or written in it. Leave the other characters out.`,
      );
    }
    const before = old.toString(encoding);
    const { text, ...how } = replaceText(before, edit, mayQuote);
    return { old, bytes: Buffer.from(text, encoding), diff: fileDiff(target.shown, before, text), ...how };
  };
}

export const editTool = defineTool({
  name: "edit",
  description:
    "Replace oldText with newText in a file. oldText must match exactly one place, unless replaceAll is set.",
  permission: "write",
  schema,
  async preview(input, ctx) {
    const target = targetOf(input.path, ctx);
    const { diff, places } = (await loadPlanner(target, ctx))(input);
    return { facts: [`Changes ${count(places, "place")} in ${target.path}`], diff };
  },
  async execute(input, ctx) {
    const target = targetOf(input.path, ctx);
    const plan = await loadPlanner(target, ctx);
    const { old, bytes, diff, places, line, loose } = plan(input);
    writeFileSafely(target.path, bytes);
    const seen = isKnownAs(target, old, ctx) ? markSeen(target, bytes, ctx) : { path: target.path };
    const where = places > 1 ? `in ${places} places` : `at line ${line}`;
    const note = loose ? " oldText matched only apart from whitespace or quotes; the file's own style was kept." : "";
    return { content: `Edited ${target.shown} ${where}.${note}`, details: { ...seen, diff } };
  },
});
