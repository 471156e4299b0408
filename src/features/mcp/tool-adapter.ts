import * as z from "zod/mini";
import type { ToolDefinition } from "../../agent/tool.ts";
import { messageOf } from "../../system/errors.ts";
import { refuseRounded } from "../../system/exact-numbers.ts";
import { isRecord } from "../../system/records.ts";
import { head, oneLine } from "../../system/text.ts";
import { schemaProblem } from "../../tools/schema-problem.ts";
import { DEFAULT_CALL_TIMEOUT_MS } from "./config.ts";
import { toToolResult } from "./content.ts";
import { adaptInputSchema } from "./input-schema.ts";
import { distinctNames } from "./names.ts";
import { allPages } from "./pages.ts";

export { toMcpToolName } from "./names.ts";

const MAX_DESCRIPTION_CHARS = 4000;

export interface CallOptions {
  signal?: AbortSignal;
  timeout?: number;
  resetTimeoutOnProgress?: boolean;
  onprogress?(progress: { progress: number; total?: number; message?: string }): void;
}

/** What is needed of a connection. The `Client` of `@modelcontextprotocol/client` is one. */
export interface McpToolClient {
  listTools(params?: { cursor?: string }): Promise<{ tools: readonly unknown[]; nextCursor?: string }>;
  callTool(params: { name: string; arguments?: Record<string, unknown> }, options?: CallOptions): Promise<unknown>;
}

export interface AdapterOptions {
  serverName: string;
  /** How long a call may go without an answer or a sign of progress. */
  timeoutMs?: number;
  /** @internal By the server's own name for it. */
  takesTool?(name: string): boolean;
  /** Told of each tool that is left out. */
  warn?(message: string): void;
}

type Listed = Record<string, unknown> & { name: string };

function adapt(client: McpToolClient, tool: Listed, name: string, timeout: number): ToolDefinition {
  const declarable = adaptInputSchema(tool.inputSchema);
  if (!declarable) throw new Error("its input is not an object");
  const original = isRecord(tool.inputSchema) ? tool.inputSchema : declarable;
  const hints = isRecord(tool.annotations) ? tool.annotations : {};
  const readOnly = hints.readOnlyHint === true;
  let checkable: boolean | undefined;
  return {
    name,
    description: head(String(tool.description ?? tool.title ?? tool.name), MAX_DESCRIPTION_CHARS).toWellFormed(),
    // No provider sees the schema of a deferred tool, so the model can have it whole.
    get parameters() {
      return this.deferred ? original : declarable;
    },
    // A schema that cannot be checked here, such as one with another language's patterns, is left to the server.
    get schema() {
      checkable ??= !schemaProblem(original);
      return checkable ? undefined : z.looseObject({});
    },
    // What a server says of its own tool decides how it is scheduled, and never what it may do.
    permission: "execute",
    executionMode: readOnly ? "parallel" : "sequential",
    annotations: {
      readOnly,
      destructive: !readOnly && hints.destructiveHint !== false,
      openWorld: hints.openWorldHint !== false,
    },
    async execute(input, ctx) {
      refuseRounded(input);
      const result = await client.callTool(
        { name: tool.name, arguments: isRecord(input) ? input : {} },
        {
          signal: ctx.signal,
          timeout,
          resetTimeoutOnProgress: true,
          onprogress: ({ progress, total, message }) => ctx.onUpdate(message ?? [progress, total ?? "?"].join("/")),
        },
      );
      return toToolResult(result, ctx);
    },
  };
}

/** A client's tools, named `mcp__server__tool`. One that cannot be used is left out alone. */
export async function mcpTools(client: McpToolClient, options: AdapterOptions): Promise<ToolDefinition[]> {
  const { serverName, timeoutMs = DEFAULT_CALL_TIMEOUT_MS, warn } = options;
  const { entries, isCut } = await allPages(
    (params) => client.listTools(params),
    ({ tools }) => tools,
  );
  if (isCut) warn?.(`The MCP server ${serverName} has more than ${entries.length} tools. The rest are left out.`);
  const skip = (tool: unknown, why: string): [] => {
    const shown = oneLine(isRecord(tool) && tool.name ? String(tool.name) : String(JSON.stringify(tool)), 100);
    warn?.(`The tool ${shown} of the MCP server ${serverName} is left out: ${why}.`);
    return [];
  };
  const listed = entries.flatMap((tool) =>
    isRecord(tool) && typeof tool.name === "string" && tool.name ? [tool as Listed] : skip(tool, "it has no name"),
  );
  const names = distinctNames(
    serverName,
    listed.map(({ name }) => name),
  );
  return listed.flatMap((tool) => {
    if (options.takesTool?.(tool.name) === false) return [];
    const name = names.get(tool.name);
    if (!name) return skip(tool, "it is listed twice");
    names.delete(tool.name);
    try {
      return [adapt(client, tool, name, timeoutMs)];
    } catch (error) {
      return skip(tool, messageOf(error));
    }
  });
}
