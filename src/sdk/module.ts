/// <reference path="../assets.d.ts" />
export type * from "../features/modules/contract.ts";
export { libInstallCommand, sessionIdOf } from "../features/modules/kit.ts";
