import { pathToFileURL } from "node:url";
import * as kit from "./module.ts";

// A module's build lies in the data folder, where no package can be found.
Bun.plugin({
  name: "ama-agent",
  setup: (build) => void build.module("ama-agent/module", () => ({ loader: "object", exports: { ...kit } })),
});

export const importModule = (path: string): Promise<Record<string, unknown>> => import(pathToFileURL(path).href);
