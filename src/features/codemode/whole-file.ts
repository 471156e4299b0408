import type { ToolDefinition } from "../../agent/tool.ts";
import { isRecord } from "../../system/records.ts";

const MAX_CHARS = 2 * 1024 * 1024;
/** How `read` ends a page. A note on bytes that are not text may follow. */
const PAGE_END = /\[Lines (\d+)-\d+\. There is more: read on with offset (\d+)\.\](?:\n\[\ufffd .*)?$/;
const LINE_CUT = /\n\[Line (\d+) is cut after \d+ characters\. .*(?:\n\[\ufffd .*)?$/;

export const wantsWholeFile = ({ category }: ToolDefinition, input: unknown): input is Record<string, unknown> =>
  category === "read" && isRecord(input) && input.offset === undefined && input.limit === undefined;

/** A script does not read notices: given one page, it would search or count part of a file and report on the whole. */
export async function wholeFile(
  input: Record<string, unknown>,
  read: (input: object) => Promise<unknown>,
): Promise<unknown> {
  const refusal = (why: string): Error =>
    new Error(`${input.path} cannot be read whole: ${why}. Give offset and limit, or use grep or bash.`);
  let text = "";
  for (let offset = 1; text.length <= MAX_CHARS; ) {
    const page = await read(offset > 1 ? { ...input, offset } : input);
    if (typeof page !== "string") return page;
    if (Number(LINE_CUT.exec(page)?.[1]) === offset) throw refusal(`line ${offset} is too long`);
    const end = PAGE_END.exec(page);
    if (Number(end?.[1]) !== offset || Number(end?.[2]) <= offset) return page === "(empty file)" ? text : text + page;
    text += page.slice(0, end?.index);
    offset = Number(end?.[2]);
  }
  throw refusal("it has more than 2 MiB");
}
