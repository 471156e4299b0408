import { join } from "node:path";
import { helperCommand } from "../../system/processes/executable.ts";
import { MARKDOWN_FLAG } from "../../system/processes/helper-flags.ts";
import type { ProcessRunner } from "../../system/processes/process.ts";

const CONVERT_MS = 10_000;
const MAX_ELEMENTS = 100_000;
const MAX_MARKDOWN_BYTES = 16 * 1024 * 1024;
const NOT_CONTENT = "script, style, noscript, template, svg, canvas, iframe, nav, select, dialog";

function contentOf(source: string): { html: string; elements: number } {
  const html = new HTMLRewriter().on(NOT_CONTENT, { element: (element) => void element.remove() }).transform(source);
  return { html, elements: html.match(/<[a-z]/gi)?.length ?? 0 };
}

/** A page as Markdown. A child converts it, since odd markup can keep the converter busy for minutes. */
export async function readable(
  source: string,
  url: URL,
  processes: ProcessRunner,
  signal: AbortSignal,
): Promise<string> {
  const { html, elements } = contentOf(source);
  const convert = async (): Promise<string | undefined> => {
    const { stdout, exitCode } = await processes.capture({
      argv: helperCommand(MARKDOWN_FLAG, join(import.meta.dir, "child.ts")),
      cwd: "/",
      env: { PAGE_URL: url.href },
      input: html,
      timeoutMs: CONVERT_MS,
      maxBytes: MAX_MARKDOWN_BYTES,
      signal,
    });
    return exitCode === 0 ? stdout : undefined;
  };
  const markdown = elements > MAX_ELEMENTS ? undefined : await convert().catch(() => undefined);
  signal.throwIfAborted();
  if (markdown !== undefined) return markdown;
  const text = html.replace(/<[^<>]*>/g, " ").replace(/\s+/g, (gap) => (gap.includes("\n") ? "\n" : " "));
  return `[This page could not be converted to Markdown, so only its text is given.]\n\n${text.trim()}`;
}
