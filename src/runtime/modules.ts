import type { Plugin } from "../agent/plugin.ts";
import { modules } from "../features/modules/plugin.ts";
import type { Runtime } from "./runtime.ts";

export function modulesFor({
  settings: { cwd, dirs },
  services,
  importUserCode: importCode,
}: Runtime): Plugin | undefined {
  return dirs.data && importCode ? modules({ services, dataDir: dirs.data, workspace: cwd, importCode }) : undefined;
}
