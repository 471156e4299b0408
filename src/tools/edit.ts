import * as z from "zod/mini";
import { defineTool } from "../agent/define-tool.ts";
import type { PluginSession } from "../agent/plugin.ts";
import type { ToolContext, ToolDefinition } from "../agent/tool.ts";
import { count } from "../system/text.ts";
import { writeEffects } from "./effects.ts";
import { encodingInput, encodingOf, loadEncoder } from "./encoding.ts";
import { isKnownAs, markSeen, notFound, readWhole, startOf, type Target, targetOf } from "./file-access.ts";
import { loadSaver, writeNeeds } from "./save-file.ts";

const schema = z.strictObject({
  path: z.string().check(z.minLength(1)),
  oldText: z.string().check(z.minLength(1)),
  newText: z.string(),
  replaceAll: z.optional(z.boolean()),
  encoding: encodingInput,
});

type EditInput = z.infer<typeof schema>;

/** Loads all that it needs first, so that reading, replacing and writing then happen with no other call in between. */
async function loadPlanner(target: Target, edit: EditInput, ctx: ToolContext) {
  const [{ editBytes }, { fileDiff }] = await Promise.all([import("./edit-bytes.ts"), import("./file-diff.ts")]);
  const mayQuote = !(await ctx.withheld?.file(target.path));
  const encoding = encodingOf(await startOf(target), edit.encoding);
  const encode = await loadEncoder(encoding);
  return () => {
    const old = readWhole(target);
    if (!old) throw notFound(target);
    const edited = editBytes({ shown: target.shown, bytes: old, encoding, encode, mayQuote }, edit);
    return { ...edited, old, diff: fileDiff(target.shown, edited.before, edited.text) };
  };
}

export const EDIT = {
  name: "edit",
  category: "edit",
  effects: writeEffects,
  description:
    "Replace oldText with newText in a file. oldText must match exactly one place, unless replaceAll is set.",
  permission: "write",
  schema,
} as const;

export function editTool(session: PluginSession): ToolDefinition<EditInput> {
  return defineTool({
    ...EDIT,
    needs: ({ path }, ctx) => writeNeeds(path, session, ctx),
    async preview(input, ctx) {
      const target = targetOf(input.path, ctx);
      const { diff, splices } = (await loadPlanner(target, input, ctx))();
      return { facts: [`Changes ${count(splices.length, "place")} in ${target.path}`], diff };
    },
    async execute(input, ctx) {
      const target = targetOf(input.path, ctx);
      const [plan, save] = await Promise.all([loadPlanner(target, input, ctx), loadSaver(target, session, ctx)]);
      const { old, bytes, diff, splices, line, loose } = plan();
      const links = save(bytes);
      const seen = isKnownAs(target, old, ctx) ? markSeen(target, bytes, ctx) : { path: target.path };
      const where = splices.length > 1 ? `in ${splices.length} places` : `at line ${line}`;
      const note = loose ? " oldText matched only apart from whitespace or quotes; the file's own style was kept." : "";
      return { content: `Edited ${target.shown} ${where}.${note}${links}`, details: { ...seen, diff } };
    },
  });
}
