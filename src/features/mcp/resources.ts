import type { Client } from "@modelcontextprotocol/client";
import * as z from "zod/mini";
import { defineTool } from "../../agent/define-tool.ts";
import type { ToolDefinition } from "../../agent/tool.ts";
import { oneLine } from "../../system/text.ts";
import { resourceBlocks } from "./content.ts";

export type UseClient = <T>(work: (client: Client) => Promise<T>, signal: AbortSignal) => Promise<T>;

const METHOD_NOT_FOUND = -32601;

async function listing(client: Client, signal: AbortSignal): Promise<string> {
  const [{ resources }, { resourceTemplates }] = await Promise.all([
    client.listResources(undefined, { signal }),
    client.listResourceTemplates(undefined, { signal }).catch((error: unknown) => {
      if ((error as { code?: unknown }).code !== METHOD_NOT_FOUND) throw error;
      return { resourceTemplates: [] };
    }),
  ]);
  const lines = [...resources, ...resourceTemplates].map((each) => {
    const address = "uri" in each ? each.uri : each.uriTemplate;
    return [address, each.name, each.mimeType, oneLine(each.description ?? "", 200)].filter(Boolean).join(" · ");
  });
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
    schema: z.strictObject({ uri: z.optional(z.string()) }),
    async execute({ uri }, ctx) {
      const { signal } = ctx;
      if (!uri) return { content: await use((client) => listing(client, signal), signal) };
      const { contents } = await use((client) => client.readResource({ uri }, { signal }), signal);
      return {
        content: contents.length ? contents.flatMap((resource) => resourceBlocks(resource, ctx)) : "It is empty.",
      };
    },
  });
}
