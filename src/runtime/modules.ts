import type { Plugin } from "../agent/plugin.ts";
import { modules } from "../features/modules/plugin.ts";
import type { Runtime } from "./runtime.ts";

export function modulesFor({ settings: { cwd, dirs, overrides }, services }: Runtime): Plugin | undefined {
  const { importUserCode: importCode } = overrides;
  return dirs.data && importCode ? modules({ services, dataDir: dirs.data, workspace: cwd, importCode }) : undefined;
}
