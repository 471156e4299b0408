import { readdirSync } from "node:fs";
import * as z from "zod/mini";
import { defineTool, described, fixedInput } from "../agent/define-tool.ts";
import { errorResult, type ToolContext, type ToolResult } from "../agent/tool.ts";
import { statIfExists } from "../system/files.ts";
import { looksLikeImage } from "../system/image.ts";
import { displayPath } from "../system/paths.ts";
import { head } from "../system/text.ts";
import { readEffects } from "./effects.ts";
import { decodeExactly, decoderFor, encodingOf, NAME_THE_ENCODING, UTF8 } from "./encoding.ts";
import { markSeen, notFound, readWhole, startOf, type Target, targetOf } from "./file-access.ts";
import { lookAlikes, spelledOut } from "./look-alike.ts";

const MAX_LINES = 2000;
const MAX_FOLDER_ENTRIES = 500;
/** Above this a file is streamed, and only as far as the page that was asked for. */
const STREAM_ABOVE_BYTES = 16 * 1024 * 1024;
const NOTICE_CHARS = 200;
const NEWLINE = 10;

/** A line that ends a page which is not the whole file. */
export const PAGE_NOTICE =
  /^\[(?:Lines \d+-\d+\. There is more: |Line \d+ is cut after \d+ characters\. |\ufffd stands for bytes ).*\]$/m;

const schema = fixedInput("read", () =>
  z.strictObject({
    path: z.string().check(z.minLength(1)),
    offset: z.optional(described(z.int().check(z.minimum(0)), "Line, from 1")),
    limit: z.optional(z.int().check(z.minimum(1))),
    encoding: z.optional(described(z.string(), "If not UTF-8")),
  }),
);

type ReadInput = z.infer<ReturnType<typeof schema>>;
type Chunks = AsyncIterable<Uint8Array> | Uint8Array[];

interface Page {
  bytes: Buffer;
  /** How many lines were passed over; less than asked when the file ended first. */
  skipped: number;
}

/** Up to `maxBytes` from the start of the line after `skip` lines. */
async function seek(chunks: Chunks, skip: number, maxBytes: number, signal: AbortSignal): Promise<Page> {
  const kept: Uint8Array[] = [];
  let skipped = 0;
  let inALine = false;
  let room = maxBytes;
  for await (const chunk of chunks) {
    signal.throwIfAborted();
    let start = 0;
    while (skipped < skip && start < chunk.length) {
      const end = chunk.indexOf(NEWLINE, start);
      start = end < 0 ? chunk.length : end + 1;
      inALine = end < 0;
      if (!inALine) skipped++;
    }
    kept.push(chunk.subarray(start, start + room));
    room -= Math.min(room, chunk.length - start);
    if (!room) break;
  }
  return { bytes: Buffer.concat(kept), skipped: skipped + Number(inALine) };
}

async function* asUtf8(chunks: Chunks, encoding: string): AsyncGenerator<Uint8Array> {
  const decoder = decoderFor(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
  yield Buffer.from(decoder.decode());
}

function listFolder({ path, shown }: Target): ToolResult {
  const names = readdirSync(path, { withFileTypes: true }).map(
    (entry) => entry.name + (entry.isDirectory() ? "/" : ""),
  );
  const more =
    names.length > MAX_FOLDER_ENTRIES ? `\n[${names.length - MAX_FOLDER_ENTRIES} more. Use glob to narrow.]` : "";
  return {
    content: `${shown} is a folder:\n${names.sort().slice(0, MAX_FOLDER_ENTRIES).join("\n") || "(empty)"}${more}`,
  };
}

function formatPage(text: string, offset: number, limit: number, maxChars: number): string {
  let end = 0;
  let lines = 0;
  while (lines < limit && end < text.length) {
    const next = text.indexOf("\n", end) + 1 || text.length;
    if (next > maxChars) break;
    end = next;
    lines++;
  }
  if (end === text.length) return text;
  if (lines)
    return `${text.slice(0, end)}[Lines ${offset}-${offset + lines - 1}. There is more: read on with offset ${offset + lines}.]`;
  const rest = `Use a command such as cut for the rest of it, or offset ${offset + 1} for the next line.`;
  return `${head(text, maxChars)}\n[Line ${offset} is cut after ${maxChars} characters. ${rest}]`;
}

async function readText(target: Target, size: number, input: ReadInput, ctx: ToolContext): Promise<ToolResult> {
  const [offset, limit] = [input.offset || 1, Math.min(input.limit ?? MAX_LINES, MAX_LINES)];
  const whole = size > STREAM_ABOVE_BYTES ? undefined : readWhole(target);
  const encoding = encodingOf(whole ?? (await startOf(target)), input.encoding);
  const chunks = whole ? [whole] : Bun.file(target.path).stream();
  const room = ctx.maxResultChars - NOTICE_CHARS;
  const page = await seek(encoding === UTF8 ? chunks : asUtf8(chunks, encoding), offset - 1, room * 4, ctx.signal);
  if (page.bytes.subarray(0, 8000).includes(0)) {
    return errorResult(
      `${target.shown} is binary (${size} bytes). Use a command such as file on it or, if it is UTF-16, give its encoding.`,
    );
  }
  if (!page.bytes.length && offset > 1)
    return errorResult(`offset ${offset} is past the end of ${target.shown}, which has ${page.skipped} lines.`);
  const text = new TextDecoder().decode(page.bytes).replaceAll("\r\n", "\n");
  const isUnderstood = whole ? decodeExactly(whole, encoding) !== undefined : !head(text, room).includes("\ufffd");
  const note = isUnderstood ? "" : `\n[\ufffd stands for bytes that are not ${encoding}. ${NAME_THE_ENCODING}]`;
  return {
    content: text ? formatPage(text, offset, limit, room - note.length) + note : "(empty file)",
    details: whole && isUnderstood ? markSeen(target, whole, ctx) : undefined,
  };
}

/** Reads the one file whose name looks like a missing one's. That is a call of its own, for rules and hooks to judge. */
async function readLookAlike(target: Target, input: ReadInput, ctx: ToolContext): Promise<ToolResult> {
  const [path, another] = lookAlikes(target.path);
  if (!path || another || !statIfExists(path)) throw notFound(target);
  const { content, isError, details } = await ctx.tools.executeTool("read", { ...input, path });
  const note = `[Its name is ${spelledOut(displayPath(ctx.cwd, path))}. Other tools need it so.]\n`;
  return { content: [{ type: "text", text: note }, ...content], isError, details };
}

export const READ = {
  name: "read",
  category: "read",
  effects: readEffects,
  description: `Read a text file, ${MAX_LINES} lines a call, or an image.`,
  permission: "read",
  schema,
} as const;

export const readTool = defineTool({
  ...READ,
  async execute(input, ctx) {
    const target = targetOf(input.path, ctx);
    const stats = statIfExists(target.path);
    if (!stats) return readLookAlike(target, input, ctx);
    if (stats.isDirectory()) return listFolder(target);
    if (!stats.isFile()) return errorResult(`${target.shown} is not a regular file.`);
    const image = looksLikeImage(target.path) && readWhole(target);
    if (!image) return readText(target, stats.size, input, ctx);
    // The pipeline checks and scales every image, and corrects its type.
    return {
      content: [{ type: "image", mimeType: "image/png", data: image.toBase64() }],
      details: markSeen(target, image, ctx),
    };
  },
});
