import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { toBlocks, withSendableImages } from "../../model/messages.ts";
import type { ContentBlock } from "../../model/types.ts";
import { textOf } from "../../protocol/content.ts";
import { shortHash } from "../../system/hash.ts";
import { MAX_SPILL_BYTES } from "../../system/processes/output-capture.ts";
import { isRecord } from "../../system/records.ts";
import { head, redact, tail } from "../../system/text.ts";
import type { SettledResult, ToolContext, ToolResult } from "../tool.ts";

const MAX_DETAILS_CHARS = 1024 * 1024;
const MAX_IMAGES = 20;
/** Room for the line that says what was cut. */
const NOTICE_CHARS = 400;

type Spill = Pick<ToolContext, "outputDir" | "toolCallId">;

export function spillPath({ outputDir, toolCallId }: Spill): string {
  if (!outputDir) throw new Error("There is no folder for output.");
  // The id comes from the provider, and must not choose the path.
  return join(outputDir, `${/^[\w-]{1,80}$/.test(toolCallId) ? toolCallId : shortHash(toolCallId)}.txt`);
}

/** Keeps the start and the end of a text that is too long, and writes the whole to a file. */
export function cutMiddle(text: string, maxChars: number, spill: Spill): string {
  if (text.length <= maxChars) return text;
  let where: string;
  try {
    const path = spillPath(spill);
    const bytes = Buffer.from(head(text, MAX_SPILL_BYTES));
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, bytes.subarray(0, MAX_SPILL_BYTES), { mode: 0o600 });
    where = `${Buffer.byteLength(text) > MAX_SPILL_BYTES ? "Its first 32 MiB are" : "The whole output is"} in ${path}`;
  } catch {
    where = "The rest could not be saved";
  }
  const half = Math.floor(Math.max(maxChars - NOTICE_CHARS, maxChars / 2) / 2);
  const [start, end] = [head(text, half), tail(text, half)];
  return `${start}\n[${text.length - start.length - end.length} characters were cut here. ${where}]\n${end}`;
}

function toBlock(block: unknown): ContentBlock {
  if (isRecord(block) && block.type === "image")
    return { type: "image", mimeType: String(block.mimeType), data: String(block.data) };
  const isText = isRecord(block) && typeof block.text === "string";
  return { type: "text", text: isText ? String(block.text) : (JSON.stringify(block) ?? "") };
}

function storable(details: unknown, secrets: Iterable<string>): unknown {
  try {
    const json = JSON.stringify(details);
    return json === undefined || json.length > MAX_DETAILS_CHARS ? undefined : JSON.parse(redact(json, secrets));
  } catch {
    return undefined; // Circular, or holds a BigInt.
  }
}

/** Makes whatever a tool returned safe to log and to send: bounded, well-formed, free of keys and of bad images. */
export async function settleResult(
  returned: unknown,
  options: Spill & { maxResultChars: number },
  secrets: Iterable<string>,
): Promise<SettledResult> {
  // Other people's tools are not held to the type.
  const result: Partial<ToolResult> =
    isRecord(returned) && "content" in returned ? returned : { content: returned as string };
  const { content = "", isError, details, structured, terminate } = result;
  const blocks = typeof content === "string" ? toBlocks(content) : [content].flat().map(toBlock);
  const images = blocks.filter((block) => block.type === "image");
  const surplus = images.length > MAX_IMAGES ? `\n[${images.length - MAX_IMAGES} more images were left out.]` : "";
  const text = cutMiddle(redact(textOf(blocks), secrets).toWellFormed(), options.maxResultChars, options) + surplus;
  return {
    content: [
      ...(text || !images.length ? toBlocks(text) : []),
      ...(await withSendableImages(images.slice(0, MAX_IMAGES))),
    ],
    isError: Boolean(isError) || (isRecord(returned) && returned.success === false),
    details: storable(details, secrets),
    structured,
    terminate,
  };
}
