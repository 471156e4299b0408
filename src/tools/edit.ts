import * as z from "zod/mini";
import { defineTool, fixedInput } from "../agent/define-tool.ts";
import type { PluginSession } from "../agent/plugin.ts";
import type { ToolContext, ToolDefinition } from "../agent/tool.ts";
import { count } from "../system/text.ts";
import { writeEffects } from "./effects.ts";
import { encodingOf, loadEncoder } from "./encoding.ts";
import { isKnownAs, markSeen, notFound, readWhole, startOf, type Target, targetOf } from "./file-access.ts";
import type { Edit } from "./replace-text.ts";
import { loadSaver, writeNeeds } from "./save-file.ts";

const MAX_EDITS = 200;

const schema = fixedInput("edit", () => {
  const replacement = z.strictObject({
    oldText: z.string().check(z.minLength(1)),
    newText: z.string(),
    replaceAll: z.optional(z.boolean()),
  });
  return z
    .strictObject({
      path: z.string().check(z.minLength(1)),
      ...z.partial(replacement).shape,
      edits: z.optional(
        z.array(replacement).check(z.refine(({ length }) => length <= MAX_EDITS, `at most ${MAX_EDITS}`)),
      ),
      encoding: z.optional(z.string()),
    })
    .check(
      z.refine(
        ({ oldText, newText, edits }) =>
          edits?.length ? oldText === undefined && !newText : oldText !== undefined && newText !== undefined,
        "Give oldText and newText, or else edits.",
      ),
    );
});

type EditInput = z.infer<ReturnType<typeof schema>>;

const editsOf = ({ edits, oldText = "", newText = "", replaceAll }: EditInput): Edit[] =>
  edits?.length ? edits.map((each) => ({ replaceAll, ...each })) : [{ oldText, newText, replaceAll }];

/** Loads all that it needs first, so that reading, replacing and writing then happen with no other call in between. */
async function loadPlanner(target: Target, edit: EditInput, ctx: ToolContext) {
  const [{ editBytes }, { fileDiff }] = await Promise.all([import("./edit-bytes.ts"), import("./file-diff.ts")]);
  const mayQuote = !(await ctx.withheld?.file(target.path));
  const encoding = encodingOf(await startOf(target), edit.encoding);
  const encode = await loadEncoder(encoding);
  return () => {
    const old = readWhole(target);
    if (!old) throw notFound(target);
    const edited = editBytes({ shown: target.shown, bytes: old, encoding, encode }, editsOf(edit), mayQuote);
    return { ...edited, old, diff: fileDiff(target.shown, edited.before, edited.text) };
  };
}

export const EDIT = {
  name: "edit",
  category: "edit",
  effects: writeEffects,
  description: "Replace oldText, which must match one place unless replaceAll. Or give edits: all apply, or none.",
  permission: "write",
  schema,
} as const;

export function editTool(session: PluginSession, isDeferred = () => false): ToolDefinition<EditInput> {
  return defineTool({
    ...EDIT,
    get deferred() {
      return isDeferred();
    },
    needs: ({ path }, ctx) => writeNeeds(path, session, ctx),
    async preview(input, ctx) {
      const target = targetOf(input.path, ctx);
      const { diff, places } = (await loadPlanner(target, input, ctx))();
      return { facts: [`Changes ${count(places, "place")} in ${target.path}`], diff };
    },
    async execute(input, ctx) {
      const target = targetOf(input.path, ctx);
      const [plan, save] = await Promise.all([loadPlanner(target, input, ctx), loadSaver(target, session, ctx)]);
      const { old, bytes, diff, places, line, loose } = plan();
      const links = save(bytes);
      const seen = isKnownAs(target, old, ctx) ? markSeen(target, bytes, ctx) : { path: target.path };
      const where = places > 1 ? `in ${places} places` : `at line ${line}`;
      const note = loose ? " oldText matched only apart from whitespace or quotes; the file's own style was kept." : "";
      return { content: `Edited ${target.shown} ${where}.${note}${links}`, details: { ...seen, diff } };
    },
  });
}
