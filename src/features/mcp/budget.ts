import { declarationOf } from "../../agent/tool-registry.ts";
import { estimateText } from "../../model/usage.ts";
import { head } from "../../system/text.ts";
import { schemaProblem } from "../../tools/schema-problem.ts";
import { hasOddKey } from "./input-schema.ts";
import type { McpServer } from "./server.ts";

export const DEFAULT_INLINE_BUDGET = 1500;
const MAX_INSTRUCTION_CHARS = 2000;
/** Enough to say what a server is for, while its tools wait to be searched for. */
const DEFERRED_INSTRUCTION_BYTES = 400;

const cut = (text: string, length: number): string => (text.length > length ? `${head(text, length)}…` : text);

/** Declares the tools of each server that still fits the budget as a whole, in the order of the files, and defers the rest. */
export function applyBudget(servers: readonly McpServer[], budget: number): void {
  let room = budget;
  for (const { tools, instructions } of servers) {
    for (const tool of tools) tool.deferred = false;
    let cost = estimateText(cut(instructions, MAX_INSTRUCTION_CHARS));
    const fits = tools.every((tool) => {
      cost += estimateText(JSON.stringify(declarationOf(tool)));
      return cost <= room;
    });
    if (fits && tools.length) room -= cost;
    for (const tool of tools) tool.deferred = !fits || !isDeclarable(tool);
  }
}

/** A provider refuses a whole request for one schema that it cannot read. */
const isDeclarable = (tool: McpServer["tools"][number]): boolean =>
  !schemaProblem(tool.parameters) && !hasOddKey(tool.parameters);

/** What a server wants the model to know, as far as its share of the prompt goes. */
export function instructionsOf({ name, instructions, tools }: McpServer): string {
  if (!instructions) return "";
  const bytesPerChar = Buffer.byteLength(instructions) / instructions.length;
  const isDeferred = tools.every(({ deferred }) => deferred);
  const length = isDeferred ? Math.floor(DEFERRED_INSTRUCTION_BYTES / bytesPerChar) : MAX_INSTRUCTION_CHARS;
  return `The MCP server ${name} says of itself:\n${cut(instructions, length)}`;
}
