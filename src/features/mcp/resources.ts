import type { Client, RequestOptions } from "@modelcontextprotocol/client";
import * as z from "zod/mini";
import { defineTool } from "../../agent/define-tool.ts";
import type { ToolDefinition } from "../../agent/tool.ts";
import { oneLine } from "../../system/text.ts";
import { resourceBlocks } from "./content.ts";
import { allPages } from "./pages.ts";

/** `limits` has the signal and the server's `timeoutMs`. */
export type Work<T> = (client: Client, limits: RequestOptions) => Promise<T>;
export type UseClient = <T>(work: Work<T>, signal: AbortSignal) => Promise<T>;

const METHOD_NOT_FOUND = -32601;

async function listing(client: Client, limits: RequestOptions): Promise<string> {
  const [resources, templates] = await Promise.all([
    allPages(
      (params) => client.request({ method: "resources/list", params }, limits),
      (page) => page.resources,
    ),
    allPages(
      (params) => client.request({ method: "resources/templates/list", params }, limits),
      (page) => page.resourceTemplates,
    ).catch((error: unknown) => {
      if ((error as { code?: unknown }).code !== METHOD_NOT_FOUND) throw error;
      return { entries: [], isCut: false };
    }),
  ]);
  const lines = [...resources.entries, ...templates.entries].map((each) => {
    const address = "uri" in each ? each.uri : each.uriTemplate;
    return [address, each.name, each.mimeType, oneLine(each.description ?? "", 200)].filter(Boolean).join(" · ");
  });
  if (resources.isCut || templates.isCut) lines.push("[The server has more. Any of them can be read by its uri.]");
  return lines.join("\n") || "It has no resources.";
}

/** One server's resources. It is named like the server's own tools, so that the same rules cover it. */
export function resourcesTool(name: string, server: string, use: UseClient): ToolDefinition<{ uri?: string }> {
  return defineTool({
    name,
    description: `Read a resource (a file, document or record) of the MCP server ${server}. Without a uri, list them.`,
    permission: "execute",
    executionMode: "parallel",
    annotations: { readOnly: true },
    schema: () => z.strictObject({ uri: z.optional(z.string()) }),
    async execute({ uri }, ctx) {
      const { signal } = ctx;
      if (!uri) return { content: await use(listing, signal) };
      const { contents } = await use((client, limits) => client.readResource({ uri }, limits), signal);
      return {
        content: contents.length ? contents.flatMap((resource) => resourceBlocks(resource, ctx)) : "It is empty.",
      };
    },
  });
}
