import { errorResult, type ToolContext, type ToolResult } from "../../agent/tool.ts";
import { describeFetchFailure } from "../../model/errors.ts";
import { REDIRECTS } from "../../system/network/routing.ts";
import type { ProcessRunner } from "../../system/processes/process.ts";
import { readUpTo } from "../../system/streams.ts";
import { head, oneLine } from "../../system/text.ts";
import { readable } from "./readable.ts";
import { request } from "./request.ts";

const MAX_BYTES = 5 * 1024 * 1024;
const TIMEOUT_MS = 30_000;
const MAX_REDIRECTS = 10;
const MAX_ERROR_CHARS = 2000;
const NOT_TEXT = /^(?:image|audio|video|font)\/(?!svg)|^application\/(?:pdf|zip|gzip|wasm)/;

/** In the encoding that the header or the page declares. */
function decode(bytes: Buffer, contentType: string): string {
  const declared = `${contentType} ${/<meta[^>]+charset[^>]+>/i.exec(bytes.toString("latin1", 0, 2048)) ?? ""}`;
  try {
    const label = /charset\s*=\s*["']?([\w-]+)/i.exec(declared)?.[1];
    return new TextDecoder(label as Bun.Encoding | undefined).decode(bytes);
  } catch {
    return bytes.toString();
  }
}

async function present(
  url: URL,
  response: Response,
  wasRedirected: boolean,
  convert: (html: string) => Promise<string>,
): Promise<ToolResult> {
  const contentType = response.headers.get("content-type")?.toLowerCase() ?? "";
  const type = contentType.split(";")[0]?.trim() ?? "";
  const isImage = response.ok && /^image\/(?:png|jpeg|gif|webp)$/.test(type);
  const notText = errorResult(
    `${url.href} is ${type || "binary"}, which cannot be shown as text (HTTP ${response.status}).`,
  );
  if (NOT_TEXT.test(type) && !isImage) return notText;
  const { bytes, isCut } = await readUpTo(response, MAX_BYTES);
  const details = { url: url.href, status: response.status, contentType: type, bytes: bytes.length };
  if (isImage) {
    if (isCut) return errorResult(`${url.href} is an image of more than 5 MiB.`);
    return { content: [{ type: "image", mimeType: type, data: bytes.toBase64() }], details };
  }
  const source = decode(bytes, contentType);
  if (source.slice(0, 8000).includes("\0")) return notText;
  const isHtml = type ? /html/.test(type) : /^\s*<(?:!doctype html|html)/i.test(source);
  const text = isHtml ? await convert(source) : source;
  if (!response.ok) {
    const said = head(text.trim(), MAX_ERROR_CHARS);
    return { ...errorResult(`${url.href} answered HTTP ${response.status}.${said && `\n\n${said}`}`), details };
  }
  const parts = [
    wasRedirected && `[Redirected to ${url.href}]`,
    text.trim() ? text : isHtml ? "[The page has no text. It may need scripts to show any.]" : "[The answer is empty.]",
    isCut && "[Only the first 5 MiB were fetched.]",
  ];
  return { content: parts.filter(Boolean).join("\n\n"), details };
}

/** Follows redirects within the host that was allowed. Any other address is a new call, and is judged as one. */
export async function fetchPage(start: URL, ctx: ToolContext, processes: ProcessRunner): Promise<ToolResult> {
  const finished = new AbortController();
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const signal = AbortSignal.any([ctx.signal, timeout, finished.signal]);
  let url = start;
  try {
    for (let hops = 0; url.host === start.host; hops++) {
      if (hops > MAX_REDIRECTS) return errorResult(`${start.href} redirects more than ${MAX_REDIRECTS} times.`);
      const response = await request(url, ctx.env, signal);
      if (response instanceof URL) {
        url = response;
        break;
      }
      const location = REDIRECTS.includes(response.status) && response.headers.get("location");
      if (!location)
        return await present(url, response, hops > 0, (html) => readable(html, url, processes, ctx.signal));
      await response.body?.cancel();
      const next = URL.parse(location, url.href);
      if (!next || !/^https?:$/.test(next.protocol))
        return errorResult(`${url.href} redirects to ${oneLine(location, 200)}, which is not a web address.`);
      url = next;
    }
  } catch (error) {
    if (ctx.signal.aborted) throw error;
    return errorResult(
      `${url.href} could not be fetched: ${timeout.aborted ? "it took more than 30 s." : describeFetchFailure(error)}`,
    );
  } finally {
    // Closes a body that was not read to its end.
    finished.abort();
  }
  const { content, isError, details } = await ctx.tools.executeTool("web_fetch", { url: url.href });
  return {
    content: [{ type: "text", text: `[Redirected to ${oneLine(url.href, 200)}]\n` }, ...content],
    isError,
    details,
  };
}
