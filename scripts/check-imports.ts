// Fails when a source file imports against the layering in docs/architecture.md.
import { readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";

const FRONT_ENDS = ["cli", "interactive", "rpc", "acp", "sdk"];
const LAYERS = [
  ["main.ts"],
  FRONT_ENDS,
  ["runtime"],
  ["features"],
  ["tools"],
  ["agent"],
  ["permissions", "session", "sandbox"],
  ["model"],
  ["system", "tui"],
];

const layerOf = (folder: string) => LAYERS.findIndex((layer) => layer.includes(folder));

/** Why `from` may not import `to` (both relative to src/), or undefined when it may. */
export function importProblem(from: string, to: string): string | undefined {
  const [fromFolder = "", fromFeature] = from.split("/");
  const [toFolder = "", toFeature] = to.split("/");
  if (to === "../package.json") return undefined;
  for (const folder of [fromFolder, toFolder]) if (layerOf(folder) < 0) return `${folder} is in no layer`;
  if (fromFolder === toFolder) {
    return fromFolder === "features" && fromFeature !== toFeature ? "features do not import each other" : undefined;
  }
  // The command line starts the other front ends.
  if (fromFolder === "cli" && FRONT_ENDS.includes(toFolder)) return undefined;
  return layerOf(toFolder) > layerOf(fromFolder) ? undefined : `${toFolder} is not below ${fromFolder}`;
}

if (import.meta.main) {
  const src = join(import.meta.dir, "../src");
  // Type-only imports count too, so the text is searched rather than transpiled.
  const specifier = /(?:\bfrom\s+|\bimport\s*\(?\s*|\brequire\(\s*)"(\.\.?\/[^"]+)"/g;
  const files = [...new Bun.Glob("**/*.ts").scanSync(src)].filter((file) => !file.endsWith(".d.ts"));
  const problems = files.flatMap((file) =>
    [...readFileSync(join(src, file), "utf8").matchAll(specifier)].flatMap(([, path]) => {
      const problem = importProblem(file, relative(src, resolve(src, dirname(file), path!)));
      return problem ? [`src/${file} imports ${path}: ${problem}`] : [];
    }),
  );
  console.log(problems.join("\n") || `Imports point down in all ${files.length} files.`);
  process.exit(problems.length ? 1 : 0);
}
