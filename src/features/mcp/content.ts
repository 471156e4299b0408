import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ToolResult } from "../../agent/tool.ts";
import type { ContentBlock } from "../../model/types.ts";
import { parseKeepingDigits } from "../../system/exact-numbers.ts";
import { shortHash } from "../../system/hash.ts";
import { isRecord } from "../../system/records.ts";
import { structuredJson } from "./exact-result.ts";

/** Where what a model cannot read is kept. */
interface Folder {
  readonly outputDir?: string;
}

const text = (value: string): ContentBlock => ({ type: "text", text: value });

function binary(data: string, mimeType: string, folder: Folder): ContentBlock {
  if (/^image\/(?!svg)/.test(mimeType)) return { type: "image", mimeType, data };
  const bytes = Buffer.from(data, "base64");
  if (/^text\/|[/+](?:json|xml)\b/.test(mimeType)) return text(bytes.toString());
  const what = `${bytes.length} bytes of ${mimeType}`;
  try {
    const { outputDir } = folder;
    if (!outputDir) throw new Error("There is no folder for output.");
    const path = join(outputDir, `${shortHash(bytes)}.${/\/(?:x-)?([a-z0-9]{1,8})$/.exec(mimeType)?.[1] ?? "bin"}`);
    mkdirSync(outputDir, { recursive: true, mode: 0o700 });
    writeFileSync(path, bytes, { mode: 0o600 });
    return text(`[${what}, saved in ${path}]`);
  } catch {
    return text(`[${what}, which could not be saved]`);
  }
}

/** The contents of a resource, under its address. */
export function resourceBlocks(resource: unknown, folder: Folder): ContentBlock[] {
  const { uri, text: body, blob, mimeType = "application/octet-stream" } = isRecord(resource) ? resource : {};
  const content = typeof blob === "string" ? binary(blob, String(mimeType), folder) : text(String(body ?? ""));
  return [text(`[Resource ${uri}]`), content];
}

/** One of MCP's content blocks as text and images. */
export function contentBlocks(block: unknown, folder: Folder): ContentBlock[] {
  if (!isRecord(block)) return [text(String(block))];
  switch (block.type) {
    case "text":
      return [text(String(block.text))];
    case "image":
    case "audio":
      return [binary(String(block.data), String(block.mimeType), folder)];
    case "resource":
      return resourceBlocks(block.resource, folder);
    case "resource_link":
      return [text(`[Resource ${[block.uri, block.name, block.description].filter(Boolean).join(" · ")}]`)];
    default:
      return [text(JSON.stringify(block))];
  }
}

/** Whether a text says all that structured content does. Servers' libraries wrap a plain value in one of two keys. */
function repeats(said: string, structured: unknown): boolean {
  const [key = "", ...others] = isRecord(structured) ? Object.keys(structured) : [];
  const isWrapped = isRecord(structured) && !others.length && ["result", "content"].includes(key);
  const forms = isWrapped ? [structured, structured[key]] : [structured];
  if (forms.includes(said)) return true;
  try {
    const parsed = parseKeepingDigits(said, String);
    return forms.some((form) => Bun.deepEquals(form, parsed));
  } catch {
    return false;
  }
}

export function toToolResult(given: unknown, folder: Folder): ToolResult {
  const result = isRecord(given) ? given : { content: given };
  const blocks = [result.content ?? []].flat().flatMap((block) => contentBlocks(block, folder));
  const json = structuredJson(result);
  // A script has no number that could hold such digits.
  const structured = json === undefined ? undefined : parseKeepingDigits(json, String);
  const saysMore =
    structured !== null && !blocks.some((block) => block.type === "text" && repeats(block.text, structured));
  if (json !== undefined && saysMore) blocks.push(text(json));
  return { content: blocks.length ? blocks : "(no output)", isError: result.isError === true, structured };
}
