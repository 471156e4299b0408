import { existsSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { writeFileSafely } from "../../../system/files.ts";
import type { Found } from "../checks/fault.ts";
import { type Manifest, PACKAGE } from "../manifest.ts";
import { bundleClient } from "./bundle-client.ts";
import { CLIENT_KIT, faultsIn, importRules, ownAlias } from "./bundler.ts";
import { CLIENT_FILES, ENTRY } from "./source-tree.ts";

/** Bun's bundler finds a folder's real path in /proc. */
export const canBundle = (): boolean => process.platform !== "linux" || existsSync("/proc/self/fd");

function hostProblem(specifier: string): [string, string] | undefined {
  if (specifier !== CLIENT_KIT) return undefined;
  return [`"${specifier}" runs only in a browser, and src/host.ts leads here.`, "Use it from src/client.tsx only."];
}

async function bundleHost(folder: string, manifest: Manifest | undefined, outdir: string): Promise<Found[]> {
  const external = [PACKAGE, ...(manifest?.ama.env?.libs ?? []).map(({ name }) => name)];
  const isExternal = (path: string): boolean => external.some((name) => path === name || path.startsWith(`${name}/`));
  const rules = importRules(folder, isExternal, hostProblem);
  const { logs, outputs } = await Bun.build({
    entrypoints: [join(folder, ENTRY)],
    outdir,
    target: "bun",
    format: "esm",
    sourcemap: "inline",
    plugins: [rules.plugin, ownAlias(folder)],
    throw: false,
  });
  const assets = outputs.slice(1).map(({ path }) => ({
    file: ENTRY,
    line: 1,
    message: `It imports ${relative(outdir, path)} as a file, and a module is installed as one file of code.`,
    fix: 'Import it with { type: "text" }, or as JSON.',
  }));
  const faults = [...rules.faults, ...faultsIn(logs, folder, ENTRY), ...assets];
  // What is refused must not pass for a current build.
  if (faults.length) for (const { path } of outputs) rmSync(path, { force: true });
  return faults;
}

/** Bundles both halves into `outdir`. What ama gives and the declared libraries stay outside them. */
export async function bundle(folder: string, manifest: Manifest | undefined, outdir: string): Promise<Found[]> {
  if (!existsSync(join(folder, ENTRY)))
    return [
      {
        file: ENTRY,
        line: 1,
        message: `${ENTRY} does not exist.`,
        fix: "Write it, with an exported function mount(deps).",
      },
    ];
  if (!canBundle())
    throw new Error("Building or checking a module needs /proc. Mount it, or build the module elsewhere.");
  const client = await bundleClient(folder, manifest?.name ?? "module");
  const faults = client.faults.length ? client.faults : await bundleHost(folder, manifest, outdir);
  for (const part of faults.length ? [] : (["client", "styles"] as const)) {
    const [file, text] = [join(outdir, CLIENT_FILES[part]), client[part]];
    if (text) writeFileSafely(file, text);
    else rmSync(file, { force: true });
  }
  return faults;
}
