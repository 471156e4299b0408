import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import type { Fault } from "../checks/fault.ts";
import { type Manifest, PACKAGE } from "../manifest.ts";
import { ENTRY } from "./source-tree.ts";

export type BundleFault = Omit<Fault, "check">;

/** `@/` is the module's own src/. */
const ownAlias = (folder: string): Bun.BunPlugin => ({
  name: "own-alias",
  setup(build) {
    build.onResolve({ filter: /^@\// }, ({ path }) => {
      try {
        return { path: Bun.resolveSync(`./${path.slice(2)}`, join(folder, "src")) };
      } catch {
        return undefined;
      }
    });
  },
});

function faultOf({ message, position }: BuildMessage | ResolveMessage, folder: string): BundleFault {
  const unresolved = /^Could not resolve: "([^"]+)"/.exec(message)?.[1];
  const isPackage = unresolved && !/^(?:\.|\/|@\/)/.test(unresolved);
  return {
    file: position?.file ? relative(folder, position.file).replaceAll("\\", "/") : ENTRY,
    line: Math.max(1, position?.line ?? 1),
    message: unresolved ? `"${unresolved}" cannot be found.` : `${message}.`,
    fix: isPackage
      ? 'Declare it in "ama.env.libs" and load it with await import(), or put it in the module\'s node_modules to have it bundled.'
      : unresolved
        ? "Correct the path. @/ stands for this module's own src/."
        : "Correct the code on this line.",
  };
}

/** Bundles src/host.ts into `outdir`, as host.js. What ama gives and the declared libraries stay outside it. */
export async function bundle(folder: string, manifest: Manifest | undefined, outdir: string): Promise<BundleFault[]> {
  const place = { file: ENTRY, line: 1 };
  if (!existsSync(join(folder, ENTRY)))
    return [{ ...place, message: `${ENTRY} does not exist.`, fix: "Write it, with an exported function mount(deps)." }];
  // Bun's bundler finds a folder's real path there.
  if (process.platform === "linux" && !existsSync("/proc/self/fd"))
    throw new Error("Building or checking a module needs /proc. Mount it, or build the module elsewhere.");
  const { logs, outputs } = await Bun.build({
    entrypoints: [join(folder, ENTRY)],
    outdir,
    target: "bun",
    format: "esm",
    sourcemap: "inline",
    external: [PACKAGE, ...(manifest?.ama.env?.libs ?? []).map(({ name }) => name)].flatMap((name) => [
      name,
      `${name}/*`,
    ]),
    plugins: [ownAlias(folder)],
    throw: false,
  });
  const assets = outputs.slice(1).map(({ path }) => ({
    ...place,
    message: `It imports ${relative(outdir, path)} as a file, and a module is installed as one file of code.`,
    fix: 'Import it with { type: "text" }, or as JSON.',
  }));
  return [...logs.filter(({ level }) => level === "error").map((log) => faultOf(log, folder)), ...assets];
}
