import type { Feature } from "../feature.ts";
import { modules } from "./plugin.ts";

export const modulesFeature: Feature = {
  reachesOut: true,
  perWorkspace: ({ cwd: workspace, modulesDataDir: dataDir, services, importUserCode: importCode }) =>
    dataDir && importCode ? modules({ services, dataDir, workspace, importCode }) : undefined,
};
