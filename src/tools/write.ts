import * as z from "zod/mini";
import { defineTool, fixedInput } from "../agent/define-tool.ts";
import type { PluginSession } from "../agent/plugin.ts";
import type { ToolContext, ToolDefinition } from "../agent/tool.ts";
import { count, REDACTED } from "../system/text.ts";
import { writeEffects } from "./effects.ts";
import { BOM, decodeExactly, encodingOf, loadEncoder, NAME_THE_ENCODING, UTF8 } from "./encoding.ts";
import { isKnownAs, markSeen, notFound, readWhole, startOf, type Target, targetOf } from "./file-access.ts";
import { lookAlikes } from "./look-alike.ts";
import { PAGE_NOTICE } from "./read.ts";
import { loadSaver, writeNeeds } from "./save-file.ts";

const schema = fixedInput("write", () =>
  z.strictObject({ path: z.string().check(z.minLength(1)), content: z.string(), encoding: z.optional(z.string()) }),
);

type WriteInput = z.infer<ReturnType<typeof schema>>;

/** `read` shows neither a BOM nor CRLF, so a file that had them keeps them. */
export function inTheStyleOf(old: string, content: string): string {
  const allCrlf = old.includes("\r\n") && !/(?<!\r)\n/.test(old);
  const text = allCrlf ? content.replace(/\r?\n/g, "\r\n") : content;
  return old.startsWith(BOM) && !text.startsWith(BOM) ? BOM + text : text;
}

/** The text that a write would replace. It throws where the model has not seen all that would be lost. */
export function replacedText(target: Target, old: Buffer, encoding: string, content: string, ctx: ToolContext): string {
  const before = decodeExactly(old, encoding);
  if (before === undefined) {
    const name = encoding === UTF8 ? "UTF-8" : encoding;
    throw new Error(`${target.shown} is not ${name}, and this would destroy its characters. ${NAME_THE_ENCODING}`);
  }
  if (!isKnownAs(target, old, ctx)) {
    const why = ctx.readFiles.has(target.path) ? "has changed since you read it" : "exists and you have not read it";
    throw new Error(`${target.shown} ${why}. Read it first, or use edit.`);
  }
  if (content.includes(REDACTED) && ctx.withheld?.keysIn(before).some((key) => !content.includes(key))) {
    throw new Error(`${target.shown} holds a key that you saw as ${REDACTED}, and this would destroy it. Use edit.`);
  }
  return before;
}

/** Loads all that it needs first, so that no other call can change the file between the check and the write. */
async function loadPlanner(target: Target, { path, content, encoding: label }: WriteInput, ctx: ToolContext) {
  if (path.endsWith("/")) throw new Error(`${path} names a folder. Give a file's path; its folders are made for it.`);
  const { fileDiff } = await import("./file-diff.ts");
  const encoding = encodingOf(await startOf(target), label);
  const encode = await loadEncoder(encoding);
  return () => {
    const old = readWhole(target);
    if (!old && lookAlikes(target.path).some((each) => each !== target.path)) throw notFound(target);
    const before = old ? replacedText(target, old, encoding, content, ctx) : "";
    if (PAGE_NOTICE.test(content) && !PAGE_NOTICE.test(before)) {
      throw new Error(
        `${target.shown} was not written: content holds a notice from read, so what read did not show would be lost. Use edit, or cp.`,
      );
    }
    // Without a BOM, other programs would take a new UTF-16 file for binary.
    const after = inTheStyleOf(!old && encoding.startsWith("utf-16") ? BOM : before, content);
    return { existed: old !== undefined, encoding, bytes: encode(after), diff: fileDiff(target.shown, before, after) };
  };
}

export const WRITE = {
  name: "write",
  category: "edit",
  effects: writeEffects,
  description: "Create a file and its folders, or replace one you have read.",
  permission: "write",
  schema,
} as const;

export function writeTool(session: PluginSession): ToolDefinition<WriteInput> {
  return defineTool({
    ...WRITE,
    needs: ({ path }, ctx) => writeNeeds(path, session, ctx),
    async preview(input, ctx) {
      const target = targetOf(input.path, ctx);
      const { existed, diff } = (await loadPlanner(target, input, ctx))();
      return { facts: [`${existed ? "Replaces" : "Creates"} ${target.path}`], diff };
    },
    async execute(input, ctx) {
      const target = targetOf(input.path, ctx);
      const [plan, save] = await Promise.all([loadPlanner(target, input, ctx), loadSaver(target, session, ctx)]);
      const { existed, encoding, bytes, diff } = plan();
      const links = save(bytes);
      const size = count(bytes.length, "byte") + (encoding === UTF8 ? "" : ` of ${encoding}`);
      return {
        content: `${existed ? "Replaced" : "Created"} ${target.shown} (${size}).${links}`,
        details: { ...markSeen(target, bytes, ctx), diff },
      };
    },
  });
}
