// Fails when the source breaks a rule of docs/architecture.md about who may import what. Imports of types count too.
import { readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";

const FRONT_ENDS = ["cli", "interactive", "rpc", "acp", "sdk", "server", "web", "worker"];
const LAYERS = [
  ["main.ts"],
  FRONT_ENDS,
  ["runtime"],
  ["features"],
  ["tools", "settings"],
  ["agent"],
  ["permissions", "session", "sandbox"],
  ["model"],
  ["protocol"],
  ["system", "tui"],
];
/** They know a conversation only by its commands and events. */
const CLIENTS = ["interactive/", "rpc/", "acp/", "cli/print/"];
const OPEN_TO_CLIENTS = ["protocol", "system", "tui"];
/** What runs in a browser, besides the protocol. */
const OPEN_TO_THE_PAGE = ["system/text.ts", "system/records.ts", "system/errors.ts", "tui/tokens.ts"];
const WHOLE_SESSION = ["agent/session.ts", "agent/core-session.ts"];
const MAX_FLAT_FILES = 27;

const layerOf = (folder: string) => LAYERS.findIndex((layer) => layer.includes(folder));

/** Why `from` may not import `to` (both relative to src/), or undefined when it may. */
export function importProblem(from: string, to: string): string | undefined {
  const [fromFolder = "", fromFeature] = from.split("/");
  const [toFolder = "", toFeature] = to.split("/");
  if (to === "../package.json" || to === "../lib/module-kit.json") return undefined;
  for (const folder of [fromFolder, toFolder]) if (layerOf(folder) < 0) return `${folder} is in no layer`;
  if ((fromFolder === "features" || fromFolder === "tools") && WHOLE_SESSION.includes(to))
    return "plugins know a session only by agent/plugin.ts";
  if (from.startsWith("web/kit/") && toFolder === "web" && toFeature !== "kit")
    return "the kit knows nothing of the page";
  if (fromFolder === toFolder) {
    const isAnothers = fromFolder === "features" && fromFeature !== toFeature && toFeature !== "feature.ts";
    return isAnothers ? "features do not import each other" : undefined;
  }
  if (fromFolder === "web" && toFolder !== "protocol" && !OPEN_TO_THE_PAGE.includes(to))
    return `the page may import only protocol, ${OPEN_TO_THE_PAGE.join(", ")}`;
  if (CLIENTS.some((client) => from.startsWith(client)) && !OPEN_TO_CLIENTS.includes(toFolder))
    return `a client may import only ${OPEN_TO_CLIENTS.join(", ")}`;
  // The command line starts the other front ends.
  if (fromFolder === "cli" && FRONT_ENDS.includes(toFolder)) return undefined;
  return layerOf(toFolder) > layerOf(fromFolder) ? undefined : `${toFolder} is not below ${fromFolder}`;
}

/** One circle for each import that closes one. */
function circlesIn(imports: ReadonlyMap<string, string[]>): string[][] {
  const [circles, finished, path] = [[] as string[][], new Set<string>(), [] as string[]];
  const visit = (file: string): void => {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file]);
    if (path.includes(file) || finished.has(file)) return;
    path.push(file);
    for (const each of imports.get(file) ?? []) visit(each);
    finished.add(path.pop() ?? "");
  };
  for (const file of imports.keys()) visit(file);
  return circles;
}

export function problemsIn(src: string): string[] {
  // The text is searched, since a transpiler would drop the imports of types.
  const specifier = /(?:\bfrom\s+|\bimport\s*\(?\s*|\brequire\(\s*)"(\.\.?\/[^"]+)"/g;
  const files = [...new Bun.Glob("**/*.{ts,tsx}").scanSync(src)].filter((file) => !file.endsWith(".d.ts")).sort();
  const importsOf = (file: string): string[] => {
    const named = [...readFileSync(join(src, file), "utf8").matchAll(specifier)];
    return [...new Set(named.map(([, path = ""]) => relative(src, resolve(src, dirname(file), path))))];
  };
  const imports = new Map(files.map((file) => [file, importsOf(file)]));
  const misplaced = [...imports].flatMap(([file, targets]) =>
    targets.flatMap((target) => {
      const problem = importProblem(file, target);
      return problem ? [`src/${file} imports ${target}: ${problem}`] : [];
    }),
  );
  const crowded = [...Map.groupBy(files, dirname)].flatMap(([folder, { length }]) =>
    length > MAX_FLAT_FILES ? [`src/${folder} has ${length} files: give it subfolders`] : [],
  );
  return [...misplaced, ...circlesIn(imports).map((circle) => `An import circle: ${circle.join(" > ")}`), ...crowded];
}

if (import.meta.main) {
  const problems = problemsIn(process.argv[2] ?? join(import.meta.dir, "../src"));
  console.log(problems.join("\n") || "Every import points down, and none leads in a circle.");
  process.exit(problems.length ? 1 : 0);
}
