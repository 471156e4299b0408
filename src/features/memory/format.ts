import type { MemoryRecord } from "../../protocol/program/memory.ts";
import { flagField, parseFrontMatter } from "../../system/formats/front-matter.ts";
import { shortHash } from "../../system/hash.ts";
import { isRecord } from "../../system/records.ts";
import { head } from "../../system/text.ts";

const FORMAT_VERSION = 1;
const MAX_NAME_BYTES = 240;
const MAX_SLUG_CHARS = 32;

/** An id chooses no path: whatever a file name cannot safely hold is percent-encoded. */
export function fileNameFor(id: string): string {
  const encode = (character: string): string => Buffer.from(character).toString("hex").replace(/../g, "%$&");
  const name = id.replace(/^\.|[^\p{L}\p{N}_. -]/gu, encode);
  if (!name || Buffer.byteLength(name) > MAX_NAME_BYTES)
    throw new Error(`A memory's id needs 1 to ${MAX_NAME_BYTES} bytes.`);
  return `${name}.md`;
}

/** Undefined for a file that is no memory, such as an editor's backup. */
export function idOfFile(name: string): string | undefined {
  const stem = /^([^.].*)\.md$/is.exec(name)?.[1];
  return stem?.replace(/(?:%[0-9a-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString());
}

/** A readable id. The same text gets the same one, so that saving it twice keeps it once. */
export function idFor(content: string): string {
  const words =
    head(content, 200)
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const slug = head(words.slice(0, 4).join("-"), MAX_SLUG_CHARS).replace(/-$/, "");
  return `${slug || "memory"}-${shortHash(content.trim()).slice(-5)}`;
}

export function formatRecord({ content, metadata }: MemoryRecord): string {
  const fields = [`version: ${FORMAT_VERSION}`, ...(metadata ? [`metadata: ${JSON.stringify(metadata)}`] : [])];
  return `---\n${fields.join("\n")}\n---\n\n${content.trim()}\n`;
}

/** Front matter is optional. Fields that a person adds beside `metadata` count as part of it. */
export function parseRecord(id: string, text: string): MemoryRecord {
  const { fields, body } = parseFrontMatter(text);
  const { version = FORMAT_VERSION, metadata: nested, ...added } = fields;
  if (Number(version) > FORMAT_VERSION) throw new Error(`Its format version, ${version}, needs a newer ama.`);
  const hasMetadata = isRecord(nested) || Object.keys(added).length > 0;
  return { id, content: body, ...(hasMetadata && { metadata: { ...(isRecord(nested) && nested), ...added } }) };
}

export const isAlwaysRecalled = ({ metadata }: MemoryRecord): boolean => flagField(metadata?.always) === true;
