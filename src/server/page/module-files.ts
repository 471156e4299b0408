import { createHmac } from "node:crypto";
import { ModuleStore } from "../../features/modules/store.ts";
import { readTextFile } from "../../system/files.ts";
import type { PageFiles } from "./build.ts";

/** A script cannot be fetched with a token, so its address is one that only a client with the token is told. */
export const moduleFilesPath = (token: string): string =>
  `modules/${createHmac("sha256", token).update("module files").digest("hex").slice(0, 32)}`;

/** A module's client or its styles, as the data folder has them. */
export function moduleFile(path: string, token: string, dataDir: string): PageFiles[string] | undefined {
  const [, folder = "", name = "", build = "", suffix] =
    /^\/(modules\/[\da-f]{32})\/([\w-]+)\/(\w+)\.(js|css)$/.exec(path) ?? [];
  if (!suffix || !crypto.timingSafeEqual(Buffer.from(folder), Buffer.from(moduleFilesPath(token)))) return undefined;
  const text = readTextFile(new ModuleStore(dataDir).codeFile(name, build, suffix === "js" ? "client" : "styles"));
  return text === undefined
    ? undefined
    : { type: `text/${suffix === "js" ? "javascript" : "css"};charset=utf-8`, text };
}
