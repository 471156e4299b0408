// scripts/build.ts replaces this module with one that reads the page out of the executable.
import { buildPage, type PageFiles } from "./build.ts";

export const loadPage = async (): Promise<PageFiles> => (await buildPage()).files;
