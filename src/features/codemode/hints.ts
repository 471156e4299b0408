import type { ScriptError } from "../../sandbox/protocol.ts";
import { accessor } from "./declarations.ts";

const NOT_THERE =
  /^(?:require|process|fetch|set(?:Timeout|Interval|Immediate)|clear(?:Timeout|Interval)|module|exports|fs|Bun|Deno|Buffer|XMLHttpRequest)$/;

const ONLY_TOOLS =
  "Only tools.<name>(args) is available in codemode scripts: there is no require, import, process, fetch, timer or eval. " +
  "Use tools.read({ path }) for a file and tools.bash({ command }) for the rest.";

/** How to write what a failed script was trying to do, for the mistakes that models often make. */
export function hintFor(
  { name, message, line = 0 }: ScriptError,
  code: string,
  toolNames: string[],
): string | undefined {
  const missing = name === "ReferenceError" ? /^(\S+) is not defined$/.exec(message)?.[1] : undefined;
  if (missing && toolNames.includes(missing)) return `Call tools as ${accessor(missing)}({...}), not ${missing}(...).`;
  const imports = name === "SyntaxError" && /^\s*import\b|\bimport\.meta\b/.test(code.split("\n")[line - 1] ?? "");
  const loadsCode = /could not load module|eval is not supported/.test(message);
  return imports || loadsCode || NOT_THERE.test(missing ?? "") ? ONLY_TOOLS : undefined;
}
