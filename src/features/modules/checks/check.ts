import { existsSync } from "node:fs";
import { join } from "node:path";
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import { readTextFile } from "../../../system/files.ts";
import { ScratchDir } from "../../../system/scratch.ts";
import { bundle, canBundle } from "../authoring/bundle.ts";
import { probe, type Workbench } from "../authoring/probe.ts";
import { buildStateOf, ENTRY, OUTPUT, readSources } from "../authoring/source-tree.ts";
import { checkManifest, readPackage, versionProblem } from "../manifest.ts";
import { checkContracts } from "./contracts.ts";
import { CHECKS, type CheckName, type Fault, type Found, type Subject } from "./fault.ts";
import { withoutComments } from "./imports.ts";
import { checkKit } from "./kit.ts";
import { checkMarkers } from "./markers.ts";
import { checkSource } from "./source.ts";
import { checkStyle } from "./style.ts";

async function subjectOf(folder: string): Promise<Subject> {
  const json = await readPackage(folder);
  const checked = checkManifest(json);
  const text = readTextFile(join(folder, "package.json")) ?? "";
  const tree = parseTree(text, [], { allowTrailingComma: true });
  const lineInPackage = (path: (string | number)[]): number => {
    const node = tree && findNodeAtLocation(tree, path);
    return node || !path.length
      ? text.slice(0, node?.offset ?? 0).split("\n").length
      : lineInPackage(path.slice(0, -1));
  };
  const isBuiltOnly = !(canBundle() && existsSync(join(folder, ENTRY))) && buildStateOf(folder) === "current";
  const code = readSources(folder, isBuiltOnly ? "dist" : "src");
  const sources = new Map([...code].map(([file, text]) => [file, isBuiltOnly ? text : withoutComments(text)]));
  return { folder, json, manifest: checked.ok ? checked.value : undefined, isBuiltOnly, sources, lineInPackage };
}

/** Checks the source as it is now, and changes nothing. `contracts` runs it, in a child process. */
export async function checkModule(
  folder: string,
  bench: Workbench,
  only: readonly CheckName[] = CHECKS,
): Promise<Fault[]> {
  const subject = await subjectOf(folder);
  const { manifest } = subject;
  const scratch = new ScratchDir();
  try {
    const needsCode = !subject.isBuiltOnly && (only.includes("contracts") || only.includes("source"));
    const file = subject.isBuiltOnly ? join(folder, OUTPUT) : join(scratch.path, "host.js");
    const unbundled = needsCode ? await bundle(folder, manifest, scratch.path) : [];
    const checks: Record<CheckName, () => Found[] | Promise<Found[]>> = {
      async contracts() {
        const runs = manifest && !unbundled.length && !versionProblem(subject.json);
        const report = runs ? await probe(bench, { file, manifest, folder, inspect: true }) : undefined;
        // Code that cannot be built cannot pass.
        return [...checkContracts(subject, report), ...(only.includes("source") ? [] : unbundled)];
      },
      source: () => checkSource(subject, unbundled),
      kit: () => checkKit(subject),
      style: () => checkStyle(subject),
      markers: () => checkMarkers(subject, bench.env),
    };
    const faults: Fault[] = [];
    for (const check of only) faults.push(...(await checks[check]()).map((found) => ({ check, ...found })));
    return faults;
  } finally {
    scratch.dispose();
  }
}
