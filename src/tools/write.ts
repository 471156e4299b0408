import * as z from "zod/mini";
import { defineTool } from "../agent/define-tool.ts";
import type { ToolContext } from "../agent/tool.ts";
import { writeFileSafely } from "../system/files.ts";
import { count, REDACTED } from "../system/text.ts";
import { isKnownAs, markSeen, readWhole, targetOf } from "./file-access.ts";
import { PAGE_NOTICE } from "./read.ts";

const BOM = "\ufeff";

/** `read` shows neither a BOM nor CRLF, so a file that had them keeps them. */
function inTheStyleOf(old: string, content: string): string {
  const allCrlf = old.includes("\r\n") && !/(?<!\r)\n/.test(old);
  const text = allCrlf ? content.replace(/\r?\n/g, "\r\n") : content;
  return old.startsWith(BOM) && !text.startsWith(BOM) ? BOM + text : text;
}

function plan({ path, content }: { path: string; content: string }, ctx: ToolContext) {
  if (path.endsWith("/")) throw new Error(`${path} names a folder. Give a file's path; its folders are made for it.`);
  const target = targetOf(path, ctx);
  const old = readWhole(target);
  if (old && !isKnownAs(target, old, ctx)) {
    const why = ctx.readFiles.has(target.path) ? "has changed since you read it" : "exists and you have not read it";
    throw new Error(`${target.shown} ${why}. Read it first, or use edit.`);
  }
  const before = old?.toString() ?? "";
  if (content.includes("\ufffd") && old && !Buffer.from(before).equals(old)) {
    throw new Error(
      `${target.shown} is not UTF-8, and this would destroy the characters that you saw as \ufffd. Use edit.`,
    );
  }
  if (PAGE_NOTICE.test(content) && !PAGE_NOTICE.test(before)) {
    throw new Error(
      `${target.shown} was not written: content holds the notice that ends a page of read, so the rest of that file would be lost. Use edit, or cp.`,
    );
  }
  if (content.includes(REDACTED) && ctx.withheld?.keysIn(before).some((key) => !content.includes(key))) {
    throw new Error(`${target.shown} holds a key that you saw as ${REDACTED}, and this would destroy it. Use edit.`);
  }
  return { target, existed: old !== undefined, before, after: inTheStyleOf(before, content) };
}

export const writeTool = defineTool({
  name: "write",
  description: "Create a file, or replace one that you have read. Makes parent folders.",
  permission: "write",
  schema: z.strictObject({ path: z.string().check(z.minLength(1)), content: z.string() }),
  async preview(input, ctx) {
    const { fileDiff } = await import("./file-diff.ts");
    const { target, existed, before, after } = plan(input, ctx);
    return {
      facts: [`${existed ? "Replaces" : "Creates"} ${target.path}`],
      diff: fileDiff(target.shown, before, after),
    };
  },
  async execute(input, ctx) {
    const { fileDiff } = await import("./file-diff.ts");
    // Nothing is awaited from here on, so no other call can change the file between the check and the write.
    const { target, existed, before, after } = plan(input, ctx);
    const bytes = Buffer.from(after);
    writeFileSafely(target.path, bytes);
    return {
      content: `${existed ? "Replaced" : "Created"} ${target.shown} (${count(bytes.length, "byte")}).`,
      details: { ...markSeen(target, bytes, ctx), diff: fileDiff(target.shown, before, after) },
    };
  },
});
