// What the bundling of a module's two halves has in common.
import { dirname, join, relative } from "node:path";
import { readTextFile } from "../../../system/files.ts";
import type { Found } from "../checks/fault.ts";
import { PACKAGE } from "../manifest.ts";

export const CLIENT_KIT = `${PACKAGE}/client`;

export const pathIn = (folder: string, file: string): string => relative(folder, file).replaceAll("\\", "/");

/** The file that an import of the module's own leads to. `@/` is its src/. */
export function ownFile(folder: string, specifier: string, importer: string): string | undefined {
  try {
    if (specifier.startsWith("@/")) return Bun.resolveSync(`./${specifier.slice(2)}`, join(folder, "src"));
    return /^[./]/.test(specifier) ? Bun.resolveSync(specifier, dirname(importer)) : undefined;
  } catch {
    return undefined;
  }
}

export const ownAlias = (folder: string): Bun.BunPlugin => ({
  name: "own-alias",
  setup(build) {
    build.onResolve({ filter: /^@\// }, ({ path, importer }) => {
      const file = ownFile(folder, path, importer);
      return file ? { path: file } : undefined;
    });
  },
});

/** Judges the imports that the bundler really follows, so that types are free. */
export function importRules(
  folder: string,
  isExternal: (specifier: string) => boolean,
  problemWith: (specifier: string, importer: string) => [message: string, fix: string] | undefined,
): { plugin: Bun.BunPlugin; faults: Found[] } {
  const faults: Found[] = [];
  const setup = (build: Bun.PluginBuilder): void =>
    void build.onResolve({ filter: /./ }, ({ path, importer }) => {
      const [message, fix = ""] = (importer && problemWith(path, importer)) || [];
      if (message) {
        const lines = readTextFile(importer)?.split("\n") ?? [];
        const index = lines.findIndex(
          (line) => line.includes(path) && /["']/.test(line) && !/^\s*import type\b/.test(line),
        );
        faults.push({ file: pathIn(folder, importer), line: Math.max(0, index) + 1, message, fix });
      }
      return message || isExternal(path) ? { path, external: true } : undefined;
    });
  return { plugin: { name: "import-rules", setup }, faults };
}

export function faultsIn(logs: (BuildMessage | ResolveMessage)[], folder: string, entry: string): Found[] {
  return logs
    .filter(({ level }) => level === "error")
    .map(({ message, position }) => {
      const unresolved = /^Could not resolve: "([^"]+)"/.exec(message)?.[1];
      const isPackage = unresolved && !/^(?:\.|\/|@\/)/.test(unresolved);
      const bundleIt = "put it in the module's node_modules to have it bundled.";
      const ofPackage = entry.endsWith("x")
        ? `A client can only use it if you ${bundleIt}`
        : `Declare it in "ama.env.libs" and load it with await import(), or ${bundleIt}`;
      const ofPath = "Correct the path. @/ stands for this module's own src/.";
      return {
        // A stylesheet goes by its module's name, and then its path.
        file: position?.file ? (position.file.split("//")[1] ?? pathIn(folder, position.file)) : entry,
        line: Math.max(1, position?.line ?? 1),
        message: unresolved ? `"${unresolved}" cannot be found.` : `${message}.`,
        fix: isPackage ? ofPackage : unresolved ? ofPath : "Correct the code on this line.",
      };
    });
}
