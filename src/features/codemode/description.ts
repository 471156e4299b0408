import type { ToolDefinition } from "../../agent/tool.ts";
import { estimateText } from "../../model/usage.ts";
import { nameList } from "../../tools/tool-search.ts";
import { declare } from "./declarations.ts";

const RULES = `Run JavaScript that makes many tool calls; only what it prints or returns comes back to you. The only way out of a script is tools.<name>(args): there is no require, import, process, fetch or timer, and a tool is never a bare function.

const paths = ["src/a.ts", "src/b.ts"];
const [a, b] = await Promise.all([
  tools.read({ path: paths[0] }),
  tools.read({ path: paths[1] }),
]);
return (a + b).split("\\n").filter((line) => line.includes("TODO"));

code is the body of an async function. Await every call; 8 run at once. A call that fails or is denied rejects with an Error (Promise.allSettled keeps the others); bash resolves whatever its exit code. read gives a whole file; other results are cut as for a direct call.
Globals: text(v) and console.log print; store(key, v) and load(key) keep small JSON between scripts; ALL_TOOLS lists the tools; describeTool(name) gives one's declaration.
Optional first line: // @options: {"max_output_tokens": 10000, "timeout_ms": 300000}`;

/** With `alone`, this is all that the model knows of the tools. Otherwise their own descriptions are not repeated. */
export function describeCodemode(tools: ToolDefinition[], alone: boolean, budgetTokens: number): string {
  const declarations: string[] = [];
  const others: string[] = [];
  let room = budgetTokens;
  for (const tool of tools.toSorted((a, b) => Number(a.deferred ?? false) - Number(b.deferred ?? false))) {
    const declaration = room > 0 && (alone || !tool.deferred) ? declare(tool, alone) : undefined;
    if (declaration && estimateText(declaration) <= room) {
      room -= estimateText(declaration);
      declarations.push(declaration);
    } else others.push(tool.name);
  }
  return [
    RULES,
    declarations.length && `declare const tools: {\n${declarations.join("\n")}\n};`,
    others.length && `Also in tools, to look up with describeTool: ${nameList(others)}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
