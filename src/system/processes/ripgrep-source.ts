import { rgPath } from "@vscode/ripgrep";

/** The build replaces this module with one that points into the executable (scripts/build.ts). */
export const ripgrepSource: { path: string; embedded: boolean } = { path: rgPath, embedded: false };
