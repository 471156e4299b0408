import { isUtf8 } from "node:buffer";
import type { ContentBlock as AcpBlock, BlobResourceContents, McpServer } from "@agentclientprotocol/sdk";
import type { Content } from "../protocol/shapes.ts";

/** A `file:` address as its path, which the tools take. Editors put a selection's lines after the `#`. */
function placeOf(uri: string): string {
  try {
    return Bun.fileURLToPath(uri) + new URL(uri).hash;
  } catch {
    return uri;
  }
}

function attachment(uri: string, text: string): Content {
  return { type: "text", text: `<attachment from=${JSON.stringify(placeOf(uri))}>\n${text}\n</attachment>` };
}

function blobContent({ uri, mimeType, blob }: BlobResourceContents, warn: (message: string) => void): Content {
  if (mimeType?.startsWith("image/")) return { type: "image", mimeType, data: blob };
  const bytes = Buffer.from(blob, "base64");
  if (isUtf8(bytes) && !bytes.includes(0)) return attachment(uri, new TextDecoder().decode(bytes));
  const what = `${placeOf(uri)} (${mimeType ?? "binary"}, ${bytes.length} bytes) is neither text nor an image`;
  warn(`${what}, so the model is given only its name.`);
  return { type: "text", text: `[The attachment ${what}, and was left out.]` };
}

/** An editor's prompt as the model gets it: the words with each mention in its place, then what was attached. */
export function promptContent(blocks: readonly AcpBlock[], warn: (message: string) => void): Content[] {
  const attached: Content[] = [];
  let words = "";
  let last: AcpBlock["type"] | undefined;
  const mention = (uri: string): string => `${/\S$/.test(words) ? " " : ""}@${placeOf(uri)}`;
  for (const block of blocks) {
    if (block.type === "text") {
      const gap = last === "text" ? "\n" : /\S$/.test(words) && /^[\p{L}\p{N}]/u.test(block.text) ? " " : "";
      words += gap + block.text;
    } else if (block.type === "resource_link") words += mention(block.uri);
    else if (block.type === "image") attached.push({ type: "image", mimeType: block.mimeType, data: block.data });
    else if (block.type === "resource") {
      const { resource } = block;
      words += mention(resource.uri);
      attached.push("text" in resource ? attachment(resource.uri, resource.text) : blobContent(resource, warn));
    } else attached.push({ type: "text", text: "[Audio was attached, which you cannot hear.]" });
    last = block.type;
  }
  return [...(words.trim() ? [{ type: "text", text: words } as const] : []), ...attached];
}

const recordOf = (pairs: { name: string; value: string }[]): Record<string, string> =>
  Object.fromEntries(pairs.map(({ name, value }) => [name, value]));

export type ServerEntry = { name: string; config: Record<string, unknown> };

/** One of the editor's MCP servers, as an entry of mcp.json. */
export function serverEntry(server: McpServer): ServerEntry {
  const config =
    "command" in server
      ? { command: server.command, args: server.args, env: recordOf(server.env) }
      : { type: server.type, url: server.url, headers: recordOf(server.headers) };
  return { name: server.name, config };
}
