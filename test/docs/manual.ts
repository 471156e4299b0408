import { join } from "node:path";
import { readText } from "../support/files.ts";

export const root = join(import.meta.dir, "../..");
export const pages = ["README.md", ...[...new Bun.Glob("docs/*.md").scanSync(root)].sort()];

const FENCE_OR_HEADING = /^ *```(\S*)[^\n]*\n(.*?)^ *```|^#+ ([^\n]*)/gms;

export const slug = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

export const proseOf = (page: string) => readText(root, page).replace(/^ *```.*?^ *```/gms, "");

export interface Block {
  language: string;
  code: string;
}

/** The fenced blocks of each section that has any, by an address such as `server.md#notices`. */
export const sections = new Map<string, Block[]>();
for (const page of pages) {
  let address = "";
  for (const [, language = "", code = "", heading] of readText(root, page).matchAll(FENCE_OR_HEADING)) {
    if (heading) address = page.replace("docs/", "") + (address && `#${slug(heading)}`);
    else sections.set(address, [...(sections.get(address) ?? []), { language, code }]);
  }
}

export const blocks = [...sections.values()].flat();

export const commandsIn = (code: string) =>
  code
    .replaceAll("\\\n", " ")
    .split("\n")
    .map((line) => line.replace(/(?:^| +)# .*/, ""))
    .filter(Boolean);
