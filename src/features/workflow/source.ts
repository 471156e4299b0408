const EXPORT = /^([ \t]*)export[ \t]+(default\b|const[ \t]+meta[ \t]*=|(?=(?:const|let|var|async|function|class)\b))/gm;

const AsyncFunction = (async () => {}).constructor as FunctionConstructor;

/** Only parses: nothing of the script runs outside the sandbox. */
function parses(body: string): boolean {
  try {
    new AsyncFunction(body);
    return true;
  } catch {
    return false;
  }
}

const inPlaceOf = (exported: string): string =>
  exported === "default" ? "return" : exported && "const meta = globalThis.meta =";

/** A script as the body of a function, with every line where it was. */
export function asFunctionBody(script: string): string {
  const source = script.replace(/^\ufeff?(?:#!.*)?/, "");
  const rewrite = (keeps: (offset: number) => boolean): string =>
    source.replace(EXPORT, (match, indent: string, exported: string, offset: number) =>
      keeps(offset) ? match : indent + inPlaceOf(exported),
    );
  // No function body can hold an export, so one that parses where it stands is text, as in a prompt that quotes code.
  const inCode = (offsets: number[]): number[] => {
    const kept = new Set(offsets);
    if (parses(rewrite((offset) => kept.has(offset)))) return [];
    const half = offsets.length >> 1;
    return half ? [...inCode(offsets.slice(0, half)), ...inCode(offsets.slice(half))] : offsets;
  };
  const allRewritten = rewrite(() => false);
  // The sandbox names the line of a syntax error.
  if (allRewritten === source || !parses(allRewritten)) return allRewritten;
  const exports = new Set(inCode([...source.matchAll(EXPORT)].map(({ index }) => index)));
  return rewrite((offset) => !exports.has(offset));
}

/** What to add to a syntax error whose own words do not name the cause. */
export function syntaxHint(script: string, message: string): string {
  const line = /^SyntaxError.*\(line (\d+)\)$/.exec(message)?.[1];
  return /^\s*import\b/.test(script.split("\n")[Number(line) - 1] ?? "") ? " A workflow can import nothing." : "";
}
