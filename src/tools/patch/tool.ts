import * as z from "zod/mini";
import { defineTool, fixedInput } from "../../agent/define-tool.ts";
import type { PluginSession } from "../../agent/plugin.ts";
import type { ToolDefinition } from "../../agent/tool.ts";
import type { Model } from "../../model/types.ts";
import { patchEffects } from "../effects.ts";
import { writeNeeds } from "../save-file.ts";

const GRAMMAR = String.raw`start: "*** Begin Patch\n" file+ "*** End Patch" "\n"?
file: "*** Add File: " L ("+" R)* | "*** Delete File: " L | "*** Update File: " L ("*** Move to: " L)? (("@@"|" "|"-"|"+") R)* "*** End of File\n"?
L: /.+\n/
R: /.*\n/`;

const SUMMARY = "Edit files with a patch. All of it applies, or none.";
const FORMAT = `
*** Begin Patch
*** Add File: PATH
+line
*** Delete File: PATH
*** Update File: PATH
*** Move to: PATH (optional)
@@ a line to skip past (optional)
 context
-old
+new
*** End Patch`;

/** OpenAI's models were trained on this format, and get it in place of `edit`. */
export const prefersPatches = ({ api, compat }: Model): boolean =>
  api === "openai-responses" && compat.customTools === true;

const schema = fixedInput("apply_patch", () => z.strictObject({ input: z.string().check(z.minLength(1)) }));

export function applyPatchTool(session: PluginSession): ToolDefinition<{ input: string }> {
  const load = () => import("./apply.ts");
  return defineTool({
    name: "apply_patch",
    yields: true,
    category: "edit",
    permission: "write",
    get description() {
      return prefersPatches(session.model) ? SUMMARY : SUMMARY + FORMAT;
    },
    get deferred() {
      return !prefersPatches(session.model);
    },
    get grammar() {
      return prefersPatches(session.model) ? GRAMMAR : undefined;
    },
    unlisted: true,
    schema,
    effects: patchEffects,
    async needs(input, ctx) {
      const { writes = [] } = patchEffects(input);
      const linked = await Promise.all(writes.map((path) => writeNeeds(path, session, ctx)));
      return { writes: [...new Set([...writes, ...linked.flatMap((each) => each?.writes ?? [])])] };
    },
    preview: async ({ input }, ctx) => (await load()).previewPatch(input, ctx),
    execute: async ({ input }, ctx) => (await load()).applyPatch(input, session, ctx),
  });
}
